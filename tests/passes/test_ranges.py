"""Each case leaves an index in r0.x for `load`, a read from an array of 64 elements."""

import pytest

from dxbc2wgsl.ir.memory import access_of
from tests.support.ir import COMPUTE, build, values

LOAD = "ld_structured r3.x, r0.x, l(0), g0.xxxx; store_raw u0.x, l(0), r3.x"
UNKNOWN = "mov r0.x, cb0[0].x;"


def is_guarded(body):
    function = build(body.replace("load", LOAD), "ranges", COMPUTE)
    (load,) = values(function, "load")
    return access_of(load).checks_element


def counting(start, test, step):
    return f"""
        mov r0.x, {start}
        loop; {test}; breakc_nz r1.x; load; iadd r0.x, r0.x, {step}; endloop
    """


def under(test, branch="if_nz r1.x; load; endif"):
    return f"{UNKNOWN} {test}; {branch}"


def partner(most_gap, mask_step=-1):
    """`2 * i - (i & (gap - 1)) + gap`, for an `i` below 32."""
    return f"""
        and r1.x, cb0[0].x, l(31); umin r1.y, cb0[0].y, l({most_gap})
        iadd r1.z, r1.y, l({mask_step}); and r1.z, r1.z, r1.x
        ishl r0.x, r1.x, l(1); iadd r0.x, r0.x, -r1.z; iadd r0.x, r1.y, r0.x; load
    """


# The second of each pair differs by just enough to reach element 64 or beyond.
PAIRS = {
    "thread id": (
        "mov r0.x, vThreadIDInGroup.x; load",
        "iadd r0.x, vThreadIDInGroup.x, l(1); load",
    ),
    "product": (
        "imad r0.x, vThreadIDInGroup.y, l(60), l(3); load",
        "imad r0.x, vThreadIDInGroup.y, l(60), l(4); load",
    ),
    "mask": ("and r0.x, cb0[0].x, l(63); load", "and r0.x, cb0[0].x, l(64); load"),
    "shift": ("ushr r0.x, cb0[0].x, l(26); load", "ishr r0.x, cb0[0].x, l(26); load"),
    "minimum": ("umin r0.x, cb0[0].x, l(63); load", "imin r0.x, cb0[0].x, l(63); load"),
    "clamp": (
        "imax r0.x, cb0[0].x, l(0); imin r0.x, r0.x, l(63); load",
        "imax r0.x, cb0[0].x, l(-1); imin r0.x, r0.x, l(63); load",
    ),
    "remainder": (
        "udiv null, r0.x, cb0[0].x, l(64); load",
        "udiv null, r0.x, cb0[0].x, l(0); load",
    ),
    "mirror": (
        "iadd r0.x, l(63), -vThreadIDInGroup.x; load",
        "iadd r0.x, l(62), -vThreadIDInGroup.x; load",
    ),
    "comparison": (under("ult r1.x, r0.x, l(64)"), under("ult r1.x, r0.x, l(65)")),
    "sign": (under("uge r1.x, l(63), r0.x"), under("ige r1.x, l(63), r0.x")),
    "else": (
        under("uge r1.x, r0.x, l(64)", "if_nz r1.x; else; load; endif"),
        under("ult r1.x, r0.x, l(64)", "if_nz r1.x; else; load; endif"),
    ),
    "early return": (
        under("ult r1.x, r0.x, l(64)", "retc_z r1.x; load"),
        under("ult r1.x, r0.x, l(64)", "if_nz cb0[1].x; retc_z r1.x; endif; load"),
    ),
    "break": (
        under("uge r1.x, r0.x, l(64)", "loop; breakc_nz r1.x; load; endloop"),
        under("uge r1.x, r0.x, l(64)", "loop; breakc_nz r1.x; endloop; load"),
    ),
    "next case": (
        under("uge r1.x, r0.x, l(64)", "switch cb0[1].x; default; breakc_nz r1.x; load; endswitch"),
        under(
            "uge r1.x, r0.x, l(64)",
            "switch cb0[1].x; case l(0); breakc_nz r1.x; break; default; load; endswitch",
        ),
    ),
    "conjunction": (
        under("ult r1.x, r0.x, l(64); ine r1.y, cb0[1].x, l(3); and r1.x, r1.x, r1.y"),
        under("ult r1.x, r0.x, l(64); ine r1.y, cb0[1].x, l(3); or r1.x, r1.x, r1.y"),
    ),
    "difference": (
        """mov r2.x, vThreadIDInGroup.x; uge r1.x, r2.x, cb0[0].x
           if_nz r1.x; iadd r0.x, r2.x, -cb0[0].x; load; endif""",
        """mov r2.x, vThreadIDInGroup.x; ige r1.x, r2.x, cb0[0].x
           if_nz r1.x; iadd r0.x, r2.x, -cb0[0].x; load; endif""",
    ),
    "phi": (
        "if_nz cb0[0].x; mov r0.x, l(63); endif; load",
        "if_nz cb0[0].x; mov r0.x, l(64); endif; load",
    ),
    "counter": (
        counting("l(0)", "ige r1.x, r0.x, l(64)", "l(1)"),
        counting("l(0)", "ige r1.x, r0.x, l(65)", "l(1)"),
    ),
    "negative start": (
        counting("l(5)", "ige r1.x, r0.x, l(64)", "l(1)"),
        counting("l(-1)", "ige r1.x, r0.x, l(64)", "l(1)"),
    ),
    "counter that wraps": (
        counting("l(0)", "uge r1.x, r0.x, l(64)", "l(-1)"),
        counting("l(0)", "ige r1.x, r0.x, l(64)", "l(-1)"),
    ),
    "butterfly": (partner(32), partner(33)),
    "butterfly with another mask": (partner(32), partner(32, -2)),
    "halving": (
        "mov r0.x, l(32); loop; breakc_z r0.x; load; ushr r0.x, r0.x, l(1); endloop",
        "mov r0.x, l(32); loop; breakc_z r0.x; load; ishl r0.x, r0.x, l(1); endloop",
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_guard_goes_only_when_it_is_idle(name):
    assert [is_guarded(body) for body in PAIRS[name]] == [False, True]


def test_a_buffer_whose_length_the_host_decides_keeps_its_guard():
    body = "and r0.x, cb0[0].x, l(63); store_raw u0.x, r0.x, l(1)"
    (store,) = values(build(body, "ranges", COMPUTE), "store")
    assert access_of(store).checks_element
