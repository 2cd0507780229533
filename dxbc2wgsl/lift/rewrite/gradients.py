"""Keeps derivatives right when the pixels of a quad choose different textures or samplers."""

from typing import Final

from dxbc2wgsl.dxbc.opcodes import BY_NAME
from dxbc2wgsl.dxbc.operand_text import NONUNIFORM
from dxbc2wgsl.dxbc.program import Instruction
from dxbc2wgsl.lift.rewrite.scratch import Scratch
from dxbc2wgsl.lift.rewrite.synthesis import destination, make, scalar, vector

_IMPLICIT: Final = frozenset(
    ["sample", "sample_b", "sample_c", "lod", "sample_cl_s", "sample_b_cl_s", "sample_c_cl_s"]
)
_OPCODE_BITS: Final = 2047


def needs_whole_quad(instruction: Instruction) -> bool:
    """Direct3D requires an index to be uniform unless it is marked otherwise."""
    return instruction.opcode.name in _IMPLICIT and any(
        operand.extension & NONUNIFORM for operand in instruction.operands
    )


def with_explicit_gradients(
    code: list[Instruction], scratch: Scratch, instruction: Instruction
) -> Instruction:
    """Takes the derivatives now and gives a `sample_d`, where the instruction has such a form."""
    if instruction.opcode.name not in ("sample", "sample_b"):
        return instruction
    operands = instruction.operands[:4]
    for name in ("deriv_rtx", "deriv_rty"):
        gradient = scratch.temp(name)
        code.append(make(name, [destination(gradient, 7), operands[1]], instruction))
        if instruction.opcode.name == "sample_b":  # each level of bias doubles the footprint
            scale = scratch.temp("scale")
            code.append(make("exp", [destination(scale), instruction.operands[4]], instruction))
            sources = [vector(gradient), scalar(scale)]
            code.append(make("mul", [destination(gradient, 7), *sources], instruction))
        operands.append(vector(gradient))
    opcode = BY_NAME["sample_d"]
    token = instruction.token & ~_OPCODE_BITS | opcode.number
    return Instruction(opcode, token, operands, [], instruction.extensions, instruction.offset)
