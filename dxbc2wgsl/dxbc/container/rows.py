"""Reads rows in place, by the formats in row_formats.py."""

from typing import Final

from librt.strings import read_u16_le, read_u32_le
from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.dxbc.container import field_names

_SIZE_BITS: Final = 8
_SIZE: Final = (1 << _SIZE_BITS) - 1


def word(data: bytes, at: i64) -> i64:
    number: int = read_u32_le(data, at)
    return number


class RowFormat:
    """The size of a row, and the offset and the size of each of its fields."""

    def __init__(self, row_size: int, **fields: tuple[int, int]) -> None:
        self.size: i64 = row_size
        self.fields = fields
        self.places = vec[i64]([0] * field_names.FIELDS_IN_ALL)  # by the number of each name
        for name, (offset, size) in fields.items():
            self.places[getattr(field_names, name.upper())] = offset << _SIZE_BITS | size


@mypyc_attr(acyclic=True, free_list_len=1)
class Row:
    """One row of a chunk, read in place. The caller must check that it lies inside the data.

    A field is given as one of the constants in field_names.py.
    """

    def __init__(self, format: RowFormat, data: bytes, start: i64 = 0) -> None:
        self._format = format
        self._data = data
        self.start = start

    def place(self, field: i64) -> i64:
        """Where a field is in the data, for an error to point at."""
        return self.start + (self._format.places[field] >> _SIZE_BITS)

    def number(self, field: i64) -> i64:
        """A little-endian field of up to four bytes. One that this version lacks reads as 0."""
        place = self._format.places[field]
        at, size = self.start + (place >> _SIZE_BITS), place & _SIZE
        if size == 4:
            return word(self._data, at)
        if size == 2:
            return int(read_u16_le(self._data, at))
        return self._data[at] if size else 0

    def raw(self, field: i64) -> bytes:
        at, size = self.place(field), self._format.places[field] & _SIZE
        return self._data[at : at + size]
