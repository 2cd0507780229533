"""How far a result may be from the model's, by Direct3D's rules and by what each mode promises."""

import numpy as np

from tests.support.arithmetic import RULES, evaluate, floats, flush

# Section 22.10 gives 2^-21 for the transcendentals; WGSL allows exp2 a little more as |x| grows.
RELATIVE_ERROR = {"div": 2.0**-22, "sqrt": 2.0**-22, "rcp": 2.0**-21, "rsq": 2.0**-21}
RELATIVE_ERROR |= {"log": 2.0**-21, "exp": 2.0**-21}
SUMS_OF_PRODUCTS = {"mad", "dp2", "dp3", "dp4"}


def _size_of_terms(name, operands):
    terms = abs(operands[0] * operands[1])
    if name == "mad":
        return terms + abs(operands[2])
    return terms[..., : int(name[2])].sum(-1, keepdims=True).repeat(4, -1)


def _unpromised(name, operands, expected, exact, foldable):
    """Where WGSL lets a driver rewrite the expression as if no value were infinite or NaN."""
    values = [floats(words).astype(float) for words in operands]
    free = np.zeros(expected.shape, bool)
    if name in SUMS_OF_PRODUCTS:  # whether a partial sum overflows depends on the order
        free |= _size_of_terms(name, values) > 3e38
    if name.startswith("dp"):  # a * y + b * y may become (a + b) * y
        largest = np.maximum(*map(abs, values))[..., : int(name[2])]
        free |= largest.max(-1, keepdims=True) > 1e38
    if name in ("exp", "log") and not exact:  # SwiftShader's log2(0) is -127
        free |= np.isnan(floats(expected)) | (name == "log") & np.isinf(floats(expected))
    if name == "div":  # may be a * (1 / b), where 1 / b is flushed (22.10.2)
        free |= np.isfinite(values[1]) & (abs(values[1]) > 2.0**126)
    if foldable and name in SUMS_OF_PRODUCTS | {"mul", "div"}:  # to 0 for x * 0, 1 for x / x
        free |= np.isnan(floats(expected))
    if foldable and name == "div":
        free |= floats(flush(operands[1])) == 0
    return free


def _allowed_error(name, operands, wanted):
    if name == "sincos":
        return np.where(abs(operands[0]) <= 100 * np.pi, 0.0008, np.inf)
    if name in SUMS_OF_PRODUCTS:  # may be summed in any order, and each product may be flushed
        return _size_of_terms(name, operands) * 2.0**-22 + 4 * 2.0**-126
    if name in ("itof", "utof"):  # rounding to nearest is recommended, not required (22.13.5)
        return np.where(abs(wanted) >= 2**24, abs(wanted) * 2.0**-23, 0)
    floor = 1 if name == "log" else 0
    return RELATIVE_ERROR.get(name, 0) * np.maximum(abs(wanted), floor)


def _agrees(name, which, operands, actual, expected):
    if name == "f32tof16":  # any NaN will do
        is_nan = (actual & 0x7FFF > 0x7C00) & (actual <= 0xFFFF)
        return np.where(expected & 0x7FFF > 0x7C00, is_nan, actual == expected)
    if RULES[name].results[which] != "f":
        return actual == expected
    # Compared as numbers: WGSL does not promise the sign of a zero.
    got, wanted = floats(actual).astype(float), floats(expected).astype(float)
    error = _allowed_error(name, [floats(words).astype(float) for words in operands], wanted)
    close = np.isfinite(wanted) & (abs(got - wanted) <= error)
    return close | (got == wanted) | np.isnan(got) & np.isnan(wanted)


def acceptable(name, which, operands, actual, exact, foldable):
    """For each lane of destination `which`, whether `actual` is a result that may be given.

    `foldable` says that the driver can see a constant operand, or the same one twice.
    """
    flushing = [(True, True)]
    if not exact:
        flushing += [(False, False), (True, False), (False, True)]
    elif name in ("min", "max"):
        flushing += [(False, False)]
    good = np.zeros(actual.shape, bool)
    with np.errstate(all="ignore"):
        for sources, results in flushing:
            expected = evaluate(name, *operands, flush_sources=sources, flush_results=results)
            good |= _agrees(name, which, operands, actual, expected[which])
            good |= _unpromised(name, operands, expected[which], exact, foldable)
            if not exact and RULES[name].results[which] == "f":
                good |= (floats(flush(actual)) == 0) & (floats(expected[which]) == 0)
            if good.all():
                break
    return good
