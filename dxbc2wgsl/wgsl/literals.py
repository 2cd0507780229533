"""Constants as WGSL literals."""

import struct
from functools import lru_cache
from typing import Final

from dxbc2wgsl.ir.types import BOOL, F32, I32

_WORD: Final = struct.Struct("<I")
_FLOAT: Final = struct.Struct("<f")
_LARGEST_FLOAT: Final = 0x7F7FFFFF


@lru_cache(maxsize=4096)
def _float(bits: int) -> str:
    if bits & 0x7FFFFFFF == _LARGEST_FLOAT:  # its shortest decimal would overflow in WGSL
        return "-" * (bits >> 31) + "3.4028234e38"
    packed = _WORD.pack(bits)
    number: float = _FLOAT.unpack(packed)[0]
    for pattern in ("%.6g", "%.7g", "%.8g"):
        shorter = float(pattern % number)
        if abs(shorter) < 3.4028234e38 and _FLOAT.pack(shorter) == packed:
            return repr(shorter)
    return repr(float(f"{number:.9g}"))


def literal(bits: int, type: int) -> str:
    if type == F32:
        return _float(bits)
    if type == BOOL:
        return "true" if bits else "false"
    if type == I32:
        if bits == 0x80000000:
            return "i32(-2147483648)"
        return str(bits - (bits >> 31 << 32)) + "i"
    return str(bits) + "u" if bits < 0xFFFF else hex(bits) + "u"
