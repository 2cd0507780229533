"""Damaged fixtures give a placed error or valid WGSL, and nothing else."""

import random
import struct

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import dxbc2wgsl
from tests.robustness.mutations import mutate, seeds
from tests.support import fixtures
from tests.support.assembler_containers import chunks_of, container

quick = settings(derandomize=True, database=None, deadline=None)
choosers = st.integers(0, 2**32).map(random.Random)


def outcome(blob):
    """The shader, or None after a refusal."""
    try:
        dxbc2wgsl.inspect(blob, view="disassembly")
        return dxbc2wgsl.translate(blob)
    except dxbc2wgsl.MalformedError as error:
        assert 0 <= error.offset <= len(blob)
    except dxbc2wgsl.Error as error:
        assert error.message
    return None


def mutant(chooser):
    blob = chooser.choice(seeds())
    for _ in range(chooser.randint(1, 3)):
        blob = mutate(blob, chooser)
    return blob


def test_every_truncation_of_every_fixture_says_where_it_ends():
    for blob in seeds():
        for size in range(len(blob)):
            try:
                dxbc2wgsl.translate(blob[:size])
            except dxbc2wgsl.MalformedError as error:
                assert (error.code, error.offset) == ("truncated", size)
            else:
                pytest.fail(f"the first {size} bytes translated")


@pytest.mark.parametrize("name", ["tint", "mesh", "scale"])
def test_every_truncation_of_a_chunk_is_refused_or_loses_nothing(name):
    """The container is made whole again each time, so the chunk's own reader has to notice."""
    blob = fixtures.load(name)
    whole, chunks = dxbc2wgsl.translate(blob).wgsl, chunks_of(blob)
    for at, (tag, payload) in enumerate(chunks):
        if tag == b"STAT":
            continue
        others = chunks[:at] + chunks[at + 1 :]
        start = container([*others, (tag, b"")])[:-4]
        for size in range(len(payload)):
            cut = start + struct.pack("<I", size) + payload[:size]
            shader = outcome(cut[:24] + struct.pack("<I", len(cut)) + cut[28:])
            assert shader is None or shader.wgsl == whole


@settings(quick, max_examples=250)
@given(choosers)
def test_mutations_raise_only_our_errors(chooser):
    outcome(mutant(chooser))


def test_mutants_that_translate_are_valid():
    shaders = [outcome(mutant(random.Random(seed))) for seed in range(120)]
    translated = [shader for shader in shaders if shader is not None]
    assert len(translated) >= 20
    for shader in translated:
        try:
            dxbc2wgsl.validate(shader, validator="both")
        except dxbc2wgsl.ValidationError as error:
            assert error.code == "adapter-too-limited", str(error)


@settings(quick, max_examples=100)
@given(
    st.sampled_from(["glow.h", "glow_fx4.fxo", "glow_fx5.fxo"]),
    st.integers(0, 5000),
    st.integers(0, 5000) | st.integers(0, 4),
    st.binary(max_size=4) | st.sampled_from([b"{", b"}", b"/*", b'"', b"-", b"9" * 5000]),
)
@example("glow.h", 0, 0, b"\xff\xfe\0\0")
def test_a_damaged_wrapper_gives_containers_or_an_error(name, at, removed, inserted):
    data = (fixtures.FOLDER / "wrapped" / name).read_bytes()
    try:
        shaders = list(dxbc2wgsl.extract(data[:at] + inserted + data[at + removed :]))
    except dxbc2wgsl.Error:
        return
    assert shaders
    for shader in shaders:
        assert struct.unpack_from("<4s20xI", shader.blob) == (b"DXBC", len(shader.blob))
