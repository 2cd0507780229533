"""Pixels that are discarded, or fail an early depth test, write no UAV."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from dxbc2wgsl import Options
from tests.support.triangles import SAMPLE_X, stage

COMPARISONS = {
    "never": lambda z, stored: (z < stored) & False,
    "less": np.less,
    "equal": np.equal,
    "less-equal": np.less_equal,
    "greater": np.greater,
    "not-equal": np.not_equal,
    "greater-equal": np.greater_equal,
    "always": lambda z, stored: (z < stored) | True,
}


def counts(backend, depth, function, left=0.5, right=0.5, pixel="counting_ps"):
    """The triangle covers the target, and its depth runs from `left` to `right` across it."""
    corners = [[-1, 1, left, 1], [3, 1, 2 * right - left, 1], [-1, -3, left, 1]]
    return backend.draw(
        vertex=stage("plain_vs"),
        pixel=stage(pixel),
        resources={"u1": np.zeros((8, 8), np.uint32)},
        vertices={"POSITION": np.array(corners, np.float32)},
        targets={"depth": depth},
        options=Options(depth_compare=function),
    )["u1"]


@pytest.mark.parametrize("function", COMPARISONS)
def test_only_pixels_that_pass_the_early_depth_test_write(backend, function):
    depth = np.random.default_rng(1).choice([0.25, 0.5, 0.75], (8, 8, 1)).astype(np.float32)
    assert_array_equal(counts(backend, depth, function), COMPARISONS[function](0.5, depth[..., 0]))


def test_depth_is_rounded_to_the_buffers_format(backend):
    depth = np.full((8, 8, 1), 1000, np.uint16)
    z = 1000.3 / 65535
    assert counts(backend, depth, "less-equal", z, z).all()


def test_each_sample_is_tested_at_its_own_depth(backend):
    depth = np.full((8, 8, 4, 1), 0.25 + 3.5 / 64, np.float32)  # what column 3 has at its centre
    z = 0.25 + (np.arange(8)[:, None] + 0.5 + SAMPLE_X) / 64
    passed = z < depth[0, :, :, 0]
    by_pixel = counts(backend, depth, "less", 0.25, 0.375)
    assert_array_equal(by_pixel[0] > 0, passed.any(axis=1))  # clipping may shade a pixel twice


def test_a_shader_that_runs_for_each_sample_tests_that_sample(backend):
    depth = np.random.default_rng(2).choice([0.25, 0.75], (8, 8, 4, 1)).astype(np.float32)
    written = counts(backend, depth, "less", pixel="counting_samples_ps")
    assert_array_equal(written, (depth[..., 0] > 0.5) @ [1, 2, 4, 8])


def test_retried_atomics_end_in_a_discarded_pixel(backend):
    results = backend.draw(
        pixel=stage("survivors_ps"),
        resources={
            "u1": np.array([0, -5, 0, 0x100], np.int32),
            "u2": np.full((1, 1, 1), -5, np.int32),
        },
        targets={"o0": np.zeros((2, 8, 4), np.float32)},
    )
    assert results["u1"].tolist() == [-6, 6, 9, 0x155]
    assert results["u2"].item() == 6
