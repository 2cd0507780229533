"""Geometry shaders and stream output. Sections are those of the Direct3D 11.3 specification."""

import numpy as np
import pytest

from dxbc2wgsl import Options, link
from tests.support.assembler import assemble
from tests.support.pipelines import UNTOUCHED, blank, captured, draw, into, shader, within


def points(backend, name, count, *positions, **arguments):
    return draw(
        backend, count, *positions, geometry=shader(name), topology="point-list", **arguments
    )


def strips(backend, count, **arguments):
    resources = {"gs:u1": np.zeros(count, np.uint32)}
    return points(backend, "strips_gs", count, resources=resources, **arguments)


def test_strips_come_in_order_and_end_at_the_declared_count(backend):
    results = strips(backend, 8, capture={"so0": into(99, 2, "ID")})
    plain = [[0, 1, 2], [1, 3, 2], [2, 3, 4]]  # 13.3
    expected = [
        [vertex, emit]
        for vertex in range(3, 8)
        for triangle in plain[: vertex - 2] + [[12, 13, 14]] * (vertex >= 5)
        for emit in triangle
    ]
    assert captured(results).tolist() == expected
    # What follows the fifth emit never runs (22.3.5).
    assert results["gs:u1"].tolist() == [0, 2, 4, 6, 8, 8, 8, 8]


@pytest.mark.parametrize(
    ("topology", "firsts"),
    [
        ("triangle-list", [0, 3]),
        ("triangle-strip", [0, 1, 2, 3, 4]),
        ("line-list", [0, 2, 4]),
        ("triangle-list-adjacency", [0]),
    ],
)
def test_a_shader_for_points_gets_the_first_vertex_of_any_primitive(backend, topology, firsts):
    capture = {"so3": into(9, 2, "ID", stream=1)}
    results = draw(backend, 7, geometry=shader("streams_gs"), topology=topology, capture=capture)
    assert captured(results, "so3").tolist() == [[vertex, 100] for vertex in firsts]


def test_every_stream_counts_towards_the_declared_count(backend):
    capture = {"so0": into(9, 2, "ID"), "so3": into(9, 2, "ID", stream=1)}
    results = points(backend, "streams_gs", 2, capture=capture)
    assert captured(results).tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]  # 22.3.5
    assert captured(results, "so3").tolist() == [[0, 100], [1, 100]]


def test_a_full_buffer_stops_the_others_of_its_stream_only(backend):
    capture = {
        "so0": into(3, 1, "ID.y"),
        "so1": into(9, 1, "ID.x"),
        "so2": into(9, 1, "ID.x", stream=1),
    }
    results = points(backend, "streams_gs", 4, capture=capture)
    found = [captured(results, name).ravel().tolist() for name in capture]
    assert found == [[0, 1, 0], [0, 0, 1], [0, 1, 2, 3]]  # 14.5


def test_only_whole_primitives_are_captured_over_many_batches(backend):
    whole = captured(strips(backend, 300, capture={"so0": into(4000, 2, "ID")}))
    results = strips(backend, 300, capture={"so0": into(2000, 2, "ID")}, options=within(20))
    assert len(whole) == 3 * (1 + 2 + 4 * 295)
    assert captured(results).tolist() == whole[:1998].tolist()


def test_gaps_and_earlier_rows_are_left_alone(backend):
    capture = {"so1": into(4, 5, "ID.x", 2, "ID.gr", offset=1)}
    results = draw(backend, 2, topology="point-list", capture=capture)
    x = UNTOUCHED
    assert results["so1"].tolist() == [[x] * 5, [0, x, x, 0, 0], [1, x, x, 0, 1], [x] * 5]  # 14.4
    assert results["so1.count"].tolist() == [3]


def test_a_draw_can_take_its_count_from_a_capture(backend):
    positions = np.arange(20).reshape(5, 4)
    first = draw(backend, 5, positions, capture={"so0": into(9, 4, "SV_Position")})
    again = draw(
        backend,
        first["so0.count"],
        first["so0"].view(np.float32),
        topology="point-list",
        capture={"so0": into(9, 4, "SV_Position")},
    )
    assert captured(again).view(np.float32).tolist() == positions[:3].tolist()  # 8.9


@pytest.mark.parametrize(("stream", "column", "mark"), [(0, 0, 1), (1, 3, 100)])
def test_any_stream_can_be_drawn(backend, stream, column, mark):
    arguments = {"pixel": shader("identity_ps"), "targets": {"o0": blank()}, "stream": stream}
    image = points(backend, "streams_gs", 1, [[-0.75, 0.75, 0, 1]], **arguments)["o0"]
    expected = blank()
    expected[0, column] = 0, mark, 0, 1  # 13.5
    assert image.tolist() == expected.tolist()


