"""Chooses the WGSL type of a memory's elements from how they are accessed. The bytes never move."""

from typing import Final

from dxbc2wgsl.datatypes import (
    ATOMIC,
    F32,
    I32,
    U32,
    Array,
    DataType,
    Member,
    Struct,
    vector_of,
    wgsl_alignment,
)
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import ANY_WORD, Field, Memory, access_of
from dxbc2wgsl.ir.nodes import Lane, Value
from dxbc2wgsl.ir.types import STORED, survives_as_float, type_for_uses
from dxbc2wgsl.layout.names import Names
from dxbc2wgsl.layout.variables import Layout

_MOST_UNUSED_FIELDS: Final = 16  # in a longer structure, those never accessed become padding


def element_type(layout: Layout, memory: Memory, values: list[Value]) -> DataType:
    """Also gives each load its type."""
    is_indexed = any(access_of(value).word == ANY_WORD for value in values)
    if is_indexed:
        memory.fields = [Field("", 0, memory.stride)]
    accesses: dict[Field, list[Value]] = {}
    for value in values:
        accesses.setdefault(memory.field_at(access_of(value).word), []).append(value)
    for field in memory.fields:
        users = accesses.get(field, [])
        is_coherent = memory.is_coherent and layout.stage != "vertex"
        field.is_atomic = is_coherent or any(value.op is ops.ATOMIC for value in users)
        field.is_array = is_indexed or (field.width > 1 and not _fits_vector(memory, field, users))
        is_lent = memory.lends_word and field.word == 0
        field.type = U32 if field.is_atomic or is_lent else _scalar_type(memory, field, users)
        for value in users:
            if value.op is ops.LOAD:
                value.type = field.type
    if len(memory.fields) == 1:
        return field_type(memory.fields[0])
    return _declare_struct(layout, memory, accesses)


def field_type(field: Field) -> DataType:
    if not field.is_array and field.width > 1:
        return vector_of(field.type, field.width)
    scalar = ATOMIC if field.is_atomic else vector_of(field.type, 1)
    return Array(scalar, field.width) if field.is_array else scalar


def _fits_vector(memory: Memory, field: Field, users: list[Value]) -> bool:
    if memory.letter in ("x", "icb"):
        return True
    alignment = wgsl_alignment(field.width)
    if field.is_atomic or field.word % alignment or memory.stride % alignment:
        return False
    # Writing one component may rewrite the whole vector, and race with another thread.
    return all(len(value.sources[1]) == field.width for value in users if value.op is ops.STORE)


def _scalar_type(memory: Memory, field: Field, users: list[Value]) -> int:
    wanted = 0
    stored = 0
    for value in users:
        if value.op is ops.LOAD:
            wanted |= value.wanted
        else:
            for lane in value.sources[1]:
                stored |= _stored_type(lane)
    if memory.letter == "icb":
        is_all_floats = all(survives_as_float(bits) for bits in memory.contents)
        return type_for_uses(wanted if is_all_floats else wanted | STORED)
    if memory.letter != "u" and F32 in (wanted, stored):
        return F32  # the host never reads these back, so f32 may change odd bits
    if users and not wanted | stored:
        return field.declared_type or U32
    return type_for_uses(wanted | stored, field.declared_type)


def _stored_type(lane: Lane) -> int:
    if lane.value.op is ops.CONSTANT:
        return 0 if survives_as_float(lane.bits) else STORED
    return lane.value.type & (F32 | I32 | U32) or STORED


def _declare_struct(layout: Layout, memory: Memory, accesses: dict[Field, list[Value]]) -> DataType:
    wish = memory.variables[0].type.alias if memory.variables else ""
    members: list[Member] = []
    names = Names(are_members=True)
    keeps_unused = len(memory.fields) <= _MOST_UNUSED_FIELDS
    end = 0
    for field in memory.fields:
        if keeps_unused or field in accesses:
            if field.word > end:
                members.append(padding(names, end, field.word))
            field.member = names.claim(field.name)
            members.append(Member(field.member, field_type(field), 4 * field.word))
            end = field.word + field.width
    if end < memory.stride:
        members.append(padding(names, end, memory.stride))
    return share_struct(layout, wish or memory.wgsl_name + "_element", Struct("", members))


def share_struct(layout: Layout, wish: str, struct: Struct) -> Struct:
    """Names and declares it, unless one with the same members is declared already."""
    shape = _shape(struct)
    for other in layout.structs:
        if other.size == struct.size and _shape(other) == shape:
            return other
    struct.name = layout.names.claim(wish)
    layout.structs.append(struct)
    return struct


def _shape(struct: Struct) -> list[tuple[str, str, int]]:
    return [(member.name, _full_name(member.type), member.size) for member in struct.members]


def _full_name(type: DataType) -> str:
    return f"{_full_name(type.element)}[{type.count}]" if isinstance(type, Array) else type.name


def padding(names: Names, start: int, end: int) -> Member:
    """For the words from `start` up to `end`."""
    return Member(names.claim_legal("padding"), vector_of(U32, 1), 4 * start, 4 * (end - start))
