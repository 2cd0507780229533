"""Runs the rewrites alone on a listing."""

from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.disassembler import format_instruction
from dxbc2wgsl.dxbc.reader import read_program
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.rewrite import rewrite
from dxbc2wgsl.options import Options
from tests.support.assembler import assemble

TEMPS = 2


def lines(text):
    """Instructions may also be separated by semicolons."""
    return [line.strip() for line in text.replace(";", "\n").splitlines() if line.strip()]


def prepare(body, options=None, model="ps_5_0"):
    """The shader has r0 and r1, so scratch registers start at r2."""
    program = read_program(assemble("\n".join([model, f"dcl_temps {TEMPS}", *lines(body)])))
    builder = Builder(Function(program, "fragment", options or Options()))
    builder.registers += [builder.zero] * 4 * TEMPS
    code = [each for each in program.instructions if each.opcode.family != opcodes.DECLARATION]
    return builder, code


def rewritten(body, options=None, model="ps_5_0"):
    builder, code = prepare(body, options, model)
    program = builder.function.program
    return [format_instruction(each, program).strip() for each in rewrite(builder, code)]
