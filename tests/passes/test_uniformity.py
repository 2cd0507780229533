import re

import pytest

from tests.support.ir import COMPUTE, PIXEL, assert_ir, build, values

SHARED = "ld_structured r0.x, l(0), l(0), g0.xxxx"
THREAD = "vThreadIDInGroup.x"


def analyse(body, header=COMPUTE):
    """The instructions whose condition is broadcast, and the warnings."""
    function = build(body, "uniformity", header)
    quotes = [function.diagnostics.quote(value.origin) for value in values(function, "broadcast")]
    branches = [re.split("[_ ]", quote)[0] for quote in quotes]
    return branches, [warning.code for warning in function.diagnostics.warnings]


def test_a_condition_from_groupshared_memory_is_broadcast():
    assert_ir(
        build(f"{SHARED}; if_nz r0.x; sync_g_t; endif", "uniformity", COMPUTE),
        """
        b0:
          %0: ? = load [g0 word 0 x1] 0
          %1: u32 = broadcast %0
          if %1 -> b1 b2
          b1: from b0
            barrier [gt]
            endif -> b2
        b2: from b1 b0
          return
        """,
    )


@pytest.mark.parametrize(
    ("body", "branches"),
    [
        (f"{SHARED}; retc_nz r0.x; sync_g_t", ["retc"]),
        (f"loop; sync_g_t; {SHARED}; breakc_nz r0.x; endloop", ["breakc"]),
        (f"{SHARED}; switch r0.x; case l(1); sync_g_t; break; endswitch", ["switch"]),
        (f"{SHARED}; if_nz r0.x; mov r1.x, l(1); endif; if_nz r1.x; sync_g_t; endif", ["if"]),
        ("ld_raw r0.x, l(0), u0.xxxx; if_nz r0.x; else; sync_g_t; endif", ["if"]),
    ],
)
def test_every_kind_of_branch_that_leads_to_a_barrier(body, branches):
    assert analyse(body) == (branches, [])


@pytest.mark.parametrize(
    "body",
    [
        "if_nz cb0[0].x; sync_g_t; endif",
        "if_nz vThreadGroupID.x; sync_g_t; endif",
        "ld_raw r0.x, l(0), t0.xxxx; if_nz r0.x; sync_g_t; endif",
        f"if_nz {THREAD}; store_raw u0.x, l(0), l(1); endif; sync_g_t",
        f"loop; breakc_nz {THREAD}; endloop; sync_g_t",
        f"switch cb0[0].x; default; breakc_nz {THREAD}; nop; break; endswitch; sync_g_t",
        f"sync_g_t; retc_nz {THREAD}",
        f"if_nz cb0[0].x; retc_nz {THREAD}; else; sync_g_t; endif",
        f"loop; breakc_z cb0[0].x; sync_g_t; {SHARED}; continuec_nz r0.x; nop; endloop",
    ],
)
def test_threads_stay_free_to_differ_where_they_rejoin_before_a_barrier(body):
    assert analyse(body) == ([], [])


def test_a_barrier_under_a_thread_id_is_a_warning():
    assert analyse(f"if_nz {THREAD}; sync_g_t; endif") == (["if"], ["barrier-assumed-uniform"])


@pytest.mark.parametrize(
    ("body", "header", "kept"),
    [
        ("if_nz cb0[0].x; sync_g; endif", COMPUTE, True),
        (f"if_nz {THREAD}; sync_g; endif", COMPUTE, False),
        ("sync_uglobal", PIXEL, False),
    ],
    ids=["uniform", "divergent", "pixel"],
)
def test_a_fence_is_kept_where_wgsl_allows_a_barrier(body, header, kept):
    assert len(values(build(body, "uniformity", header), "barrier")) == kept
    assert analyse(body, header) == ([], [] if kept else ["fence-dropped"])


def test_a_counter_and_a_per_thread_lane_of_one_register_stay_apart():
    body = f"""
        mov r0.xy, l(0, 0, 0, 0)
        loop
          breakc_nz r0.x; sync_g_t; iadd r1.x, r0.x, l(1); iadd r1.y, r0.y, {THREAD}
          mov r0.xy, r1.xyxx
        endloop
        store_raw u0.x, l(0), r0.y
    """
    phis = values(build(body, "inline", COMPUTE), "phi")
    assert [(phi.width, phi.is_divergent) for phi in phis] == [(1, False), (1, True)]


def test_a_long_table_is_a_variable_so_a_bound_read_from_it_is_broadcast():
    for rows, broadcasts in ((16, 0), (17, 1)):
        table = "; dcl_immediateConstantBuffer { " + ", ".join(["{1, 2, 3, 4}"] * rows) + " }"
        body = "mov r0.x, vThreadGroupID.x; if_nz icb[r0.x + 0].x; sync_g_t; endif"
        function = build(body, "uniformity", COMPUTE + table)
        assert len(values(function, "broadcast")) == broadcasts
