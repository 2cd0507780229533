import os

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from dxbc2wgsl import Options, RunError, gpu
from dxbc2wgsl.gpu.device import wgpu_client
from dxbc2wgsl.gpu.run.wgpu_backend import BACKEND
from tests.support.assembler import assemble
from tests.support.fixtures import load

VALUES = np.arange(64, dtype=np.float32)
FLOATS = "(float,float,float,float)"


def kernel(declarations, body):
    """Its body leaves the result in r0, which goes to u7."""
    return assemble(f"""
        cs_5_0
        {declarations}
        dcl_uav_raw u7
        dcl_temps 1
        dcl_thread_group 1, 1, 1
        {body}
        store_raw u7.xyzw, l(0), r0.xyzw
        ret
    """)


def result(backend, shader, resources, dtype=np.float32, **more):
    return backend.dispatch(shader, resources=resources | {"u7": np.zeros(4, dtype)}, **more)["u7"]


def scale_resources(**changes):
    resources = {"b0": np.float32([2, 1]), "t0": VALUES, "u0": np.zeros((8, 8), np.float32)}
    return {key: value for key, value in (resources | changes).items() if value is not None}


@pytest.mark.parametrize(
    "keys",
    [("b0", "t0", "u0"), ("Parameters", "values", "scaled"), ("cs:b0", "t0.space0", "cs:scaled")],
)
def test_results_keep_the_key_shape_and_dtype_given(backend, keys):
    given = dict(zip(keys, scale_resources().values(), strict=True))
    results = backend.dispatch(load("scale"), resources=given)
    assert list(results) == [keys[2]]
    assert_array_equal(results[keys[2]], (VALUES * 2 + 1).reshape(8, 8), strict=True)
    assert not given[keys[2]].any()


def test_a_short_constant_buffer_reads_zeros(backend):
    results = backend.dispatch(load("scale"), resources=scale_resources(b0=np.float32([3])))
    assert_array_equal(results["u0"].ravel(), VALUES * 3)


def test_a_long_constant_buffer_is_read_past_its_declared_rows(backend):
    shader = kernel(
        "dcl_constantbuffer CB0[2], dynamicIndexed",
        "mov r0.x, cb0[0].x\nmov r0.xyzw, cb0[r0.x + 0].xyzw",
    )
    rows = np.arange(5, 45, dtype=np.uint32).reshape(10, 4)
    assert_array_equal(result(backend, shader, {"b0": rows}, np.uint32), rows[5])


def test_strided_and_big_endian_arrays_mean_their_values():
    given = scale_resources(t0=VALUES.astype(">f4")[::-1], b0=np.float32([2, 1]).tobytes())
    assert_array_equal(gpu.dispatch(load("scale"), given)["u0"].ravel(), VALUES[::-1] * 2 + 1)


def test_an_unused_uav_comes_back_unchanged():
    results = gpu.dispatch(load("scale"), scale_resources(u5=VALUES))
    assert_array_equal(results["u5"], VALUES)


def test_a_counter_goes_in_and_comes_out(backend):
    shader = kernel("dcl_uav_structured u0, 4", "imm_atomic_alloc r0.x, u0\nmov r0.xyzw, r0.xxxx")
    given = {"u0": VALUES, "u0.counter": np.uint32([7]), "u7": np.zeros(4, np.uint32)}
    results = backend.dispatch(shader, resources=given)
    assert results["u0.counter"].tolist() == [8]
    assert results["u7"].tolist() == [7] * 4


@pytest.mark.parametrize("declaration", ["buffer", "texture1d"])
@pytest.mark.parametrize(
    ("texel", "expected"),
    [
        (np.float32([1.5]), [1.5, 0, 0, 1]),
        (np.float32([1, 2, 3]), [1, 2, 3, 1]),
        (np.float16([0.5, -2]), [0.5, -2, 0, 1]),
        (np.uint8([255, 51, 0, 102]), [1, 0.2, 0, 0.4]),
        (np.uint8([51]), [0.2, 0, 0, 1]),
        (np.int8([127, -128, -127, 0]), [1, -1, -1, 0]),
        (np.uint16([13107]), [0.2, 0, 0, 1]),
    ],
)
def test_the_array_gives_the_format(backend, declaration, texel, expected):
    shader = kernel(f"dcl_resource_{declaration} {FLOATS} t0", "ld r0.xyzw, l(2, 0, 0, 0), t0.xyzw")
    texels = np.stack([texel * 0, texel * 0, texel])
    assert_allclose(result(backend, shader, {"t0": texels}), expected, atol=1e-6)


def test_small_integers_are_integers_to_an_integer_texture(backend):
    shader = kernel("dcl_resource_texture2d (sint,sint,sint,sint) t0", "ld r0.xyzw, l(0), t0.xyzw")
    texel = np.int8([[[-5, 6, -128, 127]]])
    assert result(backend, shader, {"t0": texel}, np.int32).tolist() == [-5, 6, -128, 127]


