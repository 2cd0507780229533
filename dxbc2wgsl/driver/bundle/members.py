"""Where each number of a buffer's member lies, so that no host has to read an HLSL type.

Members here are as the manifest has them.
"""

import math
import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Final

from dxbc2wgsl.reflection.shapes import Shape, shape_of

Json = Mapping[str, Any]

SCALAR_CODES: Final = {"float": "<f", "double": "<d", "int": "<i", "uint": "<I", "bool": "<I"}
_SHAPE: Final = ("scalar", "rows", "columns", "rowStride", "columnStride")
_LARGEST_BUFFER: Final = 65536
_FLOAT_OVERFLOW: Final = 2.0**128 - 2.0**103


def with_shape(member: Json, alignment: int) -> dict[str, Any]:
    """`alignment` is where the buffer starts each vector of a matrix."""
    shape = shape_of(member["type"], member["rowMajor"], alignment)
    fields = [with_shape(each, alignment) for each in member["members"]]
    return {**member, "members": fields, **dict(zip(_SHAPE, shape, strict=True))}


def components(member: Json) -> list[int]:
    """The offset of each in one element, row by row."""
    return Shape(*(member[key] for key in _SHAPE)).offsets()


def _scalars(member: Json, start: int) -> Iterator[tuple[int, str]]:
    """The offset and the type of each, in the order of the buffer."""
    own, fields = sorted(components(member)), [*filter(_has_numbers, member["members"])]
    for index in range((member["elements"] or 1) if own or fields else 0):
        element = start + index * member["stride"]
        yield from ((element + at, member["scalar"]) for at in own)
        for field in fields:
            yield from _scalars(field, element + field["offset"])


def _has_numbers(member: Json) -> bool:
    return bool(member["scalar"]) or any(map(_has_numbers, member["members"]))


def default_words(member: Json, numbers: Sequence[float]) -> list[int]:
    """An engine's numbers are in the buffer's order, and may be more or fewer than it holds."""
    data = bytearray()
    room = min(member["size"], _LARGEST_BUFFER)
    for number, (at, scalar) in zip(numbers, _scalars(member, 0), strict=False):
        packed = _packed(number, scalar)
        if at + len(packed) <= room:
            data += bytes(max(at - len(data), 0))
            data[at : at + len(packed)] = packed
    data = data.rstrip(b"\0")
    return [word for (word,) in struct.iter_unpack("<I", data + bytes(-len(data) % 4))]


def _packed(number: float, scalar: str) -> bytes:
    if scalar in ("int", "uint"):
        return struct.pack("<I", int(number) % 2**32 if math.isfinite(number) else 0)
    if scalar == "float" and abs(number) >= _FLOAT_OVERFLOW:
        number *= math.inf
    return struct.pack(SCALAR_CODES[scalar], number != 0 if scalar == "bool" else number)
