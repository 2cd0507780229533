"""Treats a 1D texture as a 2D one of height 1. WGSL's own have no mips, layers or offsets."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.ir.textures import Texture, TextureAccess

_HALF: Final = 0x3F000000


def lower_1d_textures(entry: EntryPoint) -> None:
    if not any(_is_1d(resource) for resource in entry.module.resources):
        return
    zero = entry.module.constant(0)
    for block in entry.blocks:
        for value in block.values:
            access, sources = value.detail, value.sources
            if not isinstance(access, TextureAccess) or not _is_1d(access.texture):
                continue
            if value.op is ops.QUERY_SIZE:
                value.width = 2
            elif sources:
                sources[0] = [*sources[0], entry.module.constant(_HALF) if access.sampler else zero]
            if value.op is ops.SAMPLE_GRADIENT:
                sources[-2:] = [[*gradient, zero] for gradient in sources[-2:]]
            if access.offset:
                access.offset = [access.offset[0], 0]


def _is_1d(resource: Resource) -> bool:
    return isinstance(resource, Texture) and resource.dimension.name.startswith("1d")
