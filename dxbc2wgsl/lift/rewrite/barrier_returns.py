"""Lets threads part and join again in a loop or a switch that has a `ret` and precedes a barrier.

To Tint, threads never join at the end of a construct that a `return` can leave. So the `ret` only
breaks, and takes effect after the outermost one.
"""

from dxbc2wgsl.dxbc.program import Instruction
from dxbc2wgsl.lift.rewrite import numbers as op
from dxbc2wgsl.lift.rewrite.jumps import OUTSIDE, JumpWriter
from dxbc2wgsl.lift.rewrite.scratch import Scratch
from dxbc2wgsl.lift.rewrite.structure import waits


def defer_returns(scratch: Scratch, code: list[Instruction]) -> list[Instruction]:
    last_barrier = max((at for at, each in enumerate(code) if waits(each)), default=-1)
    writer = JumpWriter(scratch, "exit")
    outermost = 0  # where the outermost open loop or switch starts
    for position, instruction in enumerate(code):
        if writer.innermost() == OUTSIDE:
            outermost = position
        is_return = instruction.opcode.number in (op.RET, op.RETC)
        if is_return and outermost < position and outermost < last_barrier:
            writer.jump(instruction, OUTSIDE)
        else:
            writer.append(instruction)
    return writer.code
