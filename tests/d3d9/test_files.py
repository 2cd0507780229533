"""Direct3D 9's shaders in each kind of file, and through each command."""

import json
import random
import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import dxbc2wgsl
from dxbc2wgsl.dxbc.limits import unmetered
from dxbc2wgsl.files import lzx
from tests.d3d9 import lzx_writer
from tests.d3d9.assembler import assemble
from tests.d3d9.drawing import FIXTURES, draw
from tests.d3d9.lzx_writer import ALIGNED, STORED, VERBATIM
from tests.support.command import TINT, run_process
from tests.support.engines import monogame
from tests.support.engines.reading import failure, manifest, programs

EFFECT = (FIXTURES / "effect.fxb").read_bytes()
VERTEX, PIXEL = ((FIXTURES / f"skinned_{e}s.{e}so").read_bytes() for e in "vp")
XNA_4 = struct.pack("<II", 0xBCF00BCF, 16) + bytes(8) + EFFECT


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def blobs(data):
    return [each.blob for each in dxbc2wgsl.extract(data)]


def header(name, data, code="B"):
    numbers = ", ".join(f"{each:#04x}" for (each,) in struct.iter_unpack(f"<{code}", data))
    return f"static const DWORD {name}[] = {{ {numbers} }};\n".encode()


def bgfx(blob):
    return b"FSH\x05" + bytes(6) + struct.pack("<I", len(blob)) + blob + b"\0"


@pytest.mark.parametrize(
    "data",
    [
        PIXEL,
        PIXEL + b"padding",
        b"\0abc" + PIXEL + b"\xff" * 9,
        header("a", PIXEL),
        header("a", PIXEL, "I"),
        bgfx(PIXEL),
        header("a", bgfx(PIXEL)),
    ],
    ids=range(7),
)
def test_a_shader_is_found(data):
    assert blobs(data) == [PIXEL]


def test_a_program_that_has_dxbc_too_gives_only_that():
    assert blobs(b"\0abc" + PIXEL + TINT) == [TINT]


@pytest.mark.parametrize(
    "data",
    [
        XNA_4,
        b"\0MZ" + EFFECT + b"more",
        header("fx", EFFECT, "I"),
        monogame.xnb(EFFECT),
        monogame.xnb(XNA_4),
        lzx_writer.as_xnb(monogame.xnb(XNA_4)),
    ],
    ids=range(6),
)
def test_an_effect_is_found(data):
    found, expected = programs(data), programs(EFFECT)
    assert [each.stages for each in found.values()] == [each.stages for each in expected.values()]


def test_an_effect_may_lie_past_the_first_frames():
    far = struct.pack("<II", 0xBCF00BCF, 70_000).ljust(70_000, b"\7") + EFFECT
    assert list(programs(lzx_writer.as_xnb(monogame.xnb(far)))) == list(programs(EFFECT))


def test_other_content_is_not_unpacked_past_its_first_frame():
    packed = lzx_writer.as_xnb(monogame.xnb(bytes(70_000), reader="Texture2DReader"))
    assert failure(packed[:-40] + b"\xff" * 40).code == "not-a-shader"


