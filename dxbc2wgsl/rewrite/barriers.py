"""Rewrites the jumps that would make Tint reject a barrier as not uniform."""

from typing import Final

from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.rewrite.draft import Draft
from dxbc2wgsl.rewrite.jumps import OUTSIDE, JumpWriter

_NONE: Final = -1


class _Loop:
    """The tail of a loop runs from a statement that holds a `continue` to the loop's end.

    A barrier or a `break` after the `continue` shows that all threads take it together, and then
    the loop needs no tail.
    """

    def __init__(self, depth: int) -> None:
        self.depth = depth  # constructs around its statements
        self.switches = 0  # open inside it
        self.statement = _NONE  # where the current statement of its body starts
        self.tail = _NONE
        self.has_barrier = False
        # Tint does not see threads join after a switch that a `continue` leaves.
        self.keeps_tail = False

    def need_all_threads(self) -> None:
        if self.tail != self.statement and not self.keeps_tail:
            self.tail = _NONE


def remove_late_continues(draft: Draft, code: list[Instruction]) -> list[Instruction]:
    """Lets threads `continue` separately in a loop that has a barrier.

    Direct3D joins them again at the top of the loop, but to Tint the whole loop is then not
    uniform. It does see them join at the end of a block, so the rest of the loop's body becomes a
    block, and the `continue` a break from it.
    """
    tails = _tails(code)
    writer = JumpWriter(draft, "continue")
    blocks: list[int] = []  # for each open loop, the scope of its tail once that has begun
    for position, instruction in enumerate(code):
        name = instruction.opcode.name
        if position in tails:
            blocks[-1] = writer.open_block(instruction)
        block = blocks[-1] if blocks else _NONE
        if name == "loop":
            blocks.append(_NONE)
        elif name == "endloop" and blocks.pop() != _NONE:
            writer.close_block(instruction)
        if block != _NONE and name in ("continue", "continuec"):
            writer.jump(instruction, block)
        elif name in ("break", "breakc") and block == writer.innermost():
            writer.jump(instruction, block - 1)
        else:
            writer.append(instruction)
    return writer.code


def _tails(code: list[Instruction]) -> set[int]:
    tails: set[int] = set()
    loops = [_Loop(0)]  # the first stands for the code outside any loop
    depth = 0
    for position, instruction in enumerate(code):
        name = instruction.opcode.name
        loop = loops[-1]
        if depth == loop.depth:
            loop.statement = position
        depth += int(instruction.opcode.opens) - int(instruction.opcode.closes)
        if name == "loop":
            loops.append(_Loop(depth))
        elif name == "endloop":
            loops.pop()
            if loop.has_barrier:
                loops[-1].has_barrier = True
                loops[-1].need_all_threads()
                tails.add(loop.tail)
        elif name in ("switch", "endswitch"):
            loop.switches += 1 if name == "switch" else -1
        elif name in ("continue", "continuec"):
            if loop.tail == _NONE:
                loop.tail = loop.statement
            loop.keeps_tail = loop.keeps_tail or loop.switches > 0
        elif name in ("break", "breakc") and not loop.switches:
            loop.need_all_threads()
        elif instruction.waits():
            loop.has_barrier = True
            loop.need_all_threads()
    return tails


def defer_returns(draft: Draft, code: list[Instruction]) -> list[Instruction]:
    """Turns a `ret` inside a loop or a switch into a break and a later return, ahead of a barrier.

    Tint never sees threads join again after a loop or a switch that a `return` can leave.
    """
    last_barrier = max((at for at, each in enumerate(code) if each.waits()), default=-1)
    writer = JumpWriter(draft, "exit")
    outermost = 0  # where the outermost open loop or switch starts
    for position, instruction in enumerate(code):
        if writer.innermost() == OUTSIDE:
            outermost = position
        is_return = instruction.opcode.name in ("ret", "retc")
        if is_return and outermost < position and outermost < last_barrier:
            writer.jump(instruction, OUTSIDE)
        else:
            writer.append(instruction)
    return writer.code
