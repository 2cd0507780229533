"""Drops the terms that change nothing, with which FXC fills the spare lanes of a vector.

A lane of `x * (1, 2) + (3, 0)` shows these once it is unpacked. Only the sign of a zero and the
flushing of a denormal can differ, and WGSL promises neither. sharing.py calls this for each value.
"""

from librt.vecs import vec

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    ZERO,
    Lanes,
    Sources,
    bits_of,
    constant,
    is_constant,
    is_splat,
    repeat,
    sources_of,
    width_of,
)
from dxbc2wgsl.ir.nodes import Arena, Value
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import FLOAT_ONE, SIGN


def may_be_idle(constants: Lanes) -> bool:
    """Whether a sum or a product with these constants might simplify, as it does for 0 or 1."""
    bits = bits_of(constants)
    return not is_splat(constants) or not bits or bits == FLOAT_ONE or bits >= SIGN


def simplify_sum_or_product(ir: Arena, value: Value) -> Lanes:
    """Changes the value in place. Returns the operand that it equals, if nothing else is left."""
    sources = value.sources
    for at in range(len(sources)):
        if is_constant(sources[at]):
            sources[at] = _unsigned_zeros(ir, sources[at])
    if value.op.is_fused:
        _simplify_fused(ir, value, sources)
    op, left, right = value.op, value.sources[0], value.sources[1]
    if op.is_fused or is_constant(left) == is_constant(right):
        return NO_LANES
    if is_constant(left):
        if op is ops.FSUB:
            return NO_LANES
        left, right = right, left
    if op is ops.FMUL:
        return left if right == repeat(constant(FLOAT_ONE), value.width) else NO_LANES
    if op is ops.FADD and _is_negative(ir, right):
        _become(value, ops.FSUB, sources_of(left, _negated(ir, right)))
    return left if right == repeat(ZERO, value.width) else NO_LANES


def _simplify_fused(ir: Arena, value: Value, sources: Sources) -> None:
    op, a, b, c = value.op, sources[0], sources[1], sources[2]
    if is_constant(a):
        a, b = b, a
    if is_constant(a) or not (is_constant(b) or is_constant(c)):
        return
    if is_constant(b) and is_splat(b) and bits_of(ir.first(b)) & ~SIGN == FLOAT_ONE:
        is_subtracted = (bits_of(ir.first(b)) != FLOAT_ONE) != (op is ops.FNMAD)
        if op is not ops.FMSUB:
            terms = sources_of(c, a) if is_subtracted else sources_of(a, c)
            _become(value, ops.FSUB if is_subtracted else ops.FADD, terms)
        elif not is_subtracted:
            _become(value, ops.FSUB, sources_of(a, c))
    elif op is not ops.FNMAD and c == repeat(ZERO, value.width):
        _become(value, ops.FMUL, sources[:2])
    elif op is ops.FMAD and _is_negative(ir, c):
        _become(value, ops.FMSUB, vec[Lanes]([sources[0], sources[1], _negated(ir, c)]))


def _become(value: Value, op: Operation, sources: Sources) -> None:
    value.op, value.sources = op, sources


def _is_negative(ir: Arena, lanes: Lanes) -> bool:
    return is_constant(lanes) and is_splat(lanes) and bits_of(ir.first(lanes)) > SIGN


def _negated(ir: Arena, splat: Lanes) -> Lanes:
    return repeat(constant(bits_of(ir.first(splat)) ^ SIGN), width_of(splat))


def _unsigned_zeros(ir: Arena, lanes: Lanes) -> Lanes:
    for at in range(1 if is_splat(lanes) else width_of(lanes)):
        if ir.lane(lanes, at) == constant(SIGN):
            return ir.gather([ZERO if e == constant(SIGN) else e for e in ir.each(lanes)])
    return lanes
