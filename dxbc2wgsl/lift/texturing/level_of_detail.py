"""Estimates the mip level that a sampler would choose, which WGSL cannot ask for."""

from typing import Final

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.texture_options import sampler_bias
from dxbc2wgsl.ir.textures import Texture
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.operands import read
from dxbc2wgsl.lift.texturing.arithmetic import apply, float_size, number, query
from dxbc2wgsl.lift.texturing.lookups import Lookup
from dxbc2wgsl.lift.texturing.operands import (
    require_derivatives,
    sampler_of,
    texture_of,
    write_texel,
    wrong_dimension,
)

_LOD: Final = Operation("lod", F32, [F32, F32], "$lod({0}, {1})")
_ON_FACE: Final = Operation("on_face", F32, [F32, F32], "$slope_on_face({0}, {1})")
_CLAMP: Final = Operation("clamp_lod", F32, [F32, U32], "$clamp_lod({0}, {1})")
_NEAREST: Final = Operation("nearest_level", U32, [F32, U32], "$nearest_level({0}, {1})")


def lift_lod(builder: Builder, instruction: Instruction) -> None:
    _, address, resource, sampler = instruction.operands
    texture = texture_of(builder, resource)
    if texture.dimension.is_buffer or texture.dimension.is_multisampled:
        raise wrong_dimension(builder, texture)
    require_derivatives(builder)
    builder.function.diagnostics.warn(
        "approximate-sampling",
        "WGSL has no LOD query, so the level is worked out from derivatives, without the "
        "sampler's anisotropy or its own limits on the level",
        instruction.offset,
    )
    coordinates = read(builder, address, (1 << texture.dimension.axes) - 1, F32)
    lod = _from_gradients(builder, texture, coordinates, screen_gradients(builder, coordinates))
    bias = sampler_bias(builder.function, sampler_of(builder, sampler))
    if bias:
        lod = apply(builder, "add", [lod], [number(builder, bias)])[0]
    clamped = builder.emit(_CLAMP, [[lod], query(builder, textures.LEVELS, texture)], 1)[0]
    write_texel(builder, instruction, resource, [clamped, lod, builder.zero, builder.zero])


def screen_gradients(builder: Builder, coordinates: list[Lane]) -> list[list[Lane]]:
    return [apply(builder, name, coordinates) for name in ("deriv_rtx", "deriv_rty")]


def estimate_lod(builder: Builder, lookup: Lookup) -> Lane:
    """Of any sample, before the sampler's bias."""
    kind = lookup.kind
    if kind is textures.SAMPLE_LEVEL:
        return lookup.arguments[0][0]
    if kind is textures.COMPARE_TOP:
        return builder.zero
    gradients = lookup.arguments
    if kind is not textures.SAMPLE_GRADIENT:
        gradients = screen_gradients(builder, lookup.coordinates)
    lod = _from_gradients(builder, lookup.texture, lookup.coordinates, gradients)
    if kind is textures.SAMPLE_BIAS:
        return apply(builder, "add", [lod], lookup.arguments[0])[0]
    return lod


def nearest_level(builder: Builder, lookup: Lookup) -> Lane:
    """The existing level that contributes most to a sample."""
    lod = estimate_lod(builder, lookup)
    if lod is builder.zero:
        return lod
    return builder.emit(_NEAREST, [[lod], query(builder, textures.LEVELS, lookup.texture)], 1)[0]


def _from_gradients(
    builder: Builder, texture: Texture, coordinates: list[Lane], gradients: list[list[Lane]]
) -> Lane:
    size = float_size(builder, texture, builder.zero)
    if texture.dimension.is_cube:
        size = size[:1]
        gradients = [builder.emit(_ON_FACE, [list(coordinates), each], 3) for each in gradients]
    padding = [builder.zero] * (3 - len(coordinates))
    in_texels = [apply(builder, "mul", each, size) + padding for each in gradients]
    return builder.emit(_LOD, in_texels, 1)[0]
