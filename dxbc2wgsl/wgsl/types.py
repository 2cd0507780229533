"""How WGSL spells types and constants."""

from typing import Final

from librt.strings import StringWriter
from librt.vecs import vec
from mypy_extensions import i64

from dxbc2wgsl.datatypes import ATOMIC, F32, I32, Array, DataType, Matrix, Numeric, Struct
from dxbc2wgsl.ir.simplify import bits_as_float, float_bits
from dxbc2wgsl.ir.types import BOOL

# By type, which is a bit flag, and then by width.
_SCALARS: Final = ["", "f32", "i32", "", "u32", "", "", "", "bool"]
_SUFFIXES: Final = ["", "f", "i", "", "u", "", "", "", "<bool>"]
_NAMES: Final = vec[str](
    [
        scalar if width < 2 else f"vec{width}{suffix}"
        for scalar, suffix in zip(_SCALARS, _SUFFIXES, strict=True)
        for width in range(5)
    ]
)
_MATRICES: Final = [f"mat{columns}x{rows}f" for columns in range(5) for rows in range(5)]


def type_name(type: i64, width: i64) -> str:
    return _NAMES[type * 5 + width]


def matrix_name(columns: i64, rows: i64) -> str:
    return _MATRICES[5 * columns + rows]


def spell_type(type: DataType) -> str:
    if isinstance(type, Array):
        element = spell_type(type.element)
        return f"array<{element}, {type.count}>" if type.count else f"array<{element}>"
    if isinstance(type, Matrix):
        return matrix_name(type.vectors, type.words)
    if type is ATOMIC:
        return "atomic<u32>"
    return type_name(type.type, type.words) if isinstance(type, Numeric) else type.name


def declare_struct(struct: Struct) -> str:
    text = StringWriter()
    text.write("struct ")
    text.write(struct.name)
    text.write(" {\n")
    for member in struct.members:
        text.write(f"  @size({member.size}) " if member.size else "  ")
        text.write(member.name)
        text.write(": ")
        text.write(spell_type(member.type))
        text.write(
            ", // not a member in the HLSL, but packed into the last row\n"
            if member.is_guest
            else ",\n"
        )
    text.write("}")
    return text.getvalue()


def function_text(head: str, body: list[str]) -> str:
    return head + " {\n  " + "\n  ".join(body) + "\n}"


def struct_text(name: str, members: list[str]) -> str:
    return f"struct {name} {{\n  " + ",\n  ".join(members) + ",\n}"


_LARGEST_FLOAT: Final = 0x7F7FFFFF
_SMALL: Final = 65  # most integers in a shader are below this, so their text is made once
_SMALL_SIGNED: Final = vec[str]([f"{number}i" for number in range(_SMALL)])
_SMALL_UNSIGNED: Final = vec[str]([f"{number}u" for number in range(_SMALL)])


# The floats that were last spelled, by a hash of their bits. A dict would take twice as long.
_SLOTS: Final = 1021
_spelled_bits: Final = vec[i64]([0] * _SLOTS)
_spelled: Final = vec[str](["0.0"] * _SLOTS)


def _float(bits: i64) -> str:
    slot = bits % _SLOTS
    if _spelled_bits[slot] == bits:
        return _spelled[slot]
    magnitude = _plain_decimal(bits & 0x7FFFFFFF) or _any_decimal(bits & 0x7FFFFFFF)
    text = "-" + magnitude if bits >> 31 else magnitude
    _spelled[slot], _spelled_bits[slot] = text, bits
    return text


def _plain_decimal(bits: i64) -> str:
    """What `_any_decimal` gives, five times as fast, for a float from 0.001 up to a million.

    In that range, a float times any power of ten that is needed is exact as a double.
    """
    if not 117 <= bits >> 23 <= 146:
        return ""
    unit = 1.0 / float(1 << 150 - (bits >> 23))  # the value of the float's last bit
    number = float(bits & 0x7FFFFF | 0x800000) * unit
    if not 0.001 <= number < 1e6:
        return ""
    scale, places = 1.0, 0
    while number * scale < 1e5:
        scale, places = scale * 10, places + 1
    while True:
        digits = round(number * scale)
        error = digits - number * scale
        # Below a power of two, floats lie twice as close.
        gap = scale * unit * (0.25 if error < 0 and not bits & 0x7FFFFF else 0.5)
        if abs(error) < gap:
            break
        scale, places = scale * 10, places + 1
    while places and digits % 10 == 0:
        digits, places = digits // 10, places - 1
    text = str(digits)
    if not places:
        return text + ".0"
    whole = len(text) - places
    return f"{text[:whole]}.{text[whole:]}" if whole > 0 else f"0.{'0' * -whole}{text}"


def _any_decimal(bits: int) -> str:
    """Returns a decimal rounded to six digits, or to as many more as give the same float back."""
    if bits == _LARGEST_FLOAT:  # its shortest decimal would overflow in WGSL
        return "3.4028234e38"
    number = bits_as_float(bits)
    for pattern in ("%.6g", "%.7g", "%.8g"):
        shorter = float(pattern % number)
        if shorter < 3.4028234e38 and float_bits(shorter) == bits:
            return repr(shorter)
    return repr(float(f"{number:.9g}"))


def literal(bits: i64, type: i64) -> str:
    if type == F32:
        return _float(bits)
    if type == BOOL:
        return "true" if bits else "false"
    if bits < _SMALL:
        return _SMALL_SIGNED[bits] if type == I32 else _SMALL_UNSIGNED[bits]
    if type == I32:
        if bits == 0x80000000:
            return "i32(-2147483648)"
        return str(bits - (bits >> 31 << 32)) + "i"
    if 0xFFFF0000 < bits < 0xFFFFFFFF:  # a small negative number, in arithmetic that wraps
        return f"u32({bits - (1 << 32)}i)"
    return str(bits) + "u" if bits < 0xFFFF else hex(bits) + "u"
