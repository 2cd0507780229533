"""What the bounds show about differences, and about indices scaled to bytes."""

import pytest

from dxbc2wgsl.ir.memory import access_of
from tests.support.ir import COMPUTE, build, values

HEADER = COMPUTE + "; dcl_tgsm_structured g1, 256, 2; dcl_tgsm_raw g2, 256"
KEEP = "store_raw u0.x, l(0), r3.x"
HALF = "ushr r2.x, vThreadIDInGroup.x, l(1)"  # at most 31


@pytest.mark.parametrize(
    ("larger", "smaller", "is_guarded"),
    [
        ("mov r0.x, r2.x", "and r0.y, cb0[0].x, r2.x", False),
        ("mov r0.x, r2.x", "udiv null, r0.y, r2.x, l(5)", False),
        ("ishl r0.x, r2.x, l(1)", "and r0.y, r2.x, cb0[0].x", False),
        ("ishl r0.x, r2.x, l(2)", "and r0.y, r2.x, cb0[0].x", True),
        ("mov r0.x, r2.x", "or r0.y, cb0[0].x, r2.x", True),
        ("mov r0.x, r2.x", "and r0.y, cb0[0].x, vThreadIDInGroup.y", True),
        ("mov r0.x, r2.x", "ushr r0.y, cb0[0].x, r2.x", True),
        ("mov r0.x, r2.x", "udiv null, r0.y, r2.x, cb0[0].x", True),  # all ones, for 0
        ("ushr r0.x, r2.x, l(1)", "and r0.y, r2.x, cb0[0].x", True),
    ],
)
def test_a_difference_is_bounded_only_if_it_cannot_wrap(larger, smaller, is_guarded):
    read = "iadd r0.x, r0.x, -r0.y; ld_structured r3.x, r0.x, l(0), g0.xxxx"
    function = build(f"{HALF}; {larger}; {smaller}; {read}; {KEEP}", "ranges", HEADER)
    (load,) = values(function, "load")
    assert access_of(load).checks_element == is_guarded


@pytest.mark.parametrize(
    "read", ["ld_structured r3.x, l(1), r0.x, g1.xxxx", "ld_raw r3.x, r0.x, g2.xxxx"]
)
@pytest.mark.parametrize(
    ("scale", "shifts"),
    [
        ("ishl r0.x, vThreadIDInGroup.x, l(2)", 0),
        ("ishl r0.x, vThreadIDInGroup.x, l(3)", 2),
        ("ishl r0.x, cb0[0].x, l(2)", 2),  # the address may wrap back into range
    ],
)
def test_scaling_to_bytes_and_back_goes_only_if_it_loses_no_bit(read, scale, shifts):
    function = build(f"{scale}; {read}; {KEEP}", "ranges", HEADER)
    assert len(values(function, "ishl") + values(function, "ushr")) == shifts
