"""The idioms: what FXC makes of an HLSL function, and the operation that stands for it.

A built-in of WGSL is used only where WGSL defines it to give the same result, to rounding, for all
inputs on which the instructions are defined. Elsewhere the operation is a function of ours with
the instructions' own arithmetic. The first row that matches wins, and sees the results of others.
"""

from collections.abc import Callable
from functools import partial
from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import Lanes
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.passes.idioms import scalars, vectors
from dxbc2wgsl.passes.idioms.matching import Match
from dxbc2wgsl.passes.idioms.patterns import (
    A,
    B,
    J,
    K,
    Pattern,
    U,
    V,
    X,
    Y,
    call,
    component,
    integer,
    real,
    shared,
)

# A function may look further at what was matched, and decline by returning no lanes.
Replacement = Pattern | Callable[[Match], Lanes]

ZERO: Final = real(0.0)
HALF: Final = real(0.5)
ONE: Final = real(1.0)
TWO: Final = real(2.0)
LOG2_E: Final = real(1.442695)
LN_2: Final = real(0.6931472)
PI: Final = real(3.1415927)
HALF_PI: Final = real(1.5707964)
SIGN_BIT: Final = integer(0x80000000)

absolute: Final = partial(call, ops.FABS)
dot: Final = partial(call, ops.DOT)
exp: Final = partial(call, ops.EXP)
exp2: Final = partial(call, ops.EXP2)
log2: Final = partial(call, ops.LOG2)
sqrt: Final = partial(call, ops.SQRT)
less: Final = partial(call, ops.FLT)
at_least: Final = partial(call, ops.FGE)
select: Final = partial(call, ops.SELECT)  # if false, if true, condition


def _cubic(t: Pattern) -> Pattern:
    return (t * real(-2.0) + real(3.0)) * (t * t)


def _hermite(ramp: Pattern) -> Pattern:
    return _cubic(shared(0, call(ops.SATURATE, ramp)))


def _polynomial(x: Pattern, *coefficients: float) -> Pattern:
    result = real(coefficients[0])
    for coefficient in coefficients[1:]:
        result = result * x + real(coefficient)
    return result


def _arctangent(y: Pattern, x: Pattern) -> Pattern:
    """The pattern of FXC's `atan2`, for arguments that are not negative."""
    ratio = shared(0, ONE / call(ops.FMAX, y, x) * call(ops.FMIN, y, x))
    square = shared(1, ratio * ratio)
    factor = shared(2, _polynomial(square, 0.0208351, -0.085133, 0.180141, -0.3302995, 0.999866))
    angle = factor * ratio
    return angle + select(ZERO, angle * real(-2.0) + HALF_PI, less(x, y))


def _is_negative(x: Pattern) -> Pattern:
    return less(x, -x)


def _by_sign(magnitude: Pattern, divisor: Pattern) -> Pattern:
    """The pattern of `magnitude`, negated unless X and the divisor have the same sign."""
    return select(-magnitude, magnitude, at_least(X * divisor, -(X * divisor)))


def _with_sign(magnitude: Pattern, test: Pattern) -> Pattern:
    return select(magnitude, call(ops.INEG, magnitude), call(ops.AND, test, SIGN_BIT))


def _clamp(smaller: Operation, larger: Operation, op: Operation) -> tuple[Pattern, Replacement]:
    return call(smaller, call(larger, X, A), B), partial(scalars.clamp, op)


def _fwidth(ddx: Operation, ddy: Operation, op: Operation) -> tuple[Pattern, Replacement]:
    return absolute(call(ddx, X)) + absolute(call(ddy, X)), call(op, X)


def _arccosine(x: Pattern) -> Pattern:
    """The pattern of FXC's `acos`, for an argument that is not negative."""
    return sqrt(ONE - x) * _polynomial(x, -0.0187293, 0.074261, -0.2121144, 1.5707288)


# FXC drops the minus sign of `abs(-x)`, so in these patterns A is X or -X, and B is Y or -Y.
_ACOS: Final = _arccosine(absolute(A))
_ATAN: Final = shared(3, _arctangent(absolute(A), ONE))
_ATAN2: Final = shared(
    3, _arctangent(absolute(B), absolute(A)) + select(ZERO, -PI, _is_negative(X))
)
_LARGER: Final = call(ops.FMAX, Y, X)
_SIGNS_DIFFER: Final = call(
    ops.AND, _is_negative(call(ops.FMIN, Y, X)), at_least(_LARGER, -_LARGER)
)
_SIGN_OF_X: Final = call(ops.AND, X, SIGN_BIT)
_FRACTION: Final = call(ops.FRACT, absolute(X))
_REFRACTS: Final = shared(0, call(ops.LERP, ONE, dot(U, V) * dot(U, V), X * X))
_REFRACTED: Final = -((sqrt(_REFRACTS) + X * dot(U, V)) * component(V)) + X * component(U)

# These are `refract` with a constant ratio K, whose square is J.
_BENDS: Final = shared(0, ONE - (ONE - dot(U, V) * dot(U, V)) * J)
_BENT: Final = -((sqrt(_BENDS) + K * dot(U, V)) * component(V)) + K * component(U)

# Every form of `smoothstep` ends in this polynomial.
CUBIC: Final = _cubic(X)
UNIT_SMOOTHSTEP: Final = call(ops.SMOOTHSTEP, ZERO, ONE, X)

