"""Finds the operands whose register is chosen while the shader runs."""

from dxbc2wgsl.dxbc import program as dxbc
from dxbc2wgsl.dxbc.program import Operand


def is_indirect(operand: Operand) -> bool:
    """Whether it must be rewritten. It is asked of every operand of every shader."""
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
