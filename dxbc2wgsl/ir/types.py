"""Scalar types, and the rules by which an operation gets or asks for one. All are bit flags."""

from typing import Final

from mypy_extensions import i64

from dxbc2wgsl.datatypes import F32 as F32
from dxbc2wgsl.datatypes import I32 as I32
from dxbc2wgsl.datatypes import U32 as U32

NOTHING: Final = 0
BOOL: Final = 8  # as a source: whether any bit is set

# Results whose type is inferred.
MOVED: Final = 16  # bits pass through unchanged
INTEGER: Final = 32  # the same bits for either sign
LOGIC: Final = 64  # bool if every source is, else an integer
LOADED: Final = 128  # the layout declares it as its uses ask
TEXEL: Final = 2048  # as a result or a source: the texture's own type

# Sources whose type is not fixed.
SAME: Final = 256  # the result's type
EITHER_SIGN: Final = 512
STORED: Final = 1024  # the type of the memory

CONCRETE: Final = F32 | I32 | U32 | BOOL
INFERRED: Final = MOVED | INTEGER | LOGIC


def type_for_uses(wanted: i64, declared: i64 = NOTHING) -> i64:
    """The type for bits that are read as `wanted`. It is f32 only if all uses read a float."""
    if wanted == F32 or (not wanted and declared):
        return wanted or declared
    if declared & wanted & (I32 | U32):
        return declared
    return I32 if (wanted & (I32 | U32) or declared) == I32 else U32


def survives_as_float(bits: i64) -> bool:
    """Whether f32 keeps these bits. WGSL may change a NaN, an infinity, a denormal or -0."""
    return bits == 0 or 0 < bits >> 23 & 255 < 255
