"""Operations that have a plainer or safer form when something is known of their sources."""

from collections.abc import Callable
from typing import Final

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Lane, is_constant, is_mask, is_splat
from dxbc2wgsl.ir.operations import Operation, of_opcode
from dxbc2wgsl.ir.types import BOOL
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.simplify import compute, select, unpack_test

Sources = list[list[Lane]]

_IS_NAN: Final = Operation("is_nan", BOOL, [F32], "$is_nan({0})")
_BY_CONSTANT: Final = {of_opcode("udiv", 0): ops.DIVIDE, of_opcode("udiv", 1): ops.REMAINDER}
# The builtins take the offset first, and one offset and width for all components.
_BIT_FIELDS: Final = {
    of_opcode("ubfe"): Operation("extract", U32, [U32] * 3, "extractBits({2}, {1}, {0})"),
    of_opcode("ibfe"): Operation("iextract", I32, [U32, U32, I32], "extractBits({2}, {1}, {0})"),
    of_opcode("bfi"): Operation("insert", U32, [U32] * 4, "insertBits({3}, {2}, {1}, {0})"),
}


def _logic(builder: Builder, op: Operation, sources: Sources) -> list[Lane]:
    left, right = sources[0], sources[-1]
    left_is_mask, right_is_mask = is_mask(left), is_mask(right)
    if op is ops.AND and left_is_mask != right_is_mask:
        mask, bits = (left, right) if left_is_mask else (right, left)
        return select(builder, mask, bits, [builder.zero] * len(mask))
    lanes = compute(builder, op, [unpack_test(builder, source) for source in sources])
    lanes[0].value.is_mask = left_is_mask and right_is_mask
    return lanes


def _compare_integers(builder: Builder, op: Operation, sources: Sources) -> list[Lane]:
    left, right = sources
    if right[0] is builder.zero and is_splat(right) and is_mask(left):
        return left if op is ops.NOT_EQUAL else _logic(builder, ops.NOT, [left])
    if is_mask(left) and is_mask(right):
        differs = _logic(builder, ops.XOR, sources)
        return differs if op is ops.NOT_EQUAL else _logic(builder, ops.NOT, [differs])
    return compute(builder, op, sources)


def _compare_floats(builder: Builder, op: Operation, sources: Sources) -> list[Lane]:
    """`x != x` is the test for NaN, which a WGSL compiler may assume away."""
    if sources[0] != sources[1]:
        return compute(builder, op, sources)
    is_nan = compute(builder, _IS_NAN, sources[:1])
    return is_nan if op.name == "ne" else _logic(builder, ops.NOT, [is_nan])


def _shift(builder: Builder, op: Operation, sources: Sources) -> list[Lane]:
    """WGSL takes a count modulo 32 as it runs, but rejects a constant one that is larger."""
    counts = [builder.constant(lane.bits & 31) if lane.bits else lane for lane in sources[1]]
    return compute(builder, op, [sources[0], counts])


def _divide(builder: Builder, op: Operation, sources: Sources) -> list[Lane]:
    """NVIDIA's driver can misplace the result of dividing a vector by a constant."""
    dividends, divisors = sources
    if not any(lane.bits for lane in divisors):
        return compute(builder, op, sources)
    return [
        compute(builder, _BY_CONSTANT[op] if divisor.bits else op, [[dividend], [divisor]])[0]
        for dividend, divisor in zip(dividends, divisors, strict=True)
    ]


def _bit_field(builder: Builder, op: Operation, sources: Sources) -> list[Lane]:
    widths, offsets = sources[0], sources[1]
    is_fixed = is_constant(widths + offsets) and is_splat(widths) and is_splat(offsets)
    if not is_fixed or is_constant(sources[2] + sources[-1]):
        return compute(builder, op, sources)
    offset = offsets[0].bits & 31
    width = min(widths[0].bits & 31, 32 - offset)
    if len(sources) == 4 and offset + width == 32 and _is_below(sources[3], 1 << offset):
        # FXC's spelling of an index times a power of two, plus a little.
        shifted = compute(
            builder, ops.SHIFT_LEFT, [sources[2], [builder.constant(offset)] * len(widths)]
        )
        return compute(builder, ops.ADD, [shifted, sources[3]])
    fixed = [[builder.constant(width)], [builder.constant(offset)]]
    return builder.emit(_BIT_FIELDS[op], fixed + sources[2:], len(widths))


def _is_below(lanes: list[Lane], limit: int) -> bool:
    return is_constant(lanes) and all(lane.bits < limit for lane in lanes)


IDIOMS: Final[dict[Operation, Callable[[Builder, Operation, Sources], list[Lane]]]] = {
    **dict.fromkeys([ops.AND, ops.OR, ops.XOR, ops.NOT], _logic),
    **dict.fromkeys([ops.EQUAL, ops.NOT_EQUAL], _compare_integers),
    **dict.fromkeys([of_opcode("eq"), of_opcode("ne")], _compare_floats),
    **dict.fromkeys([ops.SHIFT_LEFT, ops.SHIFT_RIGHT, of_opcode("ishr")], _shift),
    **dict.fromkeys(_BY_CONSTANT, _divide),
    **dict.fromkeys(_BIT_FIELDS, _bit_field),
}
