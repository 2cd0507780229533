"""Builds arithmetic, folding constants and working out a vector of equal components only once."""

import struct
from typing import Final

from mypy_extensions import i64

from dxbc2wgsl.datatypes import F32, I32, U32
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
    component_at,
    constant,
    inverse,
    is_ascending,
    is_constant,
    is_shuffled,
    is_splat,
    natural_order,
    repeat,
    select_components,
    sources_of,
    width_of,
    with_component,
)
from dxbc2wgsl.ir.nodes import Arena, Value
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.types import INTEGER

ONES: Final = 0xFFFFFFFF
SIGN: Final = 0x80000000
FLOAT_ONE: Final = 0x3F800000
_LEAST_FLOAT: Final = 0x00800000  # the bits of the smallest float that is not a denormal


def compute(
    builder: Builder,
    op: Operation,
    a: Lanes,
    b: Lanes = NO_LANES,
    c: Lanes = NO_LANES,
    d: Lanes = NO_LANES,
) -> Lanes:
    """An operation that works component by component, on sources of one width."""
    width = width_of(a)
    if width > 1 and is_splat(a) and is_splat(b) and is_splat(c) and is_splat(d):
        return repeat(
            compute(
                builder, op, _one(builder, a), _one(builder, b), _one(builder, c), _one(builder, d)
            ),
            width,
        )
    if (
        is_constant(a)
        and not c
        and is_constant(b or a)
        and (folded := _fold(builder, op, a, b or a))
    ):
        return folded
    if width > 1 and not (d or (is_ascending(a) and is_ascending(b) and is_ascending(c))):
        ir = builder.ir
        order = _unshuffling(ir, a, b, c)
        order, back = (order, inverse(order)) if order else _distinct(ir, sources_of(a, b, c))
        if order:
            a, b, c = ir.pick(a, order), b and ir.pick(b, order), c and ir.pick(c, order)
            return ir.pick(compute(builder, op, a, b, c), back)
    return builder.emit(op, sources_of(a, b, c, d), width)


def _distinct(ir: Arena, sources: Sources) -> tuple[Swizzle, Swizzle]:
    """A swizzle that drops duplicate lanes and one that restores them, if there are duplicates."""
    kept = back = NO_LANES
    for at in range(width_of(sources[0])):
        place: i64 = 0
        while place < width_of(kept) and not all(
            ir.lane(lanes, at) == ir.lane(lanes, component_at(kept, place)) for lanes in sources
        ):
            place += 1
        if place == width_of(kept):
            kept = with_component(kept, at)
        back = with_component(back, place)
    return (kept, back) if width_of(kept) < width_of(back) else (NO_LANES, NO_LANES)


def _unshuffling(ir: Arena, a: Lanes, b: Lanes, c: Lanes) -> Swizzle:
    """An order of the lanes in which no source is shuffled, if one is now.

    FXC shuffles a vector to fit a register, and that shows in all that is computed from it.
    """
    shuffled = a if is_shuffled(a) else b if is_shuffled(b) else c
    if not is_shuffled(shuffled):
        return NO_LANES
    order = natural_order(shuffled)
    for lanes in sources_of(a, b, c):
        # Phis are still scalars, but are likely to become a vector in the order that they have.
        if is_shuffled(ir.pick(lanes, order)) or (ir.op(lanes) is ops.PHI and not is_splat(lanes)):
            return NO_LANES
    return order


def _one(builder: Builder, splat: Lanes) -> Lane:
    return builder.ir.first(splat) if splat else NO_LANES


def apply(
    builder: Builder, op: Operation, a: Lanes, b: Lanes = NO_LANES, c: Lanes = NO_LANES
) -> Lanes:
    """Like `compute`, but a source of one lane is repeated to the width of the others."""
    width = max(max(width_of(a), width_of(b)), width_of(c))
    return compute(builder, op, widen(a, width), widen(b, width), widen(c, width))


def widen(lanes: Lanes, width: i64) -> Lanes:
    return repeat(lanes, width) if width_of(lanes) == 1 else lanes


def float_bits(number: float) -> int:
    return int.from_bytes(struct.pack("<f", number), "little")


def bits_as_float(bits: int) -> float:
    number: float = struct.unpack("<f", bits.to_bytes(4, "little"))[0]
    return number


def real_constant(number: float) -> Lane:
    return constant(float_bits(number))


def unpack_test(builder: Builder, lanes: Lanes) -> Lanes:
    """Redoes one lane of a vector comparison as a scalar, since FXC packs unrelated ones."""
    ir, value = builder.ir, builder.ir.value(lanes)
    if width_of(lanes) != 1 or value.width == 1 or not value.op.is_comparison:
        return lanes
    scalar = compute(builder, value.op, ir.source(lanes, 0), ir.source(lanes, 1))
    ir.note_folded(value, scalar)
    return scalar


def as_test(builder: Builder, lane: Lane) -> Lane:
    """The condition for a branch to test, looking through FXC's conversion of it to 1 or 0."""
    ir, value = builder.ir, builder.ir.value(lane)
    if value.op is ops.SELECT:
        if_false, if_true = ir.source(lane, 0), ir.source(lane, 1)
        if (
            is_constant(if_false)
            and is_constant(if_true)
            and (if_false == ZERO) != (if_true == ZERO)
        ):
            lane = unpack_test(builder, ir.source(lane, 2))
            lane = lane if if_false == ZERO else compute(builder, ops.IS_ZERO, lane)
            ir.note_folded(value, lane)
    return unpack_test(builder, lane)


