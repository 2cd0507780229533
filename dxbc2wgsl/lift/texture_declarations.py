"""dcl_resource, dcl_uav_typed and dcl_sampler."""

from typing import Final

from dxbc2wgsl.dxbc.program import Instruction
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.ir.textures import DIMENSIONS, Sampler, Texture

_GLOBALLY_COHERENT: Final = 1 << 16
_RASTERIZER_ORDERED: Final = 1 << 17
# Return types. These two are read as unsigned words.
_MIXED: Final = 6
_DOUBLE: Final = 7
_READINGS: Final = {1: "unorm", 2: "snorm", 3: "sint", 5: "float"}


def declare_texture(
    function: Function, letter: str, register: int, space: int, declaration: Instruction
) -> Resource:
    if letter == "s":
        return Sampler(register, space, declaration)
    token = declaration.token
    types = declaration.words[0]
    reading = _READINGS.get(types & 15, "uint")
    texture = Texture(letter, register, space, declaration, DIMENSIONS[token >> 11 & 31], reading)
    if types & 15 == _DOUBLE:
        texture.declared_channels = 4 if types >> 8 & 15 == _DOUBLE else 2
    elif types & 15 == _MIXED:
        texture.is_untyped = texture.dimension.is_buffer and not texture.is_uav
    if texture.is_uav:
        if token & _RASTERIZER_ORDERED:
            raise function.diagnostics.refuse(
                "rasterizer-ordered-view",
                "WebGPU cannot order the accesses of overlapping pixels: use a plain UAV with "
                "atomics, or draw what overlaps in separate passes",
                declaration,
            )
        texture.is_coherent = token & _GLOBALLY_COHERENT != 0
    return texture
