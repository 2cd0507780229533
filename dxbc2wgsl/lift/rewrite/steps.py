"""Runs the rewrites that a shader needs, in order."""

from dxbc2wgsl.dxbc.program import Instruction
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.rewrite.barrier_loops import remove_late_continues
from dxbc2wgsl.lift.rewrite.barrier_returns import defer_returns
from dxbc2wgsl.lift.rewrite.fallthrough import remove_fallthrough
from dxbc2wgsl.lift.rewrite.indexing import remove_indirection
from dxbc2wgsl.lift.rewrite.interfaces import Interfaces
from dxbc2wgsl.lift.rewrite.scratch import Scratch
from dxbc2wgsl.lift.rewrite.structure import check_structure
from dxbc2wgsl.lift.rewrite.subroutines import inline_subroutines


def run_rewrites(
    builder: Builder,
    code: list[Instruction],
    has_calls: bool,
    has_fallthrough: bool,
    has_barrier_and_jump: bool,
    has_indirection: bool,
) -> list[Instruction]:
    diagnostics = builder.function.diagnostics
    check_structure(diagnostics, code)
    scratch = Scratch(builder, code)
    interfaces = Interfaces(builder, scratch)
    if has_calls:
        code = inline_subroutines(diagnostics, scratch, interfaces, code)
    if has_fallthrough:
        code = remove_fallthrough(scratch, code)
    if has_barrier_and_jump:
        code = remove_late_continues(scratch, defer_returns(scratch, code))
    if has_indirection:
        code = remove_indirection(builder, scratch, interfaces, code)
    return code
