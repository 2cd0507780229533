"""The tests of the lifter and the passes hold most of the printer's text."""

import re

from dxbc2wgsl.ir.printer import format_entry_point, format_graph
from tests.support.ir import assert_ir, build


def test_constants_keep_every_bit_and_accesses_show_their_guards():
    body = "mov x0[v1.x + 0].xyzw, l(0x7f800000, -3, 0.1, 0x80000000); mov o1.xyzw, x0[2].yyyy"
    assert_ir(
        build(body, "outputs"),
        """
        b0:
          store [x0 word 0 x4] v1.x, (0x7f800000, -3, 0.100000001, 0x80000000) (guarded)
          %0: ? = load [x0 word 1 x1] 2
          return (%0, %0, %0, %0)
        """,
    )


def test_operands_name_the_registers_that_they_come_from():
    body = "mov r0.xy, cb0[3].wzxx; mov r0.z, v0.w; dp3 o0.x, r0.xyzx, v0.xxyx"
    text = format_entry_point(build(body, "inputs"))
    assert "= compose (cb0[3].wz, v0.w)\n" in text
    assert "= dot %0.xyz, v0.xxy\n" in text


def test_the_graph_has_every_edge_and_no_unreachable_block():
    function = build("loop; if_nz v1.x; break; endif; endloop", "lift")
    graph = format_graph(function)
    assert re.findall(r"^  b(\d) \[label", graph, re.MULTILINE) == ["0", "1", "2", "4", "5"]
    assert re.findall(r"^  b(\d) -> b(\d)( \[style=dashed\])?;", graph, re.MULTILINE) == [
        ("0", "1", ""),
        ("1", "2", ""),
        ("1", "4", ""),
        ("2", "5", ""),
        ("4", "1", " [style=dashed]"),
    ]
