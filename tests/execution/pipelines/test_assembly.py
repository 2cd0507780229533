"""The input assembler, in compute. Sections are those of the Direct3D 11.3 specification."""

import numpy as np
import pytest

from dxbc2wgsl import Options
from tests.support.pipelines import CUT, blank, captured, draw, into, shader, within

ONE = 0x3F800000


def report(backend, topology, count, **arguments):
    """For each primitive: its number, its instance and its vertices."""
    is_adjacent = "adjacency" in topology
    results = draw(
        backend,
        count,
        geometry=shader("report_adjacent_gs" if is_adjacent else "report_triangle_gs"),
        topology=topology,
        capture={"so0": into(4000, 8, "ID", "FIRST", "REST")},
        **arguments,
    )
    return captured(results)[:, : 8 if is_adjacent else 5].tolist()


def test_a_strip_keeps_its_leading_vertex_first_and_numbers_run_on_across_cuts(backend):
    indices = np.uint16([9, 8, 7, 6, CUT, 1, 2, CUT, 3, 4, 5])
    triangles = [[9, 8, 7], [8, 6, 7], [3, 4, 5]]  # 8.14, 8.17
    assert report(backend, "triangle-strip", 11, indices=indices, instances=2) == [
        [number, instance, *each] for instance in (0, 1) for number, each in enumerate(triangles)
    ]


def test_a_strip_with_adjacency_has_its_own_first_and_last_triangle(backend):
    assert report(backend, "triangle-strip-adjacency", 11) == [  # 13.10
        [0, 0, 0, 1, 2, 6, 4, 3],
        [1, 0, 2, 5, 6, 8, 4, 0],
        [2, 0, 4, 2, 6, 9, 8, 7],
    ]


def test_65535_is_a_vertex_in_32_bit_indices_and_a_missing_index_is_0(backend):
    indices = np.uint32([1, 2, 0xFFFFFFFF, CUT, 4, 5, 6])
    found = report(backend, "triangle-list", 9, indices=indices)
    assert found == [[0, 0, CUT, 4, 5], [1, 0, 6, 0, 0]]


@pytest.mark.parametrize(
    "topology", ["triangle-list", "triangle-strip", "triangle-strip-adjacency"]
)
@pytest.mark.parametrize("is_indexed", [False, True])
def test_batches_give_what_one_would(backend, topology, is_indexed):
    indices = np.arange(700, dtype=np.uint16)
    indices[[5, 6, 100, 255, 256, 300, 333, 511]] = CUT
    arguments = {"indices": indices if is_indexed else None, "instances": 2}
    whole = report(backend, topology, 700, **arguments)
    assert len(whole) > 440
    assert report(backend, topology, 700, options=within(9), **arguments) == whole


@pytest.mark.parametrize(
    ("topology", "vertices"),
    [
        ("line-list-adjacency", [1, 2, 5, 6]),
        ("line-strip-adjacency", [1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7]),
        ("triangle-list-adjacency", [0, 2, 4]),
        ("triangle-strip-adjacency", [0, 2, 4, 2, 6, 4]),
        ("patch-list-4", [0, 1, 2, 3, 4, 5, 6, 7]),
    ],
)
def test_with_no_geometry_shader_adjacent_vertices_are_dropped_and_patches_kept(
    backend, topology, vertices
):
    results = draw(backend, 9, topology=topology, capture={"so0": into(20, 1, "ID.x")})
    assert captured(results).ravel().tolist() == vertices  # 14


def fetch(backend, count, vertices, **arguments):
    zeros = {"REAL": np.float32([0]), "NATURAL": np.uint32([0]), "WHOLE": np.int32([0])}
    results = backend.draw(
        shader("copy_vs"),
        None,
        vertices=zeros | vertices,
        count=count,
        topology="point-list",
        capture={"so0": into(30, 12, "REAL", "NATURAL", "WHOLE")},
        **arguments,
    )
    rows = captured(results)
    return rows[:, :4].view(np.float32), rows[:, 4:8], rows[:, 8:].view(np.int32)


