"""Matrix products. By a matrix's order, FXC writes one as dot products or as a sum of columns."""

from typing import Final

from dxbc2wgsl.datatypes import Matrix, Member, constant_at, offset_of, split_array
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import ConstantBuffer
from dxbc2wgsl.ir.nodes import Lane, Value, is_splat, lanes_of
from dxbc2wgsl.ir.types import F32
from dxbc2wgsl.passes.idioms.matching import Match, are_same
from dxbc2wgsl.passes.idioms.vectors import natural_order

_ONE: Final = 0x3F800000


class _Row:
    """Of a constant buffer. If its variables are known, so is any matrix that it is a column of."""

    def __init__(self, buffer: ConstantBuffer, number: int) -> None:
        self.buffer = buffer
        self.number = number
        self.first = number  # of the matrix
        self.columns = 0
        self.height = 4
        self.variable = -1  # where the variable starts


class _Term:
    def __init__(self, column: list[Lane], weight: Lane) -> None:
        self.column = column
        self.weight = weight


class Matrices:
    def __init__(self, match: Match) -> None:
        self._match = match
        self._rows: dict[Value, _Row] = {}
        self._variables: dict[ConstantBuffer, list[Member]] = {}  # by offset
        for buffer in match.module.resources:
            if isinstance(buffer, ConstantBuffer):
                for number, lanes in buffer.rows.items():
                    self._rows[lanes[0].value] = _Row(buffer, number)

    def _row_of(self, lanes: list[Lane]) -> _Row | None:
        value = lanes[0].value
        row = self._rows.get(value) if value.op is ops.EXTERNAL else None
        if row is None or any(lane.value is not value for lane in lanes):
            return None
        buffer = row.buffer
        if buffer.variables and row.variable < 0:
            if buffer not in self._variables:
                self._variables[buffer] = sorted(buffer.variables, key=offset_of)
            _describe(row, constant_at(self._variables[buffer], 16 * row.number))
        return row

    def _column(self, buffer: ConstantBuffer, number: int, height: int) -> list[Lane]:
        if number not in buffer.rows:
            buffer.rows[number] = lanes_of(self._match.module.leaf(ops.EXTERNAL, 0, 4))
            self._rows[buffer.rows[number][0].value] = _Row(buffer, number)
        return buffer.rows[number][:height]

    def from_sum(self, value: Value) -> list[Lane] | None:
        """`a * v.x + b * v.y + c * v.z`, in any order. The weight of a last column may be 1."""
        terms: list[_Term] = []
        if not self._collect(value, list(range(value.width)), terms) or len(terms) < 2:
            return None
        rows = [self._row_of(term.column) for term in terms]
        known = [row for row in rows if row is not None]
        return self._of_rows(terms, known) if len(known) == len(terms) else self._of_vectors(terms)

    def _collect(self, value: Value, components: list[int], terms: list[_Term]) -> bool:
        """Recurses once for each term, of which there are at most four."""
        op, sources = value.op, value.sources
        if op is ops.MATRIX_TIMES:  # which the first terms of a larger product may look like
            for at, weight in enumerate(sources[0]):
                terms.append(_Term([sources[at + 1][each] for each in components], weight))
            return len(terms) <= 4
        is_sum = op is ops.FMAD or op is ops.ACCUMULATE or op is ops.FADD
        if not (is_sum or op is ops.FMUL) or len(terms) == 4:
            return False
        left, right = [sources[0][at] for at in components], [sources[1][at] for at in components]
        if op is ops.FADD:
            if self._row_of(left) is None:
                left, right = right, left
            if self._row_of(left) is None:
                return False
            terms.append(_Term(left, self._match.constant(_ONE)))
            rest = right
        else:
            if not is_splat(right) or (len(left) == 1 and self._row_of(left) is None):
                left, right = right, left
            if not is_splat(right):
                return False
            terms.append(_Term(left, right[0]))
            if not is_sum:
                return True
            rest = [sources[2][at] for at in components]
        inner = rest[0].value
        return all(lane.value is inner for lane in rest) and self._collect(
            inner, [lane.component for lane in rest], terms
        )

    def _of_rows(self, terms: list[_Term], rows: list[_Row]) -> list[Lane] | None:
        numbers = [row.number for row in rows]
        count, start = len(rows), min(numbers)
        first = rows[numbers.index(start)]
        components = [lane.component for lane in terms[0].column]
        for at, row in enumerate(rows):
            if row.buffer is not first.buffer or row.variable != first.variable:
                return None
            if start + at not in numbers:
                return None
            if [lane.component for lane in terms[at].column] != components:
                return None
        weights = [terms[numbers.index(start + at)].weight for at in range(count)]
        height = max(*components, 1) + 1
        if first.columns == count and first.first == start and height <= first.height:
            height = first.height
        elif count == 2 or (count == 3 and len(components) == 1):
            return None
        elif count == 4 and not first.buffer.variables:
            height = 4
        else:
            height = max(height, 3) if first.columns and first.height >= 3 else height
        columns = [self._column(first.buffer, start + at, height) for at in range(count)]
        whole = self._share(True, weights, columns)
        return [whole[component] for component in components]

    def _of_vectors(self, terms: list[_Term]) -> list[Lane] | None:
        """With no buffer to say so, it is a matrix if the weights are one vector's components."""
        weights = [term.weight for term in terms]
        if len(terms) < 3 or len(terms[0].column) < 3 or weights[0].value.op is ops.CONSTANT:
            return None
        if any(weight.value is not weights[0].value for weight in weights):
            return None
        if len({weight.component for weight in weights}) < len(weights):
            return None
        columns = [term.column for term in terms]
        if not _may_be_matrix(columns):
            return None
        order, places = natural_order(weights), natural_order(columns[0])
        columns = [[columns[at][place] for place in places] for at in order]
        whole = self._share(True, [weights[at] for at in order], columns)
        return [whole[places.index(at)] for at in range(len(places))]

    def from_dot(self, value: Value) -> list[Lane] | None:
        """One of several dot products of a vector with the rows of a constant buffer."""
        vector, column = value.sources
        row = self._row_of(column)
        other = self._row_of(vector)
        if row is None or (other is not None and other.columns and not row.columns):
            vector, column, row = column, vector, other
        if row is None:
            return None
        order = natural_order(column)
        if [column[at].component for at in order] != list(range(len(order))):
            return None
        numbers = self._partners(row, vector)
        start, end = row.number, row.number + 1
        while start - 1 in numbers and (not row.columns or start > row.first):
            start -= 1
        start += (row.number - start) // 4 * 4
        while (
            end in numbers
            and end - start < 4
            and (not row.columns or end < row.first + row.columns)
        ):
            end += 1
        if row.columns and len(vector) == row.height:
            is_whole = sum(row.first <= number < row.first + row.columns for number in numbers) > 1
            if is_whole and row.first + row.columns <= row.buffer.length:
                start, end = row.first, row.first + row.columns
        if end - start < 2:
            return None
        columns = [self._column(row.buffer, at, len(vector)) for at in range(start, end)]
        return [self._share(False, [vector[at] for at in order], columns)[row.number - start]]

    def _partners(self, row: _Row, vector: list[Lane]) -> set[int]:
        """The rows of the same variable that the vector is multiplied by nearby."""
        numbers: set[int] = set()
        for value in self._match.nearby():
            if value.op is ops.DOT:
                for side in range(2):
                    other = self._row_of(value.sources[side])
                    if (
                        other is not None
                        and other.buffer is row.buffer
                        and other.variable == row.variable
                        and are_same(self._match.current(value.sources[1 - side]), vector)
                    ):
                        numbers.add(other.number)
        return numbers

    def from_gather(self, lanes: list[Lane]) -> list[Lane] | None:
        """Dot products of one vector with three or four others, which are then used as a vector."""
        block = self._match.block.index
        dots: list[Value] = []
        for lane in lanes:
            if lane.value.op is ops.DOT and lane.value.block == block and lane.value not in dots:
                dots.append(lane.value)
        if len(dots) < 3:
            return None
        for vector in dots[0].sources:
            columns = [
                dot.sources[1 - side]
                for dot in dots
                for side in range(2)
                if are_same(dot.sources[side], vector)
                and not are_same(dot.sources[1 - side], vector)
            ]
            if len(columns) == len(dots):
                whole = self._share(False, vector, columns)
                return [
                    whole[dots.index(lane.value)] if lane.value in dots else lane for lane in lanes
                ]
        return None

    def _share(self, is_sum: bool, vector: list[Lane], columns: list[list[Lane]]) -> list[Lane]:
        op = ops.MATRIX_TIMES if is_sum else ops.TIMES_MATRIX
        width = len(columns[0]) if is_sum else len(columns)
        return self._match.share(op, [vector, *columns], width, self._match.block.index)


def _describe(row: _Row, variable: Member | None) -> None:
    if variable is None:
        return
    row.variable = variable.offset
    type, count = split_array(variable.type)
    if (
        isinstance(type, Matrix)
        and type.type == F32
        and 1 < type.vectors <= 4
        and 1 < type.words <= 4
    ):
        index = row.number - variable.offset // 16
        if index < type.vectors * max(count, 1):
            row.first = row.number - index % type.vectors
            row.columns, row.height = type.vectors, type.words


def _may_be_matrix(columns: list[list[Lane]]) -> bool:
    """Not if it blends textures, or one row from each of several matrices, as skinning does."""
    indices: set[Lane] = set()
    for column in columns:
        value = column[0].value
        if value.op.form == ops.TEXTURE:
            return False
        if value.op is ops.LOAD:
            index = value.sources[0][0]
            if index.value.op is ops.IADD and index.value.sources[1][index.component].bits:
                index = index.value.sources[0][index.component]
            indices.add(index)
    return len(indices) <= 1
