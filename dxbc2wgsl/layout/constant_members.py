"""Finds WGSL members for the words of a constant buffer that are read, at the host's offsets.

Each variable is tried whole, then row by row, then word by word, until WGSL can declare it there.
Nothing in the reflection chunk is trusted beyond its names: whatever it says, the words stay put.
"""

from dxbc2wgsl.datatypes import (
    F32,
    Member,
    Numeric,
    constant_at,
    offset_of,
    split_array,
    wgsl_alignment,
)
from dxbc2wgsl.ir.memory import ConstantBuffer
from dxbc2wgsl.ir.nodes import named
from dxbc2wgsl.ir.types import NOTHING, type_for_uses, type_name


class Span:
    """`rows` vectors of `width` words, each in a row of its own if there are several."""

    def __init__(self, name: str, word: int, width: int, rows: int, type: int) -> None:
        self.name = name
        self.word = word
        self.width = width
        self.rows = rows
        self.type = type
        self.matrix_rows = 0  # in each matrix, if the rows form matrices
        self.end = word + (4 * rows if rows > 1 else width)
        self.used_rows: list[int] = []

    def alignment(self) -> int:
        return wgsl_alignment(4 if self.rows > 1 else self.width)

    def needs_padding_after(self, end: int) -> bool:
        return self.word - end >= self.alignment()

    def wgsl_type(self) -> str:
        if self.rows == 1:
            return type_name(self.type, self.width)
        if not self.matrix_rows:
            return f"array<{type_name(self.type, self.width)}, {self.rows}>"
        matrix = f"mat{self.matrix_rows}x{self.width}f"
        count = self.rows // self.matrix_rows
        return matrix if count == 1 else f"array<{matrix}, {count}>"

    def bind(self, buffer: ConstantBuffer, text: str) -> None:
        first = self.word % 4
        for number in self.used_rows:
            row = number - self.word // 4
            if self.rows == 1:
                path = text
            elif 0 < self.matrix_rows < self.rows:
                path = f"{text}[{row // self.matrix_rows}][{row % self.matrix_rows}]"
            else:
                path = f"{text}[{row}]"
            value = named(path, self.type, self.width)
            lanes = buffer.rows[number]
            for component in range(self.width):
                lanes[first + component].value = value
                lanes[first + component].component = component


def find_members(buffer: ConstantBuffer, with_arrays: bool) -> list[Span]:
    """In order of offset. Without arrays, no member is longer than a row."""
    variables = [] if buffer.variables is None else buffer.variables
    numbers = sorted(buffer.rows)
    members: list[Span] = []
    end = 0
    rejected = -1  # an array that cannot be declared is not tried again for each of its rows
    variables = sorted(variables, key=offset_of)
    for at, number in enumerate(numbers):
        for component, lane in enumerate(buffer.rows[number]):
            word = 4 * number + component
            if not lane.wanted or word < end:
                continue
            member = _variable_at(variables, word, buffer.length)
            if member.rows > 1:
                is_new = with_arrays and member.word >= end and member.word != rejected
                if not (is_new and _settle(member, buffer, numbers, at)):
                    rejected = member.word
                    member = _row_of(member, number)
            if member.rows == 1:
                is_placed = member.word >= end and not (
                    with_arrays and member.word % member.alignment()
                )
                if not (is_placed and _settle(member, buffer, numbers, at)):
                    suffix = "_" + "xyzw"[word - member.word] if member.width > 1 else ""
                    member = Span(member.name + suffix, word, 1, 1, member.type)
                    _settle(member, buffer, numbers, at)
            members.append(member)
            end = member.end
    return members


def _row_of(member: Span, number: int) -> Span:
    name = f"{member.name}_{number - member.word // 4}"
    return Span(name, 4 * number, member.width, 1, member.type)


def _settle(member: Span, buffer: ConstantBuffer, numbers: list[int], at: int) -> bool:
    """Types the member by its uses. Fails if they mix floats with other bits, or read padding."""
    used_rows = []
    wanted = 0
    has_floats = False
    first = member.word % 4
    while at < len(numbers) and 4 * numbers[at] < member.end:
        lanes = buffer.rows[numbers[at]]
        for component in range(first, 4 if member.rows > 1 else first + member.width):
            if lanes[component].wanted and component >= first + member.width:
                return False
            wanted |= lanes[component].wanted
            has_floats = has_floats or lanes[component].wanted == F32
        used_rows.append(numbers[at])
        at += 1
    if has_floats and wanted != F32:
        return False
    member.used_rows = used_rows
    member.type = type_for_uses(wanted, member.type)
    if member.rows > 1 and member.width < 3:  # an array's stride must be 16 bytes
        member.width, member.matrix_rows = 4, 0
    if member.type != F32:
        member.matrix_rows = 0
    return True


def _variable_at(variables: list[Member], word: int, length: int) -> Span:
    """The scalar, vector, matrix or array of those that holds the word; failing that, its row."""
    variable = constant_at(variables, 4 * word)
    if variable is not None:
        leaf, count = split_array(variable.type)
        assert isinstance(leaf, Numeric)
        first, width = variable.offset // 4, leaf.words
        # FXC declares no row past the last one that is read.
        rows = min(leaf.vectors * max(count, 1), length - first // 4)
        span = Span(variable.name, first, width, rows, leaf.type)
        is_packed = rows > 0 and first % 4 + width <= 4 and (rows == 1 or first % 4 == 0)
        if is_packed and word < span.end and (word - first) % 4 < width:
            if 1 < leaf.vectors <= 4 and rows % leaf.vectors == 0:
                span.matrix_rows = leaf.vectors
            return span
    return Span(f"c{word // 4}", word & ~3, 4, 1, NOTHING)