@pytest.mark.parametrize(
    ("data", "format", "expected"),
    [
        (np.uint8([[0, 51, 255]]), None, [0, 0.2, 1, 1]),
        (np.int8([[-128, -127, 127, 0]]), None, [-1, -1, 1, 0]),
        (np.uint16([[65535, 13107]]), None, [1, 0.2, 0, 1]),
        (np.int16([[-32768]]), None, [-1, 0, 0, 1]),
        (np.float16([[-2.5, 2**-24, np.inf]]), None, [-2.5, 2**-24, np.inf, 1]),
        (np.uint8([[255, 0, 51, 102]]), "unorm8x4-bgra", [0.2, 0, 1, 0.4]),
        (np.uint32([1023 | 341 << 20 | 2 << 30]), "unorm10-10-10-2", [1, 0, 1 / 3, 2 / 3]),
        (np.uint32([0x3E0 | 0x400 << 11 | 0x1C0 << 22]), "float11-11-10", [1.5, 2, 0.5, 1]),
        (np.uint16([31 << 11 | 21 << 5]), "unorm5-6-5-bgr", [1, 1 / 3, 0, 1]),
    ],
)
def test_each_format_is_converted(backend, data, format, expected):
    rows = np.concatenate([np.zeros_like(data), data])  # so that the second may be unaligned
    formats = {"REAL": format} if format else {}
    real, _, _ = fetch(backend, 2, {"REAL": rows}, vertex_formats=formats)
    np.testing.assert_allclose(real[1], expected, rtol=1e-6)  # 3.2.3


def test_bits_pass_unchanged_and_an_element_out_of_range_is_zero(backend):
    bits = np.uint32([[0x7FC00001, 1, 0x80000000]])
    given = {"REAL": bits.view(np.float32), "NATURAL": np.uint8([[200, 1, 2, 3]])}
    real, natural, whole = fetch(backend, 2, given | {"WHOLE": np.int16([[-5, 6]])})
    assert real.view(np.uint32).tolist() == [[*bits[0], ONE], [0, 0, 0, ONE]]  # 8.19
    assert natural.tolist() == [[200, 1, 2, 3], [0, 0, 0, 0]]
    assert whole.tolist() == [[-5, 6, 0, 1], [0, 0, 0, 1]]


def test_attributes_step_by_vertex_or_by_instances(backend):
    given = {"REAL": np.float32(range(9)), "NATURAL": np.uint32(range(9))}
    real, natural, whole = fetch(
        backend,
        2,
        given | {"WHOLE": np.int32(range(9))},
        indices=np.uint16([4, 1]),
        instances=3,
        first_vertex=2,
        first_instance=5,
        instance_steps={"NATURAL": 2, "WHOLE": 0},
    )
    assert real[:, 0].tolist() == [6, 3] * 3  # 8.6
    assert natural[:, 0].tolist() == [5, 5, 5, 5, 6, 6]
    assert whole[:, 0].tolist() == [5] * 6


COVER = [[-1, -1, 0, 1], [3, -1, 0, 1], [-1, 3, 0, 1]]


def test_a_vertex_shader_writes_a_uav_once_for_each_vertex_and_still_draws(backend):
    results = draw(
        backend,
        3,
        COVER,
        vertex=shader("visit_vs"),
        pixel=shader("primitive_id_ps"),
        resources={"u1": np.zeros(4, np.uint32)},
        targets={"o0": blank()},
        instances=2,
        options=Options(features=[]),
    )
    assert results["u1"].tolist() == [2, 2, 2, 0]
    assert (results["o0"] == [0, 0, 0, 1]).all()


def test_a_pixel_shader_gets_the_primitive_id_without_the_feature(backend):
    left = [[0, -1, 0, 1], [0, 9, 0, 1], [-9, -1, 0, 1]]
    results = draw(
        backend,
        9,
        COVER + COVER + left,
        pixel=shader("primitive_id_ps"),
        targets={"o0": blank()},
        instances=2,
        options=Options(features=[]),
    )
    assert (results["o0"][..., 0] == [2, 2, 1, 1]).all()  # it starts again with each instance