def add(builder: Builder, left: Lane, right: Lane) -> Lane:
    if right == ZERO:
        return left
    if bits_of(right) > SIGN:
        return compute(builder, ops.ISUB, left, constant(-bits_of(right) & ONES))
    return compute(builder, ops.IADD, left, right)


def select(builder: Builder, test: Lanes, if_true: Lanes, if_false: Lanes) -> Lanes:
    """Any set bit of the test chooses `if_true`. Bits pass unchanged."""
    ir, width = builder.ir, width_of(test)
    test = unpack_test(builder, test)
    if is_constant(test):
        chosen = NO_LANES
        for at in range(width):
            chosen = ir.extend(
                chosen, ir.lane(if_false if ir.lane(test, at) == ZERO else if_true, at)
            )
        return chosen
    if width > 1 and is_splat(test) and is_splat(if_true) and is_splat(if_false):
        return repeat(select(builder, ir.first(test), ir.first(if_true), ir.first(if_false)), width)
    if width > 1 and _are_unrelated(ir, if_true, if_false):
        return _select_apart(builder, test, if_true, if_false)
    if width > 1 and (order := _unshuffling(ir, if_true, if_false, test)):
        picked = ir.pick(test, order), ir.pick(if_true, order), ir.pick(if_false, order)
        return ir.pick(select(builder, picked[0], picked[1], picked[2]), inverse(order))
    value = builder.append(ops.SELECT, sources_of(if_false, if_true, test), width)
    value.is_mask = ir.is_mask(if_true) and ir.is_mask(if_false)
    return value.lanes


def _are_unrelated(ir: Arena, if_true: Lanes, if_false: Lanes) -> bool:
    """Whether a select mixes floats with integers, as FXC's may. No WGSL type holds both."""
    kinds: i64 = 0
    for at in range(width_of(if_true)):
        kind = _kind(ir, ir.lane(if_true, at)) | _kind(ir, ir.lane(if_false, at))
        if kind != F32 | U32:
            kinds |= kind
    return kinds == F32 | U32


def _kind(ir: Arena, lane: Lane, looks_inside: bool = True) -> i64:
    """A lane's likely type: F32, U32 for any integer, or 0 if only its uses can tell."""
    if is_constant(lane):
        return U32 if 0 < bits_of(lane) < _LEAST_FLOAT else 0
    value = ir.value(lane)
    if value.op is ops.SELECT and looks_inside:
        return _kind(ir, ir.source(lane, 0), False) | _kind(ir, ir.source(lane, 1), False)
    if value.op.result == INTEGER or value.type == I32 or value.type == U32:
        return U32
    return F32 if value.type == F32 else 0


def _select_apart(builder: Builder, test: Lanes, if_true: Lanes, if_false: Lanes) -> Lanes:
    """One select for the floats, and one for the rest."""
    ir, width = builder.ir, width_of(test)
    floats: i64 = 0
    for at in range(width):
        if _kind(ir, ir.lane(if_true, at)) | _kind(ir, ir.lane(if_false, at)) == F32:
            floats |= 1 << at
    lanes = test
    for places in (select_components(floats), select_components(floats ^ (1 << width) - 1)):
        part = select(
            builder, ir.pick(test, places), ir.pick(if_true, places), ir.pick(if_false, places)
        )
        for at in range(width_of(places)):
            lanes = ir.with_lane(lanes, component_at(places, at), ir.lane(part, at))
    return lanes


def unfuse(ir: Arena, fused: Value, product: Lanes) -> tuple[Operation, Sources]:
    """The plain sum that a fused one becomes when its product is a value of its own."""
    op, addend = fused.op, fused.sources[2]
    is_last = op is ops.FNMAD or (op is ops.FMAD and ir.op(addend).ends_in_term)
    sum = ops.FADD if op is ops.FMAD else ops.IADD if op is ops.IMAD else ops.FSUB
    return sum, sources_of(addend, product) if is_last else sources_of(product, addend)


def saturate(builder: Builder, lanes: Lanes) -> Lanes:
    return compute(builder, ops.EXACT_SATURATE if builder.exact else ops.SATURATE, lanes)


def _fold(builder: Builder, op: Operation, left: Lanes, right: Lanes) -> Lanes:
    """The result of an operation on constants, or `NO_LANES` if that operation is not folded."""
    ir, folded = builder.ir, NO_LANES
    for at in range(width_of(left)):
        bits = _folded_bits(op, bits_of(ir.lane(left, at)), bits_of(ir.lane(right, at)))
        if bits < 0:
            break
        folded = ir.extend(folded, constant(bits))
    return folded


def _folded_bits(op: Operation, left: i64, right: i64) -> i64:
    if op is ops.FNEG:
        return left ^ SIGN
    if op is ops.FABS:
        return left & ~SIGN
    if op is ops.INEG:
        return -left & ONES
    if op is ops.IADD:
        return left + right & ONES
    if op is ops.ISUB:
        return left - right & ONES
    if op is ops.IMUL:
        return left * right & ONES
    if op is ops.ISHL:
        return left << (right & 31) & ONES
    if op is ops.USHR:
        return left >> (right & 31)
    if op is ops.IEQ:
        return ONES if left == right else 0
    if op is ops.IS_ZERO:
        return 0 if left else ONES
    return -1
