"""dcl_resource, dcl_uav_typed and dcl_sampler."""

from typing import Final

from dxbc2wgsl.dxbc.program import Instruction
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.ir.textures import DIMENSIONS, Sampler, Texture

_GLOBALLY_COHERENT: Final = 1 << 16
_RASTERIZER_ORDERED: Final = 1 << 17
# By return type. Doubles and mixed structures travel through a view of unsigned words.
_READINGS: Final = {1: "unorm", 2: "snorm", 3: "sint", 5: "float"}


def declare_texture(
    function: Function, letter: str, register: int, space: int, declaration: Instruction
) -> Resource:
    if letter == "s":
        return Sampler(register, space, declaration)
    token = declaration.token
    reading = _READINGS.get(declaration.words[0] & 15, "uint")
    texture = Texture(letter, register, space, declaration, DIMENSIONS[token >> 11 & 31], reading)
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
