"""Makes a preshader the start of its shader, so that the host sets only the effect's parameters."""

from typing import Final

from dxbc2wgsl.d3d9 import preshaders, tokens
from dxbc2wgsl.d3d9.code import (
    ONE,
    PARAMETERS,
    XYZW,
    ZERO,
    Y,
    bits_of,
    buffer_row,
    index,
    integer,
    literal,
    masked,
    negated,
    operand,
    swizzled,
)
from dxbc2wgsl.d3d9.preshaders import Place, Preshader, Step
from dxbc2wgsl.d3d9.registers import Registers
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import NO_OPERAND, Operand

_FILES: Final = {
    preshaders.FLOAT: tokens.CONSTANT,
    preshaders.INTEGER: tokens.INTEGER,
    preshaders.BOOLEAN: tokens.BOOLEAN,
}
_RENAMED: Final = {"rcp": "safe_rcp", "rsq": "safe_rsq", "exp": "safe_exp"}


class Precomputation:
    def __init__(self, preshader: Preshader, registers: Registers) -> None:
        self._preshader = preshader
        self._registers = registers
        self._code = registers.code
        self._temps: dict[int, Operand] = {}
        self._literals = [int(bits_of(each)) for each in preshader.literals]
        self._literals += [0] * (-len(self._literals) % 4)
        self._table = -1
        self.is_indexed = False

    def translate(self) -> None:
        code = self._code
        for step in self._preshader.steps:
            code.start(step.offset)
            table, start, width = step.result.table, step.result.start, step.result.width
            mask = (1 << width) - 1
            value = self._compute(step, mask, [self._read(each) for each in step.sources])
            if table == preshaders.INTEGER:
                value = code.value("ftoi", mask, code.value("round_ne", mask, value))
            elif table == preshaders.BOOLEAN:
                value = code.value("ne", mask, value, ZERO)
            target = masked(self._register(table, start // 4), mask << start % 4)
            code.emit("mov", target, swizzled(value, XYZW << 2 * (start % 4) & 255))
        self._registers.clamp_computed()

    def _compute(self, step: Step, mask: int, sources: list[Operand]) -> Operand:
        code, name, first = self._code, step.name, sources[0]
        second = sources[1] if len(sources) > 1 else NO_OPERAND
        if name in ("mov", "neg"):
            return first if name == "mov" else negated(first)
        if name in ("lt", "ge"):
            return code.value("movc", mask, code.value(name, mask, first, second), ONE, ZERO)
        if name in ("cmp", "movc"):
            test = code.value("ge" if name == "cmp" else "ne", mask, first, ZERO)
            return code.value("movc", mask, test, second, sources[2])
        if name == "log":  # D3DX gives 0 for 0
            logarithm = code.value("safe_log", mask, first)
            return code.value("movc", mask, code.value("eq", mask, first, ZERO), ZERO, logarithm)
        if name in ("sin", "cos"):
            sine, cosine = code.scratch(), code.scratch()
            code.emit("sincos", masked(sine, mask), masked(cosine, mask), first)
            return sine if name == "sin" else cosine
        if name == "dot":
            width = step.sources[1].width
            return code.scalar(f"dp{width}" if width > 1 else "mul", first, second)
        if name == "dotswiz":
            half = len(sources) // 2
            total = code.value("mul", mask, first, sources[half])
            for a, b in zip(sources[1:half], sources[half + 1 :], strict=True):
                total = code.value("mad", mask, a, b, total)
            return total
        return code.value(_RENAMED.get(name, name), mask, first, second)

    def _read(self, place: Place) -> Operand:
        """An operand that reads the place's numbers, with the first in x."""
        numbers = [place.start + min(lane, place.width - 1) for lane in range(4)]
        if place.table == preshaders.LITERAL and not place.by:
            return literal([self._literals[at] for at in numbers])
        if numbers[0] // 4 == numbers[3] // 4:
            swizzle = sum(at % 4 << 2 * lane for lane, at in enumerate(numbers))
            return swizzled(self._row(place, place.start // 4), swizzle)
        x, y, z, w = [swizzled(self._row(place, at // 4), at % 4 * Y) for at in numbers]
        return self._code.gather(x, y, z, w)

    def _row(self, place: Place, row: int) -> Operand:
        code = self._code
        if place.by is None:
            return self._register(place.table, row)
        rounded = code.scalar("ftoi", code.scalar("round_ne", self._read(place.by)))
        if place.table == preshaders.LITERAL:
            if self._table < 0:
                self._table = code.add_table(self._literals)
            kind = dxbc.IMMEDIATE_CONSTANT_BUFFER
            return operand(kind, self._table + row, index(rounded, 0))
        # D3DX wraps an index that is out of range at the next power of two.
        rows = self._preshader.input_rows() or 1
        code.rows[PARAMETERS], self.is_indexed = max(code.rows[PARAMETERS], rows), True
        last = integer((1 << (rows - 1).bit_length()) - 1)
        wrapped = code.scalar("and", code.scalar("iadd", rounded, integer(row)), last)
        return buffer_row(PARAMETERS, 0, index(wrapped, 0))

    def _register(self, table: int, number: int) -> Operand:
        if table == preshaders.INPUT:
            return self._code.row(PARAMETERS, number)
        if table in _FILES:
            return self._registers.computed(_FILES[table], number)
        if number not in self._temps:
            self._temps[number] = self._code.temp()
        return self._temps[number]
