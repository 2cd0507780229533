"""What each 32-bit arithmetic opcode computes, from the Direct3D 11.3 specification, chapter 22.

Nothing here comes from the translator. Operands and results are arrays of bit patterns whose last
axis is the four components.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

ONES = 0xFFFFFFFF
SIGN = 0x80000000


class Rule(NamedTuple):
    """A letter for each operand: `f` float, `i` signed, `u` unsigned, `b` a comparison's mask."""

    results: str
    sources: str
    function: Callable  # on float64 or int64 arrays


def bits(values):
    return np.asarray(values, np.float32).view(np.uint32)


def floats(words):
    return np.asarray(words, np.uint32).view(np.float32)


def flush(words):
    return np.where(words & 0x7F800000, words, words & SIGN)


def saturate(words):
    value = floats(words)
    return bits(np.where(value > 0, np.minimum(value, 1), 0))


def _each(function):
    return np.vectorize(lambda *values: function(*map(int, values)), otypes=[np.int64])


def _product(a, b):
    return (a * b).astype(np.float32).astype(np.float64)


def _dot(width):
    return lambda a, b: _product(a, b)[..., :width].sum(-1, keepdims=True).repeat(4, -1)


def _unless_nan(choose):
    return lambda a, b: np.where(np.isnan(a), b, np.where(np.isnan(b), a, choose(a, b)))


def _fraction(a):
    return np.minimum(a - np.floor(a), 1 - 2.0**-24)


def _truncate(low, high):
    return lambda a: np.clip(np.trunc(np.where(np.isnan(a), 0, a)), low, high).astype(np.int64)


def _to_half(a):
    """Rounds towards zero (3.2.2): one step back wherever rounding to nearest went outwards."""
    nearest = a.astype(np.float16)
    return nearest.view(np.uint16).astype(np.int64) - (abs(nearest.astype(np.float64)) > abs(a))


def _from_top(word):
    return 32 - word.bit_length() if word else -1


def _unsigned_field(width, offset, value):
    return value >> (offset & 31) & (1 << (width & 31)) - 1


def _signed_field(width, offset, value):
    field = _unsigned_field(width, offset, value)
    return field - ((field << 1) & (1 << (width & 31)))


def _insert(width, offset, field, base):
    mask = ((1 << (width & 31)) - 1) << (offset & 31) & ONES
    return field << (offset & 31) & mask | base & ~mask


def _masked_differences(reference, source, total):
    for shift in (0, 8, 16, 24):
        ours, theirs = reference >> shift & 255, source >> shift & 255
        total = total + np.where(ours != 0, abs(ours - theirs), 0)
    return total


def _divide(a, b):
    return [np.where(b == 0, ONES, part) for part in np.divmod(a, np.maximum(b, 1))]


