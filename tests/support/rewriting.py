"""Runs the rewrites alone on a listing."""

from dxbc2wgsl.dxbc.disassembler import format_instruction
from dxbc2wgsl.dxbc.reader import read_program
from dxbc2wgsl.lift.front_end import DescribedProgram
from dxbc2wgsl.options import DEFAULTS, Options
from dxbc2wgsl.rewrite.start import rewrite
from tests.support.assembler import assemble

TEMPS = 2


def lines(text):
    """Instructions may also be separated by semicolons."""
    return [line.strip() for line in text.replace(";", "\n").splitlines() if line.strip()]


def prepare(body, model="ps_5_0"):
    """The shader has r0 and r1, so scratch registers start at r2."""
    return read_program(assemble("\n".join([model, f"dcl_temps {TEMPS}", *lines(body)])))


def run(program, options=None):
    """The rewritten program, and what the rewrites had to say."""
    diagnostics = DescribedProgram(program).module(DEFAULTS).diagnostics
    return rewrite(program, options or Options(), diagnostics), diagnostics


def rewritten(body, options=None, model="ps_5_0"):
    program, _ = run(prepare(body, model), options)
    return [format_instruction(each, program).strip() for each in program.code]
