"""Operands and literals as fxc's listings write them."""

import math
import struct
from typing import Final

from dxbc2wgsl.dxbc import instructions as p
from dxbc2wgsl.dxbc.instructions import Operand
from dxbc2wgsl.dxbc.registers import RANGED, REGISTERS
from dxbc2wgsl.dxbc.spelling import PRECISIONS

# How a literal is shown, which depends on the instruction that holds it.
AS_FLOAT: Final = 0
AS_INTEGER: Final = 1
AS_GUESSED: Final = 2
EXACT: Final = 4  # added to any of those, for text that assembles to the same bits


def components(mask: int) -> str:
    return "".join([letter for lane, letter in enumerate("xyzw") if mask >> lane & 1])


def precision(operand: Operand) -> int:
    return operand.extension >> 14 & 7


def format_operand(operand: Operand, style: int, ranged: bool, used_as: int | None = None) -> str:
    """An operand as text. `used_as` is the precision that its instruction converts it to."""
    if operand.kind == p.IMMEDIATE32:
        separator = "," if style & AS_GUESSED else ", "
        text = f"l({separator.join([format_literal(bits, style) for bits in operand.values])})"
    elif operand.kind == p.IMMEDIATE64:
        data = struct.pack(f"<{len(operand.values)}I", *operand.values)
        doubles = [_double(data[at : at + 8], style) for at in range(0, len(data), 8)]
        text = f"d({', '.join(doubles)})"
    else:
        text = format_register(operand, ranged) + _selection(operand)
    own = precision(operand)
    if used_as is not None and used_as != own:
        text += f" {{{PRECISIONS[own]} as {PRECISIONS[used_as]}}}"
    elif own:
        text += f" {{{PRECISIONS[own]}}}"
    if operand.is_nonuniform():
        text += " { nonuniform }"
    if operand.modifier & p.ABSOLUTE:
        text = f"|{text}|"
    return f"-{text}" if operand.modifier & p.NEGATE else text


def format_register(operand: Operand, ranged: bool) -> str:
    kind = operand.kind
    text = REGISTERS[kind].prefix
    if ranged and kind in RANGED:
        text = text.upper()
    all_bracketed = kind in (
        p.IMMEDIATE_CONSTANT_BUFFER,
        p.THIS,
        p.INPUT_CONTROL_POINT,
        p.OUTPUT_CONTROL_POINT,
    ) or (kind == p.INPUT and len(operand.indices) == 2)
    for position, number in enumerate(operand.indices):
        register = operand.relative[position] if operand.relative else None
        if register is not None:
            text += f"[{format_operand(register, AS_INTEGER, ranged)} + {_signed(number)}]"
        elif position or all_bracketed:
            text += f"[{number}]"
        else:
            text += str(number)
    return text


def _selection(operand: Operand) -> str:
    if operand.token & 3 != 2:
        return ""
    mode = operand.token >> 2 & 3
    if mode == 0:
        return f".{components(operand.mask)}" if operand.mask else ""
    letters = "".join(["xyzw"[lane] for lane in operand.swizzle])
    return f".{letters if mode == 1 else letters[0]}"


def format_literal(bits: int, style: int) -> str:
    looks_like_float = 0 < bits >> 23 & 255 < 255 or bits == 1 << 31
    if not style & AS_INTEGER and (looks_like_float or not style & AS_GUESSED):
        value: float = struct.unpack("<f", bits.to_bytes(4, "little"))[0]
        if not style & EXACT:
            return "-1.#IND00" if bits == 0xFFC00000 else _decimal(value)
        if math.isfinite(value):
            return _unrounded(_shortest(value))
    return str(_signed(bits)) if abs(_signed(bits)) <= 10000 else f"0x{bits:08x}"


def _double(data: bytes, style: int) -> str:
    value: float = struct.unpack("<d", data)[0]
    if not style & EXACT:
        return f"{_decimal(value)}l"
    return f"{_unrounded(value)}l" if math.isfinite(value) else f"0x{data[::-1].hex()}"


def _shortest(value: float) -> float:
    """The decimal with the fewest digits that rounds to the same 32-bit float."""
    for digits in range(1, 9):
        short = float(f"{value:.{digits}g}")
        if abs(short) < 3.4028235e38 and struct.unpack("<f", struct.pack("<f", short))[0] == value:
            return short
    return float(f"{value:.9g}")


def _unrounded(value: float) -> str:
    """A float as text, never with exactly six decimals, which the assembler takes as rounded."""
    text = repr(value)
    return text + "0" if text[-7:-6] == "." and "e" not in text else text


def _signed(bits: int) -> int:
    return bits - (bits >> 31 << 32)


def _decimal(value: float) -> str:
    if math.isfinite(value):
        return f"{value:f}"
    sign = "-" if math.copysign(1.0, value) < 0 else ""
    return f"{sign}1.#INF00" if math.isinf(value) else f"{sign}1.#QNAN0"
