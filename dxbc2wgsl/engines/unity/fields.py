"""Fast fields for the construct library, for records that a shader has in great numbers.

They build bytes as construct's own fields do, but parse in one step where those take a dozen.
"""

import struct
from collections import namedtuple
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any, Final

from construct import (
    Aligned,
    GreedyBytes,
    Int32ul,
    PascalString,
    Prefixed,
    PrefixedArray,
    StreamError,
    Struct,
    Subconstruct,
)

_WORD: Final = struct.Struct("<I")
# A fixed limit, since the budget is charged only after a list is read.
_LONGEST_LIST: Final = 1 << 21

if TYPE_CHECKING:
    _Field = Subconstruct[Any, Any, Any, Any]
else:
    _Field = Subconstruct


def _count(stream: IO[bytes]) -> range:
    [count] = _WORD.unpack(stream.read(4))
    if count > _LONGEST_LIST:
        raise StreamError("a list is impossibly long")
    return range(count)


def _padded(stream: IO[bytes]) -> bytes:
    [size] = _WORD.unpack(stream.read(4))
    stored = stream.read(size + -size % 4)
    if len(stored) < size + -size % 4:
        raise StreamError("the data ends inside a field")
    return stored[:size]


class _Bytes(_Field):
    def _parse(self, stream: IO[bytes], context: Any, path: str) -> bytes:
        return _padded(stream)


class _String(_Field):
    def _parse(self, stream: IO[bytes], context: Any, path: str) -> str:
        return _padded(stream).decode()


class _Strings(_Field):
    def _parse(self, stream: IO[bytes], context: Any, path: str) -> list[str]:
        return [_padded(stream).decode() for _ in _count(stream)]


BYTES: Final = _Bytes(Aligned(4, Prefixed(Int32ul, GreedyBytes)))
STRING: Final = _String(Aligned(4, PascalString(Int32ul, "utf8")))
STRINGS: Final = _Strings(PrefixedArray(Int32ul, STRING))


class Rows(_Field):
    """A count, and that many structs of numbers, whose first field may be a STRING instead.

    They are parsed into named tuples.
    """

    def __init__(self, *fields: Any) -> None:
        super().__init__(PrefixedArray(Int32ul, Struct(*fields)))
        self._has_name = fields[0].subcon is STRING
        numbers = fields[1:] if self._has_name else fields
        self._numbers = struct.Struct("<" + "".join(each.subcon.fmtstr[1:] for each in numbers))
        row = namedtuple("Row", [each.name for each in fields])  # type: ignore[misc]
        self._make = row._make

    def bare(self, data: bytes, offset: int, count: int) -> Iterator[Any]:
        """Parses `count` rows that have no name field and no count before them."""
        size = self._numbers.size
        for at in range(offset, offset + count * size, size):
            yield self._make(self._numbers.unpack_from(data, at))

    def _parse(self, stream: IO[bytes], context: Any, path: str) -> list[Any]:
        make, unpack, size = self._make, self._numbers.unpack, self._numbers.size
        rows = _count(stream)
        if self._has_name:
            return [make((_padded(stream).decode(), *unpack(stream.read(size)))) for _ in rows]
        return [make(unpack(stream.read(size))) for _ in rows]
