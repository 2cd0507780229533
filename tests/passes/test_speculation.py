"""r1.x is a test, and r0.x a load that the test may make needless."""

import pytest

from tests.support.ir import COMPUTE, build, values

TEST = "ult r1.x, vThreadIDInGroup.x, cb0[0].x"
LOAD = "ld_raw r0.x, cb0[1].x, t0.xxxx"
CHOOSE = "movc r2.x, r1.x, r0.x, l(5)"
KEEP = "store_raw u0.x, l(0), r2.x"


def arms_of_index(*lines):
    """The operations that the load's index is chosen from, for a false test and a true one."""
    function = build("; ".join(lines), "speculation", COMPUTE)
    (load,) = values(function, "load")
    index = function.ir.value(load.sources[0])
    if index.op.name != "select":
        return []
    return [function.ir.op(arm).name for arm in index.sources[:2]]


@pytest.mark.parametrize(
    ("use", "arms"),
    [
        (CHOOSE, ["constant", "ushr"]),
        ("movc r2.x, r1.x, l(5), r0.x", ["ushr", "constant"]),
        ("and r2.x, r0.x, r1.x", ["constant", "ushr"]),
        (f"exp r0.x, r0.x; mul r0.x, r0.x, l(2.0); {CHOOSE}", ["constant", "ushr"]),
    ],
)
def test_a_load_that_one_arm_needs_reads_element_0_for_the_other(use, arms):
    assert arms_of_index(TEST, LOAD, use, KEEP) == arms


@pytest.mark.parametrize(
    "lines",
    [
        [LOAD, TEST, CHOOSE],
        [TEST, LOAD, CHOOSE, "iadd r2.x, r2.x, r0.x"],
        [TEST, LOAD, "exp r0.x, r0.x", CHOOSE, "iadd r2.x, r2.x, r0.x"],
        [TEST, LOAD, CHOOSE, "if_nz cb0[2].x; mov r2.x, r0.x; endif"],
        [TEST, LOAD, "movc r2.x, r1.x, r0.x, r0.x"],
        [TEST, LOAD, "movc r2.xy, r1.xyxx, r0.xxxx, l(5)", "iadd r2.x, r2.x, r2.y"],
    ],
    ids=["late test", "other use", "shared result", "phi", "both arms", "two tests"],
)
def test_any_other_load_is_left_alone(lines):
    assert arms_of_index(*lines, KEEP) == []
