"""Chooses the WGSL type of a memory's elements from how they are accessed. The bytes never move."""

from typing import Final

from dxbc2wgsl.datatypes import (
    ATOMIC,
    F32,
    I32,
    U32,
    Array,
    DataType,
    Matrix,
    Member,
    Struct,
    vector_of,
    wgsl_alignment,
)
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import Lane, bits_of, component_of, is_constant, width_of
from dxbc2wgsl.ir.memory import ANY_WORD, Field, access_of
from dxbc2wgsl.ir.nodes import Phi, Value
from dxbc2wgsl.ir.types import STORED, survives_as_float, type_for_uses
from dxbc2wgsl.layout.declared import DeclaredField, DeclaredMemory
from dxbc2wgsl.layout.names import Names
from dxbc2wgsl.layout.variables import Layout

_MOST_UNUSED_FIELDS: Final = 16  # in a longer structure, those never accessed become padding
_MOST_MOVES: Final = 2  # how many phis are followed back from a store


def element_type(layout: Layout, declared: DeclaredMemory, values: list[Value]) -> DataType:
    """Chooses the type of the memory's elements, and gives each load its type."""
    memory = declared.memory
    is_indexed = any(access_of(value).word == ANY_WORD for value in values)
    if is_indexed:
        declared.divide([Field("", 0, declared.stride)])
    elif (
        memory.address_space in (spaces.WORKGROUP, spaces.READ_WRITE)
        and memory.variables is None
        and declared.stride > 1
    ):
        _split_at_stores(declared, values)
    accesses: dict[DeclaredField, list[Value]] = {}
    for value in values:
        accesses.setdefault(declared.field_at(access_of(value).word), []).append(value)
    for field in declared.fields:
        users = accesses.get(field, [])
        is_coherent = memory.is_coherent and layout.stage != "vertex"
        field.is_atomic = is_coherent or any(value.op is ops.ATOMIC for value in users)
        field.is_array = is_indexed or (
            field.width > 1 and not _fits_vector(declared, field, users)
        )
        is_lent = declared.lends_word and field.word == 0
        field.type = (
            U32 if field.is_atomic or is_lent else _scalar_type(layout, declared, field, users)
        )
        for value in users:
            if value.op is ops.LOAD or value.op is ops.PART:
                layout.choose_type(value, field.type)
    if len(declared.fields) == 1:
        return field_type(declared.fields[0])
    return _declare_struct(layout, declared, accesses)


def _split_at_stores(declared: DeclaredMemory, values: list[Value]) -> None:
    """Makes each store a whole field, where no other access runs over the ends of one."""
    cuts: set[int] = set()
    for value in values:
        if value.op is not ops.LOAD:
            cuts.add(access_of(value).word)
            cuts.add(access_of(value).word + access_of(value).count)
    for value in values:
        access = access_of(value)
        for word in range(access.word + 1, access.word + access.count):
            cuts.discard(word)
    end = declared.fields[-1].word + declared.fields[-1].width
    starts = sorted({field.word for field in declared.fields} | cuts - {end})
    if len(starts) > len(declared.fields):
        ends = [*starts[1:], end]
        declared.divide([Field(f"at{4 * at}", at, ends[n] - at) for n, at in enumerate(starts)])


def field_type(field: DeclaredField) -> DataType:
    if not field.is_array and field.width > 1:
        return vector_of(field.type, field.width)
    scalar = ATOMIC if field.is_atomic else vector_of(field.type, 1)
    return Array(scalar, field.width) if field.is_array else scalar


def _fits_vector(declared: DeclaredMemory, field: DeclaredField, users: list[Value]) -> bool:
    if declared.memory.address_space in (spaces.PRIVATE, spaces.TABLE):
        return True
    alignment = wgsl_alignment(field.width)
    if field.is_atomic or field.word % alignment or declared.stride % alignment:
        return False
    # Writing one component may rewrite the whole vector, and race with another thread.
    return all(
        width_of(value.sources[1]) == field.width for value in users if value.op is ops.STORE
    )


def _scalar_type(
    layout: Layout, declared: DeclaredMemory, field: DeclaredField, users: list[Value]
) -> int:
    where = declared.memory.address_space
    wanted = 0
    stored = 0
    for value in users:
        if value.op is ops.LOAD or value.op is ops.PART:
            wanted |= value.wanted
        else:
            for lane in layout.module.ir.each(layout.variables.current(value.sources[1])):
                stored |= _stored_type(layout, lane)
    if where is spaces.TABLE:
        is_all_floats = all(survives_as_float(bits) for bits in declared.contents)
        return type_for_uses(wanted if is_all_floats else wanted | STORED)
    if where is not spaces.READ_WRITE and F32 in (wanted, stored):
        return F32  # the host never reads these back, so f32 may change odd bits
    if where is not spaces.READ_WRITE and wanted == F32 | STORED and _sums_floats(layout, users):
        return F32
    if users and not wanted | stored:
        return field.declared_type or U32
    return type_for_uses(wanted | stored, field.declared_type)


