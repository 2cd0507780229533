"""Interpolation at other points than the pixel's centre, and coverage."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from dxbc2wgsl import Options
from tests.support.assembler import assemble
from tests.support.triangles import (
    FLAT_W,
    SAMPLE_X,
    SAMPLE_Y,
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

U, V = [0, 8, 0], [2, -2, 8]  # with no perspective, u is the x of the pixel
AT_X, AT_Y = X[..., None] + SAMPLE_X, Y[..., None] + SAMPLE_Y
LEFT_EDGE = 1.7  # of its pixel, only the sample at 1.875 is to the right of this


def draw(backend, pixel, cleared, w=FLAT_W, constants=(0, 0, 0), left=0, **arguments):
    positions = corners(w)
    positions[::2, 0] += left / 4
    return render(
        backend,
        vertex=stage("samples_vs"),
        pixel=stage(pixel) if isinstance(pixel, str) else pixel,
        resources={"b0": np.array(constants, np.int32)},
        vertices={"POSITION": positions, "TEXCOORD0": np.array([U, V], np.float32).T},
        targets={"o0": cleared},
        **arguments,
    )["o0"]


def at(dx, dy):
    """u and v with perspective, and u without."""
    point = {"x": X + dx, "y": Y + dy}
    return (
        interpolated(U, SLANTED_W, **point),
        interpolated(V, SLANTED_W, **point),
        interpolated(U, **point),
    )


@pytest.mark.parametrize(("offset", "meant"), [((5, -3), (5, -3)), ((8, 23), (-8, 7))])
def test_eval_snapped_is_perspective_correct_even_in_a_branch(backend, offset, meant):
    result = draw(backend, "snapped_ps", target(), SLANTED_W, offset)
    u, v, _ = at(meant[0] / 16, meant[1] / 16)
    expected = image(u, v, X - 0.5, V[0])
    assert_allclose(result[1::2, 1::2], expected[1::2, 1::2], atol=1e-4)


@pytest.mark.parametrize("index", range(4))
def test_eval_sample_index_uses_the_standard_pattern(backend, index):
    options = Options(sample_count=4)
    result = draw(backend, "at_sample_ps", target(), SLANTED_W, (0, 0, index), options=options)
    assert_allclose(result, image(*at(SAMPLE_X[index], SAMPLE_Y[index]), X), atol=1e-4)


def test_the_only_sample_of_a_pixel_is_at_its_centre(backend):
    result = draw(backend, "at_sample_ps", target(), SLANTED_W)
    assert_allclose(result, image(*at(0, 0), X), atol=1e-4)
    assert_array_equal(draw(backend, "at_centroid_ps", target(1)), 0)


def test_eval_centroid_stays_inside_the_triangle(backend):
    shift = draw(backend, "at_centroid_ps", target(1, samples=4), left=LEFT_EDGE)[..., 0]
    slope = U[1] / (8 - LEFT_EDGE)
    assert_allclose(shift[:, 1, 1], slope * SAMPLE_X[1], atol=1e-2)
    assert_allclose(shift[:, 2:], 0, atol=1e-2)


def test_evaluating_an_indexed_input_ignores_its_declared_location(backend):
    pixel = assemble("""
        ps_5_0
        dcl_constantbuffer cb0[1], immediateIndexed
        dcl_input_ps linear centroid v1.xy : TEXCOORD0
        dcl_input_ps linear centroid v2.x : TEXCOORD1
        dcl_output o0.xyzw
        dcl_temps 1
        dcl_indexrange v1.x 2
        mov r0.x, cb0[0].x
        eval_snapped o0.x, -v[r0.x + 1].x, l(4, 0, 0, 0)
        ret""")
    # The vertex shader's o2 is u too, and is now read with perspective.
    for register in range(2):
        result = draw(backend, pixel, target(1), SLANTED_W, (register,))
        assert_allclose(result[..., 0], -at(0.25, 0)[0], atol=1e-4)


def test_sample_index_and_sample_interpolation_leave_the_position_at_the_centre(backend):
    result = draw(backend, "each_sample_ps", target(4, np.float16, samples=4))
    assert_allclose(result, image(X[..., None], Y[..., None], AT_X, np.arange(4)), atol=1e-2)


def test_position_declared_sample_is_the_samples_own(backend):
    result = draw(backend, "sample_position_ps", target(2, np.float16, samples=4))
    assert_array_equal(result, image(AT_X, AT_Y))


def test_an_unread_sample_index_still_runs_the_shader_for_each_sample(backend):
    pixel = assemble("""
        ps_5_0
        dcl_uav_raw u1
        dcl_input_ps_sgv constant v0.x, sampleIndex
        dcl_output o0.xyzw
        atomic_iadd u1, l(0), l(1)
        mov o0.xyzw, l(0)
        ret""")
    results = backend.draw(
        pixel=pixel,
        resources={"u1": np.zeros(1, np.uint32)},
        targets={"o0": target(1, samples=4)},
    )
    assert results["u1"][0] == 4 * 64


def test_coverage_in_and_out(backend):
    result = draw(backend, "coverage_ps", target(1, samples=4), left=1.5)[..., 0]
    covered = AT_X > 1.5
    mask = (covered << np.arange(4)).sum(axis=-1, keepdims=True)
    assert_array_equal(result, np.where(covered & [True, False, True, True], mask, UNTOUCHED))


def test_evaluating_a_flat_input_gives_the_leading_vertex(backend):
    pixel = assemble("""
        ps_5_0
        dcl_input_ps constant v3.x : TEXCOORD2
        dcl_output o0.xyzw
        eval_snapped o0.x, v3.x, l(4, 4, 0, 0)
        eval_centroid o0.y, v3.x
        ret""")
    assert_array_equal(draw(backend, pixel, target(2)), V[0])


@pytest.mark.parametrize("instruction", ["eval_snapped", "eval_sample_index", "eval_centroid"])
def test_evaluating_one_component_into_several(backend, instruction):
    point = "" if instruction == "eval_centroid" else ", l(0)"
    pixel = assemble(f"""
        ps_5_0
        dcl_input_ps linear v1.x : TEXCOORD0
        dcl_output o0.xyzw
        dcl_temps 1
        {instruction} r0.xyz, v1.xxxx{point}
        {instruction} r0.w, v1.w{point}
        mov o0.xy, r0.zwzz
        ret""")
    assert_allclose(draw(backend, pixel, target(2), SLANTED_W), image(at(0, 0)[0], 0), atol=1e-4)
