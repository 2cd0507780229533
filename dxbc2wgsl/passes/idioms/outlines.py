"""Two quick looks at whether a pattern may match: at a value's operands, then a few levels deep.

Most matches fail, and these find that out without binding a variable or making a goal.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Lane, Value
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import SIGN
from dxbc2wgsl.passes.idioms import patterns
from dxbc2wgsl.passes.idioms.patterns import Pattern

if TYPE_CHECKING:
    from mypy_extensions import i64

SUMS: Final = [ops.FADD, ops.FSUB, ops.FMAD, ops.FMSUB, ops.ACCUMULATE, ops.DEDUCT]
_DEPTH: Final = 3  # of operations below the root

# Traits of a value's operands, as bits. Literals share some, and the operations have the rest.
_NEGATED: Final = 1  # an operand is negated, or is a constant
_ALIKE: Final = 2  # the first two operands come from the same operation
_LITERAL_TRAITS: Final = 19
_operation_traits: Final = [0] * len(ops.BY_NAME)  # 0 unless some pattern needs it


def needed_traits(pattern: Pattern) -> int:
    """Those that a value must have for the pattern to match it."""
    traits, operands = 0, pattern.operands
    for operand in operands:
        traits |= _needs(operand, pattern.kind == patterns.SUM)
    if pattern.kind == patterns.CALL and _bare(operands[0]).kind == patterns.VARIABLE:
        traits |= _NEGATED if operands[0].kind == patterns.NEGATION else 0
        traits |= _ALIKE if len(operands) == 2 and _bare(operands[0]) is operands[1] else 0
    return traits


def _needs(operand: Pattern, may_be_fused: bool) -> int:
    pattern = _bare(operand)
    kind = pattern.kind
    if kind == patterns.PRODUCT and may_be_fused:
        return _needs(pattern.operands[0], False) | _needs(pattern.operands[1], False)
    if kind == patterns.LITERAL:
        return _literal_trait(pattern.number)
    if kind == patterns.VARIABLE or kind >= patterns.VECTOR:
        return 0
    if not _operation_traits[pattern.op.number]:
        trait = max(_operation_traits) << 1 or 4 << _LITERAL_TRAITS
        for op in SUMS if kind == patterns.SUM else [pattern.op]:
            _operation_traits[op.number] = trait
    return _operation_traits[pattern.op.number]


def _literal_trait(bits: i64) -> i64:
    return 4 << (bits & ~SIGN) % _LITERAL_TRAITS


def traits_of(value: Value) -> i64:
    """Of the first lane. A factor of an operand counts too, as FXC may have fused the two."""
    traits: i64 = 0
    previous = value.op
    for at, lanes in enumerate(value.sources):
        lane = lanes[0]
        if lane.value.op is ops.FNEG:
            traits |= _NEGATED
            lane = lane.value.sources[0][lane.component]
        operand = lane.value
        traits |= _trait(lane) | (_ALIKE if at == 1 and operand.op is previous else 0)
        previous = operand.op
        if previous is ops.FMUL:
            for factors in operand.sources:
                traits |= _trait(factors[lane.component])
    return traits


def _trait(lane: Lane) -> i64:
    op = lane.value.op
    trait: i64 = _operation_traits[op.number]
    return trait | _NEGATED | _literal_trait(lane.bits) if op is ops.CONSTANT else trait


def is_fused(op: Operation) -> bool:
    """Whether it is a sum of its last source and the product of its first two."""
    return op is ops.FMAD or op is ops.ACCUMULATE or op is ops.FMSUB or op is ops.DEDUCT


def may_match(pattern: Pattern, value: Value, at: int, depth: int = _DEPTH) -> bool:
    """The component `at` of a value. A product may also be the one in a fused sum."""
    operands, sources = pattern.operands, value.sources
    if not depth or value.op is ops.DOT:
        return True
    if pattern.is_difference and not _may_subtract(value, at):
        return False
    if pattern.kind == patterns.SUM and is_fused(value.op):
        for side in range(2):
            if _may_be(operands[side], sources[2][at], depth):
                term = _bare(operands[1 - side])
                if term.kind == patterns.VARIABLE or (
                    term.kind == patterns.PRODUCT and may_match(term, value, at, depth)
                ):
                    return True
        return False
    if len(operands) == 2:
        one, other = sources[0][at], sources[1][at]
        return (_may_be(operands[0], one, depth) and _may_be(operands[1], other, depth)) or (
            _may_be(operands[0], other, depth) and _may_be(operands[1], one, depth)
        )
    for place, operand in enumerate(operands):
        if not _may_be(operand, sources[place][at], depth):
            return False
    return True


def _may_subtract(value: Value, at: int) -> bool:
    for lanes in value.sources:
        if lanes[at].value.op is ops.FNEG or lanes[at].value.op is ops.CONSTANT:
            return True
    return value.op is ops.FSUB or value.op is ops.FMSUB or value.op is ops.DEDUCT


def _may_be(operand: Pattern, lane: Lane, depth: int) -> bool:
    pattern = _bare(operand)
    kind = pattern.kind
    if kind == patterns.VARIABLE or kind == patterns.COMPONENT:
        return True
    while lane.value.op is ops.FNEG or lane.value.op is ops.COMPOSE:
        lane = lane.value.sources[0][lane.component]
    op = lane.value.op
    if kind == patterns.SUM:
        if not (op is ops.FADD or op is ops.FSUB or is_fused(op)):
            return False
    elif op is not pattern.op:
        return False
    elif op is ops.CONSTANT:
        return kind == patterns.CONSTANT or lane.bits | SIGN == pattern.number | SIGN
    return may_match(pattern, lane.value, lane.component, depth - 1)


def _bare(pattern: Pattern) -> Pattern:
    while pattern.kind == patterns.NEGATION or pattern.kind == patterns.SHARED:
        pattern = pattern.operands[0]
    return pattern
