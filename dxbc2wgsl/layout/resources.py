"""Lays out every resource that a shader still uses once dead code is gone."""

from dxbc2wgsl.datatypes import Struct
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import ConstantBuffer, Memory, access_of
from dxbc2wgsl.ir.module import HOST, Module
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.layout.constant_buffers import lay_out_constant_buffer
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
    layout.has_broadcasts = any(each.has(ops.BROADCAST) for each in module.entry_points)
    values = [value for entry in module.entry_points for value in entry.accesses]
    accesses: dict[Memory, list[Value]] = {}
    for value in values:
        if value.op.form == ops.MEMORY:
            accesses.setdefault(access_of(value).memory, []).append(value)
    if accesses:
        place_groupshared(
            layout, [memory for memory in accesses if memory.address_space is spaces.WORKGROUP]
        )
        place_private(layout, accesses)
    for resource in module.resources:
        if isinstance(resource, ConstantBuffer):
            lay_out_constant_buffer(layout, resource, accesses.pop(resource, []))
    # UAVs come last, as their types depend on those of what is stored in them.
    for is_uav in (False, True):
        for memory, uses in accesses.items():
            if (memory.address_space is spaces.READ_WRITE) == is_uav:
                lay_out_memory(layout, memory, uses)
    lay_out_textures(layout, values)
    if layout.spills:
        bind_spills(layout)
    if module.options.limits:
        from dxbc2wgsl.layout.sharing import fit_buffers  # imported late, to start faster

        fit_buffers(layout)
    for resource in module.resources:
        if isinstance(resource, ConstantBuffer) and resource.is_overrun and not resource.host_range:
            resource.length_name = layout.names.claim(resource.wgsl_name + "_rows")
    if module.host_members:
        _lay_out_host_values(layout)
    if layout.has_broadcasts and layout.lender is None:
        layout.workgroup_bytes += BROADCAST_BYTES
    return layout


def _lay_out_host_values(layout: Layout) -> None:
    members = layout.module.host_members
    struct = Struct("Host", members)
    layout.structs.append(struct)
    size = (4 * end_of(members[-1]) + 15) & ~15
    layout.bind_buffer(None, "host-values", HOST, struct, "uniform", size)
