"""Lays out every resource that a shader still uses after pruning."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.memory import ConstantBuffer, Memory, access_of
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.layout.constant_buffers import lay_out_constant_buffer
from dxbc2wgsl.layout.memory import lay_out_memory
from dxbc2wgsl.layout.slots import Layout, Slot, Struct
from dxbc2wgsl.layout.textures import lay_out_textures

_BROADCAST: Final = """var<workgroup> d3d_agreed: atomic<u32>;

fn d3d_broadcast(value: u32) -> u32 {
  atomicStore(&d3d_agreed, value);
  return workgroupUniformLoad(&d3d_agreed);
}"""


def lay_out_resources(function: Function) -> Layout:
    layout = Layout(function)
    accesses: dict[Memory, list[Value]] = {}
    for value in function.accesses:
        if value.op.form == ops.MEMORY:
            accesses.setdefault(access_of(value).memory, []).append(value)
    for resource in function.resources:
        if isinstance(resource, ConstantBuffer):
            lay_out_constant_buffer(layout, resource, accesses.pop(resource, []))
    # UAVs come last, as their types depend on those of what is stored in them.
    for is_uav in (False, True):
        for memory, values in accesses.items():
            if (memory.letter == "u") == is_uav:
                lay_out_memory(layout, memory, values)
    lay_out_textures(layout)
    if function.host_words:
        _lay_out_host_values(layout)
    if function.has_broadcasts:
        layout.variables.append(_BROADCAST)
        layout.workgroup_bytes += 16
    return layout


def _lay_out_host_values(layout: Layout) -> None:
    struct = Struct("Host")
    struct.members = [f"{name}: u32" for name in layout.function.host_words]
    layout.structs.append(struct)
    size = (4 * len(struct.members) + 15) & ~15
    entry = {"buffer": {"type": "uniform", "minBindingSize": size}}
    slot = Slot(None, "host-values", "host", "<uniform>", "Host", entry)
    slot.size = size
    layout.slots.append(slot)
