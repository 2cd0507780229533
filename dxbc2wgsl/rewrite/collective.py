"""Finds what all threads of a group do together: barriers, and the control flow that leads to one.

A jump is collective if it may skip a barrier or another collective jump, and a construct is if it
holds either. The code must have been through barriers.py, after which no collective jump leaves a
loop that has no barrier.
"""

from itertools import accumulate
from typing import Final

from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.opcodes import SYNC

_JUMPS: Final = ("ret", "retc", "break", "breakc", "continue", "continuec")


class _Construct:
    def __init__(self, end: int, scopes: int, skipping: int) -> None:
        self.parts = [end]  # the positions of its end, its labels or `else`, and its start
        self.scopes = scopes  # the number of scopes around it
        self.after = skipping  # the value of `Collective._skipping` just after it
        self.is_collective = False
        self.fences: list[int] = []  # directly inside it


class Collective:
    """Finds the positions of the collective instructions, by walking the code backwards.

    A jump goes to the end of a scope: the shader, a switch, a loop or one iteration of a loop.
    """

    def __init__(self, code: list[Instruction]) -> None:
        self.positions: set[int] = set()
        # For each jump that a thread takes by itself out of a collective construct or the shader,
        # the position of the `endloop` or `endswitch` that it goes to, or the length of the code.
        self.targets: dict[int, int] = {}
        self._open = [_Construct(len(code), 0, 0)]
        self._open[0].is_collective = True
        self._scopes = [("ret", self._open[0])]
        self._skipping = 0  # a jump to any of this many outermost scopes would be collective
        self._private: list[tuple[int, _Construct]] = []
        with_barriers = _loops_with_barriers(code)
        for position in reversed(range(len(code))):
            self._visit(position, code[position], position in with_barriers)
        self.positions.update(self._open[0].fences)
        for position, construct in self._private:
            if construct.is_collective:
                self.targets[position] = construct.parts[0]

    def _visit(self, position: int, instruction: Instruction, has_barrier: bool) -> None:
        name, construct = instruction.opcode.name, self._open[-1]
        if instruction.opcode.closes:
            self._open.append(_Construct(position, len(self._scopes), self._skipping))
            if name != "endif":
                self._scopes.append(("break", self._open[-1]))
            if has_barrier:  # the next iteration would reach that barrier
                self._skipping = len(self._scopes)
            if name == "endloop":
                self._scopes.append(("continue", self._open[-1]))
        elif name in ("else", "case", "default"):
            construct.parts.append(position)
            self._skipping = construct.after
        elif instruction.opcode.opens:
            del self._scopes[self._open.pop().scopes :]
            self._skipping = len(self._scopes) if construct.is_collective else construct.after
            if construct.is_collective:
                self.positions.update([position, *construct.parts, *construct.fences])
        elif instruction.waits():
            self._meet(position)
        elif instruction.opcode.family == SYNC:
            construct.fences.append(position)
        elif name in _JUMPS:
            scope = len(self._scopes) - 1
            while not name.startswith(self._scopes[scope][0]):
                scope -= 1
            if scope < self._skipping:
                self._meet(position)
            else:
                self._private.append((position, self._scopes[scope][1]))

    def _meet(self, position: int) -> None:
        self.positions.add(position)
        self._skipping = len(self._scopes)
        for construct in reversed(self._open):
            if construct.is_collective:
                break
            construct.is_collective = True


def _loops_with_barriers(code: list[Instruction]) -> set[int]:
    """The loops that contain a barrier, each as the position of its `endloop`."""
    barriers = list(accumulate(instruction.waits() for instruction in code))
    starts: list[int] = []
    ends: set[int] = set()
    for position, instruction in enumerate(code):
        if instruction.opcode.name == "loop":
            starts.append(position)
        elif instruction.opcode.name == "endloop" and barriers[starts.pop()] < barriers[position]:
            ends.add(position)
    return ends
