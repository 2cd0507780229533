import numpy as np
import pytest

from dxbc2wgsl import Options
from tests.execution.textures import model
from tests.execution.textures.harness import assert_close, in_quads, in_threads, places
from tests.execution.textures.model import noise, sampler
from tests.support.texturing import declare

COLOR = (0.25, 1.0, 0.5, 0.75)
MODES = {
    "border": ("border", "border", "border"),
    "mirror-once": ("mirror-once", "mirror-once", "mirror-once"),
    "mixed": ("mirror-once", "border", "repeat"),
    "partly-native": ("repeat", "mirror-once", "border"),
}
SIZES = {"texture1d": (8,), "texture2d": (4, 8), "texture3d": (4, 4, 8)}
SAMPLES = """
    sample r2.xyzw, r0.xyzw, t1.xyzw, s0
    out r2.xyzw
    sample_b r2.xyzw, r0.xyzw, t1.xyzw, s0, l(1.0)
    out r2.xyzw
    sample_l_aoffimmi(2,-1,1) r2.xyzw, r0.xyzw, t1.xyzw, s0, l(1.0)
    out r2.xyzw
    sample_d r2.xyzw, r0.xyzw, t1.xyzw, s0, r1.xyzw, r1.wwww
    out r2.xyzw
"""


def check_samples(backend, dimension, mips, state, options=None):
    rows = places(48, -0.5, 1.25)
    lods = np.arange(len(rows)) % 2
    slopes = np.float32([[[2.0**lod / 8, 0, 0, 0], [0, 0, 0, 0]] for lod in lods])
    operands = np.stack([rows, slopes[:, 0]], 1)
    resources = {"t1": mips, "s0": state}
    results = in_quads(backend, SAMPLES, operands, slopes, declare(dimension), resources, options)
    expected = [
        [
            model.sample(mips, state, row, lod),
            model.sample(mips, state, row, lod + 1),
            model.sample(mips, state, row, 1, (2, -1, 1)),
            model.sample(mips, state, row, lod),
        ]
        for row, lod in zip(rows, lods, strict=True)
    ]
    assert_close(results, expected)


@pytest.mark.parametrize(
    "dimension, modes, filter",
    [
        ("texture1d", "border", "linear"),
        ("texture2d", "border", "linear"),
        ("texture2d", "border", "nearest"),
        ("texture2d", "mirror-once", "linear"),
        ("texture2d", "mixed", "nearest"),
        ("texture3d", "partly-native", "linear"),
    ],
)
def test_border_and_mirror_once_address_modes(backend, dimension, modes, filter):
    state = sampler(filter, MODES[modes], border_color=COLOR)
    check_samples(backend, dimension, noise(SIZES[dimension], 3), state)


@pytest.mark.parametrize("bias, mode", [(1, "repeat"), (-1, "repeat"), (1, MODES["mixed"])])
def test_lod_bias_applies_to_every_sample_form(backend, bias, mode):
    state = sampler(mode=mode, lod_bias=bias, border_color=COLOR)
    check_samples(backend, "texture2d", noise((4, 8), 4), state)


@pytest.mark.parametrize(
    "dimension, mode",
    [("texture1d", "repeat"), ("texture2d", MODES["mixed"]), ("texture3d", "mirror-repeat")],
)
def test_linear_filtering_of_an_unfilterable_texture(backend, dimension, mode):
    mips = noise(SIZES[dimension], 3, channels=2, dtype=np.float32)
    state = sampler(mode=mode, border_color=COLOR)
    check_samples(backend, dimension, mips, state, Options(unfilterable_textures=["t1"]))


def test_border_colour_is_held_as_the_format_would(backend):
    state = sampler(mode="border", border_color=(7.0, -2.0, 0.5, 0.5))
    body = "sample_l r1.xyzw, r0.xyzw, t1.xyzw, s0, l(0.0)\nout r1.xyzw"
    resources = {"t1": noise((4, 4), channels=2, dtype=np.uint8), "s0": state}
    results = in_threads(backend, body, [[3.0, 0.5, 0, 0]], declare("texture2d"), resources)
    assert results.tolist() == [[[1, 0, 0, 1]]]


@pytest.mark.parametrize("modes", MODES)
def test_gathers_under_emulated_address_modes(backend, modes):
    mips, state = noise((4, 8)), sampler(mode=MODES[modes], border_color=COLOR)
    rows = places(64, -0.75, 1.25)
    body = """
        gather4 r1.xyzw, r0.xyzw, t1.xyzw, s0.z
        out r1.xyzw
        gather4_aoffimmi(-3,2,0) r1.xyzw, r0.xyzw, t1.xyzw, s0.x
        out r1.xyzw
    """
    results = in_threads(backend, body, rows, declare("texture2d"), {"t1": mips, "s0": state})
    expected = [
        [model.gather(mips, state, row, 2), model.gather(mips, state, row, 0, (-3, 2))]
        for row in rows
    ]
    assert_close(results, expected, 0)


@pytest.mark.parametrize("compare", model.COMPARISONS)
def test_the_border_takes_part_in_comparisons(backend, compare):
    mips = noise((4, 8), channels=1, dtype=np.float32)
    state = sampler(mode="border", border_color=(0.5, 0, 0, 0), compare=compare)
    rows = places(48, -0.25, 1.25)
    rows[:, 3] = [0.301, 0.5, 0.701] * 16
    body = """
        sample_c_lz r1.xyzw, r0.xyzw, t1.xxxx, s1, r0.w
        out r1.xyzw
        gather4_c r1.xyzw, r0.xyzw, t1.xyzw, s1.x, r0.w
        out r1.xyzw
    """
    results = in_threads(backend, body, rows, declare("texture2d"), {"t1": mips, "s1": state})
    expected = [
        [
            model.sample(mips, state, row, reference=row[3]),
            model.gather(mips, state, row, reference=row[3]),
        ]
        for row in rows
    ]
    assert_close(results, expected)
