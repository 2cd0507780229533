"""Preshaders: the code that D3DX runs on the CPU, to work out constants and an effect's state.

An operand's position counts single numbers, not registers, and it is as wide as its step.
"""

import struct
from typing import Final

from mypy_extensions import i64

from dxbc2wgsl.d3d9.constant_table import Comments, Constant, read_constants
from dxbc2wgsl.d3d9.tokens import read_comments
from dxbc2wgsl.diagnostics import MalformedError, UnsupportedError
from dxbc2wgsl.dxbc.container.rows import word

# Place.table
LITERAL: Final = 1
INPUT: Final = 2
FLOAT: Final = 4
BOOLEAN: Final = 5
INTEGER: Final = 6
TEMP: Final = 7

_MOST_NUMBERS: Final = 4 * 2048  # in a table of registers


# By opcode: its name, and the numbers of sources that it may have.
_OPERATIONS: Final[dict[int, tuple[str, tuple[int, ...]]]] = {
    0x100: ("mov", (1,)),
    0x101: ("neg", (1,)),
    0x103: ("rcp", (1,)),
    0x104: ("frc", (1,)),
    0x105: ("exp", (1,)),
    0x106: ("log", (1,)),
    0x107: ("rsq", (1,)),
    0x108: ("sin", (1,)),
    0x109: ("cos", (1,)),
    0x10A: ("asin", (1,)),
    0x10B: ("acos", (1,)),
    0x10C: ("atan", (1,)),
    0x200: ("min", (2,)),
    0x201: ("max", (2,)),
    0x202: ("lt", (2,)),
    0x203: ("ge", (2,)),
    0x204: ("add", (2,)),
    0x205: ("mul", (2,)),
    0x206: ("atan2", (2,)),
    0x208: ("div", (2,)),
    0x300: ("cmp", (3,)),
    0x301: ("movc", (3,)),
    0x500: ("dot", (2,)),
    0x70E: ("dotswiz", (4, 6, 8)),
}


class Place:
    def __init__(self, table: int, start: int, width: int, by: "Place | None") -> None:
        self.table = table
        self.start = start
        self.width = width  # 1 for a scalar that stands for a vector
        self.by = by  # the place of a relative index, which counts registers


class Step:
    def __init__(self, name: str, result: Place, sources: list[Place], offset: int) -> None:
        self.name = name
        self.result = result
        self.sources = sources
        self.offset = offset


class Preshader:
    def __init__(
        self, inputs: list[Constant], literals: tuple[float, ...], steps: list[Step]
    ) -> None:
        self.inputs = inputs
        self.literals = literals
        self.steps = steps

    def input_rows(self) -> int:
        return max((each.register + each.rows for each in self.inputs), default=0)


def read_preshader(blob: bytes, start: int, end: int) -> Preshader:
    """Decodes a preshader, which is stored as a version token followed by comments."""
    comments: Comments = {}
    read_comments(blob, start + 4, end, comments)
    try:
        literals: tuple[float, ...] = ()
        if b"CLIT" in comments:
            data = blob[slice(*comments[b"CLIT"])]
            literals = struct.unpack_from(f"<{struct.unpack_from('<I', data)[0]}d", data, 4)
        code = comments.get(b"FXLC")
        steps = [] if code is None else _Code(blob, code[0], code[1], len(literals)).steps()
    except (struct.error, ValueError):
        raise MalformedError("bad-chunk", "the preshader is damaged", start) from None
    return Preshader(read_constants(blob, comments), literals, steps)


class _Code:
    """A cursor in the FXLC comment. It raises ValueError where that is damaged."""

    def __init__(self, blob: bytes, at: i64, end: i64, literals: int) -> None:
        self._blob = blob
        self._at = at
        self._end = end
        self._literals = literals

    def steps(self) -> list[Step]:
        return [self._step() for _ in range(self._take())]

    def _take(self) -> i64:
        self._at += 4
        if self._at > self._end:
            raise ValueError
        return word(self._blob, self._at - 4)

    def _step(self) -> Step:
        offset, token, count = self._at, self._take(), self._take()
        opcode, width = token >> 20 & 0x7FF, token & 0xFFFF
        if opcode not in _OPERATIONS:
            message = (
                f"the preshader has the operation {opcode:#x}, which is not known. "
                "Compile the effect with `fxc /Op`, or set the registers of its shaders yourself"
            )
            raise UnsupportedError("unsupported-instruction", message, offset)
        name, counts = _OPERATIONS[opcode]
        if count not in counts or not 1 <= width <= 4:
            raise ValueError
        sources = [self._place(1 if token >> 31 and not at else width) for at in range(count)]
        result = self._place(1 if name == "dot" else width)
        if result.table in (LITERAL, INPUT) or result.start % 4 + result.width > 4:
            raise ValueError
        return Step(name, result, sources, offset)

    def _place(self, width: int) -> Place:
        return self._plain(width, self._plain(1, None) if self._take() else None)

    def _plain(self, width: int, by: Place | None) -> Place:
        found = Place(self._take(), self._take(), width, by)
        most = self._literals if found.table == LITERAL else _MOST_NUMBERS
        if found.table not in (LITERAL, INPUT, FLOAT, BOOLEAN, INTEGER, TEMP):
            raise ValueError
        if found.start + width > most or (by and found.table not in (LITERAL, INPUT)):
            raise ValueError
        return found
