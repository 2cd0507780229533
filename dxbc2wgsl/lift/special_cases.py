"""Operations that have a plainer form when something is known of their sources."""

from collections.abc import Callable
from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Lane, is_constant, is_mask, is_splat
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import ONES, SIGN, compute, number, select, unpack_test
from dxbc2wgsl.lift.builder import Lifter

Sources = list[list[Lane]]

_FIXED_FIELDS: Final = {ops.UBFE: ops.EXTRACT, ops.IBFE: ops.IEXTRACT, ops.BFI: ops.INSERT}


def _logic(builder: Lifter, op: Operation, sources: Sources) -> list[Lane]:
    left, right = sources[0], sources[-1]
    left_is_mask, right_is_mask = is_mask(left), is_mask(right)
    if op is ops.AND or op is ops.OR:
        neutral = ONES if op is ops.AND else 0
        for constant, other in ((left, right), (right, left)):
            if is_constant(constant) and all(lane.bits == neutral for lane in constant):
                return other
    if op is ops.AND and left_is_mask != right_is_mask:
        mask, bits = (left, right) if left_is_mask else (right, left)
        return select(builder, mask, bits, [builder.zero] * len(mask))
    lanes = compute(builder, op, [unpack_test(builder, source) for source in sources])
    lanes[0].value.is_mask = left_is_mask and right_is_mask
    return lanes


def _compare_integers(builder: Lifter, op: Operation, sources: Sources) -> list[Lane]:
    left, right = sources
    if right[0] is builder.zero and is_splat(right) and is_mask(left):
        return left if op is ops.INE else _logic(builder, ops.NOT, [left])
    if is_mask(left) and is_mask(right):
        differs = _logic(builder, ops.XOR, sources)
        return differs if op is ops.INE else _logic(builder, ops.NOT, [differs])
    return compute(builder, op, sources)


def _compare_floats(builder: Lifter, op: Operation, sources: Sources) -> list[Lane]:
    """`x != x` is HLSL's `isnan`. Left as a comparison, a driver may take it for false."""
    if sources[0] != sources[1] or op is ops.FLT or op is ops.FGE:
        # FXC often writes -0, which compares as 0 does and has no literal in WGSL.
        zero = builder.zero
        plain = [[zero if lane.bits == SIGN else lane for lane in lanes] for lanes in sources]
        return compute(builder, op, plain)
    is_nan = compute(builder, ops.IS_NAN, sources[:1])
    return is_nan if op is ops.FNE else _logic(builder, ops.NOT, [is_nan])


def _convert(builder: Lifter, op: Operation, sources: Sources) -> list[Lane]:
    """Without optimisation, FXC leaves a literal such as the 2 of `x * 2` to be converted."""
    if is_constant(sources[0]):
        integers = [lane.bits - 2 * (lane.bits & SIGN) * (op is ops.ITOF) for lane in sources[0]]
        if all(abs(integer) <= 1 << 24 for integer in integers):
            return [number(builder, float(integer)) for integer in integers]
    return compute(builder, op, sources)


def _larger(builder: Lifter, op: Operation, sources: Sources) -> list[Lane]:
    """Likewise the magnitude of a constant divisor."""
    if not (is_constant(sources[0]) and is_constant(sources[1])):
        return compute(builder, op, sources)
    pairs = zip(sources[0], sources[1], strict=True)
    return [one if one.bits ^ SIGN > other.bits ^ SIGN else other for one, other in pairs]


def _shift(builder: Lifter, op: Operation, sources: Sources) -> list[Lane]:
    """A count is taken modulo 32, and a constant one is reduced here."""
    counts = [builder.constant(lane.bits & 31) if lane.bits else lane for lane in sources[1]]
    return compute(builder, op, [sources[0], counts])


def _bit_field(builder: Lifter, op: Operation, sources: Sources) -> list[Lane]:
    widths, offsets = sources[0], sources[1]
    is_fixed = is_constant(widths + offsets) and is_splat(widths) and is_splat(offsets)
    if not is_fixed or is_constant(sources[2] + sources[-1]):
        return compute(builder, op, sources)
    offset = offsets[0].bits & 31
    width = min(widths[0].bits & 31, 32 - offset)
    if len(sources) == 4 and offset + width == 32 and _is_below(sources[3], 1 << offset):
        # FXC's spelling of an index times a power of two, plus a little.
        shifted = compute(builder, ops.ISHL, [sources[2], [builder.constant(offset)] * len(widths)])
        return compute(builder, ops.IADD, [shifted, sources[3]])
    fixed = [[builder.constant(width)], [builder.constant(offset)]]
    return builder.emit(_FIXED_FIELDS[op], fixed + sources[2:], len(widths))


def _is_below(lanes: list[Lane], limit: int) -> bool:
    return is_constant(lanes) and all(lane.bits < limit for lane in lanes)


SPECIAL_CASES: Final[dict[Operation, Callable[[Lifter, Operation, Sources], list[Lane]]]] = {
    **dict.fromkeys([ops.AND, ops.OR, ops.XOR, ops.NOT], _logic),
    **dict.fromkeys([ops.IEQ, ops.INE], _compare_integers),
    **dict.fromkeys([ops.FEQ, ops.FNE, ops.FLT, ops.FGE], _compare_floats),
    **dict.fromkeys([ops.ISHL, ops.USHR, ops.ISHR], _shift),
    **dict.fromkeys([ops.ITOF, ops.UTOF], _convert),
    ops.IMAX: _larger,
    **dict.fromkeys(_FIXED_FIELDS, _bit_field),
}
