"""The lifter says what Direct3D does, and a pass supplies each thing that WebGPU lacks."""

import pytest

from dxbc2wgsl import Options, SamplerState
from dxbc2wgsl.ir.lanes import bits_of
from tests.support.ir import PIXEL, assert_ir, build

TEXTURED = (
    PIXEL
    + """
    dcl_sampler s0, mode_default; dcl_resource_texture2d (float,float,float,float) t0
    dcl_resource_texture1d (float,float,float,float) t1
"""
)
POSITION = "ps_5_0; dcl_input_ps_siv linear noperspective v0.w, position"


def test_inputs_and_outputs_are_operations_until_they_are_lowered():
    assert_ir(
        build("mov o0.xyzw, v0.wwww", "lift", POSITION),
        """
        b0:
          %0: f32x4 = load_input [SV_Position]
          store_output [o0] %0.wwww
          return
        """,
    )
    assert_ir(
        build("mov o0.xyzw, v0.wwww", "outputs", POSITION),
        """
        b0:
          %0: f32 = rcp SV_Position.w
          return (%0, %0, %0, %0)
        """,
    )


def operations(body, after, options=None):
    values = build(body, after, TEXTURED, options).blocks[0].values
    return " ".join(value.op.name for value in values[:-1])


@pytest.mark.parametrize(
    ("name", "body", "before", "after"),
    [
        ("interpolation", "eval_centroid o0.x, v0.x", "interpolate_centroid", ""),
        (
            "gather-offsets",
            "gather4_po o0.x, v0.xyxx, v1.xyxx, t0.xyzw, s0.x",
            "gather",
            "query_size utof move_gather gather",
        ),
        (
            "lod-queries",
            "lod o0.x, v0.xyxx, t0.x, s0",
            "query_lod",
            "ddx ddy query_size utof fmul fmul lod query_levels clamp_lod",
        ),
        ("sampler-state", "sample o0.x, v0.xyxx, t0.xyzw, s0", "sample", "sample_bias"),
        ("division", "udiv o1.xy, null, v1.xyxx, l(3, 0, 0, 0)", "udiv", "divide udiv"),
        ("opaque-constants", "mul o0.x, l(1e30), l(1e30)", "fmul", "opaque fmul"),
    ],
)
def test_a_pass_replaces_only_its_own_operation(name, body, before, after):
    options = (
        Options(samplers={"s0": SamplerState(lod_bias=1)}) if name == "sampler-state" else None
    )
    assert operations(body, "outputs", options) == before
    assert operations(body, name, options) == after


def test_a_1d_texture_gains_a_second_coordinate():
    body = "sample o0.x, v0.xxxx, t1.xyzw, s0"
    for after, bits in (("sampler-state", [0]), ("1d-textures", [0, 0x3F000000])):
        function = build(body, after, TEXTURED)
        coordinates = function.blocks[0].values[0].sources[0]
        assert [bits_of(lane) for lane in function.ir.each(coordinates)] == bits
