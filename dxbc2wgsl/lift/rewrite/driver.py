"""Finds the rewrites that a shader needs, and runs them in order. Most shaders need none."""

from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.program import Instruction
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.rewrite import numbers as op
from dxbc2wgsl.lift.rewrite.barrier_loops import remove_late_continues
from dxbc2wgsl.lift.rewrite.fallthrough import falls_through, remove_fallthrough
from dxbc2wgsl.lift.rewrite.indexing import remove_indirection
from dxbc2wgsl.lift.rewrite.indirection import is_indirect
from dxbc2wgsl.lift.rewrite.interfaces import Interfaces
from dxbc2wgsl.lift.rewrite.scratch import Scratch
from dxbc2wgsl.lift.rewrite.structure import check_structure
from dxbc2wgsl.lift.rewrite.subroutines import inline_subroutines


def rewrite(builder: Builder, code: list[Instruction]) -> list[Instruction]:
    has_calls = has_fallthrough = has_continue = has_barrier = has_indirection = False
    previous = op.SWITCH
    for instruction in code:
        opcode = instruction.opcode
        number = opcode.number
        if opcode.family == opcodes.FLOW:
            if number in (op.CASE, op.DEFAULT):
                has_fallthrough = has_fallthrough or falls_through(previous)
            elif number in (op.CONTINUE, op.CONTINUEC):
                has_continue = True
            elif number in (op.LABEL, op.CALL, op.CALLC, op.FCALL):
                has_calls = True
        elif opcode.family == opcodes.SYNC:
            has_barrier = True
        for operand in instruction.operands:
            if is_indirect(operand):
                has_indirection = True
        previous = number
    has_late_continue = has_continue and has_barrier
    if not (has_calls or has_fallthrough or has_late_continue or has_indirection):
        return code

    diagnostics = builder.function.diagnostics
    check_structure(diagnostics, code)
    scratch = Scratch(builder, code)
    interfaces = Interfaces(builder, scratch)
    if has_calls:
        code = inline_subroutines(diagnostics, scratch, interfaces, code)
    if has_fallthrough:
        code = remove_fallthrough(scratch, code)
    if has_late_continue:
        code = remove_late_continues(scratch, code)
    if has_indirection:
        code = remove_indirection(builder, scratch, interfaces, code)
    return code
