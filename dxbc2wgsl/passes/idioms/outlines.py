"""Two quick tests of whether a pattern may match: one of the operands, and one a few levels deep.

Most matches fail, and these find that out without binding a variable or making a goal.
"""

from __future__ import annotations

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import Lane, bits_of
from dxbc2wgsl.ir.nodes import Arena, Value
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import SIGN
from dxbc2wgsl.passes.idioms import patterns
from dxbc2wgsl.passes.idioms.patterns import Pattern

_DEPTH: Final = 3  # how many operations below the root `may_match` looks

# A value's operands are summarised as bits, called traits. After these two come the bits that
# literals are hashed into, and then one for each operation that a pattern needs.
_NEGATED: Final = 1  # an operand is subtracted or negated, or is a constant
_ALIKE: Final = 2  # the first two operands come from the same operation
_LITERAL_TRAITS: Final = 19
_operation_traits: Final = vec[i64]([0] * ops.COUNT_OF_OPERATIONS)  # 0 unless some pattern needs it


def needed_traits(pattern: Pattern) -> int:
    """Returns the traits that a value must have for the pattern to match it."""
    traits, operands = _NEGATED if pattern.is_difference else 0, pattern.operands
    for operand in operands:
        traits |= _needs(operand, pattern.kind == patterns.SUM)
    if pattern.kind == patterns.CALL and operands[0].bare.kind == patterns.VARIABLE:
        traits |= _NEGATED if operands[0].kind == patterns.NEGATION else 0
        traits |= _ALIKE if len(operands) == 2 and operands[0].bare is operands[1] else 0
    return traits


def _needs(operand: Pattern, may_be_fused: bool) -> int:
    pattern = operand.bare
    kind = pattern.kind
    if kind == patterns.PRODUCT and may_be_fused:
        return _needs(pattern.operands[0], False) | _needs(pattern.operands[1], False)
    if kind == patterns.LITERAL:
        return _literal_trait(pattern.number)
    if kind == patterns.VARIABLE or kind >= patterns.VECTOR:
        return 0
    if not _operation_traits[pattern.op.number]:
        trait = max(_operation_traits) << 1 or 4 << _LITERAL_TRAITS
        for op in ops.SUMS if kind == patterns.SUM else [pattern.op]:
            _operation_traits[op.number] = trait
    return _operation_traits[pattern.op.number]


def _literal_trait(bits: i64) -> i64:
    return 4 << (bits & ~SIGN) % _LITERAL_TRAITS


def traits_of(ir: Arena, value: Value) -> tuple[i64, i64]:
    """Returns the traits of the value's first lane: for all its operands, and for the first two.

    A factor of an operand counts too, as FXC may have fused the two.
    """
    traits: i64 = _NEGATED if _subtracts(value.op) else 0
    of_factors: i64 = 0
    previous = value.op
    for at, lanes in enumerate(value.sources):
        op = ir.op(lanes)
        if op is ops.FNEG:
            traits |= _NEGATED
            lanes = ir.source(ir.first(lanes), 0)
            op = ir.op(lanes)
        traits |= _operation_traits[op.number]
        if op is ops.CONSTANT:
            traits |= _trait(ir, ir.first(lanes))
        elif op is ops.FMUL:
            lane = ir.first(lanes)
            traits |= _trait(ir, ir.source(lane, 0)) | _trait(ir, ir.source(lane, 1))
        if at == 1:
            if op is previous:
                traits |= _ALIKE
            of_factors = traits
        previous = op
    return traits, of_factors


def _trait(ir: Arena, lane: Lane) -> i64:
    op = ir.op(lane)
    if op is ops.CONSTANT:
        return _NEGATED | _literal_trait(bits_of(lane))
    return _operation_traits[op.number]


def may_match(ir: Arena, pattern: Pattern, lane: Lane, depth: i64 = _DEPTH) -> bool:
    """Whether the pattern's shape fits the lane. A product may match the one in a fused sum."""
    operands, op = pattern.operands, ir.op(lane)
    if not depth or op is ops.DOT:
        return True
    if pattern.is_difference and not _may_subtract(ir, lane):
        return False
    if pattern.kind == patterns.SUM and op.is_fused:
        for side in range(len(operands)):
            term = operands[1 - side].bare
            if (
                (term.kind == patterns.VARIABLE or term.kind == patterns.PRODUCT)
                and _may_be(ir, operands[side], ir.source(lane, 2), depth)
                and (term.kind == patterns.VARIABLE or may_match(ir, term, lane, depth))
            ):
                return True
        return False
    if len(operands) == 2:
        one, other = ir.source(lane, 0), ir.source(lane, 1)
        return (
            _may_be(ir, operands[0], one, depth) and _may_be(ir, operands[1], other, depth)
        ) or (_may_be(ir, operands[0], other, depth) and _may_be(ir, operands[1], one, depth))
    for at, operand in enumerate(operands):
        if not _may_be(ir, operand, ir.source(lane, at), depth):
            return False
    return True


def _subtracts(op: Operation) -> bool:
    return op is ops.FSUB or op is ops.FMSUB or op is ops.FNMAD


def _may_subtract(ir: Arena, lane: Lane) -> bool:
    value = ir.value(lane)
    if _subtracts(value.op):
        return True
    for lanes in value.sources:
        op = ir.op(ir.lane_for(lanes, lane))
        if op is ops.CONSTANT or op is ops.FNEG:
            return True
    return False


def _may_be(ir: Arena, operand: Pattern, lane: Lane, depth: i64) -> bool:
    pattern = operand.bare
    kind = pattern.kind
    if kind == patterns.VARIABLE or kind == patterns.COMPONENT:
        return True
    op = ir.op(lane)
    if op is ops.FNEG or op is ops.COMPOSE:
        lane = unmodified(ir, lane)
        op = ir.op(lane)
    if not (op.is_sum if kind == patterns.SUM else op is pattern.op):
        return False
    if op is ops.CONSTANT:
        return kind == patterns.CONSTANT or bits_of(lane) | SIGN == pattern.number | SIGN
    return may_match(ir, pattern, lane, depth - 1)


def unmodified(ir: Arena, lane: Lane) -> Lane:
    """Returns the lane without any negation or constructor around it."""
    while (op := ir.op(lane)) is ops.FNEG or op is ops.COMPOSE:
        lane = ir.source(lane, 0)
    return lane