@pytest.mark.parametrize("suffix", ["", "_stream m0"])
def test_a_cut_may_come_with_an_emit(backend, suffix):
    geometry = assemble(f"""gs_5_0
        dcl_inputprimitive point
        dcl_outputtopology linestrip
        dcl_output o0.x : N uint
        dcl_maxout 4
        mov o0.x, l(1)
        emit{suffix}
        mov o0.x, l(2)
        emit_then_cut{suffix}
        mov o0.x, l(3)
        emit{suffix}
        mov o0.x, l(4)
        emit{suffix}
        ret""")
    capture = {"so0": into(9, 1, "N")}
    results = draw(backend, 1, geometry=geometry, topology="point-list", capture=capture)
    assert captured(results).ravel().tolist() == [1, 2, 3, 4]


def routed(backend, rows, **arguments):
    """Each row is a layer, a viewport, a count of culled corners and where clipping starts."""
    arguments = {"pixel": shader("destination_ps"), **arguments}
    return points(backend, "routed_gs", len(rows), rows, **arguments)


def test_the_leading_vertex_picks_the_layer_and_one_out_of_range_is_0(backend):
    image = routed(backend, [[2, 0, 0, 9], [7, 0, 0, 9]], layers=3, targets={"o0": blank(3)})["o0"]
    assert (image[0] == [7, 0, 51, 1]).all()  # 15.15
    assert not image[1].any()
    assert (image[2] == [2, 0, 50, 1]).all()


def test_the_leading_vertex_picks_the_viewport(backend):
    halves = [(0, 0, 2, 4, 0, 1), (2, 0, 2, 4, 0, 1)]
    rows = [[0, 1, 0, 9], [0, 16, 0, 9], [0, 5, 0, 9]]  # the last was never set, and is empty
    image = routed(backend, rows, viewports=halves, targets={"o0": blank()})["o0"]
    assert (image[:, :2] == [0, 16, 51, 1]).all()  # 15.8.1
    assert (image[:, 2:] == [0, 1, 50, 1]).all()


@pytest.mark.parametrize("features", [None, []])
def test_distances_clip_pixels_and_cull_whole_primitives(backend, features):
    rows = [[0, 0, 2, 0], [0, 0, 3, 9]]
    image = routed(backend, rows, targets={"o0": blank()}, options=Options(features=features))["o0"]
    assert (image[..., 2] == [50, 50, 0, 0]).all()  # 15.4


def test_depth_is_drawn_to_layers_with_no_pixel_shader(backend):
    targets = {"depth": np.ones((2, 4, 4, 1), np.float32)}
    depth = routed(backend, [[1, 0, 0, 0]], pixel=None, layers=2, targets=targets)["depth"][..., 0]
    assert (depth[0] == 1).all()
    assert (depth[1] == [0.25, 0.25, 1, 1]).all()


def test_a_shaders_own_buffers_make_room_for_the_plans(backend):
    slots = range(8)
    declarations = "\n".join(f"dcl_resource_raw t{n}" for n in slots)
    sums = "\n".join(f"ld_raw r0.x, l(0), t{n}.xxxx\niadd r0.y, r0.y, r0.x" for n in slots)
    geometry = assemble(f"""gs_5_0
        {declarations}
        dcl_inputprimitive point
        dcl_outputtopology pointlist
        dcl_output o0.x : SUM uint
        dcl_maxout 1
        dcl_temps 1
        mov r0.y, l(0)
        {sums}
        mov o0.x, r0.y
        emit""")
    results = draw(
        backend,
        1,
        geometry=geometry,
        topology="point-list",
        resources={f"gs:t{n}": np.uint32([1 << n]) for n in slots},
        capture={"so0": into(2, 1, "SUM")},
        options=Options(target="default"),
    )
    assert captured(results).tolist() == [[255]]


@pytest.mark.parametrize("mask", ["xy", "rg"])
def test_an_effects_mask_may_be_written_as_a_colour(mask):
    linked = link(shader("numbered_vs"), None, capture=[f"ID.{mask[1]}; $SKIP.{mask}; ID.{mask}"])
    same = link(shader("numbered_vs"), None, capture={"so0": {"elements": ["ID.y", 2, "ID"]}})
    assert linked.compute["capture0"].wgsl == same.compute["capture0"].wgsl
