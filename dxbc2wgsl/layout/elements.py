"""Chooses the WGSL type of a memory's elements from how they are accessed. The bytes never move."""

from typing import Final

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import ANY_WORD, Field, Memory, access_of
from dxbc2wgsl.ir.nodes import Lane, Value
from dxbc2wgsl.ir.types import STORED, survives_as_float, type_for_uses, type_name
from dxbc2wgsl.layout.names import Names
from dxbc2wgsl.layout.slots import Layout, Struct

_MOST_IDLE_FIELDS: Final = 16  # in a longer structure, those never accessed become padding


def element_type(layout: Layout, memory: Memory, values: list[Value]) -> str:
    """Also gives each load its type."""
    is_indexed = any(access_of(value).word == ANY_WORD for value in values)
    if is_indexed:
        memory.fields = [Field("", 0, memory.stride)]
    accesses: dict[Field, list[Value]] = {}
    for value in values:
        accesses.setdefault(memory.field_at(access_of(value).word), []).append(value)
    for field in memory.fields:
        users = accesses.get(field, [])
        is_coherent = memory.is_coherent and layout.function.stage != "vertex"
        field.is_atomic = is_coherent or any(value.op is ops.ATOMIC for value in users)
        field.is_array = is_indexed or (field.width > 1 and not _fits_vector(memory, field, users))
        field.type = U32 if field.is_atomic else _scalar_type(memory, field, users)
        for value in users:
            if value.op is ops.LOAD:
                value.type = field.type
    if len(memory.fields) == 1:
        return field_type(memory.fields[0])
    return _declare_struct(layout, memory, accesses)


def field_type(field: Field) -> str:
    scalar = "atomic<u32>" if field.is_atomic else type_name(field.type, 1)
    if field.is_array:
        return f"array<{scalar}, {field.width}>"
    return scalar if field.width == 1 else type_name(field.type, field.width)


def _fits_vector(memory: Memory, field: Field, users: list[Value]) -> bool:
    if memory.letter in ("x", "icb"):
        return True
    alignment = 2 if field.width == 2 else 4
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
        return F32  # nothing else can see the bits
    if users and not wanted | stored:
        return field.declared_type or U32
    return type_for_uses(wanted | stored, field.declared_type)


def _stored_type(lane: Lane) -> int:
    if lane.value.op is ops.CONSTANT:
        return 0 if survives_as_float(lane.bits) else STORED
    return lane.value.type & (F32 | I32 | U32) or STORED


def _declare_struct(layout: Layout, memory: Memory, accesses: dict[Field, list[Value]]) -> str:
    wish = memory.variables[0].type.alias if memory.variables else ""
    struct = Struct("")
    members = Names(are_members=True)
    keeps_idle = len(memory.fields) <= _MOST_IDLE_FIELDS
    end = 0
    for field in memory.fields:
        if keeps_idle or field in accesses:
            if field.word > end:
                struct.members.append(_padding(members, field.word - end))
            name = members.claim(field.name)
            field.path = "." + name
            struct.members.append(f"{name}: {field_type(field)}")
            end = field.word + field.width
    if end < memory.stride:
        struct.members.append(_padding(members, memory.stride - end))
    for other in layout.structs:
        if other.members == struct.members:
            return other.name
    struct.name = layout.names.claim(wish or memory.wgsl_name + "_element")
    layout.structs.append(struct)
    return struct.name


def _padding(members: Names, words: int) -> str:
    return f"@size({4 * words}) {members.claim_legal('padding')}: u32"
