"""Finds the matrices of a constant buffer that has no names, from the products that take them."""

from dxbc2wgsl.datatypes import Matrix, Member
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import ConstantBuffer
from dxbc2wgsl.ir.module import Module
from dxbc2wgsl.ir.nodes import Lane


def guess_matrices(module: Module, buffer: ConstantBuffer) -> list[Member]:
    """In order of offset, each named after its first row."""
    lengths: dict[int, int] = {}  # by first row
    for entry in module.entry_points:
        if ops.MATRIX_TIMES in entry.operations or ops.TIMES_MATRIX in entry.operations:
            numbers = {lanes[0]: number for number, lanes in buffer.rows.items()}
            for block in entry.blocks:
                for value in block.values:
                    if value.op is ops.MATRIX_TIMES or value.op is ops.TIMES_MATRIX:
                        first = numbers.get(value.sources[1][0])
                        if first is not None and _are_rows(buffer, first, value.sources[1:]):
                            lengths[first] = max(lengths.get(first, 0), len(value.sources) - 1)
    matrices: list[Member] = []
    end = 0
    for first in sorted(lengths):
        if first >= end:
            end = first + lengths[first]
            height = 4 if any(buffer.rows[row][3].wanted for row in range(first, end)) else 3
            matrices.append(Member(f"m{first}", Matrix("float", height, end - first), 16 * first))
    return matrices


def _are_rows(buffer: ConstantBuffer, first: int, columns: list[list[Lane]]) -> bool:
    for number, column in enumerate(columns, first):
        if number not in buffer.rows or buffer.rows[number][: len(column)] != column:
            return False
    return True
