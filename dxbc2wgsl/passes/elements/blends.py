"""Weighted sums of matrices from arrays, as in skinning. FXC adds them up in pieces.

Adding whole matrices is also faster: only one of them is in registers at once, besides the sum.
It needs the elements recovered, and leaves products that take whole blends.

    c0 = a[0] * w.x + b[0] * w.y; c1 = a[1] * w.x + b[1] * w.y
    ->  m = blend w.x, a, w.y, b; c0 = column m, 0; c1 = column m, 1
"""

from typing import Final

from librt.vecs import vec

from dxbc2wgsl.datatypes import Matrix
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder, replace_values
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    Lane,
    Lanes,
    Sources,
    component_of,
    constant,
    number_of,
    sources_of,
)
from dxbc2wgsl.ir.memory import Blend, access_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Arena, Value
from dxbc2wgsl.ir.replacements import Replacements
from dxbc2wgsl.passes.elements.structures import uncomposed, untranspose

_SUMS: Final = [ops.FADD, ops.FMAD]

# A weight, an element, and the word in it at which the matrix starts.
_Term = tuple[Lane, Value, int]


class _Cell:
    """A scalar that is a weighted sum of the same place in one or more matrices."""

    def __init__(self, parts: dict[_Term, Value], column: int, component: int) -> None:
        self.parts = parts  # the column, in each term's matrix
        self.column = column
        self.component = component


def recover_blends(entry: EntryPoint) -> None:
    if entry.module.is_exact or entry.is_precise:
        return
    if not any(value.op is ops.PART and access_of(value).column >= 0 for value in entry.accesses):
        return
    blender = _Blender(entry.ir)
    for block in entry.blocks:
        for value in block.values:
            if value.op is ops.FMUL or value.op in _SUMS:
                blender.find_cells(value)
    if blender.has_blends():
        replace_values(entry, _SUMS, blender.lower)
        for product in entry.products:
            untranspose(entry, product)
        entry.has_stale_uses = True  # this also removes the blends of partial sums


class _Blender:
    def __init__(self, ir: Arena) -> None:
        self._ir = ir
        self._cells: dict[Value, list[_Cell]] = {}
        # Both are keyed by a sum's terms. The first holds a cell for each column of the sum, and
        # the second the columns of the blend that was built for it.
        self._columns: dict[frozenset[_Term], dict[int, _Cell]] = {}
        self._built: dict[frozenset[_Term], list[Lanes]] = {}
        self._replaced = Replacements(ir)

    def find_cells(self, value: Value) -> None:
        cells: list[_Cell] = []
        for at in range(value.width):
            cell = self._cell(value, [self._ir.lane(lanes, at) for lanes in value.sources])
            if cell is None:
                return
            cells.append(cell)
        self._cells[value] = cells
        if value.op is not ops.FMUL:
            for cell in cells:
                self._columns.setdefault(frozenset(cell.parts), {})[cell.column] = cell

    def _cell(self, value: Value, operands: list[Lane]) -> _Cell | None:
        if value.op is ops.FADD:
            first = self._found(operands[0], value.block)
        else:
            left, right = operands[0], operands[1]
            first = _product(self._ir, left, right, value.block) or _product(
                self._ir, right, left, value.block
            )
        if first is None or value.op is ops.FMUL:
            return first
        last = self._found(operands[-1], value.block)
        if last is None or last.column != first.column or last.component != first.component:
            return None
        parts = first.parts | last.parts
        if len(parts) < len(first.parts) + len(last.parts) or len(parts) > ops.MOST_BLENDED:
            return None
        return _Cell(parts, first.column, first.component)

    def _found(self, lane: Lane, block: int) -> _Cell | None:
        lane = uncomposed(self._ir, lane)
        value = self._ir.value(lane)
        cells = self._cells.get(value)
        return cells[component_of(lane)] if cells and value.block == block else None

    def has_blends(self) -> bool:
        return any(_height(columns) for columns in self._columns.values())

    def lower(self, builder: Builder, value: Value) -> Lanes:
        cells = self._cells.get(value)
        if cells is None:
            return NO_LANES
        ir, lanes = self._ir, NO_LANES
        for cell in cells:
            terms = frozenset(cell.parts)
            if not _height(self._columns[terms]):
                return NO_LANES
            if terms not in self._built:
                self._built[terms] = self._blend(builder, self._columns[terms])
            lanes = ir.extend(lanes, ir.lane(self._built[terms][cell.column], cell.component))
        self._replaced.add(value, lanes)
        return lanes

    def _blend(self, builder: Builder, columns: dict[int, _Cell]) -> list[Lanes]:
        sources: list[Lanes] = []
        for term in sorted(columns[0].parts, key=_weight_order):
            weight, element, _ = term
            sources.append(self._replaced.current(weight))
            for index in range(len(columns)):
                whole = _read_again(builder, element, element.sources)
                sources.append(_read_again(builder, columns[index].parts[term], sources_of(whole)))
        height = _height(columns)
        blend = builder.emit(
            ops.BLEND, vec[Lanes](sources), 1, Blend(Matrix("float", height, len(columns)))
        )
        return [
            builder.emit(ops.COLUMN, sources_of(blend, constant(index)), height)
            for index in range(len(columns))
        ]


def _product(ir: Arena, lane: Lane, weight: Lane, block: int) -> _Cell | None:
    part = ir.value(lane)
    if part.op is not ops.PART or access_of(part).column < 0:
        return None
    access, element = access_of(part), ir.value(part.sources[0])
    if element.block != block:  # a copy of it in this block might need fewer guards than it does
        return None
    stride = 4 if access.memory.address_space is spaces.UNIFORM else part.width
    term = weight, element, access.word - stride * access.column
    return _Cell({term: part}, access.column, component_of(lane))


def _height(columns: dict[int, _Cell]) -> int:
    """Returns the height of the matrix that these columns form, or 0 if they form none."""
    if not 1 < len(columns) <= 4 or max(columns) >= len(columns):
        return 0
    heights = {part.width for cell in columns.values() for part in cell.parts.values()}
    return max(heights) if len(heights) == 1 and max(heights) > 1 else 0


def _weight_order(term: _Term) -> tuple[int, int]:
    return number_of(term[0]), component_of(term[0])


def _read_again(builder: Builder, read: Value, sources: Sources) -> Lanes:
    """Copies a read to be inlined in the blend, so that a matrix's columns print as one matrix."""
    copy = builder.append(read.op, vec[Lanes](sources), read.width)
    copy.detail, copy.is_inlined, copy.is_assigned = read.detail, True, True
    return copy.lanes
