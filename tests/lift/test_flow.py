"""Blocks, edges and phis, straight after lifting."""

import pytest

from dxbc2wgsl import MalformedError, UnsupportedError
from dxbc2wgsl.ir.lanes import bits_of
from dxbc2wgsl.ir.nodes import find_successors
from tests.support.ir import assert_ir, build, values


def test_moves_only_rename_and_an_unwritten_register_is_zero():
    body = """
        mov r0.xy, v0.yxxx; mov r0.zw, r0.xxyx
        add r1.xy, r0.xzxx, l(1.0, 2.0, 0, 0); mov r1.z, r3.x
        mov o0.xyzw, r1.yxzx
    """
    assert_ir(
        build(body, "outputs"),
        """
        b0:
          %0: f32x2 = fadd v0.xy, (2.0, 1.0)
          return (%0.xy, 0, %0.y)
        """,
    )


def test_only_lanes_that_differ_between_branches_are_merged():
    body = """
        mov r0.xyzw, v1.xyzw
        if_nz v1.z; mov r0.xz, l(1, 0, 7, 0); else; mov r0.xz, l(2, 0, 7, 0); endif
        mov o1.xyzw, r0.xyzw
    """
    assert_ir(
        build(body, "outputs"),
        """
        b0:
          if v1.z -> b1 b2
          b1: from b0
            else -> b3
          b2: from b0
            endif -> b3
        b3: from b1 b2
          %0: ? = phi b1: 1, b2: 2
          return (%0, v1.y, 7, v1.w)
        """,
    )


def test_a_loop_header_has_a_source_for_its_entry_each_continue_and_its_end():
    body = """
        mov r0.xy, v1.xyxx
        loop
          breakc_z r0.x; mov r0.xy, r0.yxxx; continuec_nz v1.z; mov r0.x, l(0)
        endloop
        mov o1.xyzw, r0.yyxx
    """
    assert_ir(
        build(body, "outputs"),
        """
        b0:
          loop -> b1
          b1: from b0 b2 b3
            %0: ? = phi b0: v1.x, b2: %1, b3: 0
            %1: ? = phi b0: v1.y, b2: %0, b3: %0
            %2: bool = is_zero %0
            break %2 -> b2 b4
          b2: from b1
            continue v1.z -> b1 b3
          b3: from b2
            endloop -> b1
        b4: from b1
          return (%1, %1, %0, %0)
        """,
    )


def test_a_value_made_in_a_loop_leaves_it_through_a_phi():
    function = build("loop; ineg r0.x, v1.x; break; endloop; mov o1.x, r0.x", "lift")
    (phi,) = function.blocks[-1].phis
    assert function.ir.values_in(phi.sources) == values(function, "ineg")


def test_a_switch_with_no_default_has_an_edge_past_its_cases():
    body = """
        switch v1.x; case l(1); case l(2); mov r0.x, l(5); break; case l(3); ret; endswitch
        mov o1.xyzw, r0.xxxx
    """
    assert_ir(
        build(body, "outputs"),
        """
        b0:
          switch v1.x -> b2 b4 b6
          b1: unreachable
            case [1 2]
          b2: from b0
            break -> b6
          b3: unreachable
            case [3]
          b4: from b0
            return (0, 0, 0, 0)
          b5: unreachable
            endswitch
        b6: from b2 b0
          %0: ? = phi b2: 5, b0: 0
          return (%0, %0, %0, %0)
        """,
    )


def test_break_leaves_the_switch_and_continue_its_loop():
    body = "loop; switch v1.x; case l(0); continue; default; break; endswitch; break; endloop"
    blocks = build(body, "lift").blocks
    successors = find_successors(blocks)
    jumps = [
        (each.values[-1].op.name, successors[each.index]) for each in blocks if each.predecessors
    ]
    loop, switch = blocks[0], blocks[1]
    assert jumps[1:4] == [("continue", [1]), ("break", [switch.join]), ("break", [loop.join])]


def test_each_return_takes_the_outputs_as_they_then_are():
    function = build("mov o1.x, l(1); retc_nz v1.x; mov o1.x, l(2)", "outputs")
    returned = [function.ir.first(value.sources[0]) for value in values(function, "return")]
    assert list(map(bits_of, returned)) == [1, 2]


@pytest.mark.parametrize(
    "body",
    [
        "ret; ineg r0.x, v1.x",
        "loop; break; if_nz v1.x; ineg r0.x, v1.x; endif; endloop",
        "loop; endloop; ineg r0.x, v1.x",
        "if_nz v1.x; ret; else; ret; endif; ineg r0.x, v1.x",
    ],
)
def test_unreachable_code_is_not_lifted(body):
    assert not values(build(body, "outputs"), "ineg")


@pytest.mark.parametrize(
    "body",
    [
        "if_nz v1.x",
        "endif",
        "else",
        "if_nz v1.x; else; else; endif",
        "loop; endif",
        "break",
        "switch v1.x; default; continue; endswitch",
        "switch v1.x; case l(1); break; case l(1); break; endswitch",
        "switch v1.x; default; break; default; break; endswitch",
    ],
)
def test_unbalanced_flow_is_an_error_with_an_offset(body):
    with pytest.raises(MalformedError) as caught:
        build(body, "lift")
    assert caught.value.code == "unbalanced-flow"
    assert caught.value.offset


def test_nesting_that_browsers_reject_is_refused():
    closing = "endif; mov r0.x, l(1);"  # so that no level is the end of a chain
    assert build("if_nz v1.x;" * 60 + closing * 60, "unsupported").blocks[60].depth == 60
    with pytest.raises(UnsupportedError, match="nested-too-deeply"):
        build("if_nz v1.x;" * 64 + closing * 64, "unsupported")
