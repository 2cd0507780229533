"""Clip and cull distances, and the render-target and viewport indices."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from dxbc2wgsl import Options
from tests.support.triangles import (
    SLANTED_W,
    UNTOUCHED,
    corners,
    interpolated,
    render,
    stage,
    target,
)


def draw(backend, vertex, pixel, vertices, channels=1, **arguments):
    return render(
        backend,
        vertex=stage(vertex),
        pixel=stage(pixel),
        vertices=vertices,
        targets={"o0": target(channels)},
        **arguments,
    )["o0"].squeeze()


def with_planes(first, second, positions=None):
    positions = corners(SLANTED_W) if positions is None else positions
    return {"POSITION": positions, "PLANES": np.array([first, second], np.float32).T}


@pytest.mark.parametrize("features", [None, ()], ids=["with-any-feature", "without-features"])
def test_clip_distances_clip_and_can_be_read(backend, features):
    planes = [-0.2, 4, -0.4], [1, 2, -9]
    first, second = (interpolated(plane, SLANTED_W) for plane in planes)
    kept = (first >= 0) & (second >= 0)
    assert (first < 0).any() and (second < 0).any() and kept.any()
    arguments = {"vertices": with_planes(*planes), "options": Options(features=features)}
    result = draw(backend, "clip_vs", "clip_ps", **arguments)
    assert_allclose(result, np.where(kept, second, UNTOUCHED), atol=1e-2)
    result = draw(backend, "clip_vs", "white_ps", **arguments)
    assert_array_equal(result, np.where(kept, 1, UNTOUCHED))


@pytest.mark.parametrize(
    ("first", "second", "is_culled"),
    [
        ([-1, -2, -3], [1, 1, 1], True),
        ([1, 1, 1], [-1, -1, -1], True),
        ([-9, -9, 0], [1, 1, 1], False),
        ([1, -9, -9], [-9, 1, -9], False),
        ([-1, np.nan, -1], [1, 1, 1], True),
    ],
)
def test_cull_distance_drops_a_primitive_only_if_every_vertex_is_out(
    backend, first, second, is_culled
):
    result = draw(backend, "cull_vs", "white_ps", with_planes(first, second))
    assert_array_equal(result, UNTOUCHED if is_culled else 1)


def test_cull_distance_keeps_the_edge_between_two_vertices_that_are_out(backend):
    positions = corners()
    positions[:2, 1] = 0.875  # the top edge runs through the centres of the first row
    result = draw(backend, "cull_vs", "cull_ps", with_planes([-2, -2, 5], [1, 1, 1], positions))
    assert_allclose(result[0], -2, atol=1e-5)


@pytest.mark.parametrize(
    ("route", "layer", "viewport", "is_drawn"),
    [
        ((1, 2), (1, 2), 2, True),
        ((1, 2), (0, 2), 2, False),
        ((1, 2), (1, 2), 0, False),
        ((9, 16), (0, 2), 0, True),  # out of range means 0, and is read unchanged
        ((9, 16), (1, 2), 0, False),
        ((0, 15), (0, 2), 0, False),
    ],
)
def test_the_leading_vertex_chooses_the_render_target_layer_and_viewport(
    backend, route, layer, viewport, is_drawn
):
    vertices = {"POSITION": corners(), "ROUTE": np.array([route, (0, 0), (0, 0)], np.uint32)}
    result = draw(backend, "routing_vs", "routing_ps", vertices, 2, layer=layer, viewport=viewport)
    assert_array_equal(result, np.broadcast_to(route if is_drawn else UNTOUCHED, (4, 4, 2)))


def test_indices_that_the_vertex_shader_does_not_write_read_as_zero(backend):
    assert_array_equal(draw(backend, "plain_vs", "routing_ps", {"POSITION": corners()}, 2), 0)
