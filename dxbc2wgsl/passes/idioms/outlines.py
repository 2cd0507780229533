"""A first look at whether a pattern may match, which sees operations and constants but no sign.

Most matches fail, and this finds that out without binding a variable or making a goal.
"""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Lane, Value
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import SIGN
from dxbc2wgsl.passes.idioms import patterns
from dxbc2wgsl.passes.idioms.patterns import Pattern

_DEPTH: Final = 3  # of operations below the root


def is_fused(op: Operation) -> bool:
    """Whether it is a sum of its last source and the product of its first two."""
    return op is ops.FMAD or op is ops.ACCUMULATE or op is ops.FMSUB or op is ops.DEDUCT


def may_match(pattern: Pattern, value: Value, at: int, depth: int = _DEPTH) -> bool:
    """The component `at` of a value. A product may also be the one in a fused sum."""
    operands, sources = pattern.operands, value.sources
    if not depth or value.op is ops.DOT:
        return True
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
