"""Replacements that work component by component, and that hold only for some operands."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Lane, is_constant
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import ONES, SIGN, compute
from dxbc2wgsl.ir.types import survives_as_float
from dxbc2wgsl.passes.idioms.matching import Match, is_same
from dxbc2wgsl.passes.idioms.patterns import A, B, J, K, Pattern, X, Y, bits_as_float, float_bits

_ONE: Final = 0x3F800000
_FRACTIONS: Final = {ops.SATURATE, ops.SMOOTHSTEP, ops.FRACT, ops.BOOL_TO_FLOAT}
_MAGNITUDES: Final = {ops.FABS, ops.SQRT, ops.MAGNITUDE, ops.DISTANCE, ops.EXP, ops.EXP2}
_SLOPE_ERROR: Final = 2.0**-20  # FXC works a slope out from the ends before it rounds them


def mix(match: Match) -> list[Lane] | None:
    """WGSL's `mix` may be `a * (1 - t) + b * t`, whose error grows with t even if a equals b."""
    start, weight = match.lanes(A), match.lanes(X)
    if is_constant(start) and is_constant(weight):  # more likely a scale about a centre
        return None
    op = ops.MIX if all(_is_fraction(lane, 3) for lane in weight) else ops.LERP
    return compute(match, op, [start, match.lanes(B), weight])


def _is_fraction(lane: Lane, depth: int) -> bool:
    """Whether it is known to be between 0 and 1."""
    op, sources, at = lane.value.op, lane.value.sources, lane.component
    if op is ops.CONSTANT:
        return lane.bits <= _ONE
    if op in _FRACTIONS or op is ops.SMOOTHSTEP_ANY:
        return True
    if op is ops.FCLAMP:
        return sources[1][at].bits <= _ONE and sources[2][at].bits <= _ONE
    if not depth:
        return False
    if op is ops.FSUB:
        return sources[0][at].bits == _ONE and _is_fraction(sources[1][at], depth - 1)
    # FXC leaves out the half of a `saturate` that it knows to be idle.
    if op is ops.FMIN and sources[1][at].bits == _ONE and _is_never_negative(sources[0][at], 3):
        return True
    if op is ops.FMUL or op is ops.SELECT or op is ops.FMIN or op is ops.FMAX:
        return _is_fraction(sources[0][at], depth - 1) and _is_fraction(sources[1][at], depth - 1)
    return False


def _is_never_negative(lane: Lane, depth: int) -> bool:
    op, sources, at = lane.value.op, lane.value.sources, lane.component
    if op is ops.CONSTANT:
        return lane.bits < SIGN
    if depth and (op is ops.FMUL or op is ops.FADD or op is ops.FMAD):
        return all(_is_never_negative(lanes[at], depth - 1) for lanes in sources)
    return op in _MAGNITUDES or op in _FRACTIONS


def arccosine(match: Match) -> list[Lane] | None:
    return compute(match, ops.ACOS, [match.lanes(X)]) if _same_magnitude(match, A, X) else None


def arccosine_of_magnitude(match: Match) -> list[Lane] | None:
    """FXC leaves out the part for negative numbers if it can. With `abs`, that part may follow."""
    lanes = match.lanes(X)
    if all(lane.value.op is not ops.FABS and _is_never_negative(lane, 3) for lane in lanes):
        return compute(match, ops.ACOS, [lanes])
    return None


def arctangent(match: Match) -> list[Lane] | None:
    return compute(match, ops.ATAN, [match.lanes(X)]) if _same_magnitude(match, A, X) else None


def arctangent_of_two(match: Match) -> list[Lane] | None:
    if _same_magnitude(match, A, X) and _same_magnitude(match, B, Y):
        return compute(match, ops.ATAN2, [match.lanes(Y), match.lanes(X)])
    return None


def _same_magnitude(match: Match, one: Pattern, other: Pattern) -> bool:
    """Whether the two variables stand for the same lanes, apart from signs."""
    pairs = zip(match.lanes(one), match.lanes(other), strict=True)
    return all(is_same(left, right, False) or is_same(left, right, True) for left, right in pairs)


def difference(match: Match) -> list[Lane] | None:
    """Any constant is the negative of another, but only a positive one is worth subtracting."""
    subtrahend = match.lanes(Y)
    if any(lane.bits & SIGN for lane in subtrahend):
        return None
    return compute(match, ops.FSUB, [match.lanes(X), subtrahend])


def constant_modulus(match: Match) -> list[Lane] | None:
    divisors = match.lanes(J)
    for at, reciprocal in enumerate(match.lanes(K)):
        divisor = bits_as_float(divisors[at].bits)
        if not 1e-30 < abs(divisor) < 1e30 or float_bits(1 / divisor) != reciprocal.bits:
            return None
    return compute(match, ops.MOD, [match.lanes(X), divisors])


def clamp(op: Operation, match: Match) -> list[Lane] | None:
    """WGSL rejects constant ends that cross, and may take a median of floats whose ends do."""
    inner, low, high = match.lanes(X), match.lanes(A), match.lanes(B)
    if is_constant(inner):
        inner, low = low, inner
    for at in range(len(low)):
        if is_constant([low[at], high[at]]):
            if not _are_in_order(op, low[at].bits, high[at].bits):
                return None
        elif op is ops.FCLAMP:
            return None
    return compute(match, op, [inner, low, high])


