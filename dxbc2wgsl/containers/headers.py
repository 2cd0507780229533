"""Arrays of numbers in C and C++ source, such as the headers that `fxc /Fh` writes."""

import json
import re
import struct
from collections.abc import Iterator

from dxbc2wgsl.errors import MalformedError

# An unclosed one runs to the end of the text, so that nothing is searched twice.
_IGNORED = re.compile(
    r"""
      \#[ \t]*+if[ \t]++0\b .*? (?: \#[ \t]*+(?:endif|else|elif) | \Z )
    | /\* .*? (?: \*/ | \Z )
    | // [^\n\r]*+
    | \#[ \t]*+(?:if|else|elif|endif|include|pragma) [^\n\r]*+
    | " (?: [^"\\\n\r] | \\. )*+ "?
    """,
    re.DOTALL | re.VERBOSE,
)
_CONTROL = re.compile("[\x01-\x08]")
_ARRAY = re.compile(r"\b(\w++)\s*+(?:\[[^\[\]]*+\]\s*+)?(?:=\s*+)?\{[\s{]*+(-?\d[^{}]*+)")
_ELEMENT = re.compile(r"[^\s,\\]++")
_NUMBER = re.compile(r"(-?)(?:0x([0-9a-f]{1,8})|(0[0-7]{0,11})|([1-9][0-9]{0,9}))[ul]{0,3}", re.I)
_MAGIC_AS_BYTES = struct.pack("<4I", *b"DXBC")


def arrays(source: bytes) -> Iterator[tuple[str, bytes]]:
    """The name and the bytes of each array of bytes or of 32-bit words."""
    text = source.decode(json.detect_encoding(source), "replace")
    if _CONTROL.search(text, 0, 4096):  # not source: spare a folder's images the slow search
        return
    for match in _ARRAY.finditer(_IGNORED.sub(" ", text)):
        content = _content(match[1], match[2])
        if content is not None:
            yield match[1], content


def _content(name: str, elements: str) -> bytes | None:
    """The values say how wide they are: type names for either width are past counting."""
    words = bytearray()
    are_bytes = True
    for element in _ELEMENT.finditer(elements):
        value = _value(element[0])
        if value is None or (not -128 <= value <= 255 and words.startswith(_MAGIC_AS_BYTES)):
            if words.startswith((b"DXBC", _MAGIC_AS_BYTES)):
                raise MalformedError(
                    "bad-header",
                    f"element {len(words) // 4} of the array {name!a} is {element[0][:20]!a}, "
                    "which is not a number of the array's width",
                )
            return None
        are_bytes = are_bytes and -128 <= value <= 255
        words += struct.pack("<I", value & 0xFFFFFFFF)
    return bytes(words[::4] if are_bytes else words)


def _value(element: str) -> int | None:
    number = _NUMBER.fullmatch(element)
    if number is None:
        return None
    sign, hexadecimal, octal, decimal = number.groups()
    value = int(hexadecimal, 16) if hexadecimal else int(octal, 8) if octal else int(decimal)
    return None if value >> 32 else -value if sign else value
