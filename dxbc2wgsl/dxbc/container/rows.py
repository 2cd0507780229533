"""Reads rows in place, by the formats in row_formats.py."""

from typing import Final

from librt.strings import read_u16_le, read_u32_le
from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

_SLOTS: Final = 64


def word(data: bytes, at: i64) -> i64:
    return int(read_u32_le(data, at))


@mypyc_attr(acyclic=True)
class Field:
    def __init__(self, name: str, offset: i64, size: i64) -> None:
        self.name = name
        self.offset = offset
        self.size = size


class RowFormat:
    """The size of a row, and the offset and the size of each of its fields."""

    def __init__(self, row_size: int, **fields: tuple[int, int]) -> None:
        self.size: i64 = row_size
        self.fields = {name: Field(name, place[0], place[1]) for name, place in fields.items()}
        self._by_slot = vec[Field]([Field("", 0, 0)] * _SLOTS)
        for name, field in self.fields.items():
            self._by_slot[_slot(name)] = field

    def field(self, name: str) -> Field:
        # Literal names are interned and seldom share a slot, so this is faster than a dict.
        field = self._by_slot[_slot(name)]
        return field if field.name is name else self.fields[name]


def _slot(name: str) -> i64:
    length: i64 = len(name)
    return 3 * length + ord(name[0]) & _SLOTS - 1


@mypyc_attr(acyclic=True, free_list_len=1)
class Row:
    """One row of a chunk, read in place. The caller must check that it lies inside the data."""

    def __init__(self, format: RowFormat, data: bytes, start: i64 = 0) -> None:
        self._format = format
        self._data = data
        self.start = start

    def place(self, name: str) -> i64:
        """Where a field is in the data, for an error to point at."""
        return self.start + self._format.field(name).offset

    def number(self, name: str) -> i64:
        """A little-endian field of up to four bytes. One that this version lacks reads as 0."""
        field = self._format.field(name)
        at = self.start + field.offset
        if field.size == 4:
            return word(self._data, at)
        if field.size == 2:
            return int(read_u16_le(self._data, at))
        return self._data[at] if field.size else 0

    def raw(self, name: str) -> bytes:
        at = self.place(name)
        return self._data[at : at + self._format.field(name).size]
