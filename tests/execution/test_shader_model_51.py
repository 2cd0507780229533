"""Compute shaders with register spaces, arrays of buffers and a root signature."""

import numpy as np
import pytest

import dxbc2wgsl
from dxbc2wgsl.options import Options
from tests.support.assembler import assemble
from tests.support.fixtures import load
from tests.support.kernels import assert_words, words


def run(backend, name, resources, options=None):
    shader = load(f"model51/{name}")
    return backend.dispatch(shader=shader, resources=resources, groups=(1, 1, 1), options=options)


@pytest.mark.parametrize("scheme", ["slots", "dense"])
@pytest.mark.parametrize("name", ["spaces", "spaces_stripped"])
def test_spaces_keep_equal_registers_apart(backend, name, scheme):
    assert b"RTS0" in load("model51/spaces")
    i = np.arange(8, dtype=np.uint32)
    resources = {
        "b0": words([3, 0, 0, 0]),
        "b0.space3": words([0, 10000, 0, 0, 0, 20000, 0, 0]),
        "t0": i,
        "t0.space1": 10 * i,
        "t900.space1000": 100 * i,
        "u0": 0 * i,
        "u0.space2": 0 * i,
        "u0.space2.counter": words([0]),
    }
    results = run(backend, name, resources, Options(binding_scheme=scheme))
    sums = 113 * i + 10000 * (1 + i % 2)
    assert_words(results["u0"], sums)
    assert_words(results["u0.space2.counter"], [4])
    assert_words(np.sort(results["u0.space2"][:4]), sums[1::2])


@pytest.mark.parametrize("name", ["arrays", "arrays_stripped"])
def test_arrays_of_buffers_indexed_by_each_thread(backend, name):
    sources = [words(range(100 * n, 100 * n + 3 + n)) for n in range(3)]  # the first is one short
    gains = [[2, 0, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0], [3, 0, 0, 0, 0, 0, 5, 0, 0, 0, 6, 0]]
    resources = {f"t{4 + n}.space1": source for n, source in enumerate(sources)}
    for n in range(2):
        resources[f"b{2 + n}.space1"] = words(gains[n])
        resources[f"u{1 + n}"] = words([0, 0])
        resources[f"u{3 + n}"] = np.zeros((6, 2), np.uint32)
    results = run(backend, name, resources)
    expected = []
    for i in range(12):
        source, gain = sources[i % 3], gains[i // 6]
        value = source[i // 3] if i // 3 < len(source) else 0
        expected.append([(value + 200) * gain[0] + gain[6 + 4 * (i & 1)], len(source)])
    assert_words(np.concatenate([results["u3"], results["u4"]]), expected)
    assert_words([results["u1"], results["u2"]], [[0, 8], [0, 4]])


@pytest.mark.parametrize("key", ["sources", "t1.space2"])
def test_an_unbounded_array_given_a_size(backend, key):
    resources = {f"t{1 + n}.space2": words(range(n + 1, n + 5)) for n in range(3)}
    resources |= {"b0": words([3, 0, 0, 0]), "u0": words([0] * 4)}
    results = run(backend, "unbounded", resources, Options(array_sizes={key: 3}))
    assert_words(results["u0"], [123, 234, 345, 456])


def test_an_unbounded_array_without_a_size_is_refused():
    with pytest.raises(dxbc2wgsl.Error, match=r"array.sizes?"):
        dxbc2wgsl.translate(load("model51/unbounded"))


def test_an_index_of_a_second_result_is_not_reused_by_later_code(backend):
    shader = assemble("""cs_5_1
        dcl_resource_raw T0[0:1], space=0
        dcl_uav_raw U0[0:0], space=0
        dcl_input vThreadID.x
        dcl_temps 2
        dcl_indexableTemp x0[4], 4
        dcl_thread_group 3, 1, 1
        mov r0.xy, vThreadID.xxxx
        mov x0[r0.y + 1].x, l(5)
        ld_raw_s r1.x, x0[r0.y + 1].x, l(0), T0[r0.x + 0].xxxx
        mov r1.y, x0[r0.y + 1].x
        ishl r0.x, r0.x, l(3)
        store_raw U0[0].xy, r0.x, r1.xyxx
        ret""")
    buffers = {"t0": np.array([7], np.uint32), "t1": np.array([8], np.uint32)}
    results = backend.dispatch(shader=shader, resources={**buffers, "u0": np.ones(6, np.int32)})
    assert results["u0"].tolist() == [7, -1, 8, -1, 0, 0]