def _sums_floats(layout: Layout, users: list[Value]) -> bool:
    """Whether only floats are stored, some of them computed, as in a reduction's array."""
    ir = layout.module.ir
    lanes = [lane for value in users if value.op is ops.STORE for lane in ir.each(value.sources[1])]
    is_computed = any(ir.op(lane).result == F32 for lane in lanes)
    return is_computed and all(_is_float(layout, lane, _MOST_MOVES) for lane in lanes)


def _is_float(layout: Layout, lane: Lane, moves: int) -> bool:
    """Whether the lane is a float in the HLSL, even if the code has so far only moved it."""
    ir = layout.module.ir
    value = ir.value(layout.variables.current(lane))
    if value.op is ops.LOAD or value.op is ops.PART:
        return access_of(value).memory.field_at(access_of(value).word).declared_type == F32
    if isinstance(value, Phi) and moves:
        sources = [
            ir.lane(each, component_of(lane)) for each in [value.initial, *value.sources] if each
        ]
        return len(sources) <= 4 and all(_is_float(layout, source, moves - 1) for source in sources)
    return survives_as_float(bits_of(lane)) if is_constant(lane) else layout.type_of(value) == F32


def _stored_type(layout: Layout, lane: Lane) -> int:
    if is_constant(lane):
        return 0 if survives_as_float(bits_of(lane)) else STORED
    type: int = layout.type_of(layout.module.ir.value(lane)) & (F32 | I32 | U32)
    return type or STORED


def _declare_struct(
    layout: Layout, declared: DeclaredMemory, accesses: dict[DeclaredField, list[Value]]
) -> DataType:
    wish = declared.memory.variables[0].type.alias if declared.memory.variables else ""
    members: list[Member] = []
    names = Names(are_members=True)
    keeps_unused = sum(not field.column for field in declared.fields) <= _MOST_UNUSED_FIELDS
    end = 0
    for at, field in enumerate(declared.fields):
        matrix = _matrix_from(declared, at)
        columns = declared.fields[at : at + (1 if matrix is None else matrix.vectors)]
        if field.word < end or not (keeps_unused or any(each in accesses for each in columns)):
            continue
        if matrix is not None and len(columns) == len(declared.fields) and not field.matrix_name:
            _name_columns(columns, "", matrix)
            return matrix
        if field.word > end:
            members.append(padding(names, end, field.word))
        name = names.claim(field.name if matrix is None else field.matrix_name)
        _name_columns(columns, name, matrix)
        members.append(Member(name, matrix or field_type(field), 4 * field.word))
        end = columns[-1].word + field.width
    if end < declared.stride:
        members.append(padding(names, end, declared.stride))
    return share_struct(layout, wish or declared.name + "_element", Struct("", members))


def _matrix_from(declared: DeclaredMemory, at: int) -> Matrix | None:
    """Returns the matrix that starts at this field, if WGSL can declare it.

    WGSL has no matrices of integers, and pads columns of three components.
    """
    first = declared.fields[at]
    if first.column or not 1 < first.columns <= 4 or first.width % 2:
        return None
    columns = declared.fields[at : at + first.columns]
    is_plain = all(each.type == F32 and not each.is_array for each in columns)
    return Matrix("float", first.width, first.columns) if is_plain else None


def _name_columns(fields: list[DeclaredField], member: str, matrix: Matrix | None) -> None:
    for field in fields:
        field.member, field.matrix = member, matrix


def share_struct(layout: Layout, wish: str, struct: Struct) -> Struct:
    """Names and declares the struct, unless one with the same members is declared already."""
    shape = tuple([(each.name, _full_name(each.type), each.size) for each in struct.members])
    shared = layout.shared_structs.setdefault((struct.size, shape), struct)
    if shared is struct:
        struct.name = layout.names.claim(wish)
        layout.structs.append(struct)
    return shared


def _full_name(type: DataType) -> str:
    return f"{_full_name(type.element)}[{type.count}]" if isinstance(type, Array) else type.name


def padding(names: Names, start: int, end: int) -> Member:
    """Returns a member that pads the words from `start` up to `end`."""
    return Member(names.claim_legal("padding"), vector_of(U32, 1), 4 * start, 4 * (end - start))
