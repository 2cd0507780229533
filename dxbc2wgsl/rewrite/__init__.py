"""Rewrites a `Program` so that structured control flow and fixed bindings can express it.

What comes out has balanced control flow. It has no label or call, no case that runs on into the
next, no `this` register and no dynamically chosen resource. Each new instruction has the offset of
the one that it stands for. Its thread group fits the target's limits.
"""

from dxbc2wgsl.diagnostics.collecting import Diagnostics
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.options import Options
from dxbc2wgsl.rewrite.survey import survey
from dxbc2wgsl.webgpu.limits import most_invocations


def rewrite(program: Program, options: Options, diagnostics: Diagnostics) -> Program:
    """Returns a rewritten copy, or the same program if it needs no change."""
    needs = survey(program.code, diagnostics)
    if needs or (options.limits and most_invocations(program.thread_group, options.limits)):
        from dxbc2wgsl.rewrite.order import run_rewrites  # which most shaders never need

        return run_rewrites(program, options, diagnostics, needs)
    return program