@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_a_tbuffer_takes_rows_of_any_dtype(backend, dtype):
    shader = kernel("dcl_resource_buffer (mixed,mixed,mixed,mixed) t0", "ld r0.xyzw, l(1), t0.xyzw")
    rows = np.array([[0, 0, 0, 0], [1, -2, 3, -4]], dtype)
    assert_array_equal(result(backend, shader, {"t0": rows}, dtype), rows[1])


def test_a_named_format_makes_the_array_mere_bytes(backend):
    shader = kernel(f"dcl_resource_texture2d {FLOATS} t0", "ld r0.xyzw, l(0), t0.xyzw")
    texel = np.uint32([[[3 << 30 | 1023 << 10]]])
    for name in ("rgb10a2unorm", "DXGI_FORMAT_R10G10B10A2_UNORM"):
        options = Options(formats={"t0": name})
        assert result(backend, shader, {"t0": texel}, options=options).tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("dimension", "shapes", "address", "index"),
    [
        ("1d", [(8,), (4,)], "3, 0, 0, 1", (3,)),
        ("1darray", [(3, 8), (3, 4)], "3, 2, 0, 1", (2, 3)),
        ("2d", [(5, 8), (2, 4)], "3, 1, 0, 1", (1, 3)),
        ("2darray", [(3, 5, 8), (3, 2, 4)], "3, 1, 2, 1", (2, 1, 3)),
        ("2darray", [(1, 5, 8), (1, 2, 4)], "3, 1, 0, 1", (0, 1, 3)),
        ("3d", [(6, 5, 8), (3, 2, 4)], "3, 1, 2, 1", (2, 1, 3)),
    ],
)
def test_axes_and_mips(backend, dimension, shapes, address, index):
    declaration = f"dcl_resource_texture{dimension} {FLOATS} t0"
    shader = kernel(declaration, f"ld r0.xyzw, l({address}), t0.xyzw")
    mips = [np.random.default_rng(1).random((*shape, 4), np.float32) for shape in shapes]
    assert_array_equal(result(backend, shader, {"t0": mips}), mips[1][index])


@pytest.mark.parametrize("layered", [False, True])
def test_multisampled_textures(backend, layered):
    declaration = f"dcl_resource_texture2dms{'array' * layered}(4) {FLOATS} t0"
    shader = kernel(declaration, "ldms r0.xyzw, l(4, 1, 2, 0), t0.xyzw, l(3)")
    layers = np.arange(3 * 2 * 5 * 4 * 4).astype(np.float16).reshape(3, 2, 5, 4, 4)
    given = {"t0": layers if layered else layers[2]}
    assert_array_equal(result(backend, shader, given), layers[2, 1, 4, 3])


@pytest.mark.parametrize("depths", [np.float32([0.25, 0.75]), np.uint16([16384, 49152])])
def test_a_depth_texture_is_both_compared_and_filtered(backend, depths):
    shader = kernel(
        f"""dcl_sampler s0, mode_comparison
        dcl_sampler s1, mode_default
        dcl_resource_texture2darray {FLOATS} t0""",
        """sample_c_lz r0.x, l(0.25, 0.5, 1.0, 0.0), t0.xxxx, s0, l(0.5)
        sample_c_lz r0.y, l(0.75, 0.5, 1.0, 0.0), t0.xxxx, s0, l(0.5)
        sample_l r0.zw, l(0.5, 0.5, 1.0, 0.0), t0.xxxx, s1, l(0.0)""",
    )
    given = {
        "t0": np.stack([depths * 0, depths]).reshape(2, 1, 2, 1),
        "s0": {"compare": "less"},
        "s1": {"mag_filter": "linear", "min_filter": "linear"},
    }
    assert_allclose(result(backend, shader, given), [0, 1, 0.5, 0.5], atol=1e-3)


def test_sampler_state_that_webgpu_lacks_is_emulated(backend):
    shader = kernel(
        f"dcl_sampler s0, mode_default\ndcl_resource_texture2d {FLOATS} t0",
        "sample_l r0.xyzw, l(-0.75, 0.5, 0.0, 0.0), t0.xyzw, s0, l(0.0)",
    )
    texels = np.float32([[[1, 2, 3, 4], [5, 6, 7, 8]]])
    border = {"address_mode_u": "border", "border_color": (0.5, 0, 0, 1)}
    assert result(backend, shader, {"t0": texels, "s0": border}).tolist() == [0.5, 0, 0, 1]
    mirror = {"address_mode_u": "mirror-once"}
    assert result(backend, shader, {"t0": texels, "s0": mirror}).tolist() == [5, 6, 7, 8]


def test_a_read_write_texture_of_any_format_round_trips(backend):
    shader = kernel(
        "dcl_uav_typed_texture2darray (unorm,unorm,unorm,unorm) u0",
        """ld_uav_typed r0.xyzw, l(2, 0, 1, 0), u0.xyzw
        store_uav_typed u0.xyzw, l(0, 4, 0, 0), r0.wzyx""",
    )
    texels = np.arange(120, dtype=np.uint8).reshape(2, 5, 3, 4)
    expected = texels.copy()
    expected[0, 4, 0] = texels[1, 0, 2, ::-1]
    results = backend.dispatch(shader, resources={"u0": texels, "u7": np.zeros(4, np.float32)})
    assert_array_equal(results["u0"], expected, strict=True)


