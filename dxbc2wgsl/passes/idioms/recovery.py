"""Tries the idioms on each value in turn. What they replace is left for dead code elimination."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Block, Lane, Value, is_whole
from dxbc2wgsl.ir.simplify import compute
from dxbc2wgsl.passes.idioms import patterns
from dxbc2wgsl.passes.idioms.matching import Match
from dxbc2wgsl.passes.idioms.matrices import Matrices
from dxbc2wgsl.passes.idioms.outlines import SUMS, is_fused, may_match, needed_traits, traits_of
from dxbc2wgsl.passes.idioms.patterns import Pattern
from dxbc2wgsl.passes.idioms.table import EXACT_IDIOMS, FLOAT_IDIOMS, PRECONDITIONS, Replacement

if TYPE_CHECKING:
    from mypy_extensions import i64

_ROWS: Final[list[list[_Row]]] = [[] for _ in ops.BY_NAME]  # by the operation that they end in


class _Row:
    def __init__(self, pattern: Pattern, replacement: Replacement, is_exact: bool) -> None:
        self.pattern = pattern
        self.replacement = replacement
        self.is_exact = is_exact
        self.needs: i64 = needed_traits(pattern)
        self.precondition = PRECONDITIONS.get(replacement)


def _index(idioms: list[tuple[Pattern, Replacement]], is_exact: bool) -> None:
    for pattern, replacement in idioms:
        row = _Row(pattern, replacement, is_exact)
        roots = [pattern.op]
        if pattern.kind == patterns.SUM:
            roots = SUMS
        elif pattern.kind == patterns.PRODUCT:
            roots += [op for op in SUMS if is_fused(op)]
        for op in roots:
            _ROWS[op.number].append(row)


_index(FLOAT_IDIOMS, False)
_index(EXACT_IDIOMS, True)


def recover_idioms(entry: EntryPoint) -> None:
    recovery = _Recovery(entry)
    for block in entry.blocks:
        recovery.visit(block)
    recovery.match.replaced.apply_to_phis(entry)


class _Recovery:
    def __init__(self, entry: EntryPoint) -> None:
        self.match = Match(entry)
        self._may_round = not (entry.options.exact or entry.is_precise)
        self._matrices: Matrices | None = None
        self._first_new = 0  # the number of the first value that the last replacement made
        self._dots = 0  # that are left in this block

    def visit(self, block: Block) -> None:
        match, replaced = self.match, self.match.replaced
        match.block, self._dots = block, 0
        match.values, block.values = block.values, []
        for position, value in enumerate(match.values):
            replaced.apply_to(value)
            match.root, match.origin, match.position = value, value.origin, position
            lanes = self._recover(value)
            if lanes is None:
                block.values.append(value)
            else:
                replaced.add(value, lanes)

    def _recover(self, value: Value) -> list[Lane] | None:
        lanes = self._matrix_product(value) if self._may_round else None
        if lanes is None:
            lanes = self._idiom(value)
        if lanes is None and value.width > 1 and (value.op is ops.SQRT or value.op is ops.EXP2):
            return self._lane_by_lane(value)
        return lanes

    def _lane_by_lane(self, value: Value) -> list[Lane] | None:
        """FXC may end several functions in one instruction, as it does the roots of two lengths."""
        match, source = self.match, value.sources[0]
        found: list[list[Lane] | None] = []
        for lane in source:
            match.root = match.make(value.op, [[lane]], 1)
            found.append(self._idiom(match.root))
        others = [lane for at, lane in enumerate(source) if found[at] is None]
        if len(others) == len(source):
            return None
        rest = compute(match, value.op, [others]) if others else []
        return [rest.pop(0) if lanes is None else lanes[0] for lanes in found]

    def _again(self, lanes: list[Lane]) -> list[Lane]:
        """A replacement may be the last piece of a larger idiom. Each row makes code simpler."""
        value, values = lanes[0].value, self.match.block.values
        if value.number < self._first_new or values[-1:] != [value] or not is_whole(lanes, value):
            return lanes
        self.match.root = values.pop()
        simpler = self._idiom(value)
        if simpler is None:
            values.append(value)
        return simpler or lanes

    def _matrix_product(self, value: Value) -> list[Lane] | None:
        op, sources = value.op, value.sources
        if self._dots > 2:
            for at, lanes in enumerate(sources):
                if len(lanes) > 2 and lanes[1].value.op is ops.DOT:
                    sources[at] = self._finder().from_gather(lanes) or lanes
        product = None
        if op is ops.DOT:
            if _may_be_column(sources[0]) or _may_be_column(sources[1]):
                product = self._finder().from_dot(value)
            self._dots += product is None
        elif op is ops.ACCUMULATE or op is ops.FMAD or op is ops.FADD:
            is_first = op is ops.FADD and _may_hold_columns(sources[0])
            if is_first or _may_hold_columns(sources[-1]):
                product = self._finder().from_sum(value)
        return product

    def _finder(self) -> Matrices:
        if self._matrices is None:
            self._matrices = Matrices(self.match)
        return self._matrices

    def _idiom(self, value: Value) -> list[Lane] | None:
        rows, match = _ROWS[value.op.number], self.match
        if not rows:
            return None
        has = traits_of(value)
        for row in rows:
            if row.needs & ~has or not (row.is_exact or self._may_round):
                continue
            if row.precondition is not None and not row.precondition(value):
                continue
            is_product = row.pattern.kind == patterns.PRODUCT and value.op is not ops.FMUL
            if may_match(row.pattern, value, 0) and match.find(row.pattern, value, is_product):
                result, self._first_new = row.replacement, match.module.value_count
                lanes = match.build(result) if isinstance(result, Pattern) else result(match)
                # The lifter has dealt with constant shifts and indices, and must see any new one.
                if lanes is not None and not any(lane.value.op is ops.CONSTANT for lane in lanes):
                    return self._with_addend(lanes, value) if is_product else self._again(lanes)
        return None

    def _with_addend(self, product: list[Lane], fused: Value) -> list[Lane]:
        op, addend = fused.op, fused.sources[2]
        is_last = op is ops.ACCUMULATE or op is ops.DEDUCT
        sum = ops.FSUB if op is ops.FMSUB or op is ops.DEDUCT else ops.FADD
        terms = [addend, list(product)] if is_last else [list(product), addend]
        return self.match.emit(sum, terms, fused.width)


def _may_be_column(lanes: list[Lane]) -> bool:
    return lanes[0].value.op is ops.EXTERNAL or lanes[0].value.op is ops.LOAD


def _may_hold_columns(lanes: list[Lane]) -> bool:
    op = lanes[0].value.op
    return op is ops.FMUL or op is ops.ACCUMULATE or op is ops.FMAD or op is ops.MATRIX_TIMES
