"""Reads the HLSL type of a buffer's member, to say where each of its numbers lies."""

import re
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from dxbc2wgsl.datatypes import CONSTANT_ALIGNMENT
from dxbc2wgsl.reflection.records import Member

Scalar = tuple[int, str]  # its byte offset in the buffer, and its type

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


def shape_of(type: str, is_row_major: bool, alignment: int = CONSTANT_ALIGNMENT) -> Shape:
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


def places(
    members: Sequence[Member], prefix: str = "", start: int = 0
) -> Iterator[tuple[str, list[Scalar]]]:
    """Each variable, element and field, with its scalars in the order that HLSL lists them.

    A part comes before the whole that holds it.
    """
    for member in members:
        name, whole = prefix + member.name, []
        shape = shape_of(member.type, member.row_major)
        for index in range(member.elements or 1):
            path = f"{name}[{index}]" if member.elements else name
            offset = start + member.offset + index * member.stride
            fields = dict(places(member.members, f"{path}.", offset))
            scalars = [each for field in member.members for each in fields[f"{path}.{field.name}"]]
            scalars += [(offset + at, str(shape.scalar)) for at in shape.offsets()]
            yield from fields.items()
            yield path, scalars
            whole += scalars
        yield name, whole
