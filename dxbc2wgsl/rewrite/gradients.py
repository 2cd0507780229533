"""Keeps derivatives right when the pixels of a quad choose different textures or samplers."""

from typing import Final

from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.synthesis import destination, make, scalar, vector, with_opcode
from dxbc2wgsl.rewrite.draft import Draft

_IMPLICIT: Final = frozenset(
    ["sample", "sample_b", "sample_c", "lod", "sample_cl_s", "sample_b_cl_s", "sample_c_cl_s"]
)


def needs_whole_quad(instruction: Instruction) -> bool:
    """Direct3D requires an index to be uniform unless it is marked otherwise."""
    return instruction.opcode.name in _IMPLICIT and any(
        operand.is_nonuniform() for operand in instruction.operands
    )


def with_explicit_gradients(
    code: list[Instruction], draft: Draft, instruction: Instruction
) -> Instruction:
    """Takes the derivatives now and gives a `sample_d`, where the instruction has such a form."""
    if instruction.opcode.name not in ("sample", "sample_b"):
        return instruction
    operands = instruction.operands[:4]
    for name in ("deriv_rtx", "deriv_rty"):
        gradient = draft.temp(name)
        code.append(make(name, [destination(gradient, 7), operands[1]], instruction))
        if instruction.opcode.name == "sample_b":  # each level of bias doubles the footprint
            scale = draft.temp("scale")
            code.append(make("exp", [destination(scale), instruction.operands[4]], instruction))
            sources = [vector(gradient), scalar(scale)]
            code.append(make("mul", [destination(gradient, 7), *sources], instruction))
        operands.append(vector(gradient))
    return with_opcode(instruction, "sample_d", operands)
