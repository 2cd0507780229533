"""Matches a pattern against each lane of a value, however FXC packed the lanes."""

from __future__ import annotations

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    ZERO,
    Lane,
    Lanes,
    Sources,
    Swizzle,
    bits_of,
    component_of,
    constant,
    is_constant,
    is_splat,
    repeat,
    sources_of,
    width_of,
    with_component,
)
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Arena, Value, lane_of
from dxbc2wgsl.ir.numbering import Numbering
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.replacements import Replacements
from dxbc2wgsl.ir.simplify import SIGN, compute, widen
from dxbc2wgsl.passes.idioms import patterns
from dxbc2wgsl.passes.idioms.patterns import Pattern

_NO_COMPONENT: Final[i64] = -1

_NEARBY: Final = 16


@mypyc_attr(acyclic=True, free_list_len=1)
class _Goal:
    """A linked list of what has yet to match, so a later failure can undo an earlier choice."""

    def __init__(self, pattern: Pattern, lane: Lane, is_negated: bool, rest: _Goal | None) -> None:
        self.pattern = pattern
        self.lane = lane
        self.is_negated = is_negated
        self.rest = rest


@mypyc_attr(acyclic=True)
class Match(Builder):
    """What the variables stood for in the last match, and a builder for what replaces it."""

    def __init__(self, entry: EntryPoint) -> None:
        super().__init__(entry)
        self.replaced = Replacements(entry.ir)
        self.root = entry.ir.value(ZERO)  # the value that is to be replaced
        self.values: list[Value] = []  # the values of the root's block before this pass
        self.position: i64 = 0  # the root's index in `values`
        self.components: Swizzle = NO_LANES  # for each lane, the one that COMPONENT stood for
        # The variables of the lane that is being matched, then those of each that has been.
        self._scalars = vec[Lane]([NO_LANES] * (5 * patterns.SLOTS))
        self._vectors = vec[Lanes]([NO_LANES, NO_LANES])
        self._component = _NO_COMPONENT
        self._products: dict[Value, Lanes] = {}
        self._numbered = Numbering(entry.ir)

    def find(self, pattern: Pattern, value: Value, is_product: bool) -> bool:
        """Whether the pattern matches every lane of the value.

        With `is_product`, it is matched against only the product inside a fused sum.
        """
        self._vectors[0] = self._vectors[1] = self.components = NO_LANES
        scalars = self._scalars
        for at in range(value.width):
            if is_product:
                is_match = self._product(pattern, lane_of(value, at), False, None)
            else:
                is_match = self._operation(pattern, lane_of(value, at), False, None)
            if not is_match:
                return False
            self.components = with_component(self.components, self._component & 3)
            self._component = _NO_COMPONENT
            kept = (at + 1) * patterns.SLOTS
            for slot in range(patterns.SLOTS):
                scalars[kept + slot], scalars[slot] = scalars[slot], NO_LANES
        return True

    def lanes(self, variable: Pattern) -> Lanes:
        if variable.kind == patterns.VECTOR:
            return self._vectors[variable.number]
        lanes = NO_LANES
        for at in range(width_of(self.components)):
            lane = self._scalars[(at + 1) * patterns.SLOTS + variable.number]
            lanes, value = self.ir.extend(lanes, lane), self.ir.value(lane)
            if value.block == NO_BLOCK and value.op is ops.FMUL:
                self._place(value)
        return lanes

    def nearby(self) -> tuple[i64, i64]:
        """Returns the start and the end of the part of `values` that is near the root.

        FXC keeps the instructions of one expression together.
        """
        start, end = self.position - _NEARBY, self.position + _NEARBY
        if start < 0:
            start = 0
        if end > len(self.values):
            end = len(self.values)
        return start, end

    def build(self, pattern: Pattern) -> Lanes:
        operands = pattern.operands
        if pattern.kind == patterns.LITERAL:
            return repeat(constant(pattern.number), width_of(self.components))
        if not len(operands):
            return self.lanes(pattern)
        a = self.build(operands[0])
        b = self.build(operands[1]) if len(operands) > 1 else NO_LANES
        return compute(
            self, pattern.op, a, b, self.build(operands[2]) if len(operands) > 2 else NO_LANES
        )

    def share(self, op: Operation, sources: Sources, width: i64, home: i64) -> Lanes:
        """Returns the operation's value in block `home`, appending it there the first time."""
        lanes = self._numbered.find(op, sources, home)
        if lanes:
            return lanes
        value = self.make(op, sources, width)
        value.block = home
        if home == self.block.index:
            self.block.values.append(value)
        else:
            self.entry.blocks[home].values.insert(-1, value)
        return self._numbered.add(op, sources, home, value.lanes)

    def _factor_out(self, value: Value) -> Lanes:
        """Returns the product inside a fused sum. It is in no block until a replacement uses it."""
        ir, lanes = self.ir, self._products.get(value, NO_LANES)
        if not lanes or ir.value(lanes).block != NO_BLOCK:
            left, right = value.sources[0], value.sources[1]
            if is_splat(left) and is_splat(right):
                left, right = ir.first(left), ir.first(right)
            product = ir.add(ops.FMUL, sources_of(left, right), width_of(left))
            lanes = self._products[value] = widen(product.lanes, value.width)
        return lanes

    def _place(self, product: Value) -> None:
        product.block, product.origin = self.block.index, self.origin
        self.block.values.append(product)

    def _then(self, rest: _Goal | None) -> bool:
        return rest is None or self._solve(rest.pattern, rest.lane, rest.is_negated, rest.rest)

    def _solve(self, pattern: Pattern, lane: Lane, is_negated: bool, rest: _Goal | None) -> bool:
        """Matches the lane or its negative, and then the rest. A failure leaves nothing bound."""
        kind = pattern.kind
        if kind == patterns.NEGATION:
            return self._solve(pattern.operands[0], lane, not is_negated, rest)
        if kind == patterns.COMPONENT:
            return self._in_vector(self._vectors[pattern.number], lane, is_negated, rest)
        if kind <= patterns.CONSTANT:
            return self._variable(pattern, lane, is_negated, rest)
        while (op := self.ir.op(lane)) is ops.FNEG or op is ops.COMPOSE:
            is_negated, lane = is_negated != (op is ops.FNEG), self.ir.source(lane, 0)
        if kind == patterns.LITERAL:
            bits = pattern.number ^ SIGN if is_negated else pattern.number
            return lane == constant(bits) and self._then(rest)
        if kind == patterns.SHARED:
            if not self._scalars[pattern.number]:
                rest = _Goal(pattern.operands[0], lane, is_negated, rest)
            return self._variable(pattern, lane, is_negated, rest)
        return self._operation(pattern, lane, is_negated, rest)

    def _variable(self, pattern: Pattern, lane: Lane, is_negated: bool, rest: _Goal | None) -> bool:
        ir, bound = self.ir, self._scalars[pattern.number]
        if bound:
            return is_same(ir, bound, lane, is_negated) and self._then(rest)
        if is_constant(lane):
            lane = constant(bits_of(lane) ^ SIGN) if is_negated else lane
        elif pattern.kind == patterns.CONSTANT or (is_negated and ir.op(lane) is not ops.FNEG):
            return False  # a replacement never brings in a minus sign
        elif is_negated:
            lane = ir.source(lane, 0)
        self._scalars[pattern.number] = lane
        if self._then(rest):
            return True
        self._scalars[pattern.number] = NO_LANES
        return False

    def _in_vector(self, vector: Lanes, lane: Lane, is_negated: bool, rest: _Goal | None) -> bool:
        ir = self.ir
        if self._component != _NO_COMPONENT:
            return is_same(ir, ir.lane(vector, self._component), lane, is_negated) and self._then(
                rest
            )
        for at in range(width_of(vector)):
            self._component = at
            if is_same(ir, ir.lane(vector, at), lane, is_negated) and self._then(rest):
                return True
        self._component = _NO_COMPONENT
        return False

    def _operation(
        self, pattern: Pattern, lane: Lane, is_negated: bool, rest: _Goal | None
    ) -> bool:
        ir, operands = self.ir, pattern.operands
        if pattern.kind == patterns.SUM:
            return self._sum(operands[0], operands[1], lane, is_negated, rest, False) or self._sum(
                operands[1], operands[0], lane, is_negated, rest, True
            )
        value = ir.value(lane)
        op = value.op
        if op is not pattern.op:
            return False
        if op is ops.FMUL:
            return self._product(pattern, lane, is_negated, rest)
        # A derivative may not move into a branch.
        if is_negated or (op.effect != ops.PURE and value.block != self.block.index):
            return False
        if op is ops.DOT:
            left, right = value.sources[0], value.sources[1]
            return self._dot(pattern, left, right, rest) or self._dot(pattern, right, left, rest)
        later = rest
        for index in range(len(operands) - 1, 0, -1):
            later = _Goal(operands[index], ir.source(lane, index), False, later)
        if self._solve(operands[0], ir.source(lane, 0), False, later):
            return True
        return op.commutes and self._solve(
            operands[0],
            ir.source(lane, 1),
            False,
            _Goal(operands[1], ir.source(lane, 0), False, rest),
        )

    def _sum(
        self,
        first: Pattern,
        last: Pattern,
        lane: Lane,
        is_negated: bool,
        rest: _Goal | None,
        starts_with_last: bool,
    ) -> bool:
        """Operands are matched in the pattern's order, since COMPONENT needs its vector bound."""
        ir, op = self.ir, self.ir.op(lane)
        if not op.is_sum:
            return False
        negates_first = is_negated != (op is ops.FNMAD)
        negates_last = is_negated != (op is ops.FSUB or op is ops.FMSUB)
        term, addend = ir.source(lane, 0), ir.source(lane, -1)
        if op.is_fused:
            inner = first.operands[0] if first.kind == patterns.NEGATION else first
            if inner.kind == patterns.PRODUCT and not starts_with_last:
                negates_first = negates_first != (inner is not first)
                return self._product(
                    inner, lane, negates_first, _Goal(last, addend, negates_last, rest)
                )
            if inner.kind != patterns.PRODUCT and inner.kind != patterns.VARIABLE:
                return False
            term = ir.lane(self._factor_out(ir.value(lane)), component_of(lane))
        if starts_with_last:
            return self._solve(last, addend, negates_last, _Goal(first, term, negates_first, rest))
        return self._solve(first, term, negates_first, _Goal(last, addend, negates_last, rest))

    def _product(self, pattern: Pattern, lane: Lane, is_negated: bool, rest: _Goal | None) -> bool:
        """Matches a product of the lane's first two sources, in either order and with any signs."""
        first, one, other = pattern.operands[0], self.ir.source(lane, 0), self.ir.source(lane, 1)
        second = _Goal(pattern.operands[1], other, is_negated, rest)
        for choice in range(2):
            negates = choice == 1
            second.lane, second.is_negated = other, negates != is_negated
            if self._solve(first, one, negates, second):
                return True
            second.lane = one
            if one != other and self._solve(first, other, negates, second):
                return True
        return False

    def _dot(self, pattern: Pattern, left: Lanes, right: Lanes, rest: _Goal | None) -> bool:
        vectors, operands = self._vectors, pattern.operands
        before_u, before_v = vectors[0], vectors[1]
        if self._bind(operands[0], left) and self._bind(operands[1], right) and self._then(rest):
            return True
        vectors[0], vectors[1] = before_u, before_v
        return False

    def _bind(self, variable: Pattern, lanes: Lanes) -> bool:
        bound = self._vectors[variable.number]
        if not bound:
            self._vectors[variable.number] = lanes
        return not bound or are_same(self.ir, bound, lanes)


