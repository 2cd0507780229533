"""Writes code in which a jump may leave several constructs, with only `break` to do it.

Such a jump raises a flag and breaks, and each construct on the way is followed by a break on that
flag. Flags are zero at all other times, so one for each depth is enough.
"""

from typing import Final

from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.synthesis import ALL_ONES, destination, literal, make, make_test, scalar
from dxbc2wgsl.rewrite.draft import Draft

OUTSIDE: Final = -1  # the scope around all others. A jump to its end leaves the shader


class JumpWriter:
    """Writes code with jumps. A scope is a loop or a switch, and is numbered by its depth."""

    def __init__(self, draft: Draft, purpose: str) -> None:
        self.code: list[Instruction] = []
        self._draft = draft
        self._purpose = purpose
        # For each open scope, the targets of the flagged jumps that leave it.
        self._crossing: list[list[int]] = []

    def innermost(self) -> int:
        return len(self._crossing) - 1

    def append(self, instruction: Instruction) -> None:
        self.code.append(instruction)
        name = instruction.opcode.name
        if name in ("loop", "switch"):
            self._crossing.append([])
        elif name in ("endloop", "endswitch"):
            for target in self._crossing.pop():
                if not self._crossing and target == OUTSIDE:
                    self.append(make("retc", [scalar(self._flag(target))], instruction))
                    self._set_flag(target, 0, instruction)
                elif target <= self.innermost():
                    self._break_on_flag(target, instruction)
                else:
                    self._set_flag(target, 0, instruction)

    def open_block(self, origin: Instruction) -> int:
        """Opens a scope that runs once. It is a switch, since to Tint any loop may run again."""
        self.append(make("switch", [literal(0)], origin))
        self.append(make("default", [], origin))
        return self.innermost()

    def close_block(self, origin: Instruction) -> None:
        self.append(make("break", [], origin))
        self.append(make("endswitch", [], origin))

    def jump(self, origin: Instruction, target: int) -> None:
        """Goes to the end of a scope, on the condition of `origin` if it has one."""
        if target == self.innermost():
            is_conditional = bool(origin.operands)
            self.append(
                make_test("breakc", origin) if is_conditional else make("break", [], origin)
            )
        elif origin.operands:
            operands = [destination(self._flag(target)), origin.operands[0], literal(0)]
            self.append(make("ine" if origin.tests_nonzero() else "ieq", operands, origin))
            self._break_on_flag(target, origin)
        else:
            self._set_flag(target, ALL_ONES, origin)
            self.append(make("break", [], origin))
            self._cross(target)

    def _break_on_flag(self, target: int, origin: Instruction) -> None:
        self.append(make("breakc", [scalar(self._flag(target))], origin))
        self._set_flag(target, 0, origin)  # it is 0 already; saying so spares loops a phi for it
        self._cross(target)

    def _cross(self, target: int) -> None:
        if target not in self._crossing[-1]:
            self._crossing[-1].append(target)

    def _set_flag(self, target: int, bits: int, origin: Instruction) -> None:
        self.append(make("mov", [destination(self._flag(target)), literal(bits)], origin))

    def _flag(self, target: int) -> int:
        return self._draft.temp(self._purpose, target)
