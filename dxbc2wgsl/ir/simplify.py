"""Builds arithmetic, folding constants and working out a vector of equal components only once."""

import struct
from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.nodes import Lane, is_constant, is_mask, is_splat
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.types import F32, I32, INTEGER, U32

ONES: Final = 0xFFFFFFFF
SIGN: Final = 0x80000000
_LEAST_FLOAT: Final = 0x00800000  # that is not a denormal


def compute(builder: Builder, op: Operation, sources: list[list[Lane]]) -> list[Lane]:
    """An operation that works component by component, on sources of one width."""
    width = len(sources[0])
    if width > 1 and _are_splats(sources):
        return compute(builder, op, [source[:1] for source in sources]) * width
    if is_constant(sources[0]) and (len(sources) == 1 or is_constant(sources[1])):
        folded = [_fold(op, sources[0][at].bits, sources[-1][at].bits) for at in range(width)]
        if folded[0] >= 0:
            return [builder.constant(bits) for bits in folded]
    return builder.emit(op, sources, width)


def apply(builder: Builder, op: Operation, *sources: list[Lane]) -> list[Lane]:
    """As `compute`, but a single lane stands for a vector of it."""
    width = max([len(lanes) for lanes in sources])
    return compute(builder, op, [lanes * (width // len(lanes)) for lanes in sources])


def number(builder: Builder, value: float) -> Lane:
    return builder.constant(int.from_bytes(struct.pack("<f", value), "little"))


def unpack_test(builder: Builder, lanes: list[Lane]) -> list[Lane]:
    """Redoes one lane of a vector comparison as a scalar, since FXC packs unrelated ones."""
    value = lanes[0].value
    if len(lanes) > 1 or value.width == 1 or not value.op.is_comparison:
        return lanes
    return compute(builder, value.op, [[source[lanes[0].component]] for source in value.sources])


def add(builder: Builder, left: Lane, right: Lane) -> Lane:
    if right is builder.zero:
        return left
    if right.bits > SIGN:
        return compute(builder, ops.ISUB, [[left], [builder.constant(-right.bits & ONES)]])[0]
    return compute(builder, ops.IADD, [[left], [right]])[0]


def select(
    builder: Builder, test: list[Lane], if_true: list[Lane], if_false: list[Lane]
) -> list[Lane]:
    """Any set bit of the test chooses `if_true`. Bits pass unchanged."""
    width = len(test)
    test = unpack_test(builder, test)
    if is_constant(test):
        return [if_true[at] if test[at].bits else if_false[at] for at in range(width)]
    sources = [if_false, if_true, test]
    if width > 1 and _are_splats(sources):
        return select(builder, test[:1], if_true[:1], if_false[:1]) * width
    if width > 1 and _are_unrelated(if_true, if_false):
        return _select_apart(builder, test, if_true, if_false)
    lanes = builder.emit(ops.SELECT, sources, width)
    lanes[0].value.is_mask = is_mask(if_true) and is_mask(if_false)
    return lanes


def _are_unrelated(if_true: list[Lane], if_false: list[Lane]) -> bool:
    """FXC packs the choice of a float with that of an integer, and no WGSL type holds both."""
    kinds = 0
    for at, lane in enumerate(if_true):
        kind = _kind(lane) | _kind(if_false[at])
        kinds |= 0 if kind == F32 | U32 else kind
    return kinds == F32 | U32


def _kind(lane: Lane, looks_inside: bool = True) -> int:
    """F32, U32 for any integer, or 0 if only its uses can tell."""
    value = lane.value
    if value.op is ops.CONSTANT:
        return U32 if 0 < lane.bits < _LEAST_FLOAT else 0
    if value.op is ops.SELECT and looks_inside:
        at = lane.component
        return _kind(value.sources[0][at], False) | _kind(value.sources[1][at], False)
    if value.op.result == INTEGER or value.type == I32 or value.type == U32:
        return U32
    return F32 if value.type == F32 else 0


def _select_apart(
    builder: Builder, test: list[Lane], if_true: list[Lane], if_false: list[Lane]
) -> list[Lane]:
    """One select for the floats, and one for the rest."""
    is_float = [_kind(lane) | _kind(if_false[at]) == F32 for at, lane in enumerate(if_true)]
    lanes = list(test)
    for wanted in (True, False):
        places = [at for at, each in enumerate(is_float) if each == wanted]
        parts = [[source[at] for at in places] for source in (test, if_true, if_false)]
        for at, lane in enumerate(select(builder, parts[0], parts[1], parts[2])):
            lanes[places[at]] = lane
    return lanes


def saturate(builder: Builder, lanes: list[Lane]) -> list[Lane]:
    return compute(builder, ops.EXACT_SATURATE if builder.exact else ops.SATURATE, [lanes])


def _are_splats(sources: list[list[Lane]]) -> bool:
    return all(is_splat(source) for source in sources)


def _fold(op: Operation, left: int, right: int) -> int:
    """The result's bits, or -1 for an operation that is not folded."""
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
