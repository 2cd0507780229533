"""The bindings of a sampler: one for each way that WebGPU needs it declared."""

from typing import Final

from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.textures import Sampler, TextureAccess
from dxbc2wgsl.layout.slots import Layout, Slot

# GPUSamplerBindingType, and the role of a further binding of that type.
_ROLES: Final = {"filtering": "", "comparison": "comparison", "non-filtering": "nearest"}


def lay_out_sampler(layout: Layout, sampler: Sampler, accesses: list[TextureAccess]) -> None:
    name = layout.name_resource(sampler)
    is_first = True
    for type, role in _ROLES.items():
        if type in sampler.names:
            sampler.names[type] = name if is_first else layout.names.claim(f"{name}_{role}")
            wgsl_type = "sampler_comparison" if type == "comparison" else "sampler"
            entry = {"sampler": {"type": type}}
            slot = Slot(sampler, "sampler", sampler.names[type], "", wgsl_type, entry)
            slot.role = "" if is_first else role
            layout.slots.append(slot)
            is_first = False
    if "non-filtering" in sampler.names:
        _tell_of_nearest(layout.function, sampler, accesses)
    if sampler.state is not None:
        axes = [axis for at, axis in enumerate("UVW") if sampler.state.address[at] != "native"]
        if axes:
            listed = ", ".join(["addressMode" + axis for axis in axes])
            layout.function.diagnostics.note(
                "emulated-addressing",
                f"Set {listed} to clamp-to-edge: the shader does the rest.",
                sampler.label,
                sampler.space,
            )


def _tell_of_nearest(function: Function, sampler: Sampler, accesses: list[TextureAccess]) -> None:
    function.diagnostics.note(
        "non-filtering-sampler",
        "At its non-filtering binding, bind a sampler whose filters are all nearest.",
        sampler.label,
        sampler.space,
    )
    if sampler.state is not None:
        return
    for access in accesses:
        is_point_sampled = access.sampler is sampler and access.sampler_type() == "non-filtering"
        if is_point_sampled and access.kind is not textures.GATHER:
            function.diagnostics.warn(
                "guessed-filter",
                f"WebGPU cannot filter {access.texture.title()}, so {sampler.title()} is taken to "
                f"be a point sampler. Set `filter` in the samplers option for "
                f"{sampler.option_key()}: a linear filter is then emulated",
                sampler.origin,
            )
