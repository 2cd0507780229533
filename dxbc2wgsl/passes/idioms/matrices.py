"""Recovers matrix products, which FXC writes as dot products or as a sum of columns."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    Lane,
    Lanes,
    Sources,
    component_at,
    constant,
    in_order,
    inverse,
    is_one_vector,
    is_splat,
    mask_of,
    natural_order,
    number_of,
    repeats_a_component,
    sources_of,
    swizzle_of,
    width_of,
)
from dxbc2wgsl.ir.memory import ConstantBuffer
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import FLOAT_ONE
from dxbc2wgsl.passes.idioms.columns import Column, Columns
from dxbc2wgsl.passes.idioms.matching import Match, are_same

_Dots = dict[int, tuple[Value, Column]]
# A set of columns is a bit mask. This is the bit of the column that the others are counted from.
_MIDDLE: Final = 31


@mypyc_attr(acyclic=True)
class Matrices:
    def __init__(self, match: Match) -> None:
        self._match = match
        self._ir = match.ir
        self._columns = Columns(match.ir)
        # The terms of the sum that is being taken apart: a vector and its weight for each.
        self._terms: i64 = 0
        self._vectors = vec[Lanes]([NO_LANES] * 4)
        self._weights = vec[Lane]([NO_LANES] * 4)
        self._vector: Lanes = NO_LANES  # the vector in the last dot product with a column
        self._vector_block: i64 = 0

    def from_sum(self, value: Value) -> Lanes:
        """Recovers a product from `a * v.x + b * v.y + c * v.z`, in any order.

        A weight may be 1.
        """
        self._terms = 0
        if not self._collect(value.lanes, 4) or self._terms < 2:
            return NO_LANES
        first: Column | None = None
        for at in range(self._terms):
            column = self._columns.of(self._vectors[at])
            if column is None:
                return self._sum_of_vectors()
            if first is None or column.number < first.number:
                first = column
        assert first is not None
        return self._sum_of_columns(first)

    def _add_term(self, vector: Lanes, weight: Lane) -> bool:
        if self._terms == 4:
            return False
        self._vectors[self._terms], self._weights[self._terms] = vector, weight
        self._terms += 1
        return True

    def _collect(self, lanes: Lanes, depth: i64) -> bool:
        """Adds a sum's terms to the list, and returns whether it is a sum of weighted vectors.

        There are at most four terms, so `depth` counts down from that.
        """
        ir, value = self._ir, self._ir.value(lanes)
        op, sources = value.op, value.sources
        if op is ops.MATRIX_TIMES:  # the first terms may already have become a smaller product
            return all(
                self._add_term(ir.pick(sources[at + 1], lanes), ir.lane(sources[0], at))
                for at in range(width_of(sources[0]))
            )
        is_sum = op is ops.FMAD or op is ops.FADD
        if not (is_sum or op is ops.FMUL) or not depth:
            return False
        left, right = sources[0], sources[1]
        if lanes != value.lanes:
            left, right = ir.pick(left, lanes), ir.pick(right, lanes)
        if op is ops.FADD:
            return self._addend(left, depth) and self._addend(right, depth)
        if not is_splat(right) or (width_of(left) == 1 and self._columns.of(left) is None):
            left, right = right, left
        if not (is_splat(right) and self._add_term(left, ir.first(right))):
            return False
        return not is_sum or self._addend(ir.pick(sources[2], lanes), depth)

    def _addend(self, lanes: Lanes, depth: i64) -> bool:
        if self._columns.of(lanes) is not None:
            return self._add_term(lanes, constant(FLOAT_ONE))
        return is_one_vector(lanes) and self._collect(lanes, depth - 1)

    def _sum_of_columns(self, first: Column) -> Lanes:
        """A column that FXC left out, for a weight of 0, cannot be put back: it may hold NaN."""
        ir, count, components = self._ir, self._terms, swizzle_of(self._vectors[0])
        # For each column in turn, the term that has it.
        terms = vec[i64]([-1] * count)
        for at in range(count):
            column = self._columns.of(self._vectors[at])
            assert column is not None
            place = column.number - first.number
            if place >= count or terms[place] >= 0 or not column.is_beside(first):
                return NO_LANES
            if swizzle_of(self._vectors[at]) != components:
                return NO_LANES
            terms[place] = at
        height: i64 = 2
        while mask_of(components) >> height:
            height += 1
        if first.count == count and height <= first.height:
            height = first.height
        elif (count == 2 and first.value.width > 2) or (count == 3 and width_of(components) == 1):
            return NO_LANES
        elif count == 4 and not first.count:
            height = first.value.width if first.variable < 0 else height
        elif first.count and height == 2 < first.height:
            height = 3
        sources = vec[Lanes]([NO_LANES] * (count + 1))
        for place in range(count):
            column_value = ir.value(self._vectors[terms[place]])
            sources[0] = ir.extend(sources[0], self._weights[terms[place]])
            sources[place + 1] = in_order(column_value.number, min(height, column_value.width))
        return ir.pick(self._product(ops.MATRIX_TIMES, sources), components)

    def _sum_of_vectors(self) -> Lanes:
        """Treats computed vectors as a matrix, if their weights are one vector's components."""
        ir, count = self._ir, self._terms
        if count < 3 or width_of(self._vectors[0]) < 3:
            return NO_LANES
        weights = NO_LANES
        for at in range(count):  # a blend of textures, or of a table's rows, was never a matrix
            if (op := ir.op(self._vectors[at])).form == ops.TEXTURE or op is ops.LOAD:
                return NO_LANES
            weights = ir.extend(weights, self._weights[at])
        if not is_one_vector(weights) or repeats_a_component(weights):
            return NO_LANES
        order, places = natural_order(weights), natural_order(self._vectors[0])
        sources = sources_of(ir.pick(weights, order))
        for at in range(count):
            sources = append(sources, ir.pick(self._vectors[component_at(order, at)], places))
        return ir.pick(self._product(ops.MATRIX_TIMES, sources), inverse(places))

    def from_dot(self, value: Value) -> Lanes:
        """Recovers a product from one of several dots of a vector with adjacent columns."""
        ir, vector, lanes = self._ir, value.sources[0], value.sources[1]
        column, other = self._columns.of(lanes), self._columns.of(vector)
        if column is None or (other is not None and other.count and not column.count):
            vector, lanes, column = lanes, vector, other
        width = width_of(lanes)
        if column is None or mask_of(lanes) != (1 << width) - 1:
            return NO_LANES
        dots: _Dots | None = {column.number: (value, column)} if column.index else None
        partners = self._partners(column, vector, lanes, dots)
        start, end = column.number, column.number + 1
        while _has(partners, start - 1 - column.number):
            start -= 1
        start += (column.number - start) // 4 * 4
        while _has(partners, end - column.number) and end - start < 4:
            end += 1
        vector = ir.pick(vector, natural_order(lanes))
        # Each dot has a negation of its own, and they are to share one product.
        if self._vector_block != value.block or not are_same(ir, self._vector, vector):
            self._vector, self._vector_block = vector, value.block
        if dots is not None:
            return self._at_last_load(value, [dots[at] for at in range(start, end)])
        buffer = column.memory
        assert isinstance(buffer, ConstantBuffer)
        is_whole = partners != 1 << _MIDDLE and column.count > 0 and width == column.height
        if is_whole and column.first + column.count <= buffer.length:
            start, end = column.first, column.first + column.count
        if end - start < 2:
            return NO_LANES
        sources = vec[Lanes]([self._vector] * (end - start + 1))
        # Unread columns are included, so that the product can take a whole matrix.
        for at in range(start, end):
            sources[at - start + 1] = in_order(
                number_of(self._match.module.fixed_row(buffer, at)), width
            )
        return ir.lane(self._product(ops.TIMES_MATRIX, sources), column.number - start)

    def _partners(self, column: Column, vector: Lanes, lanes: Lanes, dots: _Dots | None) -> i64:
        """The set of columns beside this one that the vector is multiplied by nearby.

        If `dots` is given, each such dot product is added to it under its column's number.
        """
        match = self._match
        partners: i64 = 1 << _MIDDLE
        start, end = match.nearby()
        swizzle = swizzle_of(lanes)
        for at in range(start, end):
            dot = match.values[at]
            if dot.op is not ops.DOT:
                continue
            for side in range(2):
                theirs = dot.sources[side]
                other = self._columns.of(theirs) if swizzle_of(theirs) == swizzle else None
                if other is None or _has(partners, step := other.number - column.number):
                    continue
                if other.is_beside(column) and are_same(
                    self._ir, match.replaced.current(dot.sources[1 - side]), vector
                ):
                    # One that is too far away to have a bit still shows that there are others.
                    is_near = -_MIDDLE < step < _MIDDLE
                    partners |= 1 << (_MIDDLE + step) * is_near
                    if dots is not None:
                        dots[other.number] = dot, other
        return partners

    def _at_last_load(self, dot: Value, dots: list[tuple[Value, Column]]) -> Lanes:
        """FXC loads each column just ahead of its dot, so only the last dot has them all."""
        if len(dots) < 2 or any(each.number > dot.number for each, _ in dots):
            return NO_LANES
        sources = sources_of(self._vector)
        for _, column in dots:
            sources = append(sources, in_order(column.value.number, width_of(self._vector)))
        whole = self._product(ops.TIMES_MATRIX, sources)
        for at, (each, _) in enumerate(dots):
            self._match.replaced.add(each, self._ir.lane(whole, at))
        return self._match.replaced.current(dot.lanes)

    def from_gather(self, lanes: Lanes) -> Lanes:
        """Turns an operand made of three or four dot products with one vector into a product."""
        ir = self._ir
        dots: list[Value] = []
        for value in ir.values_in(sources_of(lanes)):
            if value.op is ops.DOT and value.block == self._match.block.index and value not in dots:
                dots.append(value)
        if len(dots) < 3:
            return lanes
        for vector in dots[0].sources:
            sources = sources_of(vector)
            for dot in dots:
                others = [source for source in dot.sources if not are_same(ir, source, vector)]
                if len(others) == 1:
                    sources = append(sources, others[0])
            if len(sources) > len(dots):
                whole = self._product(ops.TIMES_MATRIX, sources)
                for at, lane in enumerate(ir.each(lanes)):
                    if ir.value(lane) in dots:
                        ir.note_folded(ir.value(lane), whole)
                        lanes = ir.with_lane(lanes, at, ir.lane(whole, dots.index(ir.value(lane))))
                break
        return lanes

    def _product(self, op: Operation, sources: Sources) -> Lanes:
        """Returns a matrix product whose `sources` are the vector and then the columns."""
        width = width_of(sources[1]) if op is ops.MATRIX_TIMES else len(sources) - 1
        return self._match.share(op, sources, width, self._match.block.index)


def _has(columns: i64, step: i64) -> bool:
    return -_MIDDLE < step < _MIDDLE and columns >> _MIDDLE + step & 1 != 0
