"""Moves channels to where Direct3D has them, for formats that WebGPU arranges otherwise.

It runs after the passes that add samples, so that those are swizzled too.

    t = sample [a depth texture]; f(t)
    ->  t = sample [a depth texture]; f((t.x, 0, 0, 1))
"""

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder, replace_values
from dxbc2wgsl.ir.lanes import NO_LANES, ZERO, Lanes, constant, repeat
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.simplify import real_constant
from dxbc2wgsl.ir.textures import Texture, named_format, texture_access_of
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.keys import is_listed


def swizzle_channels(entry: EntryPoint) -> None:
    samples = [ops.SAMPLE, ops.SAMPLE_BIAS, ops.SAMPLE_LEVEL, ops.SAMPLE_GRADIENT, ops.GATHER]
    texels = [ops.LOAD_TEXEL, ops.LOAD_UAV_TEXEL, ops.STORE_TEXEL]
    replace_values(entry, [*samples, *texels], _swizzle)


def _swizzle_of(options: Options, texture: Texture) -> str:
    if texture.is_untyped:
        return ""
    is_depth = texture.is_compared or is_listed(options.depth_textures, texture.keys())
    if is_depth and texture.type == F32 and not (texture.is_uav or texture.dimension.is_buffer):
        return "x001"
    format = named_format(options, texture)
    return format.swizzle if format else ""


def _swizzle(builder: Builder, value: Value) -> Lanes:
    access = texture_access_of(value)
    swizzle = _swizzle_of(builder.entry.options, access.texture)
    if not swizzle:
        return NO_LANES
    one = real_constant(1.0) if access.texture.declared_type == F32 else constant(1)
    if value.op is ops.STORE_TEXEL:
        texel = builder.ir.each(value.sources[-1])
        held = [texel[swizzle.index(at)] if at in swizzle else one for at in "xyzw"]
        value.sources[-1] = builder.ir.gather(held)
        return NO_LANES
    lanes = {"0": ZERO, "1": one}
    if value.op is ops.GATHER:
        channel = swizzle[access.channel]
        if channel in lanes:
            return repeat(lanes[channel], 4)
        access.channel = "xyzw".index(channel)
        return NO_LANES
    access.reads_alpha = access.reads_alpha and swizzle[3] != "1"
    read = builder.append(value.op, value.sources, 4)
    read.detail, read.type = access, value.type
    lanes |= zip("xyzw", builder.ir.each(read.lanes), strict=True)
    return builder.ir.gather([lanes[channel] for channel in swizzle])
