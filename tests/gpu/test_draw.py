import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from dxbc2wgsl import RunError, gpu
from tests.support.assembler import assemble
from tests.support.fixtures import load

COVER = np.float32([[-1, -1, 0.5], [-1, 3, 0.5], [3, -1, 0.5]])  # clockwise
LEFT_HALF = np.float32([[0, -9, 0.5], [-9, 0, 0.5], [0, 9, 0.5]])
PLACE = assemble("""
    vs_5_0
    dcl_input v0.xyzw : POSITION0
    dcl_output_siv o0.xyzw, position
    mov o0.xyzw, v0.xyzw
    ret
""")
ONES = assemble("ps_5_0\ndcl_output o0.xyzw\nmov o0.xyzw, l(1.0)\nret")


def blank(*shape, dtype=np.float32):
    return np.zeros(shape, dtype)


def place(backend, pixel, targets, corners=COVER, **more):
    vertices = {"POSITION0": corners}
    return backend.draw(PLACE, pixel, vertices=vertices, count=3, targets=targets, **more)


def test_each_stage_has_its_own_b0(backend):
    material = np.float32([0.5, 1, 1, 1, 0, 0, 0.25, 0, 0])
    material.view(np.uint32)[8] = 1
    resources = {
        "vs:b0": np.float32([np.eye(4), np.eye(4)]),
        "b0": material,
        "albedo": np.uint8([[[255, 51, 0, 255]]]),
        "s0": {},
    }
    vertices = {"position": COVER, "Normal0": np.int8([[0, 0, 127]] * 3), "TEXCOORD0": blank(3, 2)}
    targets = {"o0": blank(2, 2, 4)}
    drawn = backend.draw(
        load("mesh"), load("tint"), resources=resources, vertices=vertices, targets=targets
    )
    assert_allclose(drawn["o0"], np.tile([0.375, 0.15, 0, 1], (2, 2, 1)), atol=1e-6)


def test_clockwise_is_front_and_nothing_is_culled(backend):
    facing = assemble("""
        ps_5_0
        dcl_input_ps_sgv constant v1.x, is_front_face
        dcl_output o0.x
        movc o0.x, v1.x, l(1.0), l(2.0)
        ret
    """)
    assert place(backend, facing, {"o0": blank(1, 1, 1)})["o0"].item() == 1
    assert place(backend, facing, {"o0": blank(1, 1, 1)}, COVER[::-1])["o0"].item() == 2


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_targets_keep_what_is_not_drawn_over(backend, channels):
    depth = np.linspace(0, 1, 12, dtype=np.float32).reshape(3, 4, 1)
    color = np.arange(12 * channels, dtype=np.uint8).reshape(3, 4, channels)
    unwritten = np.full((3, 4, 2), -7, np.int32)
    drawn = place(backend, ONES, {"o0": color, "o2": unwritten, "depth": depth}, LEFT_HALF)
    color[:, :2], depth[:, :2] = 255, 0.5
    assert_array_equal(drawn["o0"], color, strict=True)
    assert_array_equal(drawn["depth"], depth, strict=True)
    assert_array_equal(drawn["o2"], unwritten, strict=True)


def test_outputs_with_no_target_are_dropped(backend):
    pixel = assemble("""
        ps_5_0
        dcl_output o0.xyzw : uint
        dcl_output o1.xyzw
        dcl_output oDepth
        mov o0.xyzw, l(1)
        mov o1.xyzw, l(2.0)
        mov oDepth, l(0.25)
        ret
    """)
    drawn = place(backend, pixel, {"o1": blank(1, 1, 1)})
    assert {key: value.item() for key, value in drawn.items()} == {"o1": 2}


def test_multisampled_targets_keep_every_sample(backend):
    pixel = assemble("""
        ps_5_0
        dcl_output o0.xyzw
        dcl_output oMask
        mov o0.xyzw, l(1.0)
        mov oMask, l(5)
        ret
    """)
    color = np.arange(2 * 3 * 4 * 4).astype(np.float16).reshape(2, 3, 4, 4)
    depth = np.linspace(0, 1, 24, dtype=np.float32).reshape(2, 3, 4, 1)
    drawn = place(backend, pixel, {"o0": color, "depth": depth})
    color[:, :, ::2], depth[:, :, ::2] = 1, 0.5
    assert_array_equal(drawn["o0"], color, strict=True)
    assert_array_equal(drawn["depth"], depth, strict=True)


