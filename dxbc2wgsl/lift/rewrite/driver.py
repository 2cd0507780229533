"""Finds the rewrites that a shader needs. Most shaders need none."""

from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.program import Instruction
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.rewrite import numbers as op
from dxbc2wgsl.lift.rewrite.indirection import is_indirect


def rewrite(builder: Builder, code: list[Instruction]) -> list[Instruction]:
    has_calls = has_fallthrough = has_jump = has_barrier = has_indirection = False
    previous = op.SWITCH
    scopes = 0  # open loops and switches
    for instruction in code:
        opcode = instruction.opcode
        number = opcode.number
        if opcode.family == opcodes.FLOW:
            if number in (op.CASE, op.DEFAULT):
                has_fallthrough = has_fallthrough or op.falls_through(previous)
            elif number in (op.LOOP, op.SWITCH):
                scopes += 1
            elif number in (op.ENDLOOP, op.ENDSWITCH):
                scopes -= 1
            elif number in (op.CONTINUE, op.CONTINUEC, op.RET, op.RETC):
                has_jump = has_jump or scopes > 0
            elif number in (op.LABEL, op.CALL, op.CALLC, op.FCALL):
                has_calls = True
        elif opcode.family == opcodes.SYNC:
            has_barrier = True
        for operand in instruction.operands:
            if is_indirect(operand):
                has_indirection = True
        previous = number
    has_barrier_and_jump = has_jump and has_barrier
    if not (has_calls or has_fallthrough or has_barrier_and_jump or has_indirection):
        return code

    # Imported here so that start-up does not pay for it.
    from dxbc2wgsl.lift.rewrite.steps import run_rewrites

    return run_rewrites(
        builder, code, has_calls, has_fallthrough, has_barrier_and_jump, has_indirection
    )
