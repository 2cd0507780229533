"""Every double opcode, bit for bit against NumPy."""

import struct

import numpy as np
import pytest

import dxbc2wgsl
from dxbc2wgsl.dxbc.opcodes import BY_NAME, DOUBLE, OPCODES
from tests.execution.doubles.model import EDGES, RESULTS, assert_same_bits, operands, saturate
from tests.support import fixtures
from tests.support.assembler import assemble
from tests.support.kernels import assert_words, kernel, run_kernel

pytestmark = pytest.mark.filterwarnings("ignore:.* encountered in:RuntimeWarning")


def run(backend, body, rows):
    """r0, r1 and so on hold the columns of two rows: one in xy and the next in zw."""
    threads = np.ascontiguousarray(rows.reshape(-1, 2, rows.shape[1]).swapaxes(1, 2))
    return run_kernel(backend, body, threads.view(np.uint32))


def doubles(words):
    return np.ascontiguousarray(words).view(np.float64).ravel()


def test_the_model_has_every_opcode_that_computes():
    assert {row.name for row in OPCODES if row.family == DOUBLE} == {*RESULTS, "dmov", "dmovc"}


@pytest.mark.parametrize("name", RESULTS)
def test_doubles_match_numpy_bit_for_bit(backend, name):
    rows = operands(400)[:-1]
    letters = BY_NAME[name].sources
    if letters != "d" * len(letters):
        lows = [0, 1, 0x7FFFFF, 0x800000, 0x7F800000, 0x7FC00000, 2**31 - 1, 2**31, 2**32 - 1]
        rows[: len(lows), 0] = np.array(lows, np.uint64).view(np.float64)
    wanted = RESULTS[name](*np.ascontiguousarray(rows.T[: len(letters)]))
    sources = [f"r{n}.{'xyzw' if letter == 'd' else 'xzxx'}" for n, letter in enumerate(letters)]
    mask = "xyzw" if wanted.itemsize == 8 else "xy"
    words = run(backend, f"{name} r0.{mask}, {', '.join(sources)}\nout r0.xyzw", rows)
    got = np.ascontiguousarray(words[:, 0, : len(mask)]).view(wanted.dtype).ravel()
    assert_same_bits(got, wanted, rows)


def test_modifiers_and_saturation(backend):
    rows = operands(20)[:-1, :2]
    a, b = rows.T
    forms = {
        "dmov r2.xyzw, -r0.xyzw": -a,
        "dmov r2.xyzw, |r0.xyzw|": abs(a),
        "dmov r2.xyzw, -|r0.xyzw|": -abs(a),
        "dmov_sat r2.xyzw, r0.xyzw": saturate(a),
        "dadd_sat r2.xyzw, -r0.xyzw, |r1.xyzw|": saturate(abs(b) - a),
        "dmul r2.xyzw, r0.xyzw, -d(0.1, 3.0)": a * np.resize([-0.1, -3.0], len(a)),
        "dmovc_sat r2.xyzw, l(0, 1, 0, 0), -r0.xyzw, r1.xyzw": saturate(
            np.where(np.arange(len(a)) % 2, -a, b)
        ),
    }
    words = run(backend, "\n".join(f"{form}\nout r2.xyzw" for form in forms), rows)
    for slot, wanted in enumerate(forms.values()):
        assert_same_bits(doubles(words[:, slot]), wanted, rows)


def test_moves_keep_every_bit_of_a_nan(backend):
    rows = np.resize(EDGES[::-1], (64, 2))
    body = """
        dmov r2.xyzw, r0.xyzw
        out r2.xyzw
        dmovc r2.xyzw, l(0x80000000, 1, 0, 0), r1.xyzw, r0.xyzw
        out r2.xyzw
    """
    words = run(backend, body, rows)
    for column in (0, 1):
        assert doubles(words[:, column]).tobytes() == rows[:, column].tobytes()


