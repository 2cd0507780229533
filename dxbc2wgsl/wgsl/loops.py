"""The line that opens a loop: `for` if it has a counter, `while` if a test comes first."""

from typing import Final

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import Lane, Lanes, bits_of, is_constant
from dxbc2wgsl.ir.nodes import Block, Counter, Value
from dxbc2wgsl.ir.simplify import ONES, SIGN
from dxbc2wgsl.ir.types import BOOL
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
            phi.text = name
            self._start = f"var {name} = {printer.operand(phi.initial, phi.type, LESS_THAN)}"
            if counter.outlives_loop:
                printer.lines.add(self._start + ";")
                self._start = ""
        self._update = phi.text + _stepped(printer, counter, step)
        if _is_finite(phi.initial) and _is_finite(step):
            self._finite = phi

    def opening(self, test: str = "") -> str:
        if self._update:
            return f"for ({self._start}; {test}; {self._update}) {{"
        return f"while {test} {{" if test else "loop {"

    def goes_on(self, leaves: Lanes) -> str:
        """Returns the condition for staying in the loop, given the one for leaving it."""
        printer, test = self._printer, self._printer.ir.value(leaves)
        opposite = opposite_condition(printer, leaves)
        if opposite:
            return opposite
        if test.op in _FLOAT_OPPOSITES and test.is_inline and test.width == 1:
            ir = printer.ir
            if all(_is_finite(lane) or ir.value(lane) is self._finite for lane in test.sources):
                return fill(
                    printer, test, template_for(test, spelling_of(_FLOAT_OPPOSITES[test.op]))
                )
        return "!" + printer.operand(leaves, BOOL, ATOM)


def _is_finite(lane: Lane) -> bool:
    return is_constant(lane) and bits_of(lane) >> 23 & 255 < 255


def _stepped(printer: Printer, counter: Counter, step: Lanes) -> str:
    op, type = counter.op, counter.phi.type
    operator = spelling_of(op).pattern.split()[1]
    bits = bits_of(step)
    is_down = op is ops.IADD and bits > SIGN
    if is_down:
        operator, bits = "-", -bits & ONES
    if type != F32 and bits == 1 and operator in ("+", "-"):
        return operator * 2
    if is_down:
        return " -= " + printer.constant(bits, type)
    is_shift = operator in ("<<", ">>")
    return f" {operator}= {printer.operand(step, U32 if is_shift else type, LESS_THAN)}"
