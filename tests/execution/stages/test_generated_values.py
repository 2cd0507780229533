"""System values that the pipeline generates."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.support.triangles import corners, render, stage, target


def draw(backend, pixel, positions, **arguments):
    return render(
        backend,
        vertex=stage("ids_vs"),
        pixel=stage(pixel),
        vertices={"POSITION": positions},
        targets={"o0": target(4, np.uint32)},
        **arguments,
    )["o0"]


@pytest.mark.parametrize(("first_vertex", "first_instance"), [(0, 0), (6, 9)])
def test_vertex_and_instance_ids_exclude_the_bases(backend, first_vertex, first_instance):
    positions = np.tile(corners(), (4, 1))
    bases = {"first_vertex": first_vertex, "first_instance": first_instance}
    result = draw(backend, "ids_ps", positions, count=6, instances=3, **bases)
    assert_array_equal(result[..., 0], 3)  # the leading vertex of the last triangle
    assert_array_equal(result[..., 1], 2)


@pytest.mark.parametrize(
    ("order", "expected"), [([0, 1, 2], [0xFFFFFFFF, 5, 0, 1]), ([0, 2, 1], [0, 6, 0, 1])]
)
def test_is_front_face_is_a_mask_beside_other_varyings(backend, order, expected):
    result = draw(backend, "face_ps", corners()[order], instances=2)
    assert_array_equal(result, np.broadcast_to(expected, (4, 4, 4)))


def test_primitive_id_counts_triangles_with_or_without_the_feature(backend):
    positions = np.tile(corners(), (3, 1))
    assert_array_equal(draw(backend, "primitive_ps", positions, count=9)[..., 0], 2)
