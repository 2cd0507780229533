"""Declares a constant buffer, and points each lane that reads it at a member or a row."""

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.ir.memory import ConstantBuffer, access_of
from dxbc2wgsl.ir.nodes import Value, named
from dxbc2wgsl.ir.types import type_for_uses, type_name
from dxbc2wgsl.layout.constant_members import Span, find_members
from dxbc2wgsl.layout.names import Names
from dxbc2wgsl.layout.slots import Layout, Slot, Struct


def lay_out_constant_buffer(layout: Layout, buffer: ConstantBuffer, loads: list[Value]) -> None:
    """`loads` are those with a dynamic index, which may reach any row and so need an array."""
    buffer.indexed_rows.clear()  # they refer back to the buffer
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
    entry = {"buffer": {"type": "uniform", "minBindingSize": size}}
    slot = Slot(buffer, "constant-buffer", buffer.wgsl_name, "<uniform>", declared, entry)
    slot.size = size
    layout.slots.append(slot)


def _as_rows(layout: Layout, buffer: ConstantBuffer, loads: list[Value], type: int) -> str:
    buffer.fields[0].type = type
    for load in loads:
        load.type = type
        if access_of(load).checks_element and not buffer.is_sized_by_caller:
            layout.function.diagnostics.warn(
                "constant-buffer-size-assumed",
                f"{buffer.label} is indexed dynamically, and reads 0 past the {16 * buffer.length} "
                "bytes it declares: if the shader reads further, set constant_buffer_sizes",
                load.origin,
            )
    if buffer.variables is None and type == F32:
        for number, row in buffer.rows.items():
            value = named(f"{buffer.wgsl_name}[{number}]", type, 4)
            for lane in row:
                lane.value = value
    else:
        for member in find_members(buffer, with_arrays=False):
            _name_in_prologue(layout, buffer, member, type)
    return f"array<{type_name(type, 4)}, {buffer.length}>"


def _name_in_prologue(layout: Layout, buffer: ConstantBuffer, member: Span, type: int) -> None:
    text = f"{buffer.wgsl_name}[{member.word // 4}]"
    if member.width < 4:
        text += "." + "xyzw"[member.word % 4 :][: member.width]
    if type == F32:
        member.type = F32
    elif member.type == F32:
        text = f"bitcast<{type_name(F32, member.width)}>({text})"
    elif member.type != type:
        text = f"{type_name(member.type or U32, member.width)}({text})"
    name = layout.names.claim(
        member.name if buffer.variables is not None else f"{buffer.wgsl_name}_{member.name}"
    )
    layout.prologue.append(f"let {name} = {text};")
    member.bind(buffer, name)


def _as_struct(layout: Layout, buffer: ConstantBuffer, members: list[Span]) -> str:
    """Declares only what is read. `@size` steps over the rest."""
    if buffer.name:
        stem = buffer.name.lstrip("$")
        buffer.wgsl_name = layout.names.claim(stem[:1].lower() + stem[1:])
    else:
        stem = layout.name_resource(buffer)
    struct = Struct(layout.names.claim(stem[:1].upper() + stem[1:]))
    names = Names(are_members=True)
    if members[0].word:
        struct.members.append(f"@size({4 * members[0].word}) {names.claim_legal('padding')}: u32")
    for at, member in enumerate(members):
        name = names.claim(member.name)
        member.bind(buffer, f"{buffer.wgsl_name}.{name}")
        declaration = f"{name}: {member.wgsl_type()}"
        if at + 1 < len(members) and members[at + 1].needs_padding_after(member.end):
            declaration = f"@size({4 * (members[at + 1].word - member.word)}) {declaration}"
        struct.members.append(declaration)
    layout.structs.append(struct)
    return struct.name
