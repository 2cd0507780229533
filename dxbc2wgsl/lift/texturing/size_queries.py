"""resinfo."""

from typing import Final

from dxbc2wgsl.datatypes import U32
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.ir import textures
from dxbc2wgsl.lift import simplify
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.operands import read
from dxbc2wgsl.lift.texturing.arithmetic import apply, query, size_of
from dxbc2wgsl.lift.texturing.operands import texture_of, write_texel, wrong_dimension

_INFINITY: Final = 0x7F800000


def lift_resinfo(builder: Builder, instruction: Instruction) -> None:
    resource = instruction.operands[2]
    texture = texture_of(builder, resource)
    dimension = texture.dimension
    if dimension.is_buffer:
        raise wrong_dimension(builder, texture)
    level = read(builder, instruction.operands[1], 1, U32)[0]
    has_levels = not (texture.is_uav or dimension.is_multisampled)
    levels = query(builder, textures.LEVELS, texture) if has_levels else [builder.constant(1)]
    size = size_of(builder, texture, level if has_levels else builder.zero)
    layers = query(builder, textures.LAYERS, texture) if dimension.is_array else []
    exists = [] if level is builder.zero else apply(builder, "ult", [level], levels)

    missing = builder.zero
    result_type = instruction.result_format()
    if result_type != "uint":
        size = apply(builder, "utof", size)
        layers = apply(builder, "utof", layers) if layers else layers
        levels = apply(builder, "utof", levels)
    if result_type == "reciprocal":
        size = apply(builder, "rcp", size)
        missing = builder.constant(_INFINITY)
    extents = size + layers
    if exists:
        otherwise = [missing] * len(size) + [builder.zero] * len(layers)
        extents = simplify.select(builder, exists * len(extents), extents, otherwise)
    padding = [builder.zero] * (3 - len(extents))
    write_texel(builder, instruction, resource, extents + padding + levels)
