"""Each case in fixtures/idioms, at its edges, against what FXC's instructions for it compute."""

import re
from functools import cache

import numpy as np
import pytest

from dxbc2wgsl import translate
from tests.support import idioms
from tests.support.arithmetic import floats
from tests.support.fixtures import load
from tests.support.kernels import UNTOUCHED

CASES = [case for blob in idioms.SOURCES if blob != "precise" for case in idioms.cases_of(blob)]
# Direct3D gives a number for NaN here, and WGSL's built-ins of these names would give another.
KEEP_NAN_RESULTS = ("step(", "refract(", "atan2(")


@cache
def results_of(backend, blob):
    return idioms.run(backend, blob, idioms.operands(blob))


@cache
def expected_of(case):
    return idioms.evaluate(case, idioms.operands(case.blob))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.blob}: {case.hlsl}")
def test_an_idiom_gives_what_its_instructions_do(backend, case):
    expected, spread = expected_of(case)
    actual = results_of(backend, case.blob)[case.line]
    wrong = idioms.disagreements(actual, expected, spread).any(axis=1)
    if spread is not None and not case.hlsl.startswith(KEEP_NAN_RESULTS):
        wrong &= ~np.isnan(floats(idioms.operands(case.blob))).any(axis=(1, 2))
    type = np.int32 if spread is None else np.float32
    rows = [each[wrong][:3].view(type) for each in (idioms.operands(case.blob), actual, expected)]
    assert not wrong.any(), "a, b and c:\n{}\ngive\n{}\nand not\n{}".format(*rows)


def test_no_case_is_too_loose_to_fail():
    """Results that are 1% off, or left unwritten, must be noticed in many rows."""
    for case in CASES:
        expected, spread = expected_of(case)
        assert not np.any(expected == UNTOUCHED), case
        if spread is not None:
            skewed = (floats(expected) * np.float32(0.99)).view(np.uint32)
            assert idioms.disagreements(skewed, expected, spread).any(axis=1).mean() > 0.1, case


@pytest.mark.parametrize(("name", "call"), [("widths", "fwidthCoarse"), ("old_widths", "fwidth")])
def test_fwidth_of_rising_falling_and_level_values(backend, name, call):
    blob = load(f"idioms/{name}")
    assert set(re.findall(r"fwidth\w*", translate(blob).wgsl)) == {call}
    targets = {"o0": np.zeros((4, 4, 4), np.float32)}
    results = backend.draw(vertex=None, pixel=blob, resources={}, targets=targets)
    np.testing.assert_array_equal(results["o0"], np.broadcast_to([8, 1, 0, 9], (4, 4, 4)))
