"""Binds the textures, typed buffers and samplers that a shader uses."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.textures import Sampler, Texture, TextureAccess
from dxbc2wgsl.layout.sampled_textures import lay_out_sampled, warn_of_alpha
from dxbc2wgsl.layout.samplers import lay_out_sampler
from dxbc2wgsl.layout.storage_textures import lay_out_storage
from dxbc2wgsl.layout.variables import Layout


def lay_out_textures(layout: Layout, values: list[Value]) -> None:
    accesses = []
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
        elif access.op is ops.LOAD_TEXEL and access.reads_alpha:
            warn_of_alpha(layout, access.texture)
    for resource in layout.module.resources:
        if isinstance(resource, Sampler) and resource.is_used:
            lay_out_sampler(layout, resource, accesses)