def are_same(ir: Arena, one: Lanes, other: Lanes) -> bool:
    if one == other or width_of(one) != width_of(other):
        return one == other
    for at in range(width_of(one)):
        if not is_same(ir, ir.lane(one, at), ir.lane(other, at), False):
            return False
    return True


def is_same(ir: Arena, one: Lane, other: Lane, is_negated: bool, depth: i64 = 2) -> bool:
    """Whether two lanes are equal or, with `is_negated`, opposite.

    It looks through modifiers, which are a new value at each use, and products that FXC repeated.
    """
    if one == other:
        return not is_negated
    while (op := ir.op(one)) is ops.FNEG or op is ops.COMPOSE:
        is_negated, one = is_negated != (op is ops.FNEG), ir.source(one, 0)
    while (theirs := ir.op(other)) is ops.FNEG or theirs is ops.COMPOSE:
        is_negated, other = is_negated != (theirs is ops.FNEG), ir.source(other, 0)
    if is_constant(one) and is_negated:
        return other == constant(bits_of(one) ^ SIGN)
    if one == other or is_negated:
        return not is_negated
    if not depth or op is not theirs:
        return False
    if op is ops.FABS:
        return is_same(ir, ir.source(one, 0), ir.source(other, 0), False, depth - 1)
    return op is ops.FMUL and any(
        is_same(ir, ir.source(one, 0), ir.source(other, first), False, depth - 1)
        and is_same(ir, ir.source(one, 1), ir.source(other, 1 - first), False, depth - 1)
        for first in range(2)
    )