def test_masks_and_swizzles_choose_the_halves(backend):
    def halves(first, second):
        return np.array([first, second], np.float64).view(np.uint32)

    ones = 0xFFFFFFFF
    forms = {
        "dadd r0.zw, r0.xyzw, r1.xyzw": halves(1, 22),
        "dadd r0.xy, r0.zwzw, r1.xyxy": halves(12, 2),
        "dadd r0.xyzw, r0.zwxy, r1.xyzw": halves(12, 21),  # the destination is also a source
        "dmovc r0.zw, l(0, 1, 0, 0), r1.xyzw, r0.xyxy": halves(1, 20),
        "itod r0.zw, -l(3, 4, 5, 6)": halves(1, -4),
        "ftod r0.xyzw, -l(0.5, -1.5, 0.0, 0.0)": halves(-0.5, 1.5),
        "dtou r0.yw, r1.xyzw": [0, 10, 0, 20],
        "dtoi r0.z, -r1.xyzw": [0, halves(1, 2)[1], -10, halves(1, 2)[3]],
        "dlt r0.yw, r0.xyzw, d(1.5, 1.5)": [0, ones, 0, 0],
    }
    body = "\n".join(f"mov r0.xyzw, r2.xyzw\n{form}\nout r0.xyzw" for form in forms)
    words = run(backend, body, np.array([[0.0, 10.0, 1.0], [0.0, 20.0, 2.0]]))
    assert_words(words[0], list(forms.values()))


@pytest.mark.parametrize("form", ["dadd r0.x, r0.xyzw, r0.xyzw", "dtof r0.xyz, r0.xyzw"])
def test_a_mask_that_splits_a_double_is_malformed(form):
    with pytest.raises(dxbc2wgsl.MalformedError) as raised:
        dxbc2wgsl.translate(assemble(kernel(f"{form}\nout r0.xyzw")[0]))
    assert raised.value.code == "bad-operand"


def test_a_deep_mandelbrot_view(backend):
    corner, pixel, limit = (-0.743643887037151, 0.13182590420533), 3e-9, 2000
    orbit = np.dtype([("last", "2f8"), ("size", "f8"), ("steps", "u4"), ("rough", "f4")])
    wanted = np.zeros(64, orbit)
    for i in range(64):
        real, imaginary = corner[0] + i % 8 * pixel, corner[1] + i // 8 * pixel
        x = y = size = steps = 0
        while steps < limit and size < 4:
            x, y = x * x - y * y + real, 2 * x * y + imaginary
            size, steps = x * x + y * y, steps + 1
        wanted[i] = (x, y), size, steps, size
    view = np.frombuffer(struct.pack("3d2I", *corner, pixel, limit, 0), np.uint32)
    got = backend.dispatch(
        shader=fixtures.load("doubles/mandelbrot"),
        resources={"b0": view, "u0": np.zeros(wanted.nbytes // 4, np.uint32)},
    )["u0"]
    assert len(set(wanted["steps"])) > 10
    assert_words(got, wanted.view(np.uint32))


def test_three_component_doubles_as_the_compiler_spreads_them(backend):
    layout = np.dtype([("a", "3f8"), ("b", "3f8"), ("single", "3f4"), ("whole", "3i4")])
    given, wanted = np.zeros((2, 50), layout)
    rng = np.random.default_rng(1)
    given["a"], given["b"], given["single"] = rng.standard_normal((3, 50, 3))
    given["whole"] = rng.integers(-(2**31), 2**31, (50, 3))
    a, b, single, whole = (given[name].astype(np.float64).T for name in layout.names)
    wanted["a"] = np.where(a < b[[2, 0, 1]], -abs(a[[1, 2, 0]]), saturate(b)).T
    wanted["b"] = np.column_stack([single[2] / a[2], whole[0] / 0.1, single[1] / whole[1]])
    wanted["single"] = np.maximum(a[::-1], -b).T
    wanted["whole"] = (a[[1, 0, 2]] * 1000.5).T
    got = backend.dispatch(
        shader=fixtures.load("doubles/vectors"),
        resources={"t0": given.view(np.uint32), "u0": np.zeros(50 * 18, np.uint32)},
        groups=(50, 1, 1),
    )["u0"]
    assert_words(got, wanted.view(np.uint32))
