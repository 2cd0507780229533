import pytest

from tests.support.ir import COMPUTE, assert_ir, build, values


def test_values_that_only_feed_each_other_round_a_loop_are_removed():
    body = """
        mov r0.xy, v0.xyxx
        loop
          breakc_z v1.x; mov r0.xy, r0.yxxx; add r1.x, r1.x, v0.x; mul r2.x, v0.x, v0.y
        endloop
        mov o0.xyzw, r0.xxxx
    """
    assert_ir(
        build(body, "dce"),
        """
        b0:
          loop -> b1
          b1: from b0 b2
            %0: ? = phi b0: v0.x, b2: %1
            %1: ? = phi b0: v0.y, b2: %0
            %2: bool = is_zero v1.x
            break %2 -> b2 b3
          b2: from b1
            endloop -> b1
        b3: from b1
          return (%0, %0, %0, %0)
        """,
    )


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("store_raw u0.x, l(0), l(1)", "store"),
        ("imm_atomic_iadd r0.x, u0, l(0), l(1)", "atomic"),
        ("sync_g_t", "barrier"),
    ],
)
def test_an_effect_stays_though_nothing_uses_it(body, name):
    assert len(values(build(body, "dce", COMPUTE), name)) == 1


def test_an_unused_derivative_goes_and_a_discard_keeps_its_condition():
    function = build("deriv_rtx r0.x, v0.x; lt r0.y, v0.x, v0.y; discard_nz r0.y", "dce")
    assert [value.op.name for value in function.blocks[0].values] == ["flt", "discard", "return"]


def test_a_resource_that_only_dead_code_reads_is_not_used():
    function = build("ld_raw r0.x, l(0), t0.xxxx; store_raw u0.x, l(0), l(1)", "dce", COMPUTE)
    assert {each.label: each.is_used for each in function.module.resources} == {
        "t0": False,
        "u0": True,
    }
    assert function.accesses == values(function, "store")


@pytest.mark.parametrize(
    ("use", "count"),
    [("mov o0.xyzw, r0.yxxy", 1), ("mov o0.xz, r0.xxxx; mov o0.y, v0.x", 2)],
)
def test_each_run_of_lanes_is_one_use(use, count):
    (product,) = values(build(f"mul r0.xy, v0.xyxx, v0.zwzz; {use}", "dce"), "fmul")
    assert product.uses == count
