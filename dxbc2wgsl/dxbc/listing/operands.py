"""From an operand's text to its tokens. Text that is no operand raises a ValueError."""

import re
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from dxbc2wgsl.dxbc import instructions as p
from dxbc2wgsl.dxbc.registers import REGISTERS
from dxbc2wgsl.dxbc.spelling import PRECISIONS

KINDS: Final = {row.prefix.lower(): kind for kind, row in REGISTERS.items()} | {"l": p.LABEL}
_VECTORS: Final = {p.TEMP, p.INPUT, p.OUTPUT, p.INDEXABLE_TEMP, p.CONSTANT_BUFFER}
# The kinds of register that fxc gives no components: in an instruction, then in a declaration.
_NO_COMPONENTS: Final = {p.NULL}, {p.THREAD_INDEX_IN_GROUP, p.OUTPUT_COVERAGE, p.CONSTANT_BUFFER}
_LONGEST: Final = 512  # characters, which also bounds how deeply indices nest

_REGISTER: Final = re.compile(r"([a-z]+)(\d*) ?(\[.*\])?(?:\.([xyzw]{1,4}|[rgba]{1,4}))?")
_NOTE: Final = re.compile(r" ?\{ ?(\w+)[^{}]*\}(?=[^\]]*$)")  # such as {min16f as def32}
_SEPARATED: Final = re.compile(r"(?:[^,(]++|\([^)]*+\)?)++")
_INTEGER: Final = re.compile(r"[-+]?(\d+|0x[0-9a-f]+)")
_FLOAT: Final = re.compile(r"([-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|nan))[fl]?")
# How Microsoft's C library prints what is not a number.
_SPECIAL: Final = re.compile(r"1\.#(?:(inf)|ind|[qs]nan)0*")


def pack(words: Sequence[int]) -> bytes:
    try:
        return struct.pack(f"<{len(words)}I", *words)
    except struct.error:
        raise ValueError("a number does not fit 32 bits") from None


def place_of(word: str, names: Sequence[str], what: str) -> int:
    """The number that a word of the listing stands for."""
    for number, name in enumerate(names):
        if name.lower() == word.strip().lower():
            return number
    raise ValueError(f"{word.strip()!a:.40} is no {what}")


def split_operands(text: str) -> list[str]:
    return [part.strip() for part in _SEPARATED.findall(text)]


def literal(text: str) -> int:
    """The bits of a 32-bit literal, which is a float only if it has a point or an exponent."""
    text = text.strip().lower()
    if _INTEGER.fullmatch(text[:_LONGEST]):
        number = int(text, 16 if "x" in text else 10)
        if -(1 << 31) <= number < 1 << 32:
            return number & 0xFFFFFFFF
    elif text.startswith("-1.#qnan"):  # a mask of all ones is by far the commonest
        return 0xFFFFFFFF
    elif not 3.4028235677973366e38 <= abs(value := _float(text)) < float("inf"):
        return int.from_bytes(struct.pack("<f", value), "little")
    raise ValueError(f"{text!a:.40} does not fit 32 bits")


def _float(text: str) -> float:
    match = _FLOAT.fullmatch(_SPECIAL.sub(lambda special: special[1] or "nan", text[:_LONGEST]))
    if match is None:
        raise ValueError(f"{text!a:.40} is not a number")
    return float(match[1])


def _doubles(texts: list[str]) -> bytes:
    """Packs doubles written as `1.5l` or in hexadecimal. `fxc /Lx` writes two words, low first."""
    data = b""
    for text in map(str.strip, texts):
        if not text.startswith("0x"):
            data += struct.pack("<d", _float(text))
        elif len(text) == 10 and len(texts) in (2, 4):
            data += pack([literal(text)])
        else:
            bits = int(text.removesuffix("l"), 16)
            data += pack([bits & 0xFFFFFFFF, bits >> 32])
    return data


@lru_cache(maxsize=1 << 14)
def operand(text: str, is_written: bool, is_declared: bool = False) -> bytes:
    if len(text) > _LONGEST:
        raise ValueError(f"an operand may have {_LONGEST} characters")
    extension = 0
    for note in _NOTE.findall(text):
        is_nonuniform = note == "nonuniform"
        extension |= 1 << 17 if is_nonuniform else place_of(note, PRECISIONS, "precision") << 14
    text = _NOTE.sub("", text).lower()
    if text.startswith("-"):
        text, extension = text[1:].strip(), extension | p.NEGATE << 6
    if text.startswith("|") and text.endswith("|"):
        text, extension = text[1:-1].strip(), extension | p.ABSOLUTE << 6

    if immediate := re.fullmatch(r"([ld]) ?\((.*)\)", text):
        texts = immediate[2].split(",")
        if immediate[1] == "d":
            body = _doubles(texts)
            token = p.IMMEDIATE64 << 12 | len(body) // 8
        else:
            body = pack([literal(each) for each in texts]).ljust(16 * (len(texts) > 1), b"\0")
            token = p.IMMEDIATE32 << 12 | min(len(texts), 2)
        if len(body) > 16:
            raise ValueError(f"{text!a:.60} has too many numbers")
    else:
        token, body = _register(text, is_written, is_declared)
    return pack([token | 1 << 31, extension | 1] if extension else [token]) + body


def _register(text: str, is_written: bool, is_declared: bool) -> tuple[int, bytes]:
    match = _REGISTER.fullmatch(text)
    if match is None or match[1] not in KINDS:
        raise ValueError(f"{text!a:.40} is neither a register nor a literal such as l(1.0)")
    prefix, number, brackets, letters = match.groups("")
    kind = KINDS[prefix]
    lanes = ["xyzwrgba".index(letter) % 4 for letter in letters]
    if not lanes and kind in _VECTORS and not is_declared:
        lanes = [0, 1, 2, 3]
    if not lanes:
        token = int(REGISTERS[kind].use != 0 and kind not in _NO_COMPONENTS[is_declared])
    elif is_written:
        if lanes != sorted(lanes):
            raise ValueError(f"the write mask .{letters} is not in the order xyzw")
        token = 2 | sum(16 << lane for lane in set(lanes))
    elif len(lanes) == 1:
        token = 2 | 2 << 2 | lanes[0] << 4
    else:
        lanes += lanes[-1:] * (4 - len(lanes))
        token = 2 | 1 << 2 | sum(lane << 4 + 2 * at for at, lane in enumerate(lanes))

    indices = ([number] if number else []) + _bracketed(brackets)
    if len(indices) > 3:
        raise ValueError(f"{text!a:.40} has too many indices")
    token |= kind << 12 | len(indices) << 20
    body = b""
    for position, index in enumerate(indices):
        if index.isdecimal():
            body += pack([int(index)])
            continue
        summed = re.fullmatch(r"(.*?) ?(?:\+ ?|(?=-))(-? ?\d+)", index)
        base = literal(summed[2].replace(" ", "")) if summed else 0
        token |= (3 if base else 2) << 22 + 3 * position
        body += pack([base] if base else []) + operand(summed[1] if summed else index, False)
    return token, body


def _bracketed(text: str) -> list[str]:
    """What each outermost pair of square brackets holds."""
    parts, depth, start = [], 0, 0
    for at, character in enumerate(text):
        if character == "[":
            start = start if depth else at + 1
            depth += 1
        elif character == "]":
            depth -= 1
            if not depth:
                parts.append(text[start:at].strip())
        elif depth <= 0 and character != " ":
            break
    else:
        if not depth:
            return parts
    raise ValueError(f"the brackets of {text!a:.40} do not match")
