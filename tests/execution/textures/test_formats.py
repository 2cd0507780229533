"""What a texture's format changes: where channels are, how it compares, and what NaN becomes."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from dxbc2wgsl import Options
from tests.execution.textures.harness import assert_close, in_quads, in_threads, with_uavs
from tests.support.fixtures import load
from tests.support.texturing import declare

LINEAR = {"mag_filter": "linear", "min_filter": "linear"}
COMPARE = "sample_c_lz r1.xyzw, r0.xyxx, t1.xxxx, s1, r0.w\nout r1.xyzw\n"
GATHER = "gather4_c r1.xyzw, r0.xyxx, t1.xyzw, s1.x, r0.w\nout r1.xyzw\n"
FUNCTIONS = {
    "less": np.less,
    "equal": np.equal,
    "less-equal": np.less_equal,
    "greater": np.greater,
    "not-equal": np.not_equal,
    "greater-equal": np.greater_equal,
}


def compared(backend, body, rows, texture, sampler):
    rows = np.array(rows, np.float32)
    return in_threads(backend, body, rows, declare("texture2d"), {"t1": texture, "s1": sampler})


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_float_format_clamps_neither_texel_nor_reference(backend, function):
    references = np.array([-3, 0.5, 25, 40, 41])
    rows = [[0.5, 0.5, 0, reference] for reference in references]
    texture = np.full((2, 2, 1), 40, np.float32)
    results = compared(backend, COMPARE + GATHER, rows, texture, {"compare": function})
    assert (results == FUNCTIONS[function](references, 40)[:, None, None]).all()


def test_float_texels_are_compared_and_then_filtered(backend):
    texture = np.array([[[10], [30]], [[30], [30]]], np.float32)
    offset = "sample_c_lz_aoffimmi(-1,0,0) r1.xyzw, r0.xyxx, t1.xxxx, s1, r0.w\nout r1.xyzw\n"
    sampler = {"compare": "less", **LINEAR}
    results = compared(backend, COMPARE + offset + GATHER, [[0.625, 0.5, 0, 20]], texture, sampler)
    assert_close(results[0], [[0.875] * 4, [0.5] * 4, [1, 1, 1, 0]])
    body = "sample_c r1.xyzw, r0.xyxx, t1.xxxx, s1, r0.w\nout r1.xyzw\n"
    resources = {"t1": texture, "s1": sampler}
    pixels = in_quads(backend, body, [[0.625, 0.5, 0, 20]], 0, declare("texture2d"), resources)
    assert_close(pixels[0], [[0.875] * 4])


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_unorm_format_rounds_and_clamps_the_reference(backend, function):
    texels = np.array([0, 1, 100, 12345, 33333, 65534, 65535], np.uint16)
    steps = np.array([-1, -0.6, -0.3, 0, 0.3, 0.6, 1, -1e5, 1e5, np.nan])
    at, step = (each.ravel() for each in np.meshgrid(np.arange(len(texels)), steps))
    wanted = texels[at] + step
    rows = np.stack([(at + 0.5) / len(texels), 0 * at + 0.5, 0 * at, wanted / 65535], axis=1)
    results = compared(backend, COMPARE, rows, texels.reshape(1, -1, 1), {"compare": function})
    rounded = np.nan_to_num(wanted).round().clip(0, 65535)
    assert_array_equal(results[:, 0, 0], FUNCTIONS[function](rounded, texels[at]))


@pytest.mark.parametrize("dtype", [np.float32, np.uint32])
def test_an_integer_texture_is_compared_as_floats(backend, dtype):
    texture = np.array([[[0.25], [0.75]], [[0.75], [0.75]]], np.float32).view(dtype)
    resources = {"t0": texture, "s0": {"compare": "less"}, "u0": np.zeros(4, np.uint32)}
    results = backend.dispatch(shader=load("textures/integer_comparison"), resources=resources)
    assert results["u0"].tolist() == [1, 1, 1, 0]


LOAD_AND_GATHER = """
ld r1.xyzw, r0.xyzw, t1.xyzw
out r1.xyzw
gather4 r1.xyzw, l(0.5, 0.5, 0, 0), t1.xyzw, s0.y
out r1.xyzw
gather4 r1.xyzw, l(0.5, 0.5, 0, 0), t1.xyzw, s0.w
out r1.xyzw
"""


@pytest.mark.parametrize(
    ("format", "texel", "expected", "outside"),
    [
        ("X24_TYPELESS_G8_UINT", [51], [0, 51, 0, 1], [0, 0, 0, 1]),
        ("X32_TYPELESS_G8X24_UINT", [51], [0, 51, 0, 1], [0, 0, 0, 1]),
        ("A8_UNORM", [51], [0, 0, 0, 0.2], [0, 0, 0, 0]),
        ("B8G8R8X8_UNORM", [51, 102, 153, 0], [0.6, 0.4, 0.2, 1], [0, 0, 0, 1]),
        ("R8G8_B8G8_UNORM", [51, 102, 153, 0], [0.2, 0.4, 0.6, 1], [0, 0, 0, 1]),
    ],
)
def test_channels_are_where_direct3d_has_them(backend, format, texel, expected, outside):
    reading = "uint" if format.endswith("UINT") else "float"
    results = in_threads(
        backend,
        LOAD_AND_GATHER,
        np.array([[0, 0, 0, 0], [9, 0, 0, 0]], np.uint32),
        declare("texture2d", reading=reading),
        {"t1": np.full((2, 2, len(texel)), texel, np.uint8), "s0": {}},
        Options(formats={"t1": format}),
    )
    results = results.view(np.uint32) if reading == "uint" else results
    assert_close(results[0], [expected, [expected[1]] * 4, [expected[3]] * 4], 1e-4)
    assert_array_equal(results[1, 0], outside)


def test_a_border_has_only_the_channels_of_its_format(backend):
    sampler = {"address_mode_u": "border", "border_color": (0.5, 0.5, 0.5, 0.75)}
    results = in_threads(
        backend,
        "sample_l r1.xyzw, r0.xyxx, t1.xyzw, s0, l(0)\nout r1.xyzw\n",
        np.array([[0.5, 0.5, 0, 0], [2, 0.5, 0, 0]], np.float32),
        declare("texture2d"),
        {"t1": np.full((1, 1, 1), 51, np.uint8), "s0": sampler},
        Options(formats={"t1": "A8_UNORM"}),
    )
    assert_close(results[:, 0], [[0, 0, 0, 0.2], [0, 0, 0, 0.75]])


def stored(backend, texel, reading, array, **options):
    return (
        with_uavs(
            backend,
            "store_uav_typed u1.xyzw, l(0, 0, 0, 0), r0.xyzw",
            np.array([texel], np.float32),
            declare("texture2d", "u1", reading),
            {"u1": array},
            Options(**options),
        )["u1"]
        .ravel()
        .tolist()
    )


def test_alpha_is_stored_to_the_only_channel_of_a8(backend):
    array = np.ones((1, 1, 1), np.uint8)
    assert stored(backend, [1, 1, 1, 0.2], "unorm", array, formats={"u1": "A8_UNORM"}) == [51]


@pytest.mark.parametrize(
    ("reading", "dtype", "expected"),
    [
        ("unorm", np.uint8, [0, 0, 255, 0]),
        ("snorm", np.int8, [0, 0, 127, -127]),
        ("unorm", np.uint16, [0, 0, 65535, 0]),
        ("snorm", np.int16, [0, 0, 32767, -32767]),
    ],
)
def test_nan_is_stored_as_zero_in_a_fixed_range(backend, reading, dtype, expected):
    texel = [np.nan, -np.nan, np.inf, -np.inf]
    assert stored(backend, texel, reading, np.ones((1, 1, 4), dtype)) == expected