def test_an_unbounded_array_is_as_long_as_what_is_given(backend):
    shader = assemble("""
        cs_5_1
        dcl_resource_raw T0[2:*], space=3
        dcl_uav_raw U0[7:7], space=0
        dcl_temps 1
        dcl_thread_group 1, 1, 1
        ld_raw r0.x, l(0), T0[2].xxxx
        ld_raw r0.xyzw, l(0), T0[r0.x + 2].xyzw
        store_raw U0[7].xyzw, l(0), r0.xyzw
        ret
    """)
    given = {f"t{2 + n}.space3": np.uint32([2 - n, n, 10 * n, 5]) for n in range(3)}
    assert result(backend, shader, given, np.uint32).tolist() == [0, 2, 20, 5]


@pytest.mark.parametrize(
    ("changes", "code", "words"),
    [
        ({"t0": None}, "missing-resource", "structured buffer t0 (values). Given: b0, u0"),
        ({"b0": None, "ps:b0": VALUES}, "missing-resource", "constant buffer b0 (Parameters)"),
        ({"t0": {"mag_filter": "linear"}}, "wrong-resource", "t0 should be a NumPy array"),
        ({"b0": [2.0, 1.0]}, "wrong-resource", "b0 should be a NumPy array"),
        ({"u0": np.zeros(0)}, "wrong-resource", "u0 is empty"),
        ({"u0": np.zeros(6, np.uint8)}, "wrong-resource", "u0 has 6 bytes"),
    ],
)
def test_a_bad_buffer_is_named(changes, code, words):
    with pytest.raises(RunError) as caught:
        gpu.dispatch(load("scale"), scale_resources(**changes))
    assert caught.value.code == code
    assert words in caught.value.message


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"t0": VALUES}, "t0 is a 2d texture, of shape (height, width, channels)"),
        ({"t0": bytes(16)}, "t0 is bare bytes"),
        ({"t0": np.zeros((2, 2, 4))}, "t0 is float64, but the shader takes floats"),
        ({"t0": np.zeros((2, 2, 4), np.int32)}, "t0 is int32, but the shader takes floats"),
        ({"t0": np.zeros((2, 2, 5), np.uint8)}, "1 to 4 channels"),
        ({"t0": [np.zeros((2, 2, 4), np.uint8)] * 2}, "mip 1 of t0 should be uint8 (1, 1, 4)"),
        ({"t0": [np.zeros((1, 1, 4), np.uint8)] * 2}, "t0 has 2 mips"),
        ({"t0": np.zeros((1, 70000, 1), np.uint8)}, "t0"),
        ({"s0": VALUES}, "s0 is a sampler"),
        ({"s0": {"filter": "linear"}}, "s0 has no 'filter'"),
        ({"s0": {"mag_filter": "cubic"}}, "mag_filter of the sampler s0"),
        ({"s0": {"compare": "less"}}, "s0 is not a comparison sampler"),
        ({"s0": {"border_color": 1}}, "in the sampler s0, border_color"),
        ({"s0": {"lod_max_clamp": "high"}}, "lod_max_clamp of the sampler s0"),
    ],
)
def test_a_bad_texture_or_sampler_is_named(changes, words):
    shader = kernel(
        f"dcl_sampler s0, mode_default\ndcl_resource_texture2d {FLOATS} t0",
        "sample_l r0.xyzw, l(0.0), t0.xyzw, s0, l(0.0)",
    )
    with pytest.raises(RunError) as caught:
        result(gpu, shader, {"t0": np.zeros((2, 2, 4), np.uint8), "s0": {}} | changes)
    assert words in caught.value.message


@pytest.mark.parametrize("groups", [(1, 1), (-1, 1, 1), (65536, 1, 1), (1.5, 1, 1), 4])
def test_bad_group_counts_are_refused(groups):
    with pytest.raises(RunError, match="groups should be 3 whole numbers"):
        gpu.dispatch(load("scale"), scale_resources(), groups)


def test_only_a_compute_shader_is_dispatched():
    with pytest.raises(RunError, match="given a fragment shader"):
        gpu.dispatch(load("tint"), {})


def test_a_lost_device_is_a_clear_error_and_the_next_call_works(monkeypatch):
    class Abort:
        """Ends the process that unpickles it, as wgpu does when its device is lost."""

        def __reduce__(self):
            return os._exit, (134,)

    assert BACKEND.capabilities.features
    ask = wgpu_client.ask
    with monkeypatch.context() as patch:
        patch.setattr(wgpu_client, "ask", lambda name, _, timeout: ask(name, Abort(), timeout))
        with pytest.raises(RunError, match="device was lost") as caught:
            gpu.dispatch(load("scale"), scale_resources())
    assert caught.value.code == "device-lost"
    assert gpu.dispatch(load("scale"), scale_resources())["u0"][0, 1] == 3
