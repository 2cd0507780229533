"""Which variable each register holds, at each place in the code."""

from typing import Final

from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.container.rows import Row
from dxbc2wgsl.dxbc.debug import row_formats
from dxbc2wgsl.dxbc.debug.streams import Record, records

# The kinds of record, under the names of Microsoft's cvinfo.h.
_S_LOCAL: Final = 0x113E
_S_DEFRANGE_HLSL: Final = 0x1150
_S_LDATA_HLSL: Final = 0x1152  # a static or a groupshared variable
_S_LDATA_HLSL32_EX: Final = 0x1165  # the same in shader model 5.1

_FIRST_RECORD: Final = 4  # bytes into the stream
_LARGEST_PART: Final = 16  # bytes in a register


class Part:
    """Of a variable."""

    def __init__(self, name: str, type: int, offset: int) -> None:
        self.name = name
        self.type = type
        self.offset = offset  # in bytes


class Stay:
    """Of a part in one component of a register, between two bytes of the code chunk."""

    def __init__(self, start: int, end: int, part: Part) -> None:
        self.start = start
        self.end = end
        self.part = part


def place_of_component(kind: int, register: int, component: int) -> int:
    """One number for a component of a temp or of an output."""
    return 8 * register + 2 * component + (kind == dxbc.OUTPUT)


class Symbols:
    def __init__(self, stream: bytes) -> None:
        # By Operand.kind and number: what an indexable temp or a groupshared array starts with.
        self.arrays: dict[tuple[int, int], list[Part]] = {}
        # By Operand.kind: those that shader model 5.1 gives no number, in their registers' order.
        self.unnumbered: dict[int, list[Part]] = {}
        self._stays: dict[int, list[Stay]] = {}  # by `place_of_component`
        local: Part | None = None
        for record in records(stream, _FIRST_RECORD):
            if record.kind == _S_LOCAL:
                local = _variable(record.take(row_formats.LOCAL), record)
            elif record.kind == _S_DEFRANGE_HLSL and local is not None:
                self._add_range(local, record)
            elif record.kind == _S_LDATA_HLSL:
                row = record.take(row_formats.STATIC)
                if static := _variable(row, record):
                    place: tuple[int, int] = row.number("register_kind"), row.number("register")
                    self.arrays.setdefault(place, []).append(static)
            elif record.kind == _S_LDATA_HLSL32_EX:
                row = record.take(row_formats.UNNUMBERED_STATIC)
                if static := _variable(row, record):
                    self.unnumbered.setdefault(row.number("register_kind"), []).append(static)
        for stays in self._stays.values():
            stays.sort(key=_start_of)

    def stay_in(self, component: int, position: int) -> Stay | None:
        """What it holds just before the instruction at this byte of the code chunk runs."""
        stays = self._stays.get(component, [])
        low, high = 0, len(stays)
        while low < high:  # `bisect` with a key is several times slower in compiled code
            middle = (low + high) >> 1
            if stays[middle].start <= position:
                low = middle + 1
            else:
                high = middle
        return stays[low - 1] if low and position < stays[low - 1].end else None

    def _add_range(self, variable: Part, record: Record) -> None:
        row = record.take(row_formats.RANGE)
        gaps_end = record.end - row_formats.PLACE.size
        if record.at > gaps_end:
            return
        kind: int = row.number("register_kind")
        place: int = Row(row_formats.PLACE, record.stream, gaps_end).number("place")
        part = Part(variable.name, variable.type, row.number("offset"))
        if kind == dxbc.INDEXABLE_TEMP:
            self.arrays.setdefault((kind, place), []).append(part)
        elif kind == dxbc.TEMP or kind == dxbc.OUTPUT:
            first = start = row.number("start")
            stays: list[Stay] = []
            while record.at < gaps_end:
                gap = record.take(row_formats.GAP)
                stays.append(Stay(start, first + gap.number("start"), part))
                start = first + gap.number("start") + gap.number("length")
            stays.append(Stay(start, first + row.number("length"), part))
            size: int = row.number("size")
            for byte in range(place, place + min(size, _LARGEST_PART), 4):
                component = place_of_component(kind, byte // 16, byte // 4 % 4)
                self._stays.setdefault(component, []).extend(stays)


def _start_of(stay: Stay) -> int:
    return stay.start


def _variable(row: Row, record: Record) -> Part | None:
    """None for one of FXC's own, such as `<main return value>` or `$Globals`."""
    name = record.take_name()
    return Part(name, row.number("type"), 0) if name and name[0] not in "<$" else None
