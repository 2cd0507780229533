"""Declares a constant buffer, and points each lane that reads it at a member or a row."""

from dxbc2wgsl.datatypes import F32, Array, DataType, Member, Struct, vector_of
from dxbc2wgsl.ir.memory import ConstantBuffer, access_of
from dxbc2wgsl.ir.nodes import Reference, Value
from dxbc2wgsl.ir.types import type_for_uses
from dxbc2wgsl.layout.constant_members import Span, find_members
from dxbc2wgsl.layout.elements import padding
from dxbc2wgsl.layout.names import Names
from dxbc2wgsl.layout.variables import Alias, Layout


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
    if loads or (buffer.variables is None and wanted == F32):
        layout.name_resource(buffer)
        declared = _as_rows(layout, buffer, loads, type_for_uses(wanted))
        size = 16 * buffer.length
    else:
        members = find_members(buffer, with_arrays=True)
        declared = _as_struct(layout, buffer, members)
        size = (4 * members[-1].end + 15) & ~15
    layout.bind_buffer(buffer, "constant-buffer", buffer.wgsl_name, declared, "uniform", size)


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
