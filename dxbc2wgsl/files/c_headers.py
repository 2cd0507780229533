"""Arrays of numbers in C and C++ source, such as the headers that `fxc /Fh` writes."""

import re
import struct
from collections.abc import Iterator

from dxbc2wgsl.diagnostics import MalformedError
from dxbc2wgsl.dxbc.limits import Work

# Comments, directives, strings and `#if 0` blocks. An unclosed comment or block runs to the end of
# the text, so that nothing is searched twice.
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
# A list of under seven characters cannot even spell a shader's first word.
_ARRAY = re.compile(r"\b(\w++)\s*+(?:\[[^\[\]]*+\]\s*+)?(?:=\s*+)?\{[\s{]*+(-?\d[^{}]{6,}+)")
# A run of whole elements, short enough that splitting it into a list takes little memory.
_PIECE = re.compile(r".{1,262144}[^\s,\\]*+", re.DOTALL)
_OCTAL = re.compile(r"-?0[0-7]+")
_NOT_A_NUMBER = 1 << 32
_MAGIC_AS_BYTES = struct.pack("<4I", *b"DXBC")


def arrays(text: str, work: Work) -> Iterator[tuple[str, bytes | MalformedError]]:
    """Yields the name of each array of bytes or 32-bit words, with its bytes or an error."""
    code, ignored = _IGNORED.subn(" ", text)
    work(ignored // 8 + len(code.strip("\0")) // 256)
    for match in _ARRAY.finditer(code):
        work(4 + len(match[2]) // 32)
        content = _content(match[1], match[2])
        if content is not None:
            yield match[1], content


def _content(name: str, text: str) -> bytes | MalformedError | None:
    """Tells bytes from words by their values, since C has countless names for both types."""
    words = bytearray()
    are_bytes = True
    for piece in _PIECE.findall(text):
        elements = piece.replace(",", " ").replace("\\", " ").split()
        # Millions of bytes have a few hundred spellings, so each is parsed once for the piece.
        values = {element: _value(element) for element in set(elements)}
        packed = {element: value & 0xFFFFFFFF for element, value in values.items()}
        start = len(words) // 4
        words += struct.pack(f"<{len(elements)}I", *map(packed.__getitem__, elements))
        wide = {element for element, value in values.items() if not -128 <= value <= 255}
        are_bytes = are_bytes and not wide
        if not words.startswith(_MAGIC_AS_BYTES):
            wide = {element for element in wide if values[element] == _NOT_A_NUMBER}
        if wide:
            if not words.startswith((b"DXBC", _MAGIC_AS_BYTES)):
                return None
            at = next(at for at, element in enumerate(elements) if element in wide)
            return MalformedError(
                "bad-header",
                f"element {start + at} of the array {name!a} is {elements[at][:20]!a}, "
                "which is not a number of the array's width",
            )
    return bytes(words[::4] if are_bytes else words)


def _value(element: str) -> int:
    digits = element.rstrip("uUlL")
    try:
        value = int(digits, 0)
    except ValueError:
        value = int(digits, 8) if _OCTAL.fullmatch(digits) else _NOT_A_NUMBER
    return value if abs(value) < _NOT_A_NUMBER else _NOT_A_NUMBER
