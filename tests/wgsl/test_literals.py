import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir.types import BOOL, survives_as_float
from dxbc2wgsl.wgsl.types import _any_decimal, _plain_decimal, literal


@pytest.mark.parametrize(
    ("bits", "type", "text"),
    [
        (0x3DCCCCCD, F32, "0.1"),
        (0x4B800000, F32, "16777216.0"),
        (0x7F7FFFFF, F32, "3.4028234e38"),
        (0xFF7FFFFF, F32, "-3.4028234e38"),
        (0xFFFFFFFF, I32, "-1i"),
        (0x80000000, I32, "i32(-2147483648)"),
        (255, U32, "255u"),
        (0xFFFFFFFF, U32, "0xffffffffu"),
        (0x80000000, BOOL, "true"),
    ],
)
def test_spelling(bits, type, text):
    assert literal(bits, type) == text


@settings(max_examples=2000, derandomize=True, deadline=None)
@given(st.integers(0, 2**32 - 1).filter(survives_as_float))
def test_a_float_literal_reads_back_as_its_bits(bits):
    assert struct.pack("<f", float(literal(bits, F32))) == struct.pack("<I", bits)


@pytest.mark.parametrize("bits", [1, 0x80000000, 0x807FFFFF, 0x7F800000, 0xFF800000, 0x7FC00000])
def test_negative_zero_denormals_infinities_and_nan_have_none(bits):
    assert not survives_as_float(bits)


@settings(max_examples=5000, derandomize=True, deadline=None)
@given(st.integers(117, 146), st.sampled_from([0, 1, 2**23 - 1]) | st.integers(0, 2**23 - 1))
def test_the_quick_way_to_a_decimal_agrees_with_the_general_one(exponent, fraction):
    bits = exponent << 23 | fraction
    assert _plain_decimal(bits) in ("", _any_decimal(bits))
    assert _plain_decimal(bits) or exponent in (117, 146)
