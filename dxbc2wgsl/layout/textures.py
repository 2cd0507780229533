"""Binds the textures, typed buffers and samplers that a shader uses."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.textures import Sampler, Texture, TextureAccess
from dxbc2wgsl.layout.sampled_textures import lay_out_sampled, warn_of_alpha
from dxbc2wgsl.layout.storage_textures import lay_out_storage
from dxbc2wgsl.layout.variables import Layout

# For each GPUSamplerBindingType, the role of its binding when that is not the sampler's first.
_ROLES: Final = {"filtering": "", "comparison": "comparison", "non-filtering": "nearest"}


def lay_out_textures(layout: Layout, values: list[Value]) -> None:
    accesses = layout.texture_accesses
    for value in values:
        access = value.detail
        if isinstance(access, TextureAccess):
            accesses.append(access)
            access.texture.uses |= access.use
    if not accesses:
        return
    for resource in layout.module.resources:
        if isinstance(resource, Texture) and resource.uses:
            layout.name_resource(resource)
            if resource.is_uav or resource.dimension.is_buffer:
                lay_out_storage(layout, resource)
            else:
                lay_out_sampled(layout, resource)
    for access in accesses:
        if access.sampler is not None:
            access.sampler.is_used = True
            access.sampler.names[access.sampler_type()] = ""
            if access.offset:
                layout.shifted_lookups.add((access.op, access.texture, access.sampler))
        elif access.op is ops.LOAD_TEXEL and access.reads_alpha:
            warn_of_alpha(layout, access.texture)
    for resource in layout.module.resources:
        if isinstance(resource, Sampler) and resource.is_used:
            lay_out_sampler(layout, resource, accesses)


def lay_out_sampler(layout: Layout, sampler: Sampler, accesses: list[TextureAccess]) -> None:
    name = layout.name_resource(sampler)
    is_first = True
    for type, role in _ROLES.items():
        if type in sampler.names:
            sampler.names[type] = name if is_first else layout.names.claim(f"{name}_{role}")
            bound = layout.bind(
                sampler, "sampler", sampler.names[type], {"sampler": {"type": type}}
            )
            bound.role = "" if is_first else role
            is_first = False
    if "non-filtering" in sampler.names:
        _tell_of_nearest(layout, sampler, accesses)
    if sampler.state is not None:
        axes = [axis for at, axis in enumerate("UVW") if sampler.state.address[at] != "native"]
        if axes:
            listed = ", ".join(["addressMode" + axis for axis in axes])
            layout.diagnostics.note(
                "emulated-addressing",
                f"Set {listed} to clamp-to-edge: the shader does the rest.",
                sampler.label,
                sampler.space,
            )


def _tell_of_nearest(layout: Layout, sampler: Sampler, accesses: list[TextureAccess]) -> None:
    layout.diagnostics.note(
        "non-filtering-sampler",
        "At its non-filtering binding, bind a sampler whose filters are all nearest.",
        sampler.label,
        sampler.space,
    )
    if sampler.state is not None or layout.options.leaves_choices:
        return
    for access in accesses:
        is_point_sampled = access.sampler is sampler and access.sampler_type() == "non-filtering"
        if is_point_sampled and access.op is not ops.GATHER:
            layout.diagnostics.warn(
                "guessed-filter",
                f"WebGPU cannot filter {access.texture.title()}, so {sampler.title()} is taken to "
                "be a point sampler, though a linear one can be emulated",
                sampler.origin,
                sampler.setting("samplers", "nearest", "filter"),
            )
