"""Which variable each register holds, at each place in the code."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.container.field_names import (
    LENGTH,
    OFFSET,
    REGISTER,
    REGISTER_KIND,
    SIZE,
    START,
    TYPE,
)
from dxbc2wgsl.dxbc.container.rows import word
from dxbc2wgsl.dxbc.debug import row_formats
from dxbc2wgsl.dxbc.debug.streams import Record

# The kinds of record, under the names of Microsoft's cvinfo.h.
_S_LOCAL: Final = 0x113E
_S_DEFRANGE_HLSL: Final = 0x1150
_S_LDATA_HLSL: Final = 0x1152  # a static or a groupshared variable
_S_LDATA_HLSL32_EX: Final = 0x1165  # the same in shader model 5.1

_FIRST_RECORD: Final = 4  # bytes into the stream
_LARGEST_PART: Final = 16  # bytes in a register
_NO_STAY: Final = -1


@mypyc_attr(acyclic=True)
class Variable:
    def __init__(self, name: str, type: i64) -> None:
        self.name = name
        self.type = type


@mypyc_attr(acyclic=True)
class Stay:
    """A range of code over which part of a variable stays in one register."""

    def __init__(self, variable: Variable, offset: i64, start: i64, end: i64) -> None:
        self.variable = variable
        self.offset = offset  # of the part, in bytes
        self.start = start
        self.end = end
        self.component: i64 = 0  # its first component, numbered by `place_of_component`
        self.width: i64 = 0
        self.earlier: i64 = _NO_STAY  # the previous stay that starts at the same word


Part = tuple[Variable, int]  # with an offset in bytes


def place_of_component(kind: i64, register: i64, component: i64) -> i64:
    """One number for a component of a temp or of an output. The next component's is 2 more."""
    return 8 * register + 2 * component + int(kind == dxbc.OUTPUT)


class Symbols:
    def __init__(self, stream: bytes, code_bytes: i64, components: i64) -> None:
        # By Operand.kind and number: what an indexable temp or a groupshared array starts with.
        self.arrays: dict[tuple[int, int], list[Part]] = {}
        # By Operand.kind: the arrays that shader model 5.1 gives no number, in register order.
        self.unnumbered: dict[int, list[Part]] = {}
        self._stays = vec[Stay]()
        # These hold places in `_stays`: for each word of the code the last stay that starts there,
        # and for each component the stay that has begun last.
        self._starting = vec[i64]([_NO_STAY] * (code_bytes // 4 + 1))
        self._latest = vec[i64]([_NO_STAY] * components)
        self._next_word: i64 = 0
        local: Variable | None = None
        record = Record(stream)
        record.end = _FIRST_RECORD
        while record.end < len(stream):
            record.open(record.end)
            if record.kind == _S_DEFRANGE_HLSL and local is not None:
                self._add_range(local, record)
            elif record.kind == _S_LOCAL:
                local = _variable(record.take(row_formats.LOCAL).number(TYPE), record)
            elif record.kind == _S_LDATA_HLSL:
                row = record.take(row_formats.STATIC)
                if static := _variable(row.number(TYPE), record):
                    place: tuple[int, int] = row.number(REGISTER_KIND), row.number(REGISTER)
                    self.arrays.setdefault(place, []).append((static, 0))
            elif record.kind == _S_LDATA_HLSL32_EX:
                row = record.take(row_formats.UNNUMBERED_STATIC)
                if static := _variable(row.number(TYPE), record):
                    self.unnumbered.setdefault(row.number(REGISTER_KIND), []).append((static, 0))

    def advance(self, position: i64) -> None:
        """Moves on to just before the instruction at this byte of the code chunk."""
        latest = self._latest
        for at in range(self._next_word, position // 4 + 1):
            number = self._starting[at]
            while number != _NO_STAY:
                stay = self._stays[number]
                for place in range(stay.component, stay.component + 2 * stay.width, 2):
                    if place < len(latest) and not self._begins_at(latest[place], stay.start):
                        latest[place] = number
                number = stay.earlier
        self._next_word = position // 4 + 1

    def _begins_at(self, number: i64, start: i64) -> bool:
        return number != _NO_STAY and self._stays[number].start == start

    def stay_in(self, component: i64, position: i64) -> Stay | None:
        """The stay that a component holds, if any. `position` must be the last one advanced to."""
        if component >= len(self._latest) or self._latest[component] == _NO_STAY:
            return None
        stay = self._stays[self._latest[component]]
        return stay if position < stay.end else None

    def _add_range(self, variable: Variable, record: Record) -> None:
        row = record.take(row_formats.RANGE)
        gaps_end = record.end - row_formats.PLACE.size
        if record.at > gaps_end:
            return
        kind, offset = row.number(REGISTER_KIND), row.number(OFFSET)
        place = word(record.stream, gaps_end)
        if kind == dxbc.INDEXABLE_TEMP:
            self.arrays.setdefault((kind, place), []).append((variable, offset))
        elif kind == dxbc.TEMP or kind == dxbc.OUTPUT:
            component = place_of_component(kind, place >> 4, place >> 2 & 3)
            width = (min(row.number(SIZE), _LARGEST_PART) + 3) >> 2
            first = start = row.number(START)
            while record.at < gaps_end:
                gap = record.take(row_formats.GAP)
                end = first + gap.number(START)
                self._add(Stay(variable, offset, start, end), component, width)
                start = end + gap.number(LENGTH)
            self._add(Stay(variable, offset, start, first + row.number(LENGTH)), component, width)

    def _add(self, stay: Stay, component: i64, width: i64) -> None:
        at = (stay.start + 3) >> 2
        if at < len(self._starting):
            stay.component, stay.width, stay.earlier = component, width, self._starting[at]
            self._starting[at] = len(self._stays)
            self._stays = append(self._stays, stay)


def _variable(type: i64, record: Record) -> Variable | None:
    """Reads a variable. Returns None for FXC's own, such as `<main return value>` or `$Globals`."""
    name = record.take_name()
    return Variable(name, type) if name and name[0] not in "<$" else None