FLOAT_IDIOMS: Final[list[tuple[Pattern, Replacement]]] = [
    (call(ops.FADD, X, X), X * TWO),
    (call(ops.RSQ, dot(U, U)) * component(U), vectors.normalize),
    (dot(U, V), vectors.doubled_dot),
    (sqrt(dot(U, U)), vectors.length),
    (A * B - X * Y, vectors.cross),
    (-(dot(U, V) * TWO * component(V)) + component(U), vectors.reflect),
    (select(ZERO, _REFRACTED, at_least(_REFRACTS, ZERO)), vectors.refract),
    (select(ZERO, _BENT, at_least(_BENDS, ZERO)), vectors.refract_by_constant),
    (_BENT, vectors.refract_without_test),
    (exp2(log2(X) * Y), call(ops.POW, X, Y)),
    (exp2(LOG2_E * X), exp(X)),
    (exp2(-LOG2_E * X), exp(-X)),
    (log2(X) * LN_2, call(ops.LOG, X)),
    (log2(X) * Y * LN_2, call(ops.LOG, X) * Y),
    ((exp(X) - exp(-X)) * HALF, call(ops.SINH, X)),
    ((exp(-X) + exp(X)) * HALF, call(ops.COSH, X)),
    (ONE / (exp(X) + exp(-X)) * (exp(X) - exp(-X)), call(ops.TANH, X)),
    (call(ops.SIN, X) / call(ops.COS, X), call(ops.TAN, X)),
    (select(ZERO, _ACOS * real(-2.0) + PI, _is_negative(X)) + _ACOS, scalars.arccosine),
    (_arccosine(X), scalars.arccosine_of_magnitude),
    (HALF_PI - call(ops.ACOS, X), call(ops.ASIN, X)),
    (select(_ATAN, -_ATAN, _is_negative(call(ops.FMIN, X, ONE))), scalars.arctangent),
    (select(_ATAN2, -_ATAN2, _SIGNS_DIFFER), scalars.arctangent_of_two),
    (real(57.29578) * X, call(ops.DEGREES, X)),
    (real(0.017453292) * X, call(ops.RADIANS, X)),
    (_hermite(ONE / (B - A) * (X - A)), scalars.smoothstep),
    (_hermite((X - J) * K), scalars.smoothstep_from_slope),
    (_hermite(X * K), scalars.smoothstep_from_zero),
    (_hermite(X), UNIT_SMOOTHSTEP),
    (CUBIC, scalars.smoothstep_of_fraction),
    ((B - A) * X + A, scalars.mix),
    ((B + A) * X - A, scalars.mix_from_negative),
    ((-B - A) * X + A, scalars.mix_to_negative),
    (call(ops.FMIN, call(ops.FMAX, X, ZERO), ONE), call(ops.SATURATE, X)),
    _clamp(ops.FMIN, ops.FMAX, ops.FCLAMP),
    (call(ops.ISUB, less(X, ZERO), less(ZERO, X)), call(ops.SIGN_AS_INTEGER, X)),
    (call(ops.ITOF, call(ops.SIGN_AS_INTEGER, X)), call(ops.FSIGN, X)),
    (select(-_FRACTION, _FRACTION, at_least(X, -X)), call(ops.SIGNED_FRACT, X)),
    (call(ops.SIGNED_FRACT, X / Y) * Y, call(ops.FMOD, X, Y)),
    (_by_sign(Y, Y) * call(ops.FRACT, ONE / _by_sign(Y, Y) * X), call(ops.MOD, X, Y)),
    (call(ops.FRACT, _by_sign(K, J) * X) * _by_sign(J, J), scalars.constant_modulus),
    _fwidth(ops.DDX, ops.DDY, ops.FWIDTH),
    _fwidth(ops.DDX_COARSE, ops.DDY_COARSE, ops.FWIDTH_COARSE),
    # Shader models 1 to 3 have no square root.
    (call(ops.SAFE_RCP, call(ops.SAFE_RSQ, dot(U, U))), vectors.length),
    (call(ops.SAFE_RCP, call(ops.SAFE_RSQ, X)), sqrt(absolute(X))),
    # What FXC writes without optimisation.
    (call(ops.FMAX, -X, X), absolute(X)),
    (call(ops.FADD, -Y, X), scalars.difference),
]

# These change no bit, so they also hold for `exact` and `precise`.
EXACT_IDIOMS: Final[list[tuple[Pattern, Replacement]]] = [
    (select(ZERO, ONE, X), call(ops.BOOL_TO_FLOAT, X)),
    (select(ZERO, integer(1), X), call(ops.BOOL_TO_INT, X)),
    (call(ops.IMAX, call(ops.INEG, X), X), call(ops.IABS, X)),
    (call(ops.ISUB, call(ops.ILT, X, ZERO), call(ops.ILT, ZERO, X)), call(ops.ISIGN, X)),
    _clamp(ops.IMIN, ops.IMAX, ops.ICLAMP),
    _clamp(ops.UMIN, ops.UMAX, ops.UCLAMP),
    (_with_sign(call(ops.UDIV, X, Y), call(ops.XOR, A, B)), scalars.quotient),
    (_with_sign(call(ops.USHR, X, K), call(ops.XOR, A, B)), scalars.shifted_quotient),
    (_with_sign(call(ops.UMOD, X, Y), A), scalars.remainder),
    (_with_sign(call(ops.AND, X, K), A), scalars.masked_remainder),
    (
        select(integer(0xFFFFFFFF), call(ops.ISUB, integer(31), call(ops.FIRSTBIT_HI, X)), X),
        call(ops.HIGHEST_BIT, X),
    ),
    (call(ops.OR, X, Y), vectors.any_of),
    (call(ops.AND, X, Y), vectors.all_of),
    # What FXC writes without optimisation.
    (call(ops.IADD, call(ops.INEG, Y), X), call(ops.ISUB, X, Y)),
    (select(A, B, call(ops.INE, _SIGN_OF_X, ZERO)), select(A, B, _SIGN_OF_X)),
]
