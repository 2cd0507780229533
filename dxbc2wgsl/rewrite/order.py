"""Runs the rewrites that a shader needs, in order. The rarest are loaded only then."""

from dxbc2wgsl.diagnostics.collecting import Diagnostics
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.options import Options
from dxbc2wgsl.rewrite.chains import split_chains
from dxbc2wgsl.rewrite.draft import Draft
from dxbc2wgsl.rewrite.fallthrough import remove_fallthrough
from dxbc2wgsl.rewrite.indexing import remove_indirection
from dxbc2wgsl.rewrite.interfaces import Interfaces
from dxbc2wgsl.rewrite.subroutines import inline_subroutines
from dxbc2wgsl.rewrite.survey import (
    CALLS,
    DEEP_NESTING,
    FALLTHROUGH,
    INDIRECTION,
    JUMPS_AND_BARRIERS,
    MANY_CASES,
)
from dxbc2wgsl.rewrite.switches import split_switches
from dxbc2wgsl.webgpu.limits import most_invocations


def run_rewrites(
    program: Program, options: Options, diagnostics: Diagnostics, needs: int
) -> Program:
    code = program.code
    draft = Draft(program, options, diagnostics)
    interfaces = Interfaces(draft)
    if needs & CALLS:
        code = inline_subroutines(draft, interfaces, code)
    if needs & (CALLS | DEEP_NESTING):
        code = split_chains(draft, code)
    if needs & FALLTHROUGH:
        code = remove_fallthrough(draft, code)
    if needs & JUMPS_AND_BARRIERS:
        from dxbc2wgsl.rewrite.barriers import defer_returns, remove_late_continues

        code = remove_late_continues(draft, defer_returns(draft, code))
    if needs & INDIRECTION:
        code = remove_indirection(draft, interfaces, code)
    if needs & (MANY_CASES | INDIRECTION | CALLS):
        code = split_switches(code)
    if invocations := most_invocations(program.thread_group, options.limits):
        from dxbc2wgsl.rewrite.threads import split_threads

        code = split_threads(draft, code, invocations)
    return draft.finish(code)
