"""Constant buffers as named structs must read the same bytes as rows of a stripped blob."""

import numpy as np
import pytest

import dxbc2wgsl
from tests.support.arithmetic import ONES, SIGN, bits
from tests.support.fixtures import load
from tests.support.kernels import assert_words, words

SIZES = [20, 44, 92, 36, 16]  # of the fixture's five buffers, in words


def copied_words(buffers, i):
    """What thread `i` of awkward.hlsl copies, by the offsets that HLSL's packing rules give."""
    scalars, arrays, matrices, structures, placed = (buffer.tolist() for buffer in buffers)
    outer = 4 + 16 * i

    def span(buffer, start, count, step=1):
        return buffer[start : start + count * step : step]

    def choice(word):
        return 7 if word else 9

    return [
        [choice(scalars[0]), *scalars[1:4]],
        scalars[4:8],
        [choice(scalars[8]), choice(scalars[9]), scalars[18], scalars[19]],
        [arrays[4 + 4 * i], arrays[0], arrays[9], arrays[27]],
        [*span(arrays, 12 + 4 * i, 2), arrays[17], arrays[16]],
        [*span(arrays, 20 + 4 * i, 3), arrays[26]],
        span(arrays, 32 + 4 * i, 4),
        span(matrices, 1, 4, step=4),
        span(matrices, 24 + 4 * i, 4),
        [*span(matrices, 33, 3, step=4), matrices[43]],
        [*span(matrices, 44 + 4 * i, 3), matrices[51]],
        [matrices[52], matrices[56], matrices[53], matrices[57]],
        [*span(matrices, 62 + 12 * i, 3, step=4), matrices[76]],
        [matrices[84], matrices[88], structures[0], structures[3]],
        [*structures[1:3], structures[outer], structures[outer + 7]],
        [*span(structures, outer + 4, 3), structures[26]],
        [*span(structures, outer + 12 - 4 * i, 2), *span(structures, 12 + 4 * i, 2)],
        [*placed[14:16], placed[1], placed[10]],
    ]


def run_awkward(backend, name, buffers):
    resources = {f"b{n}": buffer for n, buffer in enumerate(buffers)}
    resources["u0"] = np.zeros((2, 20, 4), np.uint32)
    shader = load(f"constants/{name}")
    return backend.dispatch(shader=shader, resources=resources, groups=(2, 1, 1))["u0"]


VARIANTS = pytest.mark.parametrize(
    "name",
    ["awkward", *(f"awkward_{way}" for way in ["unoptimised", "stripped", "bounded", "fixed"])],
)


@VARIANTS
def test_each_member_reads_its_own_bytes(backend, name):
    values = [np.arange(size) + 100.0 * n for n, size in enumerate(SIZES)]
    buffers = [bits(value) for value in values]
    outputs = run_awkward(backend, name, buffers)
    assert_words(outputs[:, :18], [copied_words(buffers, i or "fixed" in name) for i in range(2)])
    columns, rows = values[2][:16].reshape(4, 4), values[2][16:32].reshape(4, 4)
    assert_words(outputs[0, 18], [5.0, 10.0, 15.0, 13.0])
    assert_words(outputs[0, 19], columns @ [1, 2, 0, -1] + rows @ [0, 1, 1, 0])


@VARIANTS
@pytest.mark.parametrize("first", [1, 0x7F800001, SIGN], ids=["denormals", "nans", "negative"])
def test_copied_members_keep_every_bit(backend, name, first):
    buffers = [words(np.arange(size) + first + 100 * n) for n, size in enumerate(SIZES)]
    outputs = run_awkward(backend, name, buffers)
    assert_words(outputs[:, :18], [copied_words(buffers, i or "fixed" in name) for i in range(2)])


def test_the_awkward_buffers_keep_their_names():
    wgsl = dxbc2wgsl.translate(load("constants/awkward_fixed")).wgsl
    for name in ["flag", "shifted", "tucked", "behind", "afterWide", "following", "early"]:
        assert f".{name}" in wgsl


@pytest.mark.parametrize("name", ["overrun", "overrun_stripped"])
def test_an_index_past_a_member_reads_the_rest_of_the_buffer_then_zero(backend, name):
    table = bits(np.arange(1, 25).reshape(6, 4))
    indices = [0, 1, 2, 3, 4, 5, 6, 4096, ONES, ONES - 1, ONES - 2, ONES - 3, SIGN, 2**28, 2**30, 9]
    resources = {"b0": table, "t0": words(indices), "u0": np.zeros((16, 2, 4), np.uint32)}
    results = backend.dispatch(
        shader=load(f"constants/{name}"), resources=resources, groups=(1, 1, 1)
    )

    def row(index):
        return table[index & ONES].tolist() if index & ONES < 6 else [0] * 4

    expected = [[row(n + 1), [table[0, 0], table[5, 3], *row(n + 3)[:2]]] for n in indices]
    assert_words(results["u0"], expected)


def test_names_that_wgsl_reserves_or_that_collide(backend):
    resources = {
        "b0": words([1, 2, 0, 0]),
        "b1": words(range(10, 22)),
        "b2": words([3, 4, 0, 0]),
        "b3": words([5, 40, 0, 0]),
        "t0": words([8]),
        "t1": words([30, 31, 32, 33]),
        "t2": words([50]),
        "t3": words([60]),
        "t4": words([7]),
        "t5": words([70]),
        "u0": np.zeros((5, 4), np.uint32),
    }
    resources["vec4u"] = resources.pop("t1")
    # The HLSL name `u0` belongs to t4, so the UAV goes by its own name.
    resources["main"] = resources.pop("u0")
    shader = load("constants/names")
    results = backend.dispatch(shader=shader, resources=resources, groups=(1, 1, 1))
    expected = [[1, 2, 3, 4], [10, 11, 12, 13], [14, 15, 16, 17], [18, 19, 8, 8], [31, 50, 67, 70]]
    assert_words(results["main"], expected)
    reported = {binding.name for binding in dxbc2wgsl.translate(shader).reflection.bindings}
    assert reported >= {"$Globals", "select", "Select", "min", "main", "__hidden", "arrayLength"}
