"""Replacements that work component by component, and that hold only for some operands."""

from typing import Final

from mypy_extensions import i64

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    ZERO,
    Lane,
    Lanes,
    bits_of,
    constant,
    is_constant,
    repeat,
    width_of,
)
from dxbc2wgsl.ir.nodes import Arena, Value, lane_of
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import FLOAT_ONE, ONES, SIGN, apply, bits_as_float, compute, float_bits
from dxbc2wgsl.ir.types import survives_as_float
from dxbc2wgsl.passes.idioms.matching import Match, is_same
from dxbc2wgsl.passes.idioms.outlines import unmodified
from dxbc2wgsl.passes.idioms.patterns import A, B, J, K, Pattern, X, Y

_FRACTIONS: Final = {ops.SATURATE, ops.SMOOTHSTEP, ops.FRACT, ops.BOOL_TO_FLOAT}
_MAGNITUDES: Final = {ops.FABS, ops.SQRT, ops.MAGNITUDE, ops.DISTANCE, ops.EXP, ops.EXP2}
# FXC computes a smoothstep's slope from its ends before it rounds them, so the two may disagree by
# this much.
_SLOPE_ERROR: Final = 2.0**-20


def may_be_mix(ir: Arena, value: Value) -> bool:
    """A quick test for `(b - a) * t + a`, whose addend must also be a term of one factor."""
    lane = lane_of(value)
    start = unmodified(ir, ir.source(lane, -1))
    if not value.op.is_fused or ir.op(start) is ops.FMUL:
        return True
    for at in range(2):
        factor = unmodified(ir, ir.source(lane, at))
        if ir.op(factor).is_sum and (
            _has_size_of(ir, ir.source(factor, 0), start)
            or _has_size_of(ir, ir.source(factor, -1), start)
        ):
            return True
    return False


def has_negated_term(ir: Arena, fused: Value) -> bool:
    """Whether a factor is `-a - b`."""
    for at in range(2):
        factor = ir.value(fused.sources[at])
        if factor.op is ops.FSUB and ir.op(factor.sources[0]) is ops.FNEG:
            return True
    return False


def _has_size_of(ir: Arena, one: Lane, other: Lane) -> bool:
    return is_same(ir, one, other, False) or is_same(ir, one, other, True)


def mix(match: Match) -> Lanes:
    return _mix(match, False, False)


def mix_from_negative(match: Match) -> Lanes:
    return _mix(match, True, False)


def mix_to_negative(match: Match) -> Lanes:
    return _mix(match, False, True)


def _mix(match: Match, negates_start: bool, negates_end: bool) -> Lanes:
    """Uses WGSL's `mix` for a weight known to be from 0 to 1, and otherwise our own `lerp`.

    `mix` may be computed as `a * (1 - t) + b * t`, whose error grows with t even if a equals b.
    """
    start, weight = match.lanes(A), match.lanes(X)
    if is_constant(start) and is_constant(weight):  # more likely a scale about a centre
        return NO_LANES
    end = match.lanes(B)
    start = compute(match, ops.FNEG, start) if negates_start else start
    end = compute(match, ops.FNEG, end) if negates_end else end
    is_between = all(_is_fraction(match.ir, lane, 3) for lane in match.ir.each(weight))
    return compute(match, ops.MIX if is_between else ops.LERP, start, end, weight)


def _is_fraction(ir: Arena, lane: Lane, depth: i64) -> bool:
    """Whether it is known to be between 0 and 1."""
    op = ir.op(lane)
    if op is ops.CONSTANT:
        return bits_of(lane) <= FLOAT_ONE
    if op in _FRACTIONS or op is ops.SMOOTHSTEP_ANY:
        return True
    if op is ops.FCLAMP:
        return bits_of(ir.source(lane, 1)) <= FLOAT_ONE and bits_of(ir.source(lane, 2)) <= FLOAT_ONE
    if not depth or op not in (ops.FSUB, ops.FMUL, ops.SELECT, ops.FMIN, ops.FMAX):
        return False
    left, right = ir.source(lane, 0), ir.source(lane, 1)
    if op is ops.FSUB:
        return left == constant(FLOAT_ONE) and _is_fraction(ir, right, depth - 1)
    # FXC leaves out the lower bound of a `saturate` if the value cannot be negative.
    if op is ops.FMIN and right == constant(FLOAT_ONE) and _is_never_negative(ir, left, 3):
        return True
    return _is_fraction(ir, left, depth - 1) and _is_fraction(ir, right, depth - 1)


