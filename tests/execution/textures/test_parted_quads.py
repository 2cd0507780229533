"""An input has derivatives in any flow (16.8.2). One pixel of each quad takes the branch."""

import numpy as np
import pytest

from dxbc2wgsl import Options
from tests.execution.textures.harness import assert_close
from tests.execution.textures.model import sampler
from tests.support.assembler import assemble
from tests.support.texturing import declare

# v1.xy moves 1/8 a pixel, which is level 1 of a texture 16 wide.
VERTEX = """vs_5_0
    dcl_input v0.xyzw
    dcl_output_siv o0.xyzw, position
    dcl_output o1.xyzw
    mov o0.xyzw, v0.xyzw
    mad o1.xyzw, v0.xyxx, l(0.25, -0.25, 0, 0), l(0.25, 0.25, 0, 0)
    ret"""
PIXEL = """ps_5_0
    {texture}
    dcl_sampler s0, mode_default
    dcl_input_ps_siv linear noperspective v0.xy, position
    dcl_input_ps linear v1.xyzw
    dcl_output o0.xyzw
    dcl_temps 1
    mov o0.xyzw, l(-1.0, -1.0, -1.0, -1.0)
    ftou r0.xy, v0.xyxx
    and r0.x, r0.x, r0.y
    and r0.x, r0.x, l(1)
    {body}
    ret"""
FLOWS = {
    "if": "if_nz r0.x; {}; endif",
    "return": "retc_z r0.x; {}",
    "loop": "loop; breakc_z r0.x; {}; iadd r0.x, r0.x, l(-1); endloop",
    "switch": "switch r0.x; case l(1); {}; break; default; break; endswitch",
}
# The layers, and the axes that each mip halves.
SHAPES = {
    "texture1d": ((), 1),
    "texture2d": ((), 2),
    "texture2darray": ((2,), 2),
    "texture3d": ((), 3),
}


def assert_drawn(backend, body, expected, dimension="texture2d", options=None):
    """Each texel holds its level."""
    layers, axes = SHAPES[dimension]
    mips = [np.full((*layers, *[16 >> mip] * axes, 4), mip, np.float32) for mip in range(4)]
    listing = PIXEL.format(texture=declare(dimension, "t0"), body=body.replace(";", "\n"))
    results = backend.draw(
        vertex=assemble(VERTEX),
        pixel=assemble(listing),
        resources={"t0": mips, "s0": sampler()},
        vertices={"TEXCOORD0": np.float32([[-1, -1, 0, 1], [3, -1, 0, 1], [-1, 3, 0, 1]])},
        targets={"o0": np.zeros((4, 4, 4), np.float32)},
        options=options,
    )
    image = np.full((4, 4, 4), -1.0)
    image[1::2, 1::2] = expected
    assert_close(results["o0"], image)


@pytest.mark.parametrize("flow", FLOWS)
@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("sample o0.xyzw, v1.xyzw, t0.xyzw, s0", 1),
        ("sample_b o0.xyzw, v1.xyzw, t0.xyzw, s0, l(1.0)", 2),
        ("utof r0.y, r0.x; sample_b o0.xyzw, v1.xyzw, t0.xyzw, s0, -r0.y", 0),
        ("lod o0.xyzw, v1.xyzw, t0.xyxy, s0", 1),
        ("deriv_rtx_coarse o0.xyzw, v1.xyzw", [0.125, 0, 0, 0]),
        ("deriv_rty_fine o0.xyzw, -v1.xyzw", [0, -0.125, 0, 0]),
    ],
    ids=["sample", "bias", "computed bias", "lod", "coarse", "fine"],
)
def test_in_each_kind_of_flow(backend, flow, instruction, expected):
    assert_drawn(backend, FLOWS[flow].format(instruction), expected)


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("bias", ["l(1.0)", "r0.y"])
@pytest.mark.parametrize("dimension", SHAPES)
def test_with_an_offset_and_a_modifier_in_each_dimension(backend, dimension, bias, exact):
    sample = f"sample_b_aoffimmi(1,0,0) o0.xyzw, -v1.xyzw, t0.xyzw, s0, {bias}"
    body = FLOWS["if"].format(f"utof r0.y, r0.x; {sample}")
    assert_drawn(backend, body, 2, dimension, Options(exact=exact))
