"""Depth outputs and dual-source blending."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from dxbc2wgsl import Options, UnsupportedError
from tests.support.triangles import UNTOUCHED, corners, features_of, render, stage, target


def draw(backend, pixel, level=0, **arguments):
    return render(
        backend,
        vertex=stage("plain_vs"),
        pixel=stage(pixel),
        resources={"b0": np.array([level], np.float32)},
        vertices={"POSITION": corners()},
        **arguments,
    )


@pytest.mark.parametrize(
    ("pixel", "level", "expected"),
    [
        ("depth_ps", 0.375, 0.375),
        ("depth_ps", 7, 1),
        ("depth_greater_ps", 0.875, 0.875),
        ("depth_less_ps", 0.125, 0.125),
    ],
)
def test_depth_outputs_replace_the_depth(backend, pixel, level, expected):
    results = draw(backend, pixel, level, targets={"depth": np.full((8, 8, 1), 0.5, np.float32)})
    assert_array_equal(results["depth"], expected)


def test_dual_source_blending_blends_with_o1_or_names_the_missing_feature(backend):
    blend = {"operation": "add", "src_factor": "src1", "dst_factor": "one"}
    arguments = {
        "targets": {"o0": target(4, np.float16)},
        "blend": {"color": blend, "alpha": blend},
        "options": Options(dual_source_blending=True),
    }
    if "dual-source-blending" in features_of(backend):
        result = draw(backend, "two_sources_ps", **arguments)["o0"]
        assert_array_equal(result - UNTOUCHED, np.broadcast_to([0.5, 0.5, 0, 4], (4, 4, 4)))
    else:
        with pytest.raises(UnsupportedError, match="dual-source-blending"):
            draw(backend, "two_sources_ps", **arguments)


def test_without_dual_source_blending_o1_is_a_target(backend):
    results = draw(backend, "two_sources_ps", targets={"o0": target(), "o1": target()})
    assert_array_equal(results["o1"], np.broadcast_to([0.5, 0.25, 0, 1], (4, 4, 4)))