def _is_never_negative(ir: Arena, lane: Lane, depth: i64) -> bool:
    op = ir.op(lane)
    if op is ops.CONSTANT:
        return bits_of(lane) < SIGN
    if depth and (op is ops.FMUL or op is ops.FADD or op is ops.FMAD):
        return all(
            _is_never_negative(ir, ir.source(lane, at), depth - 1) for at in range(len(op.sources))
        )
    return op in _MAGNITUDES or op in _FRACTIONS


def _bits(match: Match, lanes: Lanes) -> list[int]:
    return [bits_of(lane) for lane in match.ir.each(lanes)]


def arccosine(match: Match) -> Lanes:
    return compute(match, ops.ACOS, match.lanes(X)) if _same_magnitude(match, A, X) else NO_LANES


def arccosine_of_magnitude(match: Match) -> Lanes:
    """Recovers the short form of `acos`, which FXC uses for an argument that is never negative.

    An `abs` is declined, since it may be the start of the full form.
    """
    ir, lanes = match.ir, match.lanes(X)
    if all(
        ir.op(lane) is not ops.FABS and _is_never_negative(ir, lane, 3) for lane in ir.each(lanes)
    ):
        return compute(match, ops.ACOS, lanes)
    return NO_LANES


def arctangent(match: Match) -> Lanes:
    return compute(match, ops.ATAN, match.lanes(X)) if _same_magnitude(match, A, X) else NO_LANES


def arctangent_of_two(match: Match) -> Lanes:
    if _same_magnitude(match, A, X) and _same_magnitude(match, B, Y):
        return compute(match, ops.ATAN2, match.lanes(Y), match.lanes(X))
    return NO_LANES


def _same_magnitude(match: Match, one: Pattern, other: Pattern) -> bool:
    """Whether the two variables stand for the same lanes, apart from signs."""
    ir = match.ir
    pairs = zip(ir.each(match.lanes(one)), ir.each(match.lanes(other)), strict=True)
    return all(_has_size_of(ir, a, b) for a, b in pairs)


def difference(match: Match) -> Lanes:
    """Turns `-y + x` into `x - y`, unless `y` is a negative constant."""
    subtrahend = match.lanes(Y)
    if any(bits & SIGN for bits in _bits(match, subtrahend)):
        return NO_LANES
    return compute(match, ops.FSUB, match.lanes(X), subtrahend)


def constant_modulus(match: Match) -> Lanes:
    divisors = match.lanes(J)
    for at, reciprocal in enumerate(_bits(match, match.lanes(K))):
        divisor = bits_as_float(bits_of(match.ir.lane(divisors, at)))
        if not 1e-30 < abs(divisor) < 1e30 or float_bits(1 / divisor) != reciprocal:
            return NO_LANES
    return compute(match, ops.MOD, match.lanes(X), divisors)


def clamp(op: Operation, match: Match) -> Lanes:
    """Recovers `clamp`, unless its bounds might cross where that matters.

    WGSL rejects constant bounds that cross, and may give the median for float bounds that do.
    """
    inner, lows, highs = match.lanes(X), match.lanes(A), match.lanes(B)
    if is_constant(inner):
        inner, lows = lows, inner
    for at in range(width_of(lows)):
        low, high = match.ir.lane(lows, at), match.ir.lane(highs, at)
        if is_constant(low) and is_constant(high):
            if not _are_in_order(op, bits_of(low), bits_of(high)):
                return NO_LANES
        elif op is ops.FCLAMP:
            return NO_LANES
    return compute(match, op, inner, lows, highs)


def _are_in_order(op: Operation, low: int, high: int) -> bool:
    if op is ops.FCLAMP:
        are_normal = survives_as_float(low) and survives_as_float(high)
        return are_normal and bits_as_float(low) <= bits_as_float(high)
    return low <= high if op is ops.UCLAMP else low ^ SIGN <= high ^ SIGN


def smoothstep(match: Match) -> Lanes:
    """Uses WGSL's `smoothstep` only for constant, rising edges, and otherwise our own.

    Equal edges are undefined in WGSL, and falling ones in Metal and SPIR-V, which naga targets.
    """
    lows, highs = match.lanes(A), match.lanes(B)
    is_rising = (
        is_constant(lows)
        and is_constant(highs)
        and all(
            low != high and _are_in_order(ops.FCLAMP, low, high)
            for low, high in zip(_bits(match, lows), _bits(match, highs), strict=True)
        )
    )
    op = ops.SMOOTHSTEP if is_rising else ops.SMOOTHSTEP_ANY
    return compute(match, op, lows, highs, match.lanes(X))