RULES = {
    "add": Rule("f", "ff", np.add),
    "mul": Rule("f", "ff", np.multiply),
    "mad": Rule("f", "fff", lambda a, b, c: _product(a, b) + c),
    "div": Rule("f", "ff", np.divide),
    "dp2": Rule("f", "ff", _dot(2)),
    "dp3": Rule("f", "ff", _dot(3)),
    "dp4": Rule("f", "ff", _dot(4)),
    "min": Rule("f", "ff", _unless_nan(np.minimum)),
    "max": Rule("f", "ff", _unless_nan(np.maximum)),
    "exp": Rule("f", "f", np.exp2),
    "log": Rule("f", "f", np.log2),
    "rcp": Rule("f", "f", lambda a: 1 / a),
    "rsq": Rule("f", "f", lambda a: 1 / np.sqrt(a)),
    "sqrt": Rule("f", "f", np.sqrt),
    "frc": Rule("f", "f", _fraction),
    "round_ne": Rule("f", "f", np.rint),
    "round_ni": Rule("f", "f", np.floor),
    "round_pi": Rule("f", "f", np.ceil),
    "round_z": Rule("f", "f", np.trunc),
    "sincos": Rule("ff", "f", lambda a: [np.sin(a), np.cos(a)]),
    "eq": Rule("b", "ff", np.equal),
    "ne": Rule("b", "ff", np.not_equal),
    "lt": Rule("b", "ff", np.less),
    "ge": Rule("b", "ff", np.greater_equal),
    "ftoi": Rule("i", "f", _truncate(-(2**31), 2**31 - 1)),
    "ftou": Rule("u", "f", _truncate(0, ONES)),
    "itof": Rule("f", "i", lambda a: a),
    "utof": Rule("f", "u", lambda a: a),
    "f32tof16": Rule("u", "f", _to_half),
    "f16tof32": Rule("f", "u", lambda a: a.astype(np.uint16).view(np.float16)),
    "iadd": Rule("i", "ii", np.add),
    "ineg": Rule("i", "i", np.negative),
    "imad": Rule("i", "iii", lambda a, b, c: a * b + c),
    "umad": Rule("u", "uuu", lambda a, b, c: a * b + c),
    "imul": Rule("ii", "ii", lambda a, b: [a * b >> 32, a * b]),
    "umul": Rule("uu", "uu", lambda a, b: [a * b >> 32, a * b]),
    "udiv": Rule("uu", "uu", _divide),
    "uaddc": Rule("uu", "uu", lambda a, b: [a + b, a + b >> 32]),
    "usubb": Rule("uu", "uu", lambda a, b: [a - b, (a < b) * 1]),
    "imin": Rule("i", "ii", np.minimum),
    "imax": Rule("i", "ii", np.maximum),
    "umin": Rule("u", "uu", np.minimum),
    "umax": Rule("u", "uu", np.maximum),
    "msad": Rule("u", "uuu", _masked_differences),
    "ieq": Rule("b", "ii", np.equal),
    "ine": Rule("b", "ii", np.not_equal),
    "ilt": Rule("b", "ii", np.less),
    "ige": Rule("b", "ii", np.greater_equal),
    "ult": Rule("b", "uu", np.less),
    "uge": Rule("b", "uu", np.greater_equal),
    "and": Rule("u", "uu", np.bitwise_and),
    "or": Rule("u", "uu", np.bitwise_or),
    "xor": Rule("u", "uu", np.bitwise_xor),
    "not": Rule("u", "u", np.invert),
    "ishl": Rule("u", "uu", lambda a, count: a << (count & 31)),
    "ishr": Rule("i", "iu", lambda a, count: a >> (count & 31)),
    "ushr": Rule("u", "uu", lambda a, count: a >> (count & 31)),
    "countbits": Rule("u", "u", _each(int.bit_count)),
    "bfrev": Rule("u", "u", _each(lambda a: int(f"{a:032b}"[::-1], 2))),
    "firstbit_lo": Rule("u", "u", _each(lambda a: (a & -a).bit_length() - 1)),
    "firstbit_hi": Rule("u", "u", _each(_from_top)),
    "firstbit_shi": Rule("u", "i", _each(lambda a: _from_top(~a if a < 0 else a))),
    "ubfe": Rule("u", "uuu", _unsigned_field),
    "ibfe": Rule("i", "uui", _signed_field),
    "bfi": Rule("u", "uuuu", _insert),
    "mov": Rule("u", "u", lambda a: a),
    "movc": Rule("u", "uuu", np.where),
    "swapc": Rule("uu", "uuu", lambda c, a, b: [np.where(c, b, a), np.where(c, a, b)]),
}


def _decode(kind, words, flush_denormals):
    if kind == "f":
        return floats(flush(words) if flush_denormals else words).astype(np.float64)
    return (words.view(np.int32) if kind == "i" else words).astype(np.int64)


def _encode(kind, values, flush_denormals):
    if kind == "f":
        return flush(bits(values)) if flush_denormals else bits(values)
    return (values * ONES if kind == "b" else values & ONES).astype(np.uint32)


def evaluate(name, *operands, flush_sources=True, flush_results=True):
    """One array for each destination. Direct3D flushes denormals on both sides."""
    rule = RULES[name]
    operands = np.broadcast_arrays(*(np.asarray(words, np.uint32) for words in operands))
    with np.errstate(all="ignore"):
        kinds = zip(rule.sources, operands, strict=True)
        values = rule.function(*(_decode(kind, words, flush_sources) for kind, words in kinds))
        kinds = zip(rule.results, values if len(rule.results) > 1 else [values], strict=True)
        return [_encode(kind, value, flush_results) for kind, value in kinds]
