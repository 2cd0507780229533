"""C structs with the bytes of Direct3D's buffers. Assertions hold each field to its offset."""

import math
from typing import Final

from dxbc2wgsl.driver.bundle.members import Json, with_shape
from dxbc2wgsl.driver.header.spelling import Names, comment

_TYPES: Final = {"float": "float", "double": "double", "int": "int32_t"}  # others are uint32_t
_ROWS: Final = {"name": "rows", "type": "float4", "offset": 0, "stride": 16, "rowMajor": False}
_LARGEST: Final = 1 << 20  # bytes; only a damaged file has a larger element or constant buffer


def size_of(binding: Json) -> int:
    """Of a constant buffer's struct, or of a structured buffer's element."""
    if binding["kind"] == "structured-buffer":
        return int(min(binding["stride"] or 0, _LARGEST))
    return int(min(max(binding["size"] or 0, binding["fullSize"] or 0), _LARGEST))


def extent_of(member: Json) -> int:
    """The bytes up to its last component. HLSL may put another variable in the rest of that row."""
    return max(member["elements"] - 1, 0) * int(member["stride"]) + _element_extent(member)


def _element_extent(member: Json) -> int:
    if not member["scalar"]:
        ends = (each["offset"] + size for each in member["members"] if (size := extent_of(each)))
        return max(ends, default=0)
    last_row, last_column = member["rows"] - 1, member["columns"] - 1
    last: int = last_row * member["rowStride"] + last_column * member["columnStride"]
    return last + _width(member)


def _width(member: Json) -> int:
    return 8 if member["scalar"] == "double" else 4


def _placed(members: list[Json], size: int) -> list[Json]:
    """In order, without those that take no room or that a damaged file has put in another's."""
    placed, end = [], 0
    for member in sorted(members, key=lambda each: each["offset"]):
        start, extent = member["offset"], extent_of(member)
        is_whole = start % 4 == 0 and extent % 4 == 0 and member["stride"] % 4 == 0
        is_apart = not member["elements"] or member["stride"] >= _element_extent(member)
        if extent and is_whole and is_apart and end <= start <= size - extent:
            placed.append(member)
            end = start + extent
    return placed


class Structs:
    def __init__(self, names: Names) -> None:
        self.lines: list[str] = []
        self.fields: set[str] = set()
        self._names = names

    def of_binding(self, binding: Json, *name: str) -> str:
        """Its tag. A blob that was stripped of its names gets rows of four floats."""
        members, size = binding["members"], size_of(binding)
        if not _placed(members, size) and size % 16 == 0:
            members = [with_shape(_ROWS | {"elements": size // 16, "members": []}, 16)]
        return self._struct(members, size, name)

    def _struct(self, members: list[Json], size: int, name: tuple[str, ...]) -> str:
        placed, scope = _placed(members, size), Names()
        # A name that C takes as it is must not lose it to one that had to be changed.
        by_claim = sorted(range(len(placed)), key=lambda at: not placed[at]["name"].isidentifier())
        fields = {at: scope.add(placed[at]["name"].removeprefix("$")) for at in by_claim}
        starts = [each["offset"] for each in placed] + [size]
        lines: list[str] = []
        offsets: dict[str, int] = {}

        def pad(start: int, end: int) -> None:
            if start < end:
                lines.append(f"uint8_t {scope.add(f'padding{start}')}[{end - start}];")

        pad(0, starts[0])
        for at, member in enumerate(placed):
            field, room = fields[at], starts[at + 1] - starts[at]
            offsets[field] = starts[at]
            if member["scalar"]:
                line, used = _numeric(member, field, room)
                lines.append(line)
            else:
                declared, used = self._nested(member, field, room, scope, name)
                lines += declared
            pad(starts[at] + used, starts[at + 1])
        self.fields.update(offsets)
        body = "".join(f"    {each}\n" for each in lines)
        tag = self._names.add(*name)
        self.lines.append(f"\ntypedef struct {tag} {{\n{body}}} {tag};")
        self.lines += [f"D2W_AT({tag}, {field}, {at});" for field, at in offsets.items()]
        self.lines.append(f"D2W_SIZE({tag}, {size});")
        return tag

    def _nested(
        self, member: Json, field: str, room: int, scope: Names, outer: tuple[str, ...]
    ) -> tuple[list[str], int]:
        """The declarations of a struct or of an array of them, and the bytes that they take."""
        count, stride, name = member["elements"], member["stride"], (*outer, field)
        if count and count * stride <= room:
            padded = self._struct(member["members"], stride, name)
            return [f"struct {padded} {field}[{count}];"], count * stride
        if count < 2:
            only = self._struct(member["members"], _element_extent(member), name)
            return [f"struct {only} {field}{'[1]' * count};"], extent_of(member)
        padded = self._struct(member["members"], stride, name)
        last = self._struct(member["members"], _element_extent(member), (*name, "last"))
        remark = comment("the last element, whose row holds the next variable too")
        return [
            f"struct {padded} {field}[{count - 1}];",
            f"struct {last} {scope.add(field, 'last')}; {remark}",
        ], extent_of(member)


def _numeric(member: Json, field: str, room: int) -> tuple[str, int]:
    """Its declaration, and the bytes that this takes.

    Padding within it becomes more components, so that indices are as in Direct3D. If the next
    variable lies where the padding of the last row would, it is one flat array.
    """
    width, count = _width(member), member["elements"]
    is_matrix = member["rowStride"] > 0
    pitch = member["rowStride" if member["rowMajor"] else "columnStride"]
    if is_matrix:
        shape = [member["rows" if member["rowMajor"] else "columns"], pitch // width]
    else:
        components = member["stride"] // width if count else member["columns"]
        shape = [components] * (components > 1)
    hlsl = ("row_major " if member["rowMajor"] else "column_major ") * is_matrix + member["type"]
    hlsl += f"[{count}]" * (count > 0)
    shape = [count] * (count > 0) + shape
    used = width * math.prod(shape)
    if used > room:
        used = extent_of(member)
        shape = [used // width]
        hlsl += f", flat: each vector starts {16 // width} after the last"
    type = _TYPES.get(member["scalar"], "uint32_t")
    return f"{type} {field}{''.join(f'[{each}]' for each in shape)}; {comment(hlsl)}", used
