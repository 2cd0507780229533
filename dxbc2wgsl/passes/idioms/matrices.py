"""Matrix products. By a matrix's order, FXC writes one as dot products or as a sum of columns."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import COMPONENTS, Lane, Value, is_splat, lanes_of
from dxbc2wgsl.passes.idioms.columns import Column, Columns
from dxbc2wgsl.passes.idioms.matching import Match, are_same
from dxbc2wgsl.passes.idioms.vectors import is_one_vector, natural_order

_ONE: Final = 0x3F800000


class _Term:
    def __init__(self, lanes: list[Lane], weight: Lane) -> None:
        self.lanes = lanes
        self.weight = weight


class Matrices:
    def __init__(self, match: Match) -> None:
        self._match = match
        self._columns = Columns(match.module)
        self._vector: list[Lane] = []  # of the last dot product with a column
        self._vector_block = 0

    def from_sum(self, value: Value) -> list[Lane] | None:
        """`a * v.x + b * v.y + c * v.z`, in any order. The weight of a column may be 1."""
        terms: list[_Term] = []
        if not self._collect(value, COMPONENTS[(1 << value.width) - 1], terms, 4) or len(terms) < 2:
            return None
        columns: list[Column] = []
        for term in terms:
            column = self._columns.of(term.lanes)
            if column is None:
                return self._sum_of_vectors(terms)
            columns.append(column)
        return self._sum_of_columns(terms, columns)

    def _collect(self, value: Value, components: list[int], terms: list[_Term], depth: int) -> bool:
        """There are at most four terms, so `depth` counts down from that."""
        op, sources = value.op, value.sources
        if op is ops.MATRIX_TIMES:  # which the first terms of a larger product may look like
            for at, weight in enumerate(sources[0]):
                terms.append(_Term([sources[at + 1][each] for each in components], weight))
            return len(terms) <= 4
        is_sum = op is ops.FMAD or op is ops.ACCUMULATE or op is ops.FADD
        if not (is_sum or op is ops.FMUL) or not depth:
            return False
        left, right = [sources[0][at] for at in components], [sources[1][at] for at in components]
        if op is ops.FADD:
            return self._addend(left, terms, depth) and self._addend(right, terms, depth)
        if not is_splat(right) or (len(left) == 1 and self._columns.of(left) is None):
            left, right = right, left
        if not is_splat(right) or len(terms) == 4:
            return False
        terms.append(_Term(left, right[0]))
        return not is_sum or self._addend([sources[2][at] for at in components], terms, depth)

    def _addend(self, lanes: list[Lane], terms: list[_Term], depth: int) -> bool:
        if self._columns.of(lanes) is not None:
            terms.append(_Term(lanes, self._match.constant(_ONE)))
            return len(terms) <= 4
        return is_one_vector(lanes) and self._collect(
            lanes[0].value, [lane.component for lane in lanes], terms, depth - 1
        )

    def _sum_of_columns(self, terms: list[_Term], columns: list[Column]) -> list[Lane] | None:
        """A column that FXC left out, for a weight of 0, cannot be put back: it may hold NaN."""
        numbers = [column.number for column in columns]
        count, start = len(columns), min(numbers)
        first = columns[numbers.index(start)]
        components = [lane.component for lane in terms[0].lanes]
        for at in range(count):
            if start + at not in numbers or not columns[at].is_beside(first):
                return None
            if [lane.component for lane in terms[at].lanes] != components:
                return None
        height = max(max(components), 1) + 1
        if first.count == count and height <= first.height:
            height = first.height
        elif (count == 2 and first.value.width > 2) or (count == 3 and len(components) == 1):
            return None
        elif count == 4 and not first.count:
            height = first.value.width if first.variable < 0 else height
        elif first.count:
            height = max(height, min(first.height, 3))
        order = [numbers.index(start + at) for at in range(count)]
        matrix = [self._columns.lanes(columns[at])[:height] for at in order]
        whole = self._product(True, [terms[at].weight for at in order], matrix)
        return [whole[component] for component in components]

    def _sum_of_vectors(self, terms: list[_Term]) -> list[Lane] | None:
        """With no buffer to say so, it is a matrix if the weights are one vector's components."""
        weights = [term.weight for term in terms]
        if len(terms) < 3 or len(terms[0].lanes) < 3 or not is_one_vector(weights):
            return None
        if len({weight.component for weight in weights}) < len(weights):
            return None
        for term in terms:  # a blend of textures, or of a table's rows, was never a matrix
            if term.lanes[0].value.op.form == ops.TEXTURE or term.lanes[0].value.op is ops.LOAD:
                return None
        order, places = natural_order(weights), natural_order(terms[0].lanes)
        matrix = [[terms[at].lanes[place] for place in places] for at in order]
        whole = self._product(True, [weights[at] for at in order], matrix)
        return [whole[places.index(at)] for at in range(len(places))]

    def from_dot(self, value: Value) -> list[Lane] | None:
        """One of several dot products of a vector with columns that lie side by side."""
        vector, lanes = value.sources
        column, other = self._columns.of(lanes), self._columns.of(vector)
        if column is None or (other is not None and other.count and not column.count):
            vector, lanes, column = lanes, vector, other
        if column is None:
            return None
        order = natural_order(lanes)
        if [lanes[at].component for at in order] != list(range(len(order))):
            return None
        partners = self._partners(column, vector, lanes)
        start, end = column.number, column.number + 1
        while start - 1 in partners:
            start -= 1
        start += (column.number - start) // 4 * 4
        while end in partners and end - start < 4:
            end += 1
        vector = [vector[at] for at in order]
        # Each dot has a negation of its own, and they are to share one product.
        if self._vector_block != value.block or not are_same(self._vector, vector):
            self._vector, self._vector_block = vector, value.block
        vector = self._vector
        if column.index is not None:
            return self._at_last_load(value, vector, [partners[at] for at in range(start, end)])
        is_whole = len(partners) > 1 and column.count > 0 and len(vector) == column.height
        if is_whole and column.first + column.count <= column.memory.length:
            start, end = column.first, column.first + column.count
        if end - start < 2:
            return None
        rows = [self._columns.fixed_row(column.memory, at) for at in range(start, end)]
        whole = self._product(False, vector, [row[: len(vector)] for row in rows])
        return [whole[column.number - start]]

    def _partners(
        self, column: Column, vector: list[Lane], lanes: list[Lane]
    ) -> dict[int, tuple[Value, Column]]:
        """By number, the columns beside this one that the vector is multiplied by nearby."""
        partners = {column.number: (self._match.root, column)}
        for dot in self._match.nearby():
            for side in range(2 if dot.op is ops.DOT else 0):
                theirs = dot.sources[side]
                other = self._columns.of(theirs)
                if (
                    other is not None
                    and other.number not in partners
                    and other.is_beside(column)
                    and are_same(self._match.current(dot.sources[1 - side]), vector)
                    and all(theirs[at].component == lanes[at].component for at in range(len(lanes)))
                ):
                    partners[other.number] = dot, other
        return partners

    def _at_last_load(
        self, dot: Value, vector: list[Lane], dots: list[tuple[Value, Column]]
    ) -> list[Lane] | None:
        """FXC loads each column just ahead of its dot, so only the last dot has them all."""
        if len(dots) < 2 or any(each.number > dot.number for each, _ in dots):
            return None
        matrix = [self._columns.lanes(column)[: len(vector)] for _, column in dots]
        whole = self._product(False, vector, matrix)
        for at, (each, _) in enumerate(dots):
            self._match.replaced.add(each, [whole[at]])
        return self._match.current(lanes_of(dot))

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
            matrix: list[list[Lane]] = []
            for dot in dots:
                others = [source for source in dot.sources if not are_same(source, vector)]
                matrix += others if len(others) == 1 else []
            if len(matrix) == len(dots):
                whole = self._product(False, vector, matrix)
                return [
                    whole[dots.index(lane.value)] if lane.value in dots else lane for lane in lanes
                ]
        return None

    def _product(self, is_sum: bool, vector: list[Lane], matrix: list[list[Lane]]) -> list[Lane]:
        op = ops.MATRIX_TIMES if is_sum else ops.TIMES_MATRIX
        width = len(matrix[0]) if is_sum else len(matrix)
        return self._match.share(op, [vector, *matrix], width, self._match.block.index)
