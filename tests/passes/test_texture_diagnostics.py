import pytest

from dxbc2wgsl import MalformedError, OptionsError, SamplerState, UnsupportedError, translate
from tests.support.fixtures import load
from tests.support.texturing import (
    COMPARE,
    LOAD,
    LOAD_UAV,
    SAMPLE,
    STORE,
    codes,
    declare,
    shader_with,
)

TEXTURE = declare("texture2d", "t0")
BORDER = SamplerState(address=("border", "border", "native"))
MIRROR = SamplerState(address=("mirror-once", "native", "native"))
IMPLICIT_COMPARE = COMPARE.replace("_lz", "")
TOP_LEVEL = "sample_l r1.xyzw, r0.xyzw, t0.xyzw, s0, l(0.0)"


@pytest.mark.parametrize(
    "declaration, instruction",
    [
        (declare("texture2d", "t0", "uint"), SAMPLE),
        (declare("texture2d", "t0", "sint"), COMPARE),
        (declare("buffer", "t0"), SAMPLE),
        (declare("texture2dms(4)", "t0"), SAMPLE),
        (declare("texture2dms(4)", "t0"), LOAD),
        (declare("texture3d", "t0"), COMPARE),
        (declare("texture1d", "t0"), "gather4 r1.xyzw, r0.xyzw, t0.xyzw, s0.x"),
        (declare("texturecube", "t0"), "gather4_po r1.xyzw, r0.xyzw, r0.xyxx, t0.xyzw, s0.x"),
        (declare("texturecube", "t0"), SAMPLE.replace("sample", "sample_aoffimmi(1,0,0)")),
        (declare("texturecube", "t0"), LOAD),
        (declare("buffer", "t0"), "resinfo r1.xyzw, l(0), t0.xyzw"),
        (TEXTURE, "bufinfo r1.x, t0"),
        (TEXTURE, "sampleinfo r1.x, t0.xxxx"),
        ("dcl_resource_raw t0", LOAD),
        (declare("buffer", "u1", "uint"), "imm_atomic_alloc r1.x, u1"),
    ],
)
def test_an_instruction_that_its_resource_does_not_allow(declaration, instruction):
    with pytest.raises(MalformedError) as caught:
        shader_with(declaration, instruction)
    assert caught.value.code == "bad-operand"
    assert caught.value.disassembly.startswith(instruction[:2])


@pytest.mark.parametrize("instruction", [SAMPLE, IMPLICIT_COMPARE, SAMPLE.replace("sample", "lod")])
def test_implicit_derivatives_outside_a_pixel_shader(instruction):
    with pytest.raises(MalformedError, match="wrong-stage"):
        shader_with(TEXTURE, instruction, stage="vs")


@pytest.mark.parametrize("instruction", [STORE, "atomic_iadd u1, r0.xyxx, l(1)"])
def test_a_vertex_shader_may_read_a_typed_uav_and_writes_it_in_compute(instruction):
    declaration = declare("buffer", "u1", "uint")
    (binding,) = shader_with(declaration, LOAD_UAV, stage="vs").reflection.bindings
    assert binding.layout["buffer"]["type"] == "read-only-storage"
    assert shader_with(declaration, instruction, stage="vs").stage == "compute"


def test_rasterizer_ordered_views_are_refused():
    with pytest.raises(UnsupportedError, match=r"rasterizer-ordered-view.*dcl_uav_typed.*atomics"):
        translate(load("textures/ordered"))


@pytest.mark.parametrize(
    "instruction, state, is_approximate",
    [
        ("lod r1.xyzw, r0.xyzw, t0.xyzw, s0", None, True),
        ("gather4_po r1.xyzw, r0.xyzw, r0.zwzz, t0.xyzw, s0.x", None, True),
        ("gather4_po r1.xyzw, r0.xyzw, l(-8, 7, 0, 0), t0.xyzw, s0.x", None, False),
        ("sample_cl_s r1.xyzw, null, r0.xyzw, t0.xyzw, s0, r0.w", None, True),
        ("sample_cl_s r1.xyzw, null, r0.xyzw, t0.xyzw, s0, l(0.0)", None, False),
        ("sample_c_cl_s r1.xyzw, null, r0.xyzw, t0.xxxx, s1, r0.z, r0.w", None, True),
        (SAMPLE, BORDER, True),
        (TOP_LEVEL, BORDER, False),
        (SAMPLE, MIRROR, False),
        (IMPLICIT_COMPARE, MIRROR, True),
        (SAMPLE, SamplerState(lod_bias=1), False),
        (COMPARE, SamplerState(lod_bias=1), True),
    ],
)
def test_only_approximations_warn(instruction, state, is_approximate):
    shader = shader_with(TEXTURE, instruction, samplers={"s0": state, "s1": state} if state else {})
    assert ("approximate-sampling" in codes(shader.warnings)) == is_approximate


def test_an_unfilterable_cube_cannot_be_filtered():
    options = {"depth_textures": ["t0"], "samplers": {"s0": SamplerState()}}
    shader = shader_with(declare("texturecube", "t0"), SAMPLE, **options)
    assert "approximate-sampling" in codes(shader.warnings)


def test_a_compared_border_guesses_what_it_is_not_told():
    shader = shader_with(TEXTURE, COMPARE, samplers={"s1": BORDER})
    assert {"guessed-comparison", "guessed-format"} <= {*codes(shader.warnings)}
    assert "emulated-addressing" in codes(shader.reflection.host_notes)
    state = SamplerState(address=BORDER.address, compare="less-equal")
    told = shader_with(TEXTURE, COMPARE, samplers={"s1": state}, formats={"t0": "D16_UNORM"})
    assert not {"guessed-comparison", "guessed-format"} & {*codes(told.warnings)}


def test_the_sample_count_of_the_rasterizer_comes_from_an_option():
    position = "samplepos r1.xy, rasterizer.xyxx, l(1)"
    assert "guessed-sample-count" in codes(shader_with("", position).warnings)
    assert "guessed-sample-count" not in codes(shader_with("", position, sample_count=4).warnings)
    with pytest.raises(OptionsError, match="1 and 4"):
        shader_with("", position, sample_count=8)
