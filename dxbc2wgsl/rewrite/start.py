"""Where a program enters the rewrites. Most shaders need none, and then load none."""

from dxbc2wgsl.diagnostics.collecting import Diagnostics
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.options import Options
from dxbc2wgsl.rewrite.survey import survey
from dxbc2wgsl.webgpu.limits import most_invocations


def rewrite(program: Program, options: Options, diagnostics: Diagnostics) -> Program:
    """Returns a rewritten copy, or the same program if it needs no change."""
    needs = survey(program.code, diagnostics)
    if needs or (options.limits and most_invocations(program.thread_group, options.limits)):
        from dxbc2wgsl.rewrite.order import run_rewrites

        return run_rewrites(program, options, diagnostics, needs)
    return program
