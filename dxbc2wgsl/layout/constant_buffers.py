"""Declares the words of a constant buffer that are read, at the host's offsets.

Each variable is tried whole, then row by row, then word by word, until WGSL can declare it there.
The reflection chunk only suggests names and shapes. A wrong one cannot move a word.
"""

from dxbc2wgsl.datatypes import (
    F32,
    U32,
    Array,
    DataType,
    Matrix,
    Member,
    Numeric,
    Struct,
    constant_at,
    offset_of,
    split_array,
    vector_of,
    wgsl_alignment,
)
from dxbc2wgsl.ir.memory import ConstantBuffer, access_of
from dxbc2wgsl.ir.module import Module
from dxbc2wgsl.ir.nodes import Reference, Value
from dxbc2wgsl.ir.types import NOTHING, type_for_uses
from dxbc2wgsl.layout.elements import padding
from dxbc2wgsl.layout.names import Names
from dxbc2wgsl.layout.variables import Alias, BoundVariable, Layout
from dxbc2wgsl.webgpu.limits import STRUCT_MEMBERS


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

    def data_type(self) -> DataType:
        if not self.matrix_rows:
            vector = vector_of(self.type, self.width)
            return vector if self.rows == 1 else Array(vector, self.rows)
        matrix, count = Matrix("float", self.width, self.matrix_rows), self.rows // self.matrix_rows
        return matrix if count == 1 else Array(matrix, count)

    def resolve(self, module: Module, buffer: ConstantBuffer, name: str, member: str = "") -> None:
        """Points the lanes that read it at a variable, or at a member of one."""
        first = self.word % 4
        for number in self.used_rows:
            row = number - self.word // 4
            indices = None if self.rows == 1 else [row]
            if 0 < self.matrix_rows < self.rows:
                indices = [row // self.matrix_rows, row % self.matrix_rows]
            value = module.reference(Reference(name, member, indices), self.type, self.width)
            for component in range(self.width):
                buffer.rows[number][first + component].point_at(value, component)


def find_members(buffer: ConstantBuffer, with_arrays: bool) -> list[Span]:
    """In order of offset. Without arrays, no member is longer than a row."""
    variables = sorted(buffer.variables or [], key=offset_of)
    numbers = sorted(buffer.rows)
    members: list[Span] = []
    end = 0
    rejected = -1  # an array that cannot be declared is not tried again for each of its rows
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
    """Types the member by its uses. False if they mix floats with other bits, or read padding."""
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


def lay_out_constant_buffer(layout: Layout, buffer: ConstantBuffer, loads: list[Value]) -> None:
    """`loads` are those with a dynamic index, which may reach any row and so need an array."""
    buffer.indexed_rows.clear()  # they would keep the IR alive as long as the reflection
    wanted = 0
    for row in buffer.rows.values():
        for lane in row:
            wanted |= lane.wanted
    for load in loads:
        wanted |= load.wanted
    if not wanted and not loads:
        return
    buffer.is_used = True
    members = (
        []
        if loads or (buffer.variables is None and wanted == F32)
        else find_members(buffer, with_arrays=True)
    )
    if not members or len(members) >= STRUCT_MEMBERS:
        layout.name_resource(buffer)
        declared = _as_rows(layout, buffer, loads, type_for_uses(wanted))
        size = 16 * buffer.length
    else:
        declared = _as_struct(layout, buffer, members)
        size = (4 * members[-1].end + 15) & ~15
    layout.bind_buffer(buffer, "constant-buffer", buffer.wgsl_name, declared, "uniform", size)


def redeclare_as_rows(layout: Layout, buffer: ConstantBuffer, bound: BoundVariable) -> None:
    """Makes every fixed read go through an alias, so that nothing else names the buffer."""
    if isinstance(bound.type, Struct):
        layout.structs.remove(bound.type)
        buffer.fields[0].type = U32
    type = buffer.fields[0].type
    bound.type = Array(vector_of(type, 4), buffer.length)
    if all(alias.buffer is not buffer for alias in layout.aliases):
        for member in find_members(buffer, with_arrays=False):
            _add_alias(layout, buffer, member, type)


def _as_rows(layout: Layout, buffer: ConstantBuffer, loads: list[Value], type: int) -> DataType:
    buffer.fields[0].type = type
    for load in loads:
        load.type = type
        if access_of(load).checks_element and not buffer.is_sized_by_caller:
            layout.diagnostics.warn(
                "constant-buffer-size-assumed",
                f"{buffer.label} is indexed dynamically, and reads 0 past the {16 * buffer.length} "
                "bytes it declares: if the shader reads further, set constant_buffer_sizes",
                load.origin,
            )
    if buffer.variables is None and type == F32:
        for number, row in buffer.rows.items():
            value = layout.module.reference(Reference(buffer.wgsl_name, "", [number]), type, 4)
            for lane in row:
                lane.value = value
    else:
        for member in find_members(buffer, with_arrays=False):
            _add_alias(layout, buffer, member, type)
    return Array(vector_of(type, 4), buffer.length)


def _add_alias(layout: Layout, buffer: ConstantBuffer, member: Span, type: int) -> None:
    if type == F32:
        member.type = F32
    is_named = buffer.variables is not None
    name = layout.names.claim(member.name if is_named else f"{buffer.wgsl_name}_{member.name}")
    layout.aliases.append(Alias(name, buffer, member.word, member.width, member.type))
    member.resolve(layout.module, buffer, name)


def _as_struct(layout: Layout, buffer: ConstantBuffer, members: list[Span]) -> DataType:
    """Declares only what is read. A member's size steps over the rest."""
    if buffer.name:
        stem = buffer.name.lstrip("$")
        buffer.wgsl_name = layout.names.claim(stem[:1].lower() + stem[1:])
    else:
        stem = layout.name_resource(buffer)
    struct = Struct(layout.names.claim(stem[:1].upper() + stem[1:]), [])
    names = Names(are_members=True)
    if members[0].word:
        struct.members.append(padding(names, 0, members[0].word))
    for at, member in enumerate(members):
        declared = Member(names.claim(member.name), member.data_type(), 4 * member.word)
        member.resolve(layout.module, buffer, buffer.wgsl_name, declared.name)
        if at + 1 < len(members) and members[at + 1].needs_padding_after(member.end):
            declared.size = 4 * (members[at + 1].word - member.word)
        struct.members.append(declared)
    layout.structs.append(struct)
    return struct
