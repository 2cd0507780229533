"""Lets threads `continue` separately in a loop that has a barrier.

Direct3D joins them again at the top of the loop, but to Tint the whole loop is then not uniform.
It does see them join at the end of a block, so the loop's tail becomes a block to break from.
"""

from typing import Final

from dxbc2wgsl.dxbc.program import Instruction
from dxbc2wgsl.lift.rewrite import numbers as op
from dxbc2wgsl.lift.rewrite.jumps import JumpWriter
from dxbc2wgsl.lift.rewrite.scratch import Scratch
from dxbc2wgsl.lift.rewrite.structure import closes, opens, waits

_NONE: Final = -1


class _Loop:
    """Its tail starts at a statement with a `continue`, and has no barrier or `break` after that.

    Either would show that all threads take the `continue` together.
    """

    def __init__(self, depth: int) -> None:
        self.depth = depth  # constructs around its statements
        self.switches = 0  # open inside it
        self.statement = _NONE  # where the current one starts
        self.tail = _NONE
        self.has_barrier = False
        # Threads may part and join in a switch, but to Tint not in one that a `continue` leaves.
        self.keeps_tail = False

    def need_all_threads(self) -> None:
        if self.tail != self.statement and not self.keeps_tail:
            self.tail = _NONE


def remove_late_continues(scratch: Scratch, code: list[Instruction]) -> list[Instruction]:
    tails = _tails(code)
    writer = JumpWriter(scratch, "continue")
    blocks: list[int] = []  # for each open loop, the scope of its tail once that has begun
    for position, instruction in enumerate(code):
        number = instruction.opcode.number
        if position in tails:
            blocks[-1] = writer.open_block(instruction)
        block = blocks[-1] if blocks else _NONE
        if number == op.LOOP:
            blocks.append(_NONE)
        elif number == op.ENDLOOP and blocks.pop() != _NONE:
            writer.close_block(instruction)
        if block != _NONE and number in (op.CONTINUE, op.CONTINUEC):
            writer.jump(instruction, block)
        elif number in (op.BREAK, op.BREAKC) and block == writer.innermost():
            writer.jump(instruction, block - 1)
        else:
            writer.append(instruction)
    return writer.code


def _tails(code: list[Instruction]) -> set[int]:
    tails: set[int] = set()
    loops = [_Loop(0)]  # the first stands for the code outside any loop
    depth = 0
    for position, instruction in enumerate(code):
        number = instruction.opcode.number
        loop = loops[-1]
        if depth == loop.depth:
            loop.statement = position
        depth += int(opens(number)) - int(closes(number))
        if number == op.LOOP:
            loops.append(_Loop(depth))
        elif number == op.ENDLOOP:
            loops.pop()
            if loop.has_barrier:
                loops[-1].has_barrier = True
                loops[-1].need_all_threads()
                tails.add(loop.tail)
        elif number in (op.SWITCH, op.ENDSWITCH):
            loop.switches += 1 if number == op.SWITCH else -1
        elif number in (op.CONTINUE, op.CONTINUEC):
            if loop.tail == _NONE:
                loop.tail = loop.statement
            loop.keeps_tail = loop.keeps_tail or loop.switches > 0
        elif number in (op.BREAK, op.BREAKC) and not loop.switches:
            loop.need_all_threads()
        elif waits(instruction):
            loop.has_barrier = True
            loop.need_all_threads()
    return tails