def _are_in_order(op: Operation, low: int, high: int) -> bool:
    if op is ops.FCLAMP:
        are_normal = survives_as_float(low) and survives_as_float(high)
        return are_normal and bits_as_float(low) <= bits_as_float(high)
    return low <= high if op is ops.UCLAMP else low ^ SIGN <= high ^ SIGN


def smoothstep(match: Match) -> list[Lane] | None:
    """WGSL leaves equal ends open. Metal and SPIR-V, to which naga hands it, also falling ones."""
    low, high = match.lanes(A), match.lanes(B)
    is_rising = is_constant(low + high) and all(
        low[at] is not high[at] and _are_in_order(ops.FCLAMP, low[at].bits, high[at].bits)
        for at in range(len(low))
    )
    op = ops.SMOOTHSTEP if is_rising else ops.SMOOTHSTEP_ANY
    return compute(match, op, [low, high, match.lanes(X)])


def smoothstep_of_fraction(match: Match) -> list[Lane] | None:
    ramp = match.lanes(X)
    if is_constant(ramp) or not all(_is_fraction(lane, 3) for lane in ramp):
        return None
    ends = [[match.constant(bits)] * len(ramp) for bits in (0, _ONE)]
    return compute(match, ops.SMOOTHSTEP, [*ends, ramp])


def smoothstep_from_slope(match: Match) -> list[Lane] | None:
    return _smoothstep(match, match.lanes(J), [lane.bits for lane in match.lanes(K)])


def smoothstep_from_zero(match: Match) -> list[Lane] | None:
    slopes = [lane.bits for lane in match.lanes(K)]
    return _smoothstep(match, [match.zero] * len(slopes), slopes)


def _smoothstep(match: Match, low: list[Lane], slopes: list[int]) -> list[Lane] | None:
    """Of constant ends, FXC leaves only the first and one over their distance."""
    high: list[Lane] = []
    for at, lane in enumerate(low):
        end = _other_end(bits_as_float(lane.bits), bits_as_float(slopes[at]))
        if end is None or not (survives_as_float(lane.bits) and survives_as_float(end)):
            return None
        high.append(match.constant(end))
    op = ops.SMOOTHSTEP if max(slopes) < SIGN else ops.SMOOTHSTEP_ANY
    return compute(match, op, [low, high, match.lanes(X)])


def _other_end(start: float, slope: float) -> int | None:
    """The bits of the shortest decimal that gives the slope."""
    if not (abs(start) < 1e30 and 1e-30 < abs(slope) < 1e30):
        return None
    for decimals in range(9):
        end = float_bits(round(start + 1 / slope, decimals) + 0.0)
        if abs((bits_as_float(end) - start) * slope - 1) < _SLOPE_ERROR:
            return end
    return None


def quotient(match: Match) -> list[Lane] | None:
    return _divide(match, match.lanes(Y))


def shifted_quotient(match: Match) -> list[Lane] | None:
    return _divide(match, [match.constant(1 << (lane.bits & 31)) for lane in match.lanes(K)])


def _divide(match: Match, magnitudes: list[Lane]) -> list[Lane] | None:
    """X and `magnitudes` must be those of A and B, which are in either order."""
    dividends, divisors = match.lanes(A), match.lanes(B)
    for at, magnitude in enumerate(match.lanes(X)):
        if not _is_magnitude(magnitude, dividends[at]):
            dividends[at], divisors[at] = divisors[at], dividends[at]
        if not (
            _is_magnitude(magnitude, dividends[at]) and _is_magnitude(magnitudes[at], divisors[at])
        ):
            return None
    return compute(match, ops.IDIV, [dividends, divisors])


def remainder(match: Match) -> list[Lane] | None:
    return _take_remainder(match, match.lanes(Y))


def masked_remainder(match: Match) -> list[Lane] | None:
    masks = [lane.bits for lane in match.lanes(K)]
    if any(mask & (mask + 1) or mask >= SIGN for mask in masks):
        return None
    return _take_remainder(match, [match.constant(mask + 1) for mask in masks])


def _take_remainder(match: Match, magnitudes: list[Lane]) -> list[Lane] | None:
    dividends, divisors = match.lanes(A), []
    for at, magnitude in enumerate(match.lanes(X)):
        divisor = magnitudes[at]
        if divisor.value.op is ops.IABS:
            divisor = divisor.value.sources[0][divisor.component]
        if not (_is_magnitude(magnitude, dividends[at]) and _is_magnitude(magnitudes[at], divisor)):
            return None
        divisors.append(divisor)
    return compute(match, ops.IMOD, [dividends, divisors])


def _is_magnitude(magnitude: Lane, signed: Lane) -> bool:
    if magnitude.value.op is ops.IABS:
        inner = magnitude.value.sources[0][magnitude.component]
        if signed.value.op is ops.INEG and not is_same(inner, signed, False):
            signed = signed.value.sources[0][signed.component]
        return is_same(inner, signed, False)
    expected = -signed.bits & ONES if signed.bits & SIGN else signed.bits
    return is_constant([magnitude, signed]) and magnitude.bits == expected
