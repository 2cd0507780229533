"""Declares buffers, groupshared memory, indexable temps and the immediate constant buffer."""

from dxbc2wgsl.datatypes import ATOMIC, U32, Array, DataType
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import ANY_WORD, Memory, access_of
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.resources import TABLE
from dxbc2wgsl.layout.elements import element_type
from dxbc2wgsl.layout.own_memory import BROADCAST_BYTES, WORKGROUP_LIMIT, bytes_of
from dxbc2wgsl.layout.variables import BindingKind, Layout
from dxbc2wgsl.webgpu.limits import DEFAULT_LIMITS


def lay_out_memory(layout: Layout, memory: Memory, values: list[Value]) -> None:
    layout.name_resource(memory)
    counts = [value for value in values if value.op is ops.COUNT]
    if counts:
        _lay_out_counter(layout, memory)
    if len(counts) == len(values):
        return
    for value in values:
        if value.op is ops.ELEMENT:
            value.type = U32  # it is only ever named, never computed with
    if memory.address_space is spaces.WORKGROUP and memory.stride == 3:
        _pad_vectors(layout, memory, values)
    element = element_type(layout, memory, [value for value in values if access_of(value).count])
    memory.declared = element
    if memory.address_space is spaces.WORKGROUP and memory.is_in_storage:
        layout.spills.append((memory, Array(element, memory.length)))
    elif memory.address_space is spaces.WORKGROUP:
        _lay_out_groupshared(layout, memory, element, values)
    elif memory.address_space is spaces.PRIVATE:
        layout.arrays.append((memory, Array(element, memory.length)))
    elif memory.is_in_storage:
        type, size = Array(element, memory.length), 4 * len(memory.contents)
        layout.bind_buffer(memory, "table", memory.wgsl_name, type, "read-only-storage", size)
        layout.diagnostics.note("table-buffer", "Bind a storage buffer that holds `data`.", TABLE)
    elif memory.address_space is spaces.TABLE:
        layout.tables += [] if memory.is_unit_table() else [memory]
    else:
        _lay_out_buffer(layout, memory, element)


def _pad_vectors(layout: Layout, memory: Memory, values: list[Value]) -> None:
    """Pads groupshared elements of three words to four, so that they can be `vec3`.

    The host never sees groupshared memory, so its layout may change.
    """
    for value in values:
        access = access_of(value)
        if access.word == ANY_WORD or (value.op is not ops.LOAD and access.count < 3):
            return
    memory.stride = 4
    if memory.is_in_storage or not _spares_fit(layout):
        memory.stride = 3


def _lay_out_groupshared(
    layout: Layout, memory: Memory, element: DataType, values: list[Value]
) -> None:
    """Declares a groupshared array, with a spare element if it is guarded and there is room.

    Clamping an index to the spare element costs far less than a branch around the access.
    """
    is_guarded = any(access_of(use).checks_element and use.op is not ops.ATOMIC for use in values)
    memory.has_spare = is_guarded and _spares_fit(layout)
    length = memory.length + memory.has_spare
    layout.arrays.append((memory, Array(element, length)))
    layout.workgroup_bytes += bytes_of(memory, length)


def _spares_fit(layout: Layout) -> bool:
    """Whether every array can have a spare element without the shader needing a raised limit."""
    default = DEFAULT_LIMITS[WORKGROUP_LIMIT]
    room = min(default, layout.options.limits.get(WORKGROUP_LIMIT, default))
    room -= BROADCAST_BYTES * layout.has_broadcasts
    for resource in layout.module.resources:
        if (
            isinstance(resource, Memory)
            and resource.address_space is spaces.WORKGROUP
            and resource.is_used
        ):
            room -= 0 if resource.is_in_storage else bytes_of(resource, resource.length + 1)
            if room < 0:
                return False
    return True


def _lay_out_buffer(layout: Layout, memory: Memory, element: DataType) -> None:
    is_writable = memory.address_space is spaces.READ_WRITE and layout.stage != "vertex"
    size = 4 * memory.stride
    access = "storage" if is_writable else "read-only-storage"
    kind: BindingKind = "raw-buffer" if memory.is_raw else "structured-buffer"
    bound = layout.bind_buffer(memory, kind, memory.wgsl_name, Array(element, 0), access, size)
    bound.stride = None if memory.is_raw else size
    if memory.is_coherent and is_writable:
        layout.diagnostics.warn(
            "globally-coherent",
            f"{memory.label} is globallycoherent, so it is accessed with atomics; but WGSL orders "
            "accesses only within a workgroup, so pass data between groups in separate dispatches",
            memory.origin,
        )


def _lay_out_counter(layout: Layout, memory: Memory) -> None:
    memory.counter_name = layout.names.claim(memory.wgsl_name + "_counter")
    layout.bind_buffer(
        memory, "counter", memory.counter_name, ATOMIC, "storage", 4
    ).role = "counter"
    layout.diagnostics.note(
        "counter-buffer",
        "bind a 4-byte storage buffer for the hidden counter, and set its first value yourself",
        memory.label,
        memory.space,
    )
