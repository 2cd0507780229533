"""The line that opens a loop: `for` if it has a counter, `while` if a test comes first."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Block, Counter, Lane, Value, is_constant
from dxbc2wgsl.ir.simplify import ONES, SIGN
from dxbc2wgsl.ir.types import BOOL, F32, U32
from dxbc2wgsl.wgsl.expressions import fill, opposite_condition, template_for
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.phis import declare_variables
from dxbc2wgsl.wgsl.spellings import spelling_of
from dxbc2wgsl.wgsl.templates import ATOM, LESS_THAN

_FLOAT_OPPOSITES: Final = {ops.FLT: ops.FGE, ops.FGE: ops.FLT}


class Loop:
    def __init__(self, printer: Printer, opener: Value, header: Block) -> None:
        """Declares the loop's variables."""
        self._printer = printer
        self._start = self._update = ""
        self._finite: Value | None = None  # a float counter that cannot become NaN
        counter = opener.detail
        if not isinstance(counter, Counter):
            declare_variables(printer, header)
            printer.namer.open_loop()
            return
        phi, step = counter.phi, opener.sources[0]
        is_new = not phi.reuses_variable
        declare_variables(printer, header, phi if is_new else None)
        name = printer.namer.open_loop(counter if is_new else None)
        if is_new:
            printer.texts[phi.number] = name
            self._start = f"var {name} = {printer.operand(phi.initial, phi.type, LESS_THAN)}"
            if counter.outlives_loop:
                printer.lines.add(self._start + ";")
                self._start = ""
        self._update = printer.texts[phi.number] + _stepped(printer, counter, step)
        if _are_finite(phi.initial + step):
            self._finite = phi

    def opening(self, test: str = "") -> str:
        if self._update:
            return f"for ({self._start}; {test}; {self._update}) {{"
        return f"while {test} {{" if test else "loop {"

    def goes_on(self, leaves: list[Lane]) -> str:
        """The opposite of the test for leaving."""
        printer, test = self._printer, leaves[0].value
        opposite = opposite_condition(printer, leaves)
        if opposite:
            return opposite
        if test.op in _FLOAT_OPPOSITES and printer.is_inline[test.number] and test.width == 1:
            operands = [lanes[0] for lanes in test.sources if lanes[0].value is not self._finite]
            if _are_finite(operands):
                return fill(printer, test, template_for(test, _FLOAT_OPPOSITES[test.op]))
        return "!" + printer.operand(leaves, BOOL, ATOM)


def _are_finite(lanes: list[Lane]) -> bool:
    return is_constant(lanes) and all(lane.bits >> 23 & 255 < 255 for lane in lanes)


def _stepped(printer: Printer, counter: Counter, step: list[Lane]) -> str:
    op, type = counter.op, counter.phi.type
    operator = spelling_of(op).pattern.split()[1]
    bits = step[0].bits
    is_down = op is ops.IADD and bits > SIGN
    if is_down:
        operator, bits = "-", -bits & ONES
    if type != F32 and bits == 1 and operator in ("+", "-"):
        return operator * 2
    if is_down:
        return " -= " + printer.constant(bits, type)
    is_shift = operator in ("<<", ">>")
    return f" {operator}= {printer.operand(step, U32 if is_shift else type, LESS_THAN)}"
