"""Finds the matrices of a constant buffer that has no names, from the products that take them."""

from mypy_extensions import i64

from dxbc2wgsl.datatypes import Matrix, Member
from dxbc2wgsl.ir.lanes import Sources, is_in_order, number_of
from dxbc2wgsl.ir.memory import ConstantBuffer, Row
from dxbc2wgsl.ir.module import Module


def guess_matrices(module: Module, buffer: ConstantBuffer) -> list[Member]:
    """Returns the buffer's matrices in order of offset, each named after its first row."""
    lengths: dict[int, int] = {}  # by first row
    for entry in module.entry_points:
        for product in entry.products:
            row = module.ir.value(product.sources[1]).detail
            if isinstance(row, Row) and _are_rows(buffer, row.number, product.sources):
                count: int = len(product.sources) - 1
                lengths[row.number] = max(lengths.get(row.number, 0), count)
    matrices: list[Member] = []
    end = 0
    for first in sorted(lengths) if lengths else []:
        if first >= end:
            end = first + lengths[first]
            rows = [module.ir.value(buffer.row(number)) for number in range(first, end)]
            height = 4 if any(each.wanted_at(3) for each in rows) else 3
            matrices.append(Member(f"m{first}", Matrix("float", height, end - first), 16 * first))
    return matrices


def _are_rows(buffer: ConstantBuffer, first: i64, sources: Sources) -> bool:
    """Whether the columns of a product are the buffer's rows from `first` on."""
    return all(
        is_in_order(sources[at]) and number_of(sources[at]) == number_of(buffer.row(first + at - 1))
        for at in range(1, len(sources))
    )
