"""Spells names, strings and numbers in C. Whatever a game's file holds stays text."""

import math
import re
import struct
from collections.abc import Iterable, Iterator
from typing import Final

# C promises string literals of this many bytes, and MSVC takes at most four times as many.
LONGEST_STRING: Final = 4095
_LONGEST_NAME: Final = 200
_UNPRINTABLE: Final = re.compile(r"[^\n -~]|\?(?=\?)")  # two question marks may start a trigraph
_KEYWORDS: Final = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await
    co_return co_yield compl concept const const_cast consteval constexpr constinit continue
    decltype default defined delete do double dynamic_cast else enum explicit export extern false
    float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr
    operator or or_eq private protected public register reinterpret_cast requires restrict return
    short signed sizeof static static_assert static_cast struct switch template this thread_local
    throw true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void
    volatile while xor xor_eq _Accum _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Countof
    _Fract _Generic _Imaginary _Nonnull _Noreturn _Nullable _Pragma _Sat _Static_assert
    _Thread_local
"""
# Of the compilers, the C library and windows.h. No program could spell a field of such a name.
_MACROS: Final = """
    NULL NAN INFINITY _asm _cdecl _fastcall _inline _pascal _stdcall _thiscall cdecl complex
    environ errno far hyper i386 imaginary interface linux math_errhandling near noreturn offsetof
    pascal small stderr stdin stdout unix
"""
_RESERVED: Final = frozenset((_KEYWORDS + _MACROS).split())
_RESERVED_FORM: Final = re.compile(r".*_t|_(Float|Decimal)\d+x?|(d2w_|D2W|wgpu|WGPU).*")
_ACRONYM: Final = re.compile(r"[rgba\d]*\d(?=[a-z]+$)|c?cw|bc|bgra|astc|etc2")


class Names:
    """The identifiers of one scope."""

    def __init__(self) -> None:
        self._taken: dict[str, int] = {}  # each with the last number that was put after it

    def add(self, *parts: str) -> str:
        """It keeps a leading underscore, as Unity's names have one."""
        name = re.sub("[^A-Za-z0-9]+", "_", "_".join(parts))[:_LONGEST_NAME].rstrip("_")
        name = name if re.match("[A-Za-z_]", name) else f"n{name}"
        stem, is_reserved = name, name in _RESERVED or _RESERVED_FORM.fullmatch(name)
        name += "_" if is_reserved else ""
        first = name
        while name in self._taken:
            self._taken[first] += 1
            name = f"{stem}_{self._taken[first]}"
        self._taken[name] = 1
        return name


def encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _escaped(data: bytes) -> str:
    text = data.decode("latin-1").replace("\\", "\\\\").replace('"', '\\"')
    return _UNPRINTABLE.sub(lambda match: f"\\{ord(match[0]):03o}", text)


def string(data: bytes) -> str:
    return '"' + _escaped(data).replace("\n", "\\n") + '"'


def pieces(text: str) -> Iterator[str]:
    """Literals that are short enough, with a line of the text to a line where they can."""
    data, start = encoded(text), 0
    while start < len(data):
        end = data.rfind(b"\n", start, start + LONGEST_STRING) + 1 or start + LONGEST_STRING
        lines = _escaped(data[start:end]).replace("\n", '\\n"\n     "').removesuffix('"\n     "')
        yield f'("{lines}")'  # Clang takes joined literals with no brackets for a missing comma
        start = end


def comment(text: str) -> str:
    escaped = _escaped(encoded(text)).replace("\n", "\\n").replace('\\"', '"')
    return "/* " + re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)", " ", escaped) + " */"


def real(number: float | str) -> str:
    """A manifest has NaN and the infinities as text."""
    [value] = struct.unpack("f", struct.pack("f", float(number)))  # rounds, and may overflow
    if math.isfinite(value):
        return f"{float(f'{value:.9g}')!r}f"
    return "NAN" if math.isnan(value) else "INFINITY" if value > 0 else "-INFINITY"


def braces(*fields: object) -> str:
    """A number that a damaged file has made too large for its field becomes the largest."""
    return "{" + ", ".join(map(_field, fields)) + "}"


def _field(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(min(max(value, 1 - 2**31), 2**32 - 1) if isinstance(value, int) else value)


def constant(word: str) -> str:
    """Of host.h, for one of the manifest's words."""
    return "D2W_" + word.upper().replace("-", "_")


def enum(type: str, word: str) -> str:
    """Of webgpu.h, for one of JavaScript's words: `rgba8unorm` is `RGBA8Unorm`."""
    return f"WGPU{type}_" + "".join(_capitalized(word.split("-")))


def _capitalized(words: Iterable[str]) -> Iterator[str]:
    for word in words:
        acronym = match[0] if (match := _ACRONYM.match(word)) else ""
        rest = word.removeprefix(acronym).capitalize().replace("32float", "32Float")
        yield "_" * word.isdecimal() + acronym.upper() + rest
