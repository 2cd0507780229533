"""Lays out every resource that a shader still uses once dead code is gone."""

from dxbc2wgsl.datatypes import Struct
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import access_of
from dxbc2wgsl.ir.module import HOST, Module
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.textures import TextureAccess
from dxbc2wgsl.layout.constant_buffers import lay_out_constant_buffer
from dxbc2wgsl.layout.declared import (
    DeclaredBuffer,
    DeclaredMemory,
)
from dxbc2wgsl.layout.memory import lay_out_memory
from dxbc2wgsl.layout.own_memory import (
    BROADCAST_BYTES,
    bind_spills,
    place_groupshared,
    place_private,
)
from dxbc2wgsl.layout.textures import lay_out_textures
from dxbc2wgsl.layout.uniforms import end_of
from dxbc2wgsl.layout.variables import Layout


def lay_out_resources(module: Module) -> Layout:
    layout = Layout(module)
    accesses: dict[DeclaredMemory, list[Value]] = {}
    for entry in module.entry_points:
        layout.has_broadcasts |= entry.has(ops.BROADCAST)
        for value in entry.accesses:
            if isinstance(value.detail, TextureAccess):
                layout.texture_accesses.append(value.detail)
            else:
                accesses.setdefault(layout.of_memory(access_of(value).memory), []).append(value)
    if accesses:
        place_groupshared(layout, accesses)
        place_private(layout, accesses)
    for each in layout.declared:
        if isinstance(each, DeclaredBuffer):
            lay_out_constant_buffer(layout, each, accesses.pop(each, []) if accesses else [])
    if accesses:
        _lay_out_memories(layout, accesses)
    if layout.texture_accesses:
        lay_out_textures(layout)
    if layout.spills:
        bind_spills(layout)
    if module.options.limits:
        from dxbc2wgsl.layout.sharing import fit_buffers  # imported late, to start faster

        fit_buffers(layout)
    for each in layout.declared:
        if isinstance(each, DeclaredBuffer) and each.is_overrun and not each.host_range:
            each.length_name = layout.names.claim(each.name + "_rows")
    if module.host_members:
        _lay_out_host_values(layout)
    if layout.has_broadcasts and layout.lender is None:
        layout.workgroup_bytes += BROADCAST_BYTES
    return layout


def _lay_out_memories(layout: Layout, accesses: dict[DeclaredMemory, list[Value]]) -> None:
    # UAVs come last, as their types depend on those of what is stored in them.
    for is_uav in (False, True):
        for declared, uses in accesses.items():
            if (declared.memory.address_space is spaces.READ_WRITE) == is_uav:
                lay_out_memory(layout, declared, uses)


def _lay_out_host_values(layout: Layout) -> None:
    members = layout.module.host_members
    struct = Struct("Host", members)
    layout.structs.append(struct)
    size = (4 * end_of(members[-1]) + 15) & ~15
    layout.bind_buffer(None, "host-values", HOST, struct, "uniform", size)
