"""The small pieces of arithmetic that the texture emulations are built from."""

import struct
from typing import Final

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.operations import Operation, of_opcode
from dxbc2wgsl.ir.textures import Kind, Texture, TextureAccess
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.simplify import compute

_MIX: Final = Operation("mix", F32, [F32, F32, F32], "mix({0}, {1}, {2})")
_MIP_SIZE: Final = Operation("mip_size", U32, [U32, U32], "$mip_size({0}, {1})")


def number(builder: Builder, value: float) -> Lane:
    return builder.constant(int.from_bytes(struct.pack("<f", value), "little"))


def apply(builder: Builder, opcode: str, *sources: list[Lane]) -> list[Lane]:
    """An arithmetic opcode. A single lane stands for a vector of it."""
    width = max([len(lanes) for lanes in sources])
    wide = [list(lanes) if len(lanes) == width else lanes * width for lanes in sources]
    return compute(builder, of_opcode(opcode), wide)


def mix(builder: Builder, start: list[Lane], end: list[Lane], weight: Lane) -> list[Lane]:
    return compute(builder, _MIX, [list(start), list(end), [weight] * len(end)])


def query(builder: Builder, kind: Kind, texture: Texture) -> list[Lane]:
    """A count of layers, levels, samples or elements."""
    return builder.emit(kind.operation(texture), [], 1, TextureAccess(kind, texture, None))


def size_of(builder: Builder, texture: Texture, level: Lane) -> list[Lane]:
    """One integer for each axis, and two for a cube. The level must exist."""
    dimension = texture.dimension
    access = TextureAccess(textures.SIZE, texture, None)
    lanes = builder.emit(textures.SIZE.operation(texture), [], dimension.size_axes, access)
    top = lanes[: dimension.axes]
    return top if level is builder.zero else builder.emit(_MIP_SIZE, [top, [level]], len(top))


def float_size(builder: Builder, texture: Texture, level: Lane) -> list[Lane]:
    return apply(builder, "utof", size_of(builder, texture, level))
