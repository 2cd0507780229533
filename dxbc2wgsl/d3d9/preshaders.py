"""Preshaders: the code that D3DX runs on the CPU, to work out constants and an effect's state.

An operand's position counts single numbers, not registers, and it is as wide as its step.
"""

import math
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Final, NamedTuple

from dxbc2wgsl.d3d9.constant_table import Comments, Constant, read_constants, words_of
from dxbc2wgsl.d3d9.tokens import read_comments
from dxbc2wgsl.diagnostics import MalformedError, UnsupportedError

LITERAL, INPUT, FLOAT, BOOLEAN, INTEGER, TEMP = 1, 2, 4, 5, 6, 7  # Place.table
_MOST_NUMBERS: Final = 4 * 2048  # in a table of registers


def _products(*numbers: float) -> float:
    half = len(numbers) // 2
    return sum(a * b for a, b in zip(numbers[:half], numbers[half:], strict=True))


# By opcode: its name, the numbers of sources that it may have, and what it does to one lane.
_OPERATIONS: Final[dict[int, tuple[str, tuple[int, ...], Callable[..., float]]]] = {
    0x100: ("mov", (1,), lambda a: a),
    0x101: ("neg", (1,), lambda a: -a),
    0x103: ("rcp", (1,), lambda a: 1 / a),
    0x104: ("frc", (1,), lambda a: a % 1),
    0x105: ("exp", (1,), lambda a: 2.0**a),
    0x106: ("log", (1,), lambda a: math.log2(abs(a) or 1)),
    0x107: ("rsq", (1,), lambda a: abs(a) ** -0.5),
    0x108: ("sin", (1,), math.sin),
    0x109: ("cos", (1,), math.cos),
    0x10A: ("asin", (1,), math.asin),
    0x10B: ("acos", (1,), math.acos),
    0x10C: ("atan", (1,), math.atan),
    0x200: ("min", (2,), min),
    0x201: ("max", (2,), max),
    0x202: ("lt", (2,), lambda a, b: a < b),
    0x203: ("ge", (2,), lambda a, b: a >= b),
    0x204: ("add", (2,), lambda a, b: a + b),
    0x205: ("mul", (2,), lambda a, b: a * b),
    0x206: ("atan2", (2,), math.atan2),
    0x208: ("div", (2,), lambda a, b: a / b),
    0x300: ("cmp", (3,), lambda a, b, c: b if a >= 0 else c),
    0x301: ("movc", (3,), lambda a, b, c: b if a else c),
    0x500: ("dot", (2,), _products),
    0x70E: ("dotswiz", (4, 6, 8), _products),
}
_FUNCTIONS: Final = {name: function for name, _, function in _OPERATIONS.values()}


class Place(NamedTuple):
    table: int
    start: int
    width: int  # 1 for a scalar that stands for a vector
    by: "Place | None" = None  # the place of a relative index, which counts registers


class Step(NamedTuple):
    name: str
    result: Place
    sources: list[Place]
    offset: int


class Preshader(NamedTuple):
    inputs: list[Constant]
    literals: tuple[float, ...]
    steps: list[Step]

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
        steps = list(_steps(blob, *comments[b"FXLC"], len(literals))) if b"FXLC" in comments else []
    except (struct.error, ValueError):
        raise MalformedError("bad-chunk", "the preshader is damaged", start) from None
    return Preshader(read_constants(blob, comments), literals, steps)


def _steps(blob: bytes, at: int, end: int, literals: int) -> Iterator[Step]:
    code = blob[:end]

    def take() -> int:
        nonlocal at
        at += 4
        return int(struct.unpack_from("<I", code, at - 4)[0])

    def plain(width: int, by: Place | None = None) -> Place:
        found = Place(take(), take(), width, by)
        most = literals if found.table == LITERAL else _MOST_NUMBERS
        if found.table not in (LITERAL, INPUT, FLOAT, BOOLEAN, INTEGER, TEMP):
            raise ValueError
        if found.start + width > most or (by and found.table not in (LITERAL, INPUT)):
            raise ValueError
        return found

    def place(width: int) -> Place:
        return plain(width, plain(1) if take() else None)

    for _ in range(take()):
        offset, token, count = at, take(), take()
        if token >> 20 & 0x7FF not in _OPERATIONS:
            message = (
                f"the preshader has the operation {token >> 20 & 0x7FF:#x}, which is not known. "
                "Compile the effect with `fxc /Op`, or set the registers of its shaders yourself"
            )
            raise UnsupportedError("unsupported-instruction", message, offset)
        (name, counts, _), width = _OPERATIONS[token >> 20 & 0x7FF], token & 0xFFFF
        if count not in counts or not 1 <= width <= 4:
            raise ValueError
        sources = [place(1 if token >> 31 and not each else width) for each in range(count)]
        result = place(1 if name == "dot" else width)
        if result.table in (LITERAL, INPUT) or result.start % 4 + result.width > 4:
            raise ValueError
        yield Step(name, result, sources, offset)


def evaluate(preshader: Preshader, parameters: Mapping[str, Sequence[float]]) -> list[float]:
    """Runs a preshader and returns the floats that it writes. Parameters are in HLSL's order."""
    held: defaultdict[tuple[int, int], float] = defaultdict(float)
    held.update(((LITERAL, at), each) for at, each in enumerate(preshader.literals))
    for each in preshader.inputs:
        places = zip(words_of(each.type, each.rows), parameters.get(each.name, ()), strict=False)
        held.update(((INPUT, 4 * each.register + at), n) for at, n in places if at < 4 * each.rows)

    def read(place: Place, lane: int) -> float:
        rows = round(read(place.by, 0)) if place.by else 0
        return held[place.table, place.start + 4 * rows + lane % place.width]

    for name, result, sources, _ in preshader.steps:
        for lane in range(result.width):
            lanes = range(sources[1].width) if name == "dot" else [lane]
            try:
                number = _FUNCTIONS[name](*(read(each, at) for each in sources for at in lanes))
            except (ArithmeticError, ValueError):
                number = math.nan
            held[result.table, result.start + lane] = float(number)
    count = max((at + 1 for table, at in held if table == FLOAT), default=1)
    return [held[FLOAT, at] for at in range(count)]
