"""Names from the debug chunk, for the variables of fixtures/debug/variables.hlsl."""

import random
import struct

import pytest
from construct import Int32sl, Int32ul, PrefixedArray

import dxbc2wgsl
from dxbc2wgsl.compiler.steps import describe
from dxbc2wgsl.dxbc.debug import layouts, names
from dxbc2wgsl.dxbc.instructions import GROUP_SHARED, INDEXABLE_TEMP
from dxbc2wgsl.lift.front_end import DescribedProgram
from dxbc2wgsl.options import DEFAULTS
from tests.support import fixtures
from tests.support.assembler_containers import chunks_of, container

ALL = ["shade", "shade_unoptimised", "arrays", "arrays_unoptimised"]
LOOP = [("sincos", "light_direction"), ("sqrt", "light_range"), ("frc", "light_color")]
LOOP += [("dp3", "lambert"), ("add", "total"), ("iadd", "index")]


def load(name):
    return fixtures.load(f"debug/{name}")


def read(blob):
    return describe(blob).program


def computed(blob):
    """The opcode and the name of each named instruction but the moves."""
    program = read(blob)
    named = [each for each in program.code if each.offset in program.source_names]
    rows = [(each.opcode.name, program.source_names[each.offset]) for each in named]
    return [row for row in rows if row[0] != "mov"]


def debug_chunk(blob):
    return dict(chunks_of(blob))[b"SPDB"]


def with_debug_chunk(blob, payload):
    """In the same place, or if it is None under a tag that means nothing."""
    new = (b"NONE", debug_chunk(blob)) if payload is None else (b"SPDB", payload)
    return container([new if each[0] == b"SPDB" else each for each in chunks_of(blob)])


def renamed(blob, old, new):
    payload = debug_chunk(blob)
    assert old + b"\0" in payload and len(new) <= len(old)
    return with_debug_chunk(blob, payload.replace(old + b"\0", new.ljust(len(old) + 1, b"\0")))


def test_an_instruction_is_named_after_the_variable_or_member_that_it_writes():
    start = [("mul", "unit"), ("sample", "base"), ("sample", "glow")]
    assert computed(load("shade")) == start + LOOP


def test_a_move_names_the_value_that_it_moves_whole():
    # Here `base` and `glow` are both moved out of a sample, but `glow` is only a part of its own.
    start = [("mul", "unit"), ("sample", "base"), ("itof", "total")]
    assert computed(load("shade_unoptimised")) == start + LOOP


@pytest.mark.parametrize("name", ["arrays", "arrays_unoptimised"])
def test_arrays_are_named_unless_a_binding_has_the_name(name):
    assert read(load(name)).array_names == {
        (INDEXABLE_TEMP, 0): "history",
        (INDEXABLE_TEMP, 1): "weights",
        (GROUP_SHARED, 0): "tile",
        (GROUP_SHARED, 1): "arrived",
    }
    assert computed(load(name)) == [("imm_atomic_iadd", "before"), ("add", "sum")]
    wgsl = dxbc2wgsl.translate(load(name)).wgsl
    assert "var<workgroup> tile:" in wgsl and " history:" in wgsl


def test_the_names_reach_the_ir_through_the_rewrites():
    program = read(load("arrays"))
    options = dxbc2wgsl.Options(limits={"maxComputeInvocationsPerWorkgroup": 32})
    module = DescribedProgram(program).lift(options or DEFAULTS).module
    assert module.entry_points[0].workgroup_size == [32, 1, 1]
    assert set(module.source_names.values()) == {"before", "sum"}
    assert "tile" in {resource.name for resource in module.resources}


@pytest.mark.parametrize("name", ALL)
def test_reflection_and_warnings_are_those_of_the_blob_without_the_chunk(name):
    named, plain = (
        dxbc2wgsl.translate(b) for b in (load(name), with_debug_chunk(load(name), None))
    )
    assert (named.reflection, named.warnings) == (plain.reflection, plain.warnings)


@pytest.mark.parametrize("text", [b"fn", b"a;\n}//", b"\xff\xfe", b"main", b"u0", b"min", b"9"])
def test_any_text_may_be_a_name(text):
    blob = renamed(renamed(load("arrays"), b"history", text), b"before", text)
    assert ("imm_atomic_iadd", text.decode("utf-8", "replace")) in computed(blob)
    shader = dxbc2wgsl.translate(blob)
    assert shader.reflection == dxbc2wgsl.translate(load("arrays")).reflection
    dxbc2wgsl.validate(shader)


def without_names(blob):
    program = read(blob)
    return not program.source_names and not program.array_names


@pytest.mark.parametrize("name", ALL)
def test_a_damaged_chunk_changes_nothing_but_names(name):
    blob = load(name)
    payload, plain = debug_chunk(blob), dxbc2wgsl.translate(with_debug_chunk(blob, None))
    chance = random.Random(name)
    used = [at for at in range(0, len(payload), 2) if any(payload[at : at + 2])]
    ignored = 0
    for _ in range(60):
        damaged = bytearray(payload)
        for at in chance.sample(used, chance.choice([4, 16, 64])):
            word = chance.choice([0, 1, 0x1000 + chance.randrange(24), 0xFFFF, at & 0xFFFF])
            struct.pack_into("<H", damaged, at, word)
        changed = with_debug_chunk(blob, bytes(damaged))
        shader = dxbc2wgsl.translate(changed)
        assert (shader.reflection, shader.warnings) == (plain.reflection, plain.warnings)
        if without_names(changed):
            ignored += 1
            assert shader.wgsl == plain.wgsl
    assert 0 < ignored < 60


@pytest.mark.parametrize("size", [0, 4, 40, 512, 4096, 9000])
def test_a_truncated_chunk_is_ignored(size):
    assert without_names(with_debug_chunk(load("shade"), debug_chunk(load("shade"))[:size]))


def with_stream_extended(payload, stream, extra):
    """The same PDB file, but that a stream goes on with more records."""
    header = layouts.SUPERBLOCK.parse(payload)
    block = header.block_size
    [at] = struct.unpack_from("<I", payload, header.directory_map * block)
    directory = payload[at * block :][: header.directory_size]
    sizes = list(PrefixedArray(Int32ul, Int32sl).parse(directory))
    numbers = iter(struct.unpack_from(f"<{len(directory) // 4}I", directory)[1 + len(sizes) :])
    streams = [
        b"".join(payload[next(numbers) * block :][:block] for _ in range(0, size, block))[:size]
        for size in sizes
    ]
    streams[stream] += extra
    block, body, lists = 4096, b"", []
    for each in streams:
        lists += [3 + (len(body) + at) // block for at in range(0, len(each), block)]
        body += each + bytes(-len(each) % block)
    words = [len(streams), *map(len, streams), *lists]
    start = header | {"block_size": block, "directory_size": 4 * len(words), "directory_map": 1}
    opening = [layouts.SUPERBLOCK.build(start), b"\2", struct.pack(f"<{len(words)}I", *words)]
    return b"".join(each.ljust(block, b"\0") for each in opening) + body


def test_a_chunk_out_of_proportion_to_its_shader_is_not_read(monkeypatch):
    blob, empty = load("shade"), layouts.RECORD.build({"size": 2, "kind": 0})
    longer, overblown = (
        with_debug_chunk(blob, with_stream_extended(debug_chunk(blob), names.TYPE_STREAM, extra))
        for extra in (empty * 1000, empty * 500_000)
    )
    assert computed(longer) == computed(blob)
    monkeypatch.setattr(names, "Types", lambda stream: pytest.fail("the types were read"))
    assert without_names(overblown)
