"""Thread groups with more threads or more memory than the target has."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from dxbc2wgsl import Options, RunError, translate, validate
from tests.support.fixtures import load
from tests.support.kernels import run_kernel

DEFAULT = Options(target="default")


def run(backend, name, rows, groups, options=DEFAULT):
    blob = load(f"small_devices/{name}")
    results = backend.dispatch(shader=blob, resources={"u0": rows}, groups=groups, options=options)
    return results["u0"]


@pytest.mark.parametrize(
    ("name", "size"), [("19x19", (19, 19, 1)), ("8x4x32", (8, 4, 32)), ("1x1021", (1, 1021, 1))]
)
def test_thread_ids_keep_their_meaning(backend, name, size):
    count = np.prod(size)
    results = run(backend, f"ids_{name}", np.zeros((4, count, 2, 4), np.uint32), (2, 2, 1))
    index = np.arange(count)
    local = np.stack(np.unravel_index(index, size[::-1])[::-1], axis=1)
    for number, group in enumerate([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]):
        thread = np.column_stack([local + np.multiply(group, size), 0 * index + count])
        expected = np.stack([thread, np.column_stack([local, index])], axis=1)
        expected[index % 7 == 3] = 0
        assert_array_equal(results[number], expected)


def test_a_scan_keeps_each_threads_array_across_barriers(backend):
    rows = np.random.default_rng(0).integers(0, 3, (2, 1024, 4)).astype(np.uint32)
    results = run(backend, "scan", rows, (2, 1, 1))
    sums, index = rows[..., 0].cumsum(axis=1), np.arange(1024)
    assert_array_equal(results[..., 0], sums)
    start = index - (1 << index % 10)
    assert_array_equal(results[..., 1], sums - np.where(start >= 0, sums[:, start], 0))


@pytest.mark.parametrize("body", ["ret", "continue", "break"])
def test_threads_that_jump_apart_after_a_barrier_meet_again(backend, body):
    code = f"""
        mov r1.xy, l(0, 0, 0, 0)
        switch l(1)
          case l(1)
          sync_g_t
          {"loop" if body == "continue" else ""}
          {"iadd r1.y, r1.y, l(1)" if body == "continue" else ""}
          {"sync_g_t;ult r2.x, l(2), r1.y;breakc_nz r2.x" if body == "continue" else ""}
          if_nz r0.x
            {body}
          endif
          iadd r1.x, r1.x, l(1)
          {"endloop" if body == "continue" else ""}
          break
        endswitch
        iadd r1.x, r1.x, l(10)
        out r1.xxxx
    """
    jumps = np.random.default_rng(1).integers(0, 2, 16)
    options = Options(limits={"maxComputeInvocationsPerWorkgroup": 6})
    rows = np.repeat(jumps[:, None], 4, axis=1)
    results = run_kernel(backend, code.replace(";", "\n"), rows, options=options)[:, 0, 0]
    taken, other = {"ret": (0xCDCDCDCD, 11), "continue": (10, 12), "break": (10, 11)}[body]
    assert_array_equal(results, np.where(jumps, taken, other))


@pytest.mark.parametrize(
    ("name", "words", "options"),
    [("32k", 8192, Options()), ("32k", 8192, DEFAULT), ("16k", 4096, DEFAULT)],
)
def test_a_loop_steered_through_memory_that_is_full(backend, name, words, options):
    results = run(backend, f"steered_{name}", np.zeros((2, 256, 4), np.uint32), (2, 1, 1), options)
    for group, rounds in enumerate([3, 4]):
        first = words - 1 - np.arange(256) + 3 + group
        assert_array_equal(results[group, :, 0], rounds * first + sum(range(rounds)))
        assert_array_equal(results[group, :, 1], rounds)


def test_a_broadcast_needs_no_memory_of_its_own_at_a_limit():
    large, small = (translate(load(f"small_devices/steered_{size}")) for size in ("32k", "16k"))
    assert large.reflection.limits == {"maxComputeWorkgroupStorageSize": 32768}
    assert small.reflection.limits == {}
    assert [each.kind for each in large.reflection.bindings] == ["structured-buffer"]
    validate(small, "both")


def test_each_group_has_its_own_part_of_the_storage_buffer(backend):
    results = run(backend, "two_arrays", np.zeros((8, 64, 4), np.uint32), (2, 2, 2))
    number, index = np.mgrid[:8, :64]
    counted = 100 * number + np.where(index < 32, 4 * index + 1, 0)
    assert_array_equal(results, np.stack([number, 63 - index, counted, 0 * index], axis=-1))


def test_a_dispatch_too_large_for_the_storage_buffer_says_so(backend):
    with pytest.raises(RunError, match="dispatch at most 4,096"):
        run(backend, "steered_32k", np.zeros((1, 4), np.uint32), (5000, 1, 1))


def test_the_reflection_says_what_changed():
    split = translate(load("small_devices/ids_19x19"), DEFAULT).reflection
    assert (split.thread_group, split.workgroup_size) == ((19, 19, 1), (181, 1, 1))
    spilled = translate(load("small_devices/two_arrays"), DEFAULT).reflection
    assert spilled.thread_group is None
    last = spilled.bindings[-1]
    assert (last.kind, last.binding, last.stride) == ("groupshared", 291, 12288)


@pytest.mark.parametrize("name", ["ids_8x4x32", "scan", "steered_32k", "steered_16k", "two_arrays"])
def test_the_default_device_takes_them(name):
    shader = translate(load(f"small_devices/{name}"), DEFAULT)
    assert not shader.reflection.limits
    validate(shader, "both")


def test_a_shader_that_fits_is_not_changed():
    assert translate(load("scale"), DEFAULT).wgsl == translate(load("scale")).wgsl
