"""Weighted sums of matrices from arrays, as in skinning. FXC adds them up in pieces.

Adding whole matrices is also faster: only one of them is in registers at once, besides the sum.
"""

from typing import Final

from dxbc2wgsl.datatypes import Matrix
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder, replace_values
from dxbc2wgsl.ir.memory import Blend, access_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Lane, Value
from dxbc2wgsl.ir.replacements import Replacements
from dxbc2wgsl.passes.dead_code import eliminate_dead_code
from dxbc2wgsl.passes.elements.structures import uncomposed, untranspose

_SUMS: Final = (ops.FADD, ops.FMAD, ops.ACCUMULATE)

# A weight, an element, and the word in it at which the matrix starts.
_Term = tuple[Lane, Value, int]


class _Cell:
    """A scalar that is a weighted sum of the same place in one or more matrices."""

    def __init__(self, parts: dict[_Term, Value], column: int, component: int) -> None:
        self.parts = parts  # the column, in each term's matrix
        self.column = column
        self.component = component


def recover_blends(entry: EntryPoint) -> None:
    if ops.PART not in entry.operations or entry.options.exact or entry.is_precise:
        return
    blender = _Blender()
    for block in entry.blocks:
        for value in block.values:
            if value.op is ops.FMUL or value.op in _SUMS:
                blender.find_cells(value)
    if not blender.has_blends():
        return
    replace_values(entry, _SUMS, blender.lower)
    for block in entry.blocks:
        for value in block.values:
            if value.op is ops.MATRIX_TIMES or value.op is ops.TIMES_MATRIX:
                untranspose(entry, value)
    eliminate_dead_code(entry)  # which also removes the blends of a sum's first few terms


class _Blender:
    def __init__(self) -> None:
        self._cells: dict[Value, list[_Cell]] = {}
        # By the terms of a sum: a cell in each of its columns, and then the columns of its blend.
        self._columns: dict[frozenset[_Term], dict[int, _Cell]] = {}
        self._built: dict[frozenset[_Term], list[list[Lane]]] = {}
        self._replaced = Replacements()

    def find_cells(self, value: Value) -> None:
        cells: list[_Cell] = []
        for at in range(value.width):
            cell = self._cell(value, [lanes[at] for lanes in value.sources])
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
            first = _product(left, right, value.block) or _product(right, left, value.block)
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
        lane = uncomposed(lane)
        cells = self._cells.get(lane.value)
        return cells[lane.component] if cells and lane.value.block == block else None

    def has_blends(self) -> bool:
        return any(_height(columns) for columns in self._columns.values())

    def lower(self, builder: Builder, value: Value) -> list[Lane] | None:
        cells = self._cells.get(value)
        if cells is None:
            return None
        lanes: list[Lane] = []
        for cell in cells:
            terms = frozenset(cell.parts)
            if not _height(self._columns[terms]):
                return None
            if terms not in self._built:
                self._built[terms] = self._blend(builder, self._columns[terms])
            lanes.append(self._built[terms][cell.column][cell.component])
        self._replaced.add(value, lanes)
        return lanes

    def _blend(self, builder: Builder, columns: dict[int, _Cell]) -> list[list[Lane]]:
        sources: list[list[Lane]] = []
        for term in sorted(columns[0].parts, key=_weight_order):
            weight, element, _ = term
            sources.append([self._replaced.current(weight)])
            for index in range(len(columns)):
                whole = _read_again(builder, element, element.sources)
                sources.append(_read_again(builder, columns[index].parts[term], [whole]))
        height = _height(columns)
        blend = builder.emit(ops.BLEND, sources, 1, Blend(Matrix("float", height, len(columns))))
        return [
            builder.emit(ops.COLUMN, [list(blend), [builder.constant(index)]], height)
            for index in range(len(columns))
        ]


def _product(lane: Lane, weight: Lane, block: int) -> _Cell | None:
    part = lane.value
    if part.op is not ops.PART or access_of(part).column < 0:
        return None
    access, element = access_of(part), part.sources[0][0].value
    if element.block != block:  # a copy of it in this block might need fewer guards than it does
        return None
    stride = 4 if access.memory.letter == "b" else part.width
    term = weight, element, access.word - stride * access.column
    return _Cell({term: part}, access.column, lane.component)


def _height(columns: dict[int, _Cell]) -> int:
    """Of the matrix that these make, or 0 if they make none."""
    if not 1 < len(columns) <= 4 or max(columns) >= len(columns):
        return 0
    heights = {part.width for cell in columns.values() for part in cell.parts.values()}
    return max(heights) if len(heights) == 1 and max(heights) > 1 else 0


def _weight_order(term: _Term) -> tuple[int, int]:
    return term[0].value.number, term[0].component


def _read_again(builder: Builder, read: Value, sources: list[list[Lane]]) -> list[Lane]:
    """A copy to write inside the blend, where the columns of a matrix become one expression."""
    lanes = builder.emit(read.op, [list(each) for each in sources], read.width, read.detail)
    lanes[0].value.is_inlined = lanes[0].value.is_assigned = True
    return lanes
