"""Finds the rewrites that a shader needs. Most shaders need none."""

from typing import Final

from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.instructions import Instruction, Operand

# What `survey` finds.
CALLS: Final = 1
FALLTHROUGH: Final = 2
JUMPS_AND_BARRIERS: Final = 4
INDIRECTION: Final = 8


def survey(code: list[Instruction]) -> int:
    found = 0
    has_jump = has_barrier = False
    previous = "switch"
    scopes = 0  # open loops and switches
    for instruction in code:
        name, family = instruction.opcode.name, instruction.opcode.family
        if family == opcodes.FLOW:
            if name in ("case", "default"):
                found |= FALLTHROUGH if falls_through(previous) else 0
            elif name in ("loop", "switch"):
                scopes += 1
            elif name in ("endloop", "endswitch"):
                scopes -= 1
            elif name in ("continue", "continuec", "ret", "retc"):
                has_jump = has_jump or scopes > 0
            elif name in ("label", "call", "callc", "fcall"):
                found |= CALLS
        elif family == opcodes.SYNC:
            has_barrier = True
        for operand in instruction.operands:
            if is_indirect(operand):
                found |= INDIRECTION
        previous = name
    return found | JUMPS_AND_BARRIERS if has_jump and has_barrier else found


def falls_through(previous: str) -> bool:
    """Whether code may run on into a `case` that follows this opcode."""
    return previous not in ("break", "case", "switch", "default", "continue", "ret")


def is_indirect(operand: Operand) -> bool:
    """Whether it names an interface, or a register that is chosen while the shader runs."""
    if operand.relative is None:
        return operand.kind == dxbc.THIS or operand.kind == dxbc.INTERFACE
    return _has_indirect_index(operand, operand.relative)


def _has_indirect_index(operand: Operand, relative: list[Operand | None]) -> bool:
    is_chosen = register_index(operand) is not None
    return is_chosen or any(index is not None and is_indirect(index) for index in relative)


def register_dimension(operand: Operand) -> int:
    return len(operand.indices) - (2 if operand.kind == dxbc.CONSTANT_BUFFER else 1)


def register_index(operand: Operand) -> Operand | None:
    """What is added to choose the resource or the interface slot."""
    kind = operand.kind
    is_resource = dxbc.SAMPLER <= kind <= dxbc.CONSTANT_BUFFER or kind == dxbc.UAV
    if operand.relative is None or not (is_resource or kind in (dxbc.THIS, dxbc.INTERFACE)):
        return None
    return operand.relative[register_dimension(operand)]


def chosen_operands(operands: list[Operand]) -> list[Operand]:
    """Those with a register index, including any that are inside an index."""
    chosen: list[Operand] = []
    for operand in operands:
        if operand.relative is not None:
            chosen += chosen_operands([index for index in operand.relative if index is not None])
            if register_index(operand) is not None:
                chosen.append(operand)
    return chosen
