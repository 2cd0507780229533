"""Temporary registers for the rewrites, numbered after the shader's own."""

from dxbc2wgsl.dxbc import program as dxbc
from dxbc2wgsl.dxbc.program import Instruction, Operand
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.lift.builder import FIRST_TEMP, Builder


class Scratch:
    def __init__(self, builder: Builder, code: list[Instruction]) -> None:
        self._builder = builder
        self._by_purpose: dict[tuple[str, int], int] = {}
        # The lifter could no longer tell an undeclared temp from one of these.
        count = self._count()
        for instruction in code:
            for operand in instruction.operands:
                if _highest_temp(operand) >= count:
                    raise builder.function.diagnostics.malformed(
                        "undeclared-register",
                        "it names a register that was not declared",
                        instruction,
                    )

    def temp(self, purpose: str, level: int = 0) -> int:
        """The same arguments give the same register, which starts as zero."""
        number = self._by_purpose.get((purpose, level))
        if number is None:
            number = self._by_purpose[purpose, level] = self.holding([])
        return number

    def holding(self, lanes: list[Lane]) -> int:
        """A new register that starts with these lanes."""
        number = self._count()
        self._builder.registers.extend(lanes + [self._builder.zero] * (4 - len(lanes)))
        return number

    def _count(self) -> int:
        return len(self._builder.registers) // 4 - FIRST_TEMP


def _highest_temp(operand: Operand) -> int:
    highest = operand.indices[0] if operand.kind == dxbc.TEMP else -1
    if operand.relative is not None:
        for index in operand.relative:
            if index is not None:
                highest = max(highest, _highest_temp(index))
    return highest
