"""Attributes, varyings and their interpolation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import dxbc2wgsl
from tests.support.assembler import assemble
from tests.support.triangles import (
    FLAT_W,
    SLANTED_W,
    UNTOUCHED,
    X,
    Y,
    corners,
    image,
    interpolated,
    render,
    stage,
    target,
)

U, V = [1, 5, 3], [2, -2, 8]
SIGNALLING_NAN = 0x7F800001
VERTICES = {
    "POSITION": corners(SLANTED_W),
    "TEXCOORD0": np.array([U, V], np.float32).T,
    "BLENDINDICES": np.array([[0xFFFFFFFE, SIGNALLING_NAN], [1, 2], [3, 4]], np.uint32),
    "OFFSET": np.array([[-10], [20], [30]], np.int32),
}


def draw(backend, pixel, **targets):
    return render(
        backend, vertex=stage("varyings_vs"), pixel=stage(pixel), vertices=VERTICES, targets=targets
    )


def test_packed_varyings_keep_their_types_and_interpolation(backend):
    results = draw(
        backend, "varyings_ps", o0=target(), o1=target(2, np.uint32), o2=target(1, np.int32)
    )
    u, v = interpolated(U, SLANTED_W), interpolated(V, SLANTED_W)
    assert_allclose(results["o0"], image(u, v, u + v, interpolated(U)), atol=1e-4)
    # Flat values are the leading vertex's, bit for bit.
    assert_array_equal(results["o1"], np.broadcast_to([0xFFFFFFFE, SIGNALLING_NAN], (4, 4, 2)))
    assert_array_equal(results["o2"], -5)


def test_a_pixel_shader_may_read_fewer_components_and_write_fewer_than_its_target_has(backend):
    result = draw(backend, "narrow_ps", o0=target())["o0"]
    assert_allclose(result[..., 0], interpolated(U, SLANTED_W), atol=1e-4)


def test_position_w_is_clip_space_w_and_y_points_down(backend):
    depth = interpolated([0.25, 0.5, 0.75])
    expected = image(X, Y, depth, interpolated(SLANTED_W, SLANTED_W))
    assert_allclose(draw(backend, "position_ps", o0=target())["o0"], expected, atol=1e-4)


def test_components_that_the_vertex_shader_leaves_unwritten_read_as_zero(backend):
    vertex = assemble("""
        vs_5_0
        dcl_input v0.xyzw : POSITION
        dcl_output_siv o0.xyzw, position
        dcl_output o1.x
        mov o0.xyzw, v0.xyzw
        mov o1.x, l(3.0)
        ret""")
    pixel = assemble("""
        ps_5_0
        dcl_input_ps linear v1.xyzw
        dcl_output o0.xyzw
        mov o0.xyzw, v1.wzyx
        ret""")
    result = render(
        backend, vertex=vertex, pixel=pixel, vertices=VERTICES, targets={"o0": target()}
    )
    assert_allclose(result["o0"], image(0 * X, 0, 0, 3), atol=1e-6)


def test_thirty_one_varyings_are_packed_into_sixteen_locations(backend):
    registers = range(1, 32)
    modes = {r: ["constant", "linear", "linear noperspective"][r % 3] for r in registers}
    vertex = assemble(
        "vs_5_0\ndcl_input v0.xyzw : POSITION\ndcl_input v20.xy : TEXCOORD0\n"
        "dcl_output_siv o0.xyzw, position\n"
        + "".join(f"dcl_output o{r}.xyzw\n" for r in registers)
        + "mov o0.xyzw, v0.xyzw\n"
        + "".join(f"add o{r}.xyzw, v20.yxyx, l(0.0, {r}.0, 0.0, 0.0)\n" for r in registers)
        + "ret"
    )
    pixel = assemble(
        "ps_5_0\n"
        + "".join(f"dcl_input_ps {modes[r]} v{r}.xyzw\n" for r in registers)
        + "dcl_output o0.xyzw\ndcl_temps 1\nmov r0.x, l(0.0)\n"
        + "".join(f"mad r0.x, v{r}.y, l({r}.0), r0.x\n" for r in registers)
        + "mov o0.xyzw, r0.xxxx\nret"
    )
    pair = dxbc2wgsl.link(vertex, pixel)
    assert not pair.vertex.reflection.limits
    assert not pair.fragment.reflection.limits
    result = render(
        backend, vertex=vertex, pixel=pixel, vertices=VERTICES, targets={"o0": target(1)}
    )
    by_mode = [U[0], interpolated(U, SLANTED_W), interpolated(U)]
    assert_allclose(result["o0"][..., 0], sum(r * (by_mode[r % 3] + r) for r in registers), 1e-5)


def test_a_vertex_shader_with_no_position_draws_nothing(backend):
    results = render(
        backend,
        vertex=stage("no_position_vs"),
        pixel=stage("white_ps"),
        vertices={"POSITION": corners()},
        targets={"o0": target()},
    )
    assert_array_equal(results["o0"], UNTOUCHED)


def test_shaders_with_no_inputs_or_outputs(backend):
    results = render(
        backend,
        vertex=assemble("vs_5_0\nret"),
        pixel=assemble("ps_5_0\nret"),
        targets={"o0": target()},
    )
    assert_array_equal(results["o0"], UNTOUCHED)


@pytest.mark.parametrize("location", ["", "centroid", "sample"])
@pytest.mark.parametrize(("mode", "w"), [("linear", SLANTED_W), ("linear noperspective", FLAT_W)])
def test_with_one_sample_every_location_is_the_centre(backend, mode, w, location):
    pixel = assemble(f"""
        ps_5_0
        dcl_input_ps {f"{mode} {location}".strip()} v1.x : TEXCOORD0
        dcl_output o0.xyzw
        mov o0.x, v1.x
        ret""")
    results = render(
        backend,
        vertex=stage("varyings_vs"),
        pixel=pixel,
        vertices=VERTICES,
        targets={"o0": target(1)},
    )
    assert_allclose(results["o0"][..., 0], interpolated(U, w), atol=1e-4)
