"""The assembler's operands: from text to tokens."""

import re
import struct
from functools import lru_cache

from dxbc2wgsl.dxbc import instructions as p
from dxbc2wgsl.dxbc.registers import REGISTERS
from dxbc2wgsl.dxbc.spelling import PRECISIONS

KINDS = {register.prefix.lower(): kind for kind, register in REGISTERS.items()} | {"l": p.LABEL}
_VECTORS = {p.TEMP, p.INPUT, p.OUTPUT, p.INDEXABLE_TEMP, p.CONSTANT_BUFFER}
# The values that fxc gives no components, in an instruction and in a declaration.
_NO_COMPONENTS = [{p.NULL}, {p.THREAD_INDEX_IN_GROUP, p.OUTPUT_COVERAGE, p.CONSTANT_BUFFER}]
_REGISTER = re.compile(r"([A-Za-z]+)(\d*)(\[.*\])?(?:\.([xyzw]{1,4}))?")
_NOTE = re.compile(r"\s*\{\s*(\w+)[^{}]*\}(?=[^\]]*$)")
_SEPARATED = re.compile(r"(?:[^,(]|\([^)]*\))+")


def pack(words):
    return struct.pack(f"<{len(words)}I", *words)


def split_operands(text):
    return [part.strip() for part in _SEPARATED.findall(text)]


def literal(text):
    """The bits of a 32-bit literal."""
    try:
        return int(text, 0) & 0xFFFFFFFF
    except ValueError:
        if "#QNAN" in text:
            return 0xFFFFFFFF if text.startswith("-") else 0x7FC00000
        return struct.unpack("<I", struct.pack("<f", _float(text)))[0]


def _float(text):
    return float(re.sub(r"1\.#(IND|QNAN)0+", "nan", text.replace("1.#INF00", "inf")))


def _double(text):
    """`1.5l`, or the 64 bits in hexadecimal."""
    text = text.strip().removesuffix("l")
    if text.startswith("0x"):
        return struct.pack("<Q", int(text, 16))
    return struct.pack("<d", _float(text))


@lru_cache(maxsize=1 << 16)
def operand(text, is_written, declaring=False):
    extension = 0
    for note in _NOTE.findall(text):
        extension |= 1 << 17 if note == "nonuniform" else PRECISIONS.index(note) << 14
    text = _NOTE.sub("", text)
    if text.startswith("-"):
        text, extension = text[1:], extension | p.NEGATE << 6
    if text.startswith("|"):
        text, extension = text[1:-1], extension | p.ABSOLUTE << 6

    if text.startswith("l("):
        values = [literal(value) for value in text[2:-1].split(",")]
        if len(values) > 1:
            values += [0] * (4 - len(values))
        token, body = p.IMMEDIATE32 << 12 | min(len(values), 2), pack(values)
    elif text.startswith("d("):
        body = b"".join(map(_double, text[2:-1].split(",")))
        token = p.IMMEDIATE64 << 12 | len(body) // 8
    else:
        token, body = _register(text, is_written, declaring)
    return pack([token | 1 << 31, extension | 1] if extension else [token]) + body


def _register(text, is_written, declaring):
    prefix, number, brackets, letters = _REGISTER.fullmatch(text).groups()
    kind = KINDS[prefix.lower()]
    lanes = ["xyzw".index(letter) for letter in letters or ""]
    if not lanes and kind in _VECTORS and not declaring:
        lanes = [0, 1, 2, 3]
    if not lanes:
        token = int(REGISTERS[kind].use != 0 and kind not in _NO_COMPONENTS[declaring])
    elif is_written:
        token = 2 | sum(16 << lane for lane in set(lanes))
    elif len(lanes) == 1:
        token = 2 | 2 << 2 | lanes[0] << 4
    else:
        lanes += lanes[-1:] * (4 - len(lanes))
        token = 2 | 1 << 2 | sum(lane << 4 + 2 * at for at, lane in enumerate(lanes))

    indices = ([number] if number else []) + _bracketed(brackets or "")
    token |= kind << 12 | len(indices) << 20
    body = b""
    for position, index in enumerate(indices):
        if re.fullmatch(r"\s*\d+\s*", index):
            body += pack([int(index)])
            continue
        register, base = re.fullmatch(r"\s*(.*?)(?:\s*\+\s*(-?\d+))?\s*", index).groups()
        base = int(base or 0) & 0xFFFFFFFF
        token |= (3 if base else 2) << 22 + 3 * position
        body += (pack([base]) if base else b"") + operand(register, False)
    return token, body


def _bracketed(text):
    """What each outermost pair of square brackets holds."""
    parts, depth, start = [], 0, 0
    for at, character in enumerate(text):
        if character == "[":
            start = start if depth else at + 1
            depth += 1
        elif character == "]":
            depth -= 1
            if not depth:
                parts.append(text[start:at])
    return parts
