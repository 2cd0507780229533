"""Finds WGSL members for the words of a constant buffer that are read, at the host's offsets.

Each variable is tried whole, then row by row, then word by word, until WGSL can declare it there.
Nothing in the reflection chunk is trusted beyond its names: whatever it says, the words stay put.
"""

from dxbc2wgsl.dxbc.program import Variable, VariableType
from dxbc2wgsl.ir.hlsl_types import scalar_type, vector_count, vector_words
from dxbc2wgsl.ir.memory import ConstantBuffer
from dxbc2wgsl.ir.nodes import named
from dxbc2wgsl.ir.types import F32, NOTHING, type_for_uses, type_name


class Member:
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
        return 4 if self.rows > 1 or self.width > 2 else self.width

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


def find_members(buffer: ConstantBuffer, with_arrays: bool) -> list[Member]:
    """In order of offset. Without arrays, no member is longer than a row."""
    variables = [] if buffer.buffer is None else buffer.buffer.variables
    numbers = sorted(buffer.rows)
    members: list[Member] = []
    end = 0
    rejected = -1  # an array that cannot be declared is not tried again for each of its rows
    variables = _by_offset(variables)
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
                    member = Member(member.name + suffix, word, 1, 1, member.type)
                    _settle(member, buffer, numbers, at)
            members.append(member)
            end = member.end
    return members


def _by_offset(variables: list[Variable]) -> list[Variable]:
    for at in range(1, len(variables)):
        if variables[at].offset < variables[at - 1].offset:
            return sorted(variables, key=lambda variable: variable.offset)
    return variables


def _row_of(member: Member, number: int) -> Member:
    name = f"{member.name}_{number - member.word // 4}"
    return Member(name, 4 * number, member.width, 1, member.type)


def _settle(member: Member, buffer: ConstantBuffer, numbers: list[int], at: int) -> bool:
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


def _last_before(variables: list[Variable], offset: int) -> Variable | None:
    low, high = 0, len(variables)
    while low < high:
        middle = (low + high) // 2
        if variables[middle].offset <= offset:
            low = middle + 1
        else:
            high = middle
    return variables[low - 1] if low and variables[low - 1].offset <= offset else None


def _variable_at(variables: list[Variable], word: int, length: int) -> Member:
    """The scalar, vector, matrix or array of those that holds the word; failing that, its row."""
    name = ""
    start = 0
    variable = _last_before(variables, 4 * word)
    while variable is not None:
        name = f"{name}_{variable.name}" if name else variable.name
        start += variable.offset
        type = variable.type
        if not type.fields:
            member = _leaf(name, start // 4, type, length)
            if member is not None and word < member.end and (word - member.word) % 4 < member.width:
                return member
            break
        if type.elements:
            stride = 16 * max(1, _element_rows(type))
            element = (4 * word - start) // stride
            name, start = f"{name}_{element}", start + element * stride
        variable = _last_before(type.fields, 4 * word - start)
    return Member(f"c{word // 4}", word & ~3, 4, 1, NOTHING)


def _leaf(name: str, word: int, type: VariableType, length: int) -> Member | None:
    count, width = vector_count(type), vector_words(type)
    # FXC declares no row past the last one that is read.
    rows = min(count * max(type.elements, 1), length - word // 4)
    if rows < 1 or width < 1 or word % 4 + width > 4 or (rows > 1 and word % 4):
        return None
    member = Member(name, word, width, rows, scalar_type(type))
    if 1 < count <= 4 and rows % count == 0:
        member.matrix_rows = count
    return member


def _element_rows(type: VariableType) -> int:
    if not type.fields:
        return vector_count(type) * ((vector_words(type) + 3) // 4)
    last = type.fields[-1]
    return last.offset // 16 + _element_rows(last.type) * max(last.type.elements, 1)