@settings(max_examples=15, derandomize=True, database=None, deadline=None)
@example([(STORED, 32768)], 100_000)  # a frame then starts with an odd number of its bytes
@given(
    st.lists(
        st.tuples(
            st.sampled_from([VERBATIM, ALIGNED, STORED]),
            st.sampled_from([1, 999, 32767, 32768, 40_001]),
        ),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from([1, 32768, 32769, 100_000]),
)
def test_lzx_unpacks_any_run_of_blocks_across_frames(blocks, size):
    chooser = random.Random(size)
    words = [chooser.randbytes(chooser.randrange(1, 300)) for _ in range(99)] + [bytes(600)]
    data = b"".join(chooser.choices(words, k=1000))[:size]
    packed = lzx_writer.pack(data, [*blocks, (VERBATIM, 9999)])
    assert b"".join(lzx.frames(packed, len(data), unmetered)) == data


def test_constants_of_every_shape_are_set_by_name():
    world = np.arange(16).reshape(4, 4)
    values = {"Bones": np.arange(48).reshape(4, 4, 3), "World": world, "Offset": [1, 0, 0, 2]}
    values |= {"Rows": [[1, 2, 3], [4, 5, 6]], "Lights[1].color": [1, 0, 2], "Count": 3}
    values |= {"Lights[0].strength": 1000, "IsBright": True}
    rgb = [1, 2, 3, 1] @ values["Bones"][2] + (values["Offset"] @ world)[:3] + [1041, 52, 2063]
    assert draw(VERTEX, PIXEL, values, BLENDINDICES0=[2, 0, 0, 0]) == [*rgb, 108]
    with pytest.raises(dxbc2wgsl.RunError, match="World takes 16 numbers, not 3"):
        draw(VERTEX, PIXEL, {"World": [1, 2, 3]}, BLENDINDICES0=[2, 0, 0, 0])


def test_the_wgsl_and_the_reflection_have_the_hlsls_names():
    shader = dxbc2wgsl.translate(VERTEX)
    assert "globals.Offset * globals.World" in shader.wgsl
    members = {each.name: each for each in shader.reflection.bindings[0].members}
    assert (members["World"].type, members["World"].size) == ("float4x4", 48)
    assert (members["Bones"].type, members["Bones"].elements) == ("float4x3", 4)
    dxbc2wgsl.validate(dxbc2wgsl.link(VERTEX, PIXEL))


def test_people_see_direct3d_9s_own_statements():
    text = "ps_1_4\ntexld r0, t0_dw.xyww\nmul_x2_sat r0.xyz, -r0_bx2, c0.x\n+mov r0.w, 1-v0\n"
    blob = assemble(text.replace("\n", ";"))
    assert dxbc2wgsl.inspect(blob, "disassembly") == text + "end\n"
    assert dxbc2wgsl.inspect(blob).startswith("ps_1_4: pixel shader, 3 instructions")
    assert "texld r0" in dxbc2wgsl.translate(blob, dxbc2wgsl.Options(annotate=True)).wgsl
    assert "safe_rcp" in dxbc2wgsl.inspect(blob, "ir", "rewrite")


@pytest.mark.parametrize(
    ("blob", "code"),
    [
        (PIXEL[:-8], "truncated"),
        (PIXEL[:24] + b"\xff" * 8 + PIXEL[32:], "bad-chunk"),
        (assemble("ps_2_0; nop")[:4] + struct.pack("<II", 60, 0xFFFF), "bad-instruction"),
        (assemble("vs_2_0; texbem r0, r1"), "bad-instruction"),
        (assemble("ps_2_0; mov c0, r0"), "bad-operand"),
        (assemble("ps_3_0; mov oC0, v0"), "undeclared-register"),
        (assemble("vs_2_0; rep i0"), "unbalanced-flow"),
        (assemble("vs_2_0; call l0; ret; label l0; call l0; ret"), "recursive-call"),
        (EFFECT, "wrapped-shader"),
    ],
    ids=range(9),
)
def test_bad_input_has_a_code(blob, code):
    with pytest.raises(dxbc2wgsl.Error) as caught:
        dxbc2wgsl.translate(blob)
    assert caught.value.code == code


def test_loose_shaders_are_paired_by_semantic_and_mapped_to_their_statements():
    Path("skinned_vs.vso").write_bytes(VERTEX)
    Path("skinned_ps.pso").write_bytes(PIXEL)
    assert run_process("build", ".", "-o", "out", "-j1").returncode == 0
    assert list(manifest()["programs"]["skinned"]["stages"]) == ["vertex", "fragment"]
    assert (
        run_process("translate", "skinned_ps.pso", "-o", "a.wgsl", "--source-map").returncode == 0
    )
    assert "rep i0" in json.dumps([path.read_text() for path in Path().glob("a.*json")])


def test_run_sets_names_over_registers_and_defaults():
    Path("effect.fxb").write_bytes(EFFECT)
    np.save("white.npy", np.ones((1, 1, 4), np.float32))
    np.save("c.npy", np.float32([[5, 6, 7, 8]]))
    common = "run effect.fxb#Tinted:ps -i Picture=white.npy --size 1x1 -o o0=out.npy".split()
    for flags, red in {"": 1, "-i c=c.npy": 5, "-i c=c.npy --set Tint=2,0,0,0": 2}.items():
        result = run_process(*common, *flags.split())
        assert result.returncode == 0 and b"unmatched" not in result.stderr, result.stderr
        assert np.load("out.npy")[0, 0, 0] == red
