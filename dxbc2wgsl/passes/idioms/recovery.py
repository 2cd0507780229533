"""Tries the idioms on each value in turn. What they replace is left for dead code elimination.

It needs the inputs lowered, and runs before types are inferred. table.py has a row for each idiom.

    d = dot v, v; r = rsq d; n = fmul r, v
    ->  n = normalize v
"""

from __future__ import annotations

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    Lane,
    Lanes,
    is_one_vector,
    sources_of,
    width_of,
)
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Arena, Block, Value, lane_of
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import compute, unfuse
from dxbc2wgsl.passes.idioms import patterns, scalars, vectors
from dxbc2wgsl.passes.idioms.matching import Match
from dxbc2wgsl.passes.idioms.matrices import Matrices
from dxbc2wgsl.passes.idioms.outlines import may_match, needed_traits, traits_of
from dxbc2wgsl.passes.idioms.patterns import Pattern
from dxbc2wgsl.passes.idioms.table import (
    CUBIC,
    EXACT_IDIOMS,
    FLOAT_IDIOMS,
    UNIT_SMOOTHSTEP,
    Replacement,
)

# Some patterns often fit a value that their replacement then declines. Each of these hints selects
# a quick test in `_is_likely` that rules most such values out.
_CROSS: Final = 1
_DOUBLED: Final = 2
_MIX: Final = 3
_SCALAR: Final = 4
_TO_NEGATIVE: Final = 5
_BENT: Final = 6
_SMOOTH: Final = 7
_HINTS: Final[dict[Replacement, int]] = {
    vectors.cross: _CROSS,
    vectors.doubled_dot: _DOUBLED,
    scalars.mix: _MIX,
    scalars.mix_from_negative: _MIX,
    scalars.mix_to_negative: _TO_NEGATIVE,
    vectors.refract_without_test: _BENT,
    vectors.any_of: _SCALAR,
    vectors.all_of: _SCALAR,
    scalars.smoothstep: _SMOOTH,
    scalars.smoothstep_from_slope: _SMOOTH,
    scalars.smoothstep_from_zero: _SMOOTH,
    UNIT_SMOOTHSTEP: _SMOOTH,
    scalars.smoothstep_of_fraction: _SMOOTH,
}
# These sums are tried on only one operation, as FXC writes them no other way.
_ROOTS: Final[dict[Replacement, Operation]] = {
    scalars.mix_from_negative: ops.FMSUB,
    scalars.mix_to_negative: ops.FMAD,
    vectors.refract_without_test: ops.FMSUB,
}


def _is_likely(ir: Arena, hint: i64, value: Value) -> bool:
    if hint == _MIX:
        return scalars.may_be_mix(ir, value)
    if hint == _CROSS:
        return vectors.may_be_cross(value)
    if hint == _SMOOTH:
        return may_match(ir, CUBIC, lane_of(value))
    if hint == _BENT:
        return value.width > 1 and ir.op(value.sources[2]) is ops.FMUL
    if hint == _TO_NEGATIVE:
        return scalars.has_negated_term(ir, value)
    return vectors.may_be_doubled(ir, value) if hint == _DOUBLED else value.width == 1


class _Row:
    def __init__(self, pattern: Pattern, replacement: Replacement, is_exact: bool) -> None:
        self.pattern = pattern
        self.replacement = replacement
        self.is_exact = is_exact
        self.needs: i64 = needed_traits(pattern)
        self.factors_need: i64 = self.needs * (pattern.kind == patterns.PRODUCT)
        self.hint: i64 = _HINTS.get(replacement, 0)


# The rows, indexed by the number of the operation at the root of their patterns.
_ROWS: Final = vec[vec[_Row]]([vec[_Row]() for _ in ops.BY_NAME])


def _index(idioms: list[tuple[Pattern, Replacement]], is_exact: bool) -> None:
    for pattern, replacement in idioms:
        row = _Row(pattern, replacement, is_exact)
        roots = [pattern.op]
        if pattern.kind == patterns.SUM:
            roots = [_ROOTS[replacement]] if replacement in _ROOTS else ops.SUMS
        elif pattern.kind == patterns.PRODUCT:
            roots += [op for op in ops.SUMS if op.is_fused]
        for op in roots:
            _ROWS[op.number] = append(_ROWS[op.number], row)


_index(FLOAT_IDIOMS, False)
_index(EXACT_IDIOMS, True)


def recover_idioms(entry: EntryPoint) -> None:
    recovery = _Recovery(entry)
    for block in entry.blocks:
        recovery.visit(block)
    recovery.match.replaced.apply_to_phis(entry.blocks)


