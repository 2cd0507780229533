"""Matches a pattern against each lane of a value, so it is no matter how FXC packed the lanes."""

from __future__ import annotations

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, NO_LANES, Lane, Value, is_splat, lanes_of
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.replacements import Replacements
from dxbc2wgsl.ir.simplify import SIGN, compute
from dxbc2wgsl.passes.idioms import patterns
from dxbc2wgsl.passes.idioms.outlines import is_fused
from dxbc2wgsl.passes.idioms.patterns import Pattern

_NEARBY: Final = 16
_COMMUTATIVE: Final = {
    *(ops.FMIN, ops.FMAX, ops.IMIN, ops.IMAX, ops.UMIN, ops.UMAX),
    *(ops.AND, ops.OR, ops.XOR, ops.FADD, ops.IADD, ops.INE),
}


class _Goal:
    """What has yet to match, as a list, so that a failure there can undo an earlier choice."""

    def __init__(self, pattern: Pattern, lane: Lane, is_negated: bool, rest: _Goal | None) -> None:
        self.pattern = pattern
        self.lane = lane
        self.is_negated = is_negated
        self.rest = rest


class Match(Builder):
    """What the variables stood for in the last match, and a builder for what replaces it."""

    def __init__(self, entry: EntryPoint) -> None:
        super().__init__(entry)
        self.replaced = Replacements()
        self.root = self.zero.value  # the value that is to be replaced
        self.values: list[Value] = []  # of its block, as they were
        self.position = 0  # the root's, among those
        self.components: list[int] = []  # for each lane, the one that COMPONENT stood for
        self._found: list[Lane | None] = []  # every variable of the first lane, then the next's
        self._scalars: list[Lane | None] = [None] * patterns.SLOTS
        self._vectors = [NO_LANES, NO_LANES]
        self._component = -1
        self._products: dict[Value, list[Lane]] = {}
        self._made: dict[tuple[Operation, int, tuple[Lane, ...]], list[Lane]] = {}

    def find(self, pattern: Pattern, value: Value, is_product: bool) -> bool:
        """With `is_product`, matches only the product inside a fused sum."""
        self._vectors[0] = self._vectors[1] = NO_LANES
        scalars = self._scalars
        for at in range(value.width):
            if is_product:
                is_match = self._product(pattern, value, at, False, None)
            else:
                is_match = self._operation(pattern, value, at, False, None)
            if not is_match:
                return False
            if not at:
                self._found, self.components = [], []
            self._found += scalars
            self.components.append(self._component)
            self._component = -1
            for slot in range(patterns.SLOTS):
                scalars[slot] = None
        return True

    def lanes(self, variable: Pattern) -> list[Lane]:
        if variable.kind == patterns.VECTOR:
            return self._vectors[variable.number]
        lanes: list[Lane] = []
        for at in range(variable.number, len(self._found), patterns.SLOTS):
            lane = self._found[at]
            assert lane is not None
            lanes.append(lane)
            if lane.value.op is ops.FMUL and lane.value.block == NO_BLOCK:
                self._place(lane.value)
        return lanes

    def nearby(self) -> list[Value]:
        """The values about the root. FXC keeps the instructions of one expression together."""
        return self.values[max(self.position - _NEARBY, 0) : self.position + _NEARBY]

    def current(self, lanes: list[Lane]) -> list[Lane]:
        """The operand of a value that the pass has yet to reach, as it will be."""
        return [self.replaced.current(lane) for lane in lanes]

    def build(self, pattern: Pattern) -> list[Lane]:
        if pattern.kind == patterns.LITERAL:
            return [self.constant(pattern.number)] * len(self.components)
        if not pattern.operands:
            return self.lanes(pattern)
        return compute(self, pattern.op, [self.build(operand) for operand in pattern.operands])

    def share(self, op: Operation, sources: list[list[Lane]], width: int, home: int) -> list[Lane]:
        """One value for all that need it, at the end of the block `home` as it is so far."""
        key = (op, home, tuple([lane for lanes in sources for lane in lanes]))
        result = self._made.get(key)
        if result is None or len(result) != width:
            value = self.make(op, [list(lanes) for lanes in sources], width)
            value.block = home
            values = self.entry.blocks[home].values
            values.insert(len(values) - (home != self.block.index), value)
            result = self._made[key] = lanes_of(value)
        return result

    def _factor_out(self, value: Value) -> list[Lane]:
        """The product in a fused sum. It is in no block until a replacement uses it."""
        lanes = self._products.get(value)
        if lanes is None or lanes[0].value.block != NO_BLOCK:
            factors = [list(value.sources[0]), list(value.sources[1])]
            if is_splat(factors[0]) and is_splat(factors[1]):
                factors = [factors[0][:1], factors[1][:1]]
            product = Value(self.module.next_number(), ops.FMUL, factors, len(factors[0]))
            lanes = self._products[value] = lanes_of(product) * (value.width // product.width)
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
        value = lane.value
        while value.op is ops.FNEG or value.op is ops.COMPOSE:
            is_negated = is_negated != (value.op is ops.FNEG)
            lane = value.sources[0][lane.component]
            value = lane.value
        if kind == patterns.LITERAL:
            bits = lane.bits ^ SIGN if is_negated else lane.bits
            return value.op is ops.CONSTANT and bits == pattern.number and self._then(rest)
        if kind == patterns.SHARED:
            goal = _Goal(pattern.operands[0], lane, is_negated, rest)
            is_new = self._scalars[pattern.number] is None
            return self._variable(pattern, lane, is_negated, goal if is_new else rest)
        return self._operation(pattern, value, lane.component, is_negated, rest)

    def _variable(self, pattern: Pattern, lane: Lane, is_negated: bool, rest: _Goal | None) -> bool:
        bound = self._scalars[pattern.number]
        if bound is not None:
            return is_same(bound, lane, is_negated) and self._then(rest)
        op = lane.value.op
        if op is ops.CONSTANT:
            lane = self.constant(lane.bits ^ SIGN) if is_negated else lane
        elif pattern.kind == patterns.CONSTANT or (is_negated and op is not ops.FNEG):
            return False  # a replacement never brings in a minus sign
        elif is_negated:
            lane = lane.value.sources[0][lane.component]
        self._scalars[pattern.number] = lane
        if self._then(rest):
            return True
        self._scalars[pattern.number] = None
        return False

    def _in_vector(
        self, vector: list[Lane], lane: Lane, is_negated: bool, rest: _Goal | None
    ) -> bool:
        if self._component >= 0:
            return is_same(vector[self._component], lane, is_negated) and self._then(rest)
        for at in range(len(vector)):
            self._component = at
            if is_same(vector[at], lane, is_negated) and self._then(rest):
                return True
        self._component = -1
        return False

    def _operation(
        self, pattern: Pattern, value: Value, at: int, is_negated: bool, rest: _Goal | None
    ) -> bool:
        op, operands, sources = value.op, pattern.operands, value.sources
        if pattern.kind == patterns.SUM:
            return self._sum(operands[0], operands[1], value, at, is_negated, rest) or self._sum(
                operands[1], operands[0], value, at, is_negated, rest, True
            )
        if op is not pattern.op:
            return False
        if op is ops.FMUL:
            return self._product(pattern, value, at, is_negated, rest)
        # A derivative may not move into a branch.
        if is_negated or (op.effect != ops.PURE and value.block != self.block.index):
            return False
        if op is ops.DOT:
            return self._dot(operands, sources[0], sources[1], rest) or self._dot(
                operands, sources[1], sources[0], rest
            )
        later = rest
        for index in range(len(operands) - 1, 0, -1):
            later = _Goal(operands[index], sources[index][at], False, later)
        if self._solve(operands[0], sources[0][at], False, later):
            return True
        return op in _COMMUTATIVE and self._solve(
            operands[0], sources[1][at], False, _Goal(operands[1], sources[0][at], False, rest)
        )

    def _sum(
        self,
        first: Pattern,
        last: Pattern,
        value: Value,
        at: int,
        is_negated: bool,
        rest: _Goal | None,
        starts_with_last: bool = False,
    ) -> bool:
        """Operands are matched in the pattern's order, since COMPONENT needs its vector bound."""
        op = value.op
        if not (op is ops.FADD or op is ops.FSUB or is_fused(op)):
            return False
        negates_first = is_negated != (op is ops.DEDUCT)
        negates_last = is_negated != (op is ops.FSUB or op is ops.FMSUB)
        addend = value.sources[-1][at]
        term = value.sources[0][at]
        if is_fused(op):
            inner = first.operands[0] if first.kind == patterns.NEGATION else first
            if inner.kind == patterns.PRODUCT and not starts_with_last:
                negates_first = negates_first != (inner is not first)
                goal = _Goal(last, addend, negates_last, rest)
                return self._product(inner, value, at, negates_first, goal)
            if inner.kind != patterns.PRODUCT and inner.kind != patterns.VARIABLE:
                return False
            term = self._factor_out(value)[at]
        if starts_with_last:
            return self._solve(last, addend, negates_last, _Goal(first, term, negates_first, rest))
        return self._solve(first, term, negates_first, _Goal(last, addend, negates_last, rest))

    def _product(
        self, pattern: Pattern, value: Value, at: int, is_negated: bool, rest: _Goal | None
    ) -> bool:
        """Of the value's first two sources, in either order, with a sign on either or on both."""
        first, second = pattern.operands[0], pattern.operands[1]
        is_square = value.sources[0][at] is value.sources[1][at]
        for choice in range(4):
            if is_square and choice & 1:
                continue
            one, other = value.sources[choice & 1][at], value.sources[~choice & 1][at]
            negates = choice > 1
            if self._solve(first, one, negates, _Goal(second, other, negates != is_negated, rest)):
                return True
        return False

    def _dot(
        self, operands: list[Pattern], left: list[Lane], right: list[Lane], rest: _Goal | None
    ) -> bool:
        vectors = self._vectors
        before_u, before_v = vectors[0], vectors[1]
        if self._bind(operands[0], left) and self._bind(operands[1], right) and self._then(rest):
            return True
        vectors[0], vectors[1] = before_u, before_v
        return False

    def _bind(self, variable: Pattern, lanes: list[Lane]) -> bool:
        bound = self._vectors[variable.number]
        if not bound:
            self._vectors[variable.number] = lanes
        return not bound or are_same(bound, lanes)


def are_same(one: list[Lane], other: list[Lane]) -> bool:
    if len(one) != len(other):
        return False
    for at in range(len(one)):  # noqa: SIM110 - compiled, a loop is faster
        if not is_same(one[at], other[at], False):
            return False
    return True


def is_same(one: Lane, other: Lane, is_negated: bool, depth: int = 2) -> bool:
    """Sees through modifiers, of which each use is a value, and a product that FXC did twice."""
    while one.value.op is ops.FNEG or one.value.op is ops.COMPOSE:
        is_negated = is_negated != (one.value.op is ops.FNEG)
        one = one.value.sources[0][one.component]
    while other.value.op is ops.FNEG or other.value.op is ops.COMPOSE:
        is_negated = is_negated != (other.value.op is ops.FNEG)
        other = other.value.sources[0][other.component]
    op, at, other_at = one.value.op, one.component, other.component
    if op is not other.value.op:
        return False
    if op is ops.CONSTANT:
        return one.bits == (other.bits ^ SIGN if is_negated else other.bits)
    if one.value is other.value and at == other_at:
        return not is_negated
    if not depth or is_negated or not (op is ops.FABS or op is ops.FMUL):
        return False
    ours, theirs = one.value.sources, other.value.sources
    for first in range(len(ours)):
        if is_same(ours[0][at], theirs[first][other_at], False, depth - 1) and is_same(
            ours[-1][at], theirs[len(ours) - 1 - first][other_at], False, depth - 1
        ):
            return True
    return False
