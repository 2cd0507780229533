"""Binds the textures, typed buffers and samplers that a shader uses."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.textures import Sampler
from dxbc2wgsl.layout.declared import DeclaredSampler, DeclaredTexture
from dxbc2wgsl.layout.sampled_textures import lay_out_sampled, warn_of_alpha
from dxbc2wgsl.layout.storage_textures import lay_out_storage
from dxbc2wgsl.layout.variables import Layout

# For each GPUSamplerBindingType, the role of its binding when that is not the sampler's first.
_ROLES: Final = {"filtering": "", "comparison": "comparison", "non-filtering": "nearest"}


def lay_out_textures(layout: Layout) -> None:
    for access in layout.texture_accesses:
        layout.of_texture(access.texture).uses |= access.use
    for each in layout.declared:
        if isinstance(each, DeclaredTexture) and each.uses:
            layout.name_resource(each)
            if each.texture.is_uav or each.texture.dimension.is_buffer:
                lay_out_storage(layout, each)
            else:
                lay_out_sampled(layout, each)
    for access in layout.texture_accesses:
        if access.sampler is not None:
            layout.of_sampler(access.sampler).names[layout.sampler_type(access)] = ""
            if access.offset:
                layout.shifted_lookups.add((access.op, access.texture, access.sampler))
        elif access.op is ops.LOAD_TEXEL and access.reads_alpha:
            warn_of_alpha(layout, layout.of_texture(access.texture))
    for each in layout.declared:
        if isinstance(each, DeclaredSampler) and each.names:
            _lay_out_sampler(layout, each)


def _lay_out_sampler(layout: Layout, declared: DeclaredSampler) -> None:
    sampler, name = declared.sampler, layout.name_resource(declared)
    is_first = True
    for type, role in _ROLES.items():
        if type in declared.names:
            declared.names[type] = name if is_first else layout.names.claim(f"{name}_{role}")
            bound = layout.bind(declared, "sampler", declared.names[type])
            bound.sampler_type, bound.role = type, "" if is_first else role
            is_first = False
    if "non-filtering" in declared.names:
        _tell_of_nearest(layout, sampler)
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


def _tell_of_nearest(layout: Layout, sampler: Sampler) -> None:
    layout.diagnostics.note(
        "non-filtering-sampler",
        "At its non-filtering binding, bind a sampler whose filters are all nearest.",
        sampler.label,
        sampler.space,
    )
    if sampler.state is not None or layout.options.leaves_choices:
        return
    for access in layout.texture_accesses:
        is_point_sampled = (
            access.sampler is sampler and layout.sampler_type(access) == "non-filtering"
        )
        if is_point_sampled and access.op is not ops.GATHER:
            layout.diagnostics.warn(
                "guessed-filter",
                f"WebGPU cannot filter {access.texture.title()}, so {sampler.title()} is taken to "
                "be a point sampler, though a linear one can be emulated",
                sampler.origin,
                sampler.setting("samplers", "nearest", "filter"),
            )
