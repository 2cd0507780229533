"""Reads the HLSL type of a buffer's member, to say where each of its numbers lies."""

import re
from typing import Final, NamedTuple

# A type of minimum precision is stored in 32 bits.
_NUMERIC: Final = re.compile(r"(?:min\d+)?(bool|double|float|u?int)([1-4])?(?:x([1-4]))?")


class Shape(NamedTuple):
    scalar: str | None = None  # None for a structure, or anything else that is not numbers
    rows: int = 0
    columns: int = 0
    row_stride: int = 0
    column_stride: int = 0

    def offsets(self) -> list[int]:
        """That of each component, in bytes, row by row."""
        down, across = self.row_stride, self.column_stride
        return [y * down + x * across for y in range(self.rows) for x in range(self.columns)]


def shape_of(type: str, is_row_major: bool, alignment: int = 16) -> Shape:
    """`alignment` is where the buffer starts each vector of a matrix."""
    if not (match := _NUMERIC.fullmatch(type)):
        return Shape()
    scalar, first, second = match.groups()
    width = 8 if scalar == "double" else 4
    if not second:
        return Shape(scalar, 1, int(first or 1), 0, width)
    rows, columns = int(first), int(second)
    vector = width * (columns if is_row_major else rows)
    pitch = vector + -vector % alignment
    return Shape(scalar, rows, columns, *((pitch, width) if is_row_major else (width, pitch)))