def smoothstep_of_fraction(match: Match) -> Lanes:
    ramp = match.lanes(X)
    if is_constant(ramp) or not all(
        _is_fraction(match.ir, lane, 3) for lane in match.ir.each(ramp)
    ):
        return NO_LANES
    return apply(match, ops.SMOOTHSTEP, ZERO, constant(FLOAT_ONE), ramp)


def smoothstep_from_slope(match: Match) -> Lanes:
    return _smoothstep(match, match.lanes(J), _bits(match, match.lanes(K)))


def smoothstep_from_zero(match: Match) -> Lanes:
    slopes = _bits(match, match.lanes(K))
    return _smoothstep(match, repeat(ZERO, len(slopes)), slopes)


def _smoothstep(match: Match, lows: Lanes, slopes: list[int]) -> Lanes:
    """Recovers a `smoothstep` with constant edges, of which FXC keeps the first and the slope."""
    highs = NO_LANES
    for at, low in enumerate(_bits(match, lows)):
        end = _other_end(bits_as_float(low), bits_as_float(slopes[at]))
        if end is None or not (survives_as_float(low) and survives_as_float(end)):
            return NO_LANES
        highs = match.ir.extend(highs, constant(end))
    op = ops.SMOOTHSTEP if max(slopes) < SIGN else ops.SMOOTHSTEP_ANY
    return compute(match, op, lows, highs, match.lanes(X))


def _other_end(start: float, slope: float) -> int | None:
    """Returns the bits of the shortest decimal `end` for which `1 / (end - start)` is the slope."""
    if not (abs(start) < 1e30 and 1e-30 < abs(slope) < 1e30):
        return None
    for decimals in range(9):
        end = float_bits(round(start + 1 / slope, decimals) + 0.0)
        if abs((bits_as_float(end) - start) * slope - 1) < _SLOPE_ERROR:
            return end
    return None


def quotient(match: Match) -> Lanes:
    return _divide(match, match.lanes(Y))


def shifted_quotient(match: Match) -> Lanes:
    return _divide(
        match,
        match.ir.gather([constant(1 << (bits & 31)) for bits in _bits(match, match.lanes(K))]),
    )


def _divide(match: Match, magnitudes: Lanes) -> Lanes:
    """Recovers a signed division, if X and `magnitudes` are those of A and B in either order."""
    ir, ones, others = match.ir, match.lanes(A), match.lanes(B)
    dividends = divisors = NO_LANES
    for at, magnitude in enumerate(ir.each(match.lanes(X))):
        dividend, divisor = ir.lane(ones, at), ir.lane(others, at)
        if not _is_magnitude(ir, magnitude, dividend):
            dividend, divisor = divisor, dividend
        if not (
            _is_magnitude(ir, magnitude, dividend)
            and _is_magnitude(ir, ir.lane(magnitudes, at), divisor)
        ):
            return NO_LANES
        dividends, divisors = ir.extend(dividends, dividend), ir.extend(divisors, divisor)
    return compute(match, ops.IDIV, dividends, divisors)


def remainder(match: Match) -> Lanes:
    return _take_remainder(match, match.lanes(Y))


def masked_remainder(match: Match) -> Lanes:
    masks = _bits(match, match.lanes(K))
    if any(mask & (mask + 1) or mask >= SIGN for mask in masks):
        return NO_LANES
    return _take_remainder(match, match.ir.gather([constant(mask + 1) for mask in masks]))


def _take_remainder(match: Match, magnitudes: Lanes) -> Lanes:
    ir, dividends, divisors = match.ir, match.lanes(A), NO_LANES
    for at, magnitude in enumerate(ir.each(match.lanes(X))):
        modulus = ir.lane(magnitudes, at)
        divisor = ir.source(modulus, 0) if ir.op(modulus) is ops.IABS else modulus
        if not (
            _is_magnitude(ir, magnitude, ir.lane(dividends, at))
            and _is_magnitude(ir, modulus, divisor)
        ):
            return NO_LANES
        divisors = ir.extend(divisors, divisor)
    return compute(match, ops.IMOD, dividends, divisors)


def _is_magnitude(ir: Arena, magnitude: Lane, signed: Lane) -> bool:
    if ir.op(magnitude) is ops.IABS:
        inner = ir.source(magnitude, 0)
        if ir.op(signed) is ops.INEG and not is_same(ir, inner, signed, False):
            signed = ir.source(signed, 0)
        return is_same(ir, inner, signed, False)
    bits = bits_of(signed)
    return is_constant(signed) and magnitude == constant(-bits & ONES if bits & SIGN else bits)
