"""Operands that stress double arithmetic, and what IEEE 754 makes of them."""

import itertools
import math
from fractions import Fraction

import numpy as np

_SIZES = [
    *(0.0, 5e-324, 1.5e-323, 2.225073858507201e-308, 2.2250738585072014e-308, 2.0**-537),
    *(2.0**-150, 2.0**-149, 1.5 * 2.0**-149, 2.0**-126 - 2.0**-150, 2.0**-53, 0.1, 0.5),
    *(1 - 2.0**-53, 1.0, 1 + 2.0**-52, 1 + 2.0**-24, 1 + 3 * 2.0**-24, 1.5, 3.0, 2.0**31 - 0.5),
    *(2.0**31, 2.0**31 + 1, 2.0**32 - 0.5, 2.0**32, 2.0**53, 2.0**128 - 2.0**103, 2.0**970),
    *(1.7976931348623157e308, math.inf, math.nan),
]
# The last is a NaN with only its low word to say so.
EDGES = np.concatenate(
    [_SIZES, np.negative(_SIZES), np.array([0x7FF0_0000_0000_0001], np.uint64).view(np.float64)]
)


def operands(count, seed=0):
    """Rows of three doubles: pairs of edge values, then `count` of each random kind."""
    rng = np.random.default_rng(seed)

    def doubles(exponents, sparse=False):
        bits = rng.integers(0, 2**64, exponents.shape, dtype=np.uint64)
        if sparse:  # long runs of zeros or ones make ties and carries likely
            run = (np.uint64(1) << rng.integers(0, 53, bits.shape, dtype=np.uint64)) - np.uint64(1)
            bits = np.where(rng.random(bits.shape) < 0.5, bits & ~run, bits | run)
        field = np.clip(exponents, 0, 2046).astype(np.uint64) << np.uint64(52)
        return (bits & np.uint64(0x800F_FFFF_FFFF_FFFF) | field).view(np.float64)

    def near(centres, spread):
        return np.array(centres) + rng.integers(-spread, spread + 1, (count, 3))

    pairs = np.array(list(itertools.product(EDGES, repeat=2)))
    special = [0.0, -0.0, 5e-324, -1.0, 1.7976931348623157e308, math.inf, -math.inf, math.nan]
    kinds = [
        np.column_stack([pairs, rng.choice(EDGES, len(pairs))]),
        np.array(list(itertools.product(special, repeat=3))),
        doubles(near([1023] * 3, 1023)),
    ]
    for sparse in (False, True):
        kinds.append(doubles(near([1023] * 3, 2), sparse))
        kinds.append(doubles(near([1023] * 3, 60), sparse))
        kinds.append(doubles(near([0, 0, 0], 8), sparse))  # denormal sums
        kinds.append(doubles(near([0, 1023, 0], 40), sparse))  # denormal products and quotients
        kinds.append(doubles(near([2046, 1023, 2046], 3), sparse))  # overflow
        kinds.append(doubles(near([885, 1150, 1023], 16), sparse))  # the ends of a float's range
        a, b, _ = doubles(near([1023] * 3, 4), sparse).T
        kinds.append(np.column_stack([a, b, -(a * b)]))  # only the product's low half survives
        nudge = rng.integers(-4, 5, count)
        kinds.append(np.column_stack([a, (np.negative(a).view(np.int64) + nudge).view(float), b]))
    return np.concatenate(kinds)


def _fma(a, b, c):
    if not (math.isfinite(a) and math.isfinite(b)) or a == 0 or b == 0:
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def _to_integer(a, dtype):
    limits = np.iinfo(dtype)
    return np.clip(np.where(np.isnan(a), 0, a), limits.min, limits.max).astype(dtype)


def _mask(condition):
    return -condition.astype(np.int32)


def _low_word(a, dtype):
    return a.view(np.uint64).astype(np.uint32).view(dtype)


def saturate(a):
    return np.where(a > 0, np.minimum(a, 1.0), 0.0)


# A 32-bit source is the low word of the first operand.
RESULTS = {
    "dadd": lambda a, b: a + b,
    "dmul": lambda a, b: a * b,
    "ddiv": lambda a, b: a / b,
    "drcp": lambda a: 1 / a,
    "dfma": lambda a, b, c: np.array(list(map(_fma, a.tolist(), b.tolist(), c.tolist()))),
    "dmin": lambda a, b: np.where((a < b) | np.isnan(b), a, b),
    "dmax": lambda a, b: np.where((a >= b) | np.isnan(b), a, b),
    "deq": lambda a, b: _mask(a == b),
    "dne": lambda a, b: _mask(a != b),
    "dlt": lambda a, b: _mask(a < b),
    "dge": lambda a, b: _mask(a >= b),
    "dtof": lambda a: a.astype(np.float32),
    "dtoi": lambda a: _to_integer(a, np.int32),
    "dtou": lambda a: _to_integer(a, np.uint32),
    "ftod": lambda a: _low_word(a, np.float32).astype(np.float64),
    "itod": lambda a: _low_word(a, np.int32).astype(np.float64),
    "utod": lambda a: _low_word(a, np.uint32).astype(np.float64),
}


def assert_same_bits(got, wanted, rows):
    """Any NaN stands for any other."""
    words = f"u{wanted.itemsize}"
    same = (got.view(words) == wanted.view(words)) | (np.isnan(got) & np.isnan(wanted))
    wrong = [
        ([float(x).hex() for x in rows[n]], float(got[n]).hex(), float(wanted[n]).hex())
        for n in np.flatnonzero(~same)[:5]
    ]
    assert not wrong, f"{np.count_nonzero(~same)} differ, as (operands, got, wanted): {wrong}"