def test_more_than_eight_vertex_arrays(backend):
    inputs = "\n".join(f"dcl_input v{n}.xyzw" for n in range(1, 12))
    sums = "\n".join(f"add r0.xyzw, r0.xyzw, v{n}.xyzw" for n in range(2, 12))
    vertex = assemble(f"""
        vs_5_0
        dcl_input v0.xyzw : POSITION0
        {inputs}
        dcl_output_siv o0.xyzw, position
        dcl_output o1.xyzw
        dcl_temps 1
        mov o0.xyzw, v0.xyzw
        mov r0.xyzw, v1.xyzw
        {sums}
        mov o1.xyzw, r0.xyzw
        ret
    """)
    pixel = assemble(
        "ps_5_0\ndcl_input_ps linear v1.xyzw\ndcl_output o0.xyzw\nmov o0.xyzw, v1.xyzw\nret"
    )
    vertices = {f"TEXCOORD{n}": np.float16([[2**n / 2, n]] * 3) for n in range(1, 12)}
    vertices["POSITION0"] = COVER
    drawn = backend.draw(vertex, pixel, vertices=vertices, targets={"o0": blank(1, 1, 4)})
    assert_allclose(drawn["o0"].ravel(), [2047, 66, 0, 11], rtol=1e-6)


def test_ids_leave_out_the_bases_and_instances_blend(backend):
    vertex = assemble("""
        vs_5_0
        dcl_input v0.xyzw : POSITION0
        dcl_input_sgv v1.x, vertex_id
        dcl_input_sgv v2.x, instance_id
        dcl_output_siv o0.xyzw, position
        dcl_output o1.xy
        mov o0.xyzw, v0.xyzw
        utof o1.x, v1.x
        utof o1.y, v2.x
        ret
    """)
    pixel = assemble(
        "ps_5_0\ndcl_input_ps constant v1.xy\ndcl_output o0.xyzw\nmov o0.xyzw, v1.xyxy\nret"
    )
    add = {"src_factor": "one", "dst_factor": "one"}
    drawn = backend.draw(
        vertex,
        pixel,
        vertices={"POSITION0": np.vstack([blank(2, 3), COVER])},
        targets={"o0": blank(1, 1, 2, dtype=np.float16)},
        instances=4,
        first_vertex=2,
        first_instance=10,
        blend={"color": add, "alpha": add},
    )
    assert drawn["o0"].ravel().tolist() == [0, 0 + 1 + 2 + 3]


def test_a_lone_pixel_shader_gets_uv_from_the_top_left(backend):
    pixel = assemble("""
        ps_5_0
        dcl_input_ps linear v1.xy : TEXCOORD0
        dcl_input_ps linear v2.xyzw : COLOR0
        dcl_output o0.xyzw
        mul o0.xyzw, v1.xyxy, v2.xyzw
        ret
    """)
    drawn = backend.draw(None, pixel, targets={"o0": blank(2, 4, 2)})["o0"]
    assert_allclose(drawn, np.dstack(np.meshgrid(np.arange(1, 8, 2) / 8, [0.25, 0.75])), atol=1e-6)


def test_the_bias_of_a_sampler_with_no_binding_still_counts(backend):
    pixel = assemble("""
        ps_5_0
        dcl_sampler s0, mode_default
        dcl_resource_texture2d (float,float,float,float) t0
        dcl_input_ps linear v1.xy
        dcl_output o0.x
        lod o0.x, v1.xyxx, t0.yyyy, s0
        ret
    """)
    resources = {"t0": blank(8, 8, 1), "s0": {"lod_bias": 0.5}}
    drawn = backend.draw(None, pixel, resources=resources, targets={"o0": blank(2, 2, 1)})
    assert_allclose(drawn["o0"], 2.5, atol=1e-3)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"vertices": {"NORMAL0": COVER}}, "needs the attribute POSITION0. Given: NORMAL0"),
        ({"vertices": {"POSITION0": COVER.astype(np.int64)}}, "POSITION0 is int64"),
        ({"count": 6}, "POSITION0 has 3 vertices, and the draw reads 6"),
        ({"targets": {}}, "needs a target"),
        ({"targets": {"color": blank(1, 1, 4)}}, "not 'color'"),
        ({"targets": {"o0": blank(4, 4)}}, "o0 is a 2d texture"),
        ({"targets": {"o0": blank(1, 1, 2, 4)}}, "4 samples"),
        ({"targets": {"o0": blank(1, 1, 4, 4)}}, "o0"),
        ({"targets": {"o0": blank(1, 1, 4, dtype=np.uint32)}}, "o0 is uint32"),
        ({"targets": {"o0": blank(1, 1, 4), "depth": blank(2, 1, 1)}}, "o0 and depth differ"),
        ({"targets": {"depth": blank(1, 1, 4)}}, "depth is read as a depth texture"),
        ({"blend": {"color": {}}}, "blend has `color` and `alpha`"),
    ],
)
def test_a_bad_argument_is_named(changes, words):
    arguments = {"vertices": {"POSITION0": COVER}, "targets": {"o0": blank(1, 1, 4)}} | changes
    with pytest.raises(RunError) as caught:
        gpu.draw(PLACE, ONES, **arguments)
    assert words in caught.value.message
