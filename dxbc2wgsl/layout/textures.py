"""Binds the textures, typed buffers and samplers that a shader uses."""

from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.textures import Sampler, Texture, TextureAccess
from dxbc2wgsl.layout.sampled_textures import lay_out_sampled, warn_of_alpha
from dxbc2wgsl.layout.samplers import lay_out_sampler
from dxbc2wgsl.layout.slots import Layout
from dxbc2wgsl.layout.storage_textures import lay_out_storage


def lay_out_textures(layout: Layout) -> None:
    function = layout.function
    accesses = []
    for value in function.accesses:
        access = value.detail
        if isinstance(access, TextureAccess):
            accesses.append(access)
            access.texture.uses |= access.kind.use
    if not accesses:
        return
    for resource in function.resources:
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
        elif access.kind is textures.LOAD and access.reads_alpha:
            warn_of_alpha(function, access.texture)
    for resource in function.resources:
        if isinstance(resource, Sampler) and resource.is_used:
            lay_out_sampler(layout, resource, accesses)