@mypyc_attr(acyclic=True)
class _Recovery:
    def __init__(self, entry: EntryPoint) -> None:
        self.match = Match(entry)
        self._ir = entry.ir
        self._may_round = not (entry.module.is_exact or entry.is_precise)
        self._matrices: Matrices | None = None
        self._first_new: i64 = 0  # the number of the first value that the last replacement made
        self._dots: i64 = 0  # how many dot products in this block were not replaced

    def visit(self, block: Block) -> None:
        match, replaced = self.match, self.match.replaced
        match.block, match.position, self._dots = block, 0, 0
        match.values, block.values = block.values, []
        for value in match.values:
            replaced.apply_to(value)
            match.root, match.origin = value, value.origin
            lanes = self._matrix_product(value) if self._may_round else NO_LANES
            lanes = lanes or self._idiom(value)
            if not lanes and value.width > 1 and (value.op is ops.SQRT or value.op is ops.EXP2):
                lanes = self._lane_by_lane(value)
            if lanes:
                replaced.add(value, lanes)
            else:
                block.values.append(value)
            match.position += 1

    def _lane_by_lane(self, value: Value) -> Lanes:
        """Tries the idioms on each lane, as FXC may pack two lengths' roots into one `sqrt`."""
        ir, match, source = self._ir, self.match, self._ir.each(value.sources[0])
        found: list[Lane] = []
        for lane in source:
            match.root = match.make(value.op, sources_of(lane), 1)
            found.append(self._idiom(match.root))
        others = ir.gather([lane for at, lane in enumerate(source) if not found[at]])
        if width_of(others) == len(source):
            return NO_LANES
        rest = list(ir.each(compute(match, value.op, others))) if others else []
        return ir.gather([lane or rest.pop(0) for lane in found])

    def _again(self, lanes: Lanes) -> Lanes:
        """Tries the idioms on a replacement, which may be the last piece of a larger idiom.

        The recursion ends because every row makes the code simpler.
        """
        value, values = self._ir.value(lanes), self.match.block.values
        if value.number < self._first_new or not (
            values and values[-1] is value and lanes == value.lanes
        ):
            return lanes
        self.match.root = values.pop()
        simpler = self._idiom(value)
        if not simpler:
            values.append(value)
        return simpler or lanes

    def _matrix_product(self, value: Value) -> Lanes:
        ir, op, sources = self._ir, value.op, value.sources
        if self._dots > 2:
            for at, lanes in enumerate(sources):
                if (
                    not is_one_vector(lanes)
                    and width_of(lanes) > 2
                    and ir.op(ir.lane(lanes, 1)) is ops.DOT
                ):
                    sources[at] = self._finder().from_gather(lanes)
        product = NO_LANES
        if op is ops.DOT:
            if _may_be_column(ir.op(sources[0])) or _may_be_column(ir.op(sources[1])):
                product = self._finder().from_dot(value)
            self._dots += not product
        elif op is ops.FMAD or op is ops.FADD:
            is_first = op is ops.FADD and _may_hold_columns(ir.op(sources[0]))
            if is_first or _may_hold_columns(ir.op(sources[-1])):
                product = self._finder().from_sum(value)
        return product

    def _finder(self) -> Matrices:
        if self._matrices is None:
            self._matrices = Matrices(self.match)
        return self._matrices

    def _idiom(self, value: Value) -> Lanes:
        rows = _ROWS[value.op.number]
        if not len(rows):
            return NO_LANES
        ir, match = self._ir, self.match
        has, factors_have = traits_of(ir, value)
        lacks, factors_lack = ~has, ~factors_have
        refuted: i64 = -1  # the last hint whose test failed
        for row in rows:
            if row.needs & lacks or row.factors_need & factors_lack:
                continue
            if not (row.is_exact or self._may_round) or row.hint == refuted:
                continue
            if row.hint and not _is_likely(ir, row.hint, value):
                refuted = row.hint
                continue
            is_product = row.pattern.kind == patterns.PRODUCT and value.op is not ops.FMUL
            if may_match(ir, row.pattern, lane_of(value)) and match.find(
                row.pattern, value, is_product
            ):
                result, self._first_new = row.replacement, len(ir.values)
                lanes = match.build(result) if isinstance(result, Pattern) else result(match)
                # A constant result is declined, because only the lifter handles constant shifts and
                # indices, and it has already run.
                if lanes and not _has_constant(ir, lanes):
                    return self._with_addend(lanes, value) if is_product else self._again(lanes)
        return NO_LANES

    def _with_addend(self, product: Lanes, fused: Value) -> Lanes:
        sum, terms = unfuse(self._ir, fused, product)
        return self.match.emit(sum, terms, fused.width)


def _has_constant(ir: Arena, lanes: Lanes) -> bool:
    while lanes:
        value, lanes = ir.take_run(lanes)
        if value.op is ops.CONSTANT:
            return True
    return False


def _may_be_column(op: Operation) -> bool:
    return op is ops.EXTERNAL or op is ops.LOAD


def _may_hold_columns(op: Operation) -> bool:
    return op is ops.FMUL or op is ops.FMAD or op is ops.MATRIX_TIMES
