"""Declares buffers, groupshared memory, indexable temps and the immediate constant buffer."""

from dxbc2wgsl.datatypes import ATOMIC, U32, Array, DataType
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import ANY_WORD, access_of
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.resources import TABLE
from dxbc2wgsl.layout.declared import DeclaredMemory
from dxbc2wgsl.layout.elements import element_type
from dxbc2wgsl.layout.own_memory import BROADCAST_BYTES, WORKGROUP_LIMIT, bytes_of
from dxbc2wgsl.layout.variables import BindingKind, Layout
from dxbc2wgsl.webgpu.limits import DEFAULT_LIMITS


def lay_out_memory(layout: Layout, declared: DeclaredMemory, values: list[Value]) -> None:
    memory = declared.memory
    layout.name_resource(declared)
    counts = [value for value in values if value.op is ops.COUNT]
    if counts:
        _lay_out_counter(layout, declared)
    if len(counts) == len(values):
        return
    for value in values:
        if value.op is ops.ELEMENT:
            layout.choose_type(value, U32)  # it is only ever named, never computed with
    if memory.address_space is spaces.WORKGROUP and declared.stride == 3:
        _pad_vectors(layout, declared, values)
    element = element_type(layout, declared, [value for value in values if access_of(value).count])
    declared.type = element
    if memory.address_space is spaces.WORKGROUP and declared.is_in_storage:
        layout.spills.append((declared, Array(element, memory.length)))
    elif memory.address_space is spaces.WORKGROUP:
        _lay_out_groupshared(layout, declared, element, values)
    elif memory.address_space is spaces.PRIVATE:
        layout.arrays.append((declared, Array(element, memory.length)))
    elif declared.is_in_storage:
        type, size = Array(element, memory.length), 4 * len(declared.contents)
        layout.bind_buffer(declared, "table", declared.name, type, "read-only-storage", size)
        layout.diagnostics.note("table-buffer", "Bind a storage buffer that holds `data`.", TABLE)
    elif memory.address_space is spaces.TABLE:
        layout.tables += () if declared.is_unit_table() else (declared,)
    else:
        _lay_out_buffer(layout, declared, element)


def _pad_vectors(layout: Layout, declared: DeclaredMemory, values: list[Value]) -> None:
    """Pads groupshared elements of three words to four, so that they can be `vec3`.

    The host never sees groupshared memory, so its layout may change.
    """
    for value in values:
        access = access_of(value)
        if access.word == ANY_WORD or (value.op is not ops.LOAD and access.count < 3):
            return
    declared.stride = 4
    if declared.is_in_storage or not _spares_fit(layout):
        declared.stride = 3


def _lay_out_groupshared(
    layout: Layout, declared: DeclaredMemory, element: DataType, values: list[Value]
) -> None:
    """Declares a groupshared array, with a spare element if it is guarded and there is room.

    Clamping an index to the spare element costs far less than a branch around the access.
    """
    is_guarded = any(access_of(use).checks_element and use.op is not ops.ATOMIC for use in values)
    declared.has_spare = is_guarded and _spares_fit(layout)
    length = declared.memory.length + declared.has_spare
    layout.arrays.append((declared, Array(element, length)))
    layout.workgroup_bytes += bytes_of(declared, length)


def _spares_fit(layout: Layout) -> bool:
    """Whether every array can have a spare element without the shader needing a raised limit."""
    default = DEFAULT_LIMITS[WORKGROUP_LIMIT]
    room = min(default, layout.options.limits.get(WORKGROUP_LIMIT, default))
    room -= BROADCAST_BYTES * layout.has_broadcasts
    for each in layout.declared:
        if isinstance(each, DeclaredMemory) and each.memory.is_used and not each.is_in_storage:
            is_groupshared = each.memory.address_space is spaces.WORKGROUP
            room -= bytes_of(each, each.memory.length + 1) if is_groupshared else 0
    return room >= 0


def _lay_out_buffer(layout: Layout, declared: DeclaredMemory, element: DataType) -> None:
    memory = declared.memory
    is_writable = memory.address_space is spaces.READ_WRITE and layout.stage != "vertex"
    size = 4 * declared.stride
    access = "storage" if is_writable else "read-only-storage"
    kind: BindingKind = "raw-buffer" if memory.is_raw else "structured-buffer"
    bound = layout.bind_buffer(declared, kind, declared.name, Array(element, 0), access, size)
    bound.stride = None if memory.is_raw else size
    if memory.is_coherent and is_writable:
        layout.diagnostics.warn(
            "globally-coherent",
            f"{memory.label} is globallycoherent, so it is accessed with atomics; but WGSL orders "
            "accesses only within a workgroup, so pass data between groups in separate dispatches",
            memory.origin,
        )


def _lay_out_counter(layout: Layout, declared: DeclaredMemory) -> None:
    declared.counter_name = layout.names.claim(declared.name + "_counter")
    layout.bind_buffer(
        declared, "counter", declared.counter_name, ATOMIC, "storage", 4
    ).role = "counter"
    layout.diagnostics.note(
        "counter-buffer",
        "bind a 4-byte storage buffer for the hidden counter, and set its first value yourself",
        declared.memory.label,
        declared.memory.space,
    )
