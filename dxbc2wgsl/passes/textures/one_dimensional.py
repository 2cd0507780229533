"""Treats a 1D texture as a 2D one of height 1. WGSL's own have no mips, layers or offsets.

It comes last among the texture passes, so that they see only Direct3D's coordinates.

    sample [1d] u
    ->  sample [2d] (u, 0.5)
"""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import ZERO, constant
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.ir.textures import Texture, TextureAccess

_HALF: Final = 0x3F000000


def lower_1d_textures(entry: EntryPoint) -> None:
    if not any(_is_1d(resource) for resource in entry.module.resources):
        return
    ir = entry.ir
    for block in entry.blocks:
        for value in block.values:
            access, sources = value.detail, value.sources
            if not isinstance(access, TextureAccess) or not _is_1d(access.texture):
                continue
            if value.op is ops.QUERY_SIZE:
                value.resize(2)
            elif len(sources):
                sources[0] = ir.extend(sources[0], constant(_HALF) if access.sampler else ZERO)
            if value.op is ops.SAMPLE_GRADIENT:
                sources[-2], sources[-1] = (
                    ir.extend(sources[-2], ZERO),
                    ir.extend(sources[-1], ZERO),
                )
            if access.offset:
                access.offset = [access.offset[0], 0]


def _is_1d(resource: Resource) -> bool:
    return (
        isinstance(resource, Texture)
        and resource.dimension.axes == 1
        and not resource.dimension.is_buffer
    )
