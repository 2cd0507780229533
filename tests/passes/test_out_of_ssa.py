import pytest

from tests.support.ir import COMPUTE, assert_ir, build, values


def test_lanes_written_together_share_a_variable_that_starts_as_the_bypass():
    body = """
        mov r0.xyzw, v0.xyzw
        if_nz v1.x; mul r0.xy, v0.xyxx, v0.zwzz; add r0.z, v0.x, v0.y; endif
        mov o0.xyzw, r0.xyzw
    """
    assert_ir(
        build(body, "inline"),
        """
        b0:
          if v1.x -> b1 b2
          b1: from b0
            %0: f32x2 = fmul v0.xy, v0.zw (inlined)
            %1: f32 = fadd v0.x, v0.y (inlined)
            endif -> b2
        b2: from b1 b0
          %2: f32x2 = phi initially v0.xy, b1: %0.xy
          %3: f32 = phi initially v0.z, b1: %1
          return (%2.xy, %3, v0.w)
        """,
    )


def test_a_swap_is_kept_and_an_edge_that_changes_nothing_assigns_nothing():
    body = """
        mov r0.xy, v0.xyxx
        loop; breakc_nz v1.x; continuec_nz v1.y; mov r0.xy, r0.yxxx; endloop
        mov o0.xyzw, r0.xyxy
    """
    assert_ir(
        build(body, "inline"),
        """
        b0:
          loop -> b1
          b1: from b0 b2 b3
            %0: f32x2 = phi initially v0.xy, b3: %0.yx
            break v1.x -> b2 b4
          b2: from b1
            continue v1.y -> b1 b3
          b3: from b2
            endloop -> b1
        b4: from b1
          return %0.xyxy
        """,
    )


def test_lanes_of_different_types_do_not_share_a_variable():
    body = """
        if_nz v1.x; mov r0.xy, cb0[0].xyxx; endif
        utof r1.x, r0.y; add o0.x, r0.x, r1.x
    """
    assert [phi.width for phi in values(build(body, "inline"), "phi")] == [1, 1]


@pytest.mark.parametrize(
    ("body", "is_inlined"),
    [
        ("mul r0.x, v0.x, v0.y; add o0.x, r0.x, v0.z", True),
        ("mul r0.x, v0.x, v0.y; discard_z v1.x; add o0.x, r0.x, v0.z", True),
        ("mul r0.x, v0.x, v0.y; mul o0.x, r0.x, r0.x", False),
        (
            "mul r0.x, v0.x, v0.y; loop; add o0.x, r0.x, v0.z; breakc_z v1.x; endloop",
            False,
        ),
        ("deriv_rtx r0.x, v0.x; add o0.x, r0.x, v0.z", False),
    ],
)
def test_a_single_use_in_the_same_block_is_inlined(body, is_inlined):
    assert build(body, "inline").blocks[0].values[0].is_inlined == is_inlined


@pytest.mark.parametrize(
    "use",
    [
        "store_raw u0.x, l(8), r0.x",
        "if_nz r0.x; store_raw u0.x, l(8), l(1); endif",
        "loop; store_raw u0.x, l(8), r0.x; breakc_z cb0[0].x; iadd r0.x, r0.x, l(1); endloop",
    ],
    ids=["source", "condition", "phi"],
)
@pytest.mark.parametrize(
    ("between", "moves"),
    [
        ("nop", True),
        ("store_raw u0.x, l(0), l(1)", False),
        ("atomic_iadd u0, l(0), l(1)", False),
        ("sync_uglobal_t", False),
    ],
)
def test_a_load_does_not_move_past_a_write_even_inside_another_value(use, between, moves):
    body = f"ld_raw r0.x, l(0), u0.xxxx; not r0.x, r0.x; {between}; {use}"
    load, complement = build(body, "inline", COMPUTE).blocks[0].values[:2]
    assert (load.is_inlined, complement.is_inlined) == (True, moves)


def test_a_long_chain_is_cut_into_short_expressions():
    function = build("mad r0.x, r0.x, v0.x, v0.y;" * 200 + "mov o0.x, r0.x", "inline")
    kept = "".join("-" if value.is_inlined else "|" for value in values(function, "fmad"))
    assert len(kept) > 100
    assert "-" * 20 not in kept
    assert "||" not in kept
