"""Loads, stores and atomics at an integer address, in a texture or a typed buffer."""

from typing import Final

from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.lookups import emit_at_texel
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.simplify import apply
from dxbc2wgsl.ir.textures import Texture, TextureAccess, named_format
from dxbc2wgsl.ir.types import I32, U32
from dxbc2wgsl.lift.builder import Lifter
from dxbc2wgsl.lift.operands import read, swizzled_mask, write
from dxbc2wgsl.lift.texture_operands import (
    immediate_offset,
    texture_of,
    write_texel,
    wrong_dimension,
)

_DEEPEST: Final = 4  # levels of arithmetic that `_are_alike` looks through


def lift_load(builder: Lifter, instruction: Instruction) -> None:
    """ld, ldms and ld_uav_typed."""
    operands = instruction.operands
    first = len(instruction.opcode.destinations)
    address, resource = operands[first], operands[first + 1]
    texture = _texture(builder, resource)
    dimension = texture.dimension
    if dimension.is_cube or dimension.is_multisampled != (len(operands) == first + 3):
        raise wrong_dimension(builder, texture)
    sources = _address(builder, address, texture, immediate_offset(builder, instruction, texture))
    if dimension.is_multisampled:
        sources.append(read(builder, operands[-1], 1, I32))
    elif not (texture.is_uav or dimension.is_buffer):
        level = read(builder, address, 8, I32)
        if level[0] is not builder.zero:
            sources.append(level)
    op = ops.LOAD_UAV_TEXEL if texture.is_uav else ops.LOAD_TEXEL
    access = TextureAccess(op, texture, None)
    mask = swizzled_mask(resource, operands[0].mask)
    texture.channels_read |= mask
    channels = mask.bit_length()
    access.reads_alpha = channels == 4
    texture.channels_seen = max(texture.channels_seen, channels)
    texel = emit_at_texel(builder, access, sources, 4)
    write_texel(builder, instruction, resource, texel)


def lift_store(builder: Lifter, instruction: Instruction) -> None:
    resource, address, source = instruction.operands
    texture = _texture(builder, resource)
    texel = read(builder, source, 15, texture.declared_type)
    for channel in range(texture.channels_seen, 4):  # fxc fills unused ones with repeats
        if not any(_are_alike(texel[channel], lane, _DEEPEST) for lane in texel[:channel]):
            texture.channels_seen = channel + 1
    sources = [*_address(builder, address, texture, textures.NO_OFFSET), texel]
    access = TextureAccess(ops.STORE_TEXEL, texture, None)
    emit_at_texel(builder, access, sources, 0)


def lift_update(builder: Lifter, instruction: Instruction, texture: Texture) -> None:
    """An atomic. Its operands end with the expected value, if any, and then the new one."""
    operands = instruction.operands
    first = len(instruction.opcode.destinations)
    sources = _address(builder, operands[first], texture, textures.NO_OFFSET)
    sources += [read(builder, operand, 1, U32) for operand in reversed(operands[first + 1 :])]
    access = TextureAccess(ops.ATOMIC_TEXEL, texture, None)
    access.function = instruction.opcode.operations[0]
    old = emit_at_texel(builder, access, sources, 1)
    if first == 2:
        write(builder, operands[0], old * 4)


def _texture(builder: Lifter, operand: Operand) -> Texture:
    """The exact mode moves a buffer's 32-bit floats as words, since f32 need not keep every bit."""
    texture = texture_of(builder, operand)
    if builder.exact and texture.dimension.is_buffer and texture.reading == "float":
        format = named_format(builder.entry.options, texture)
        if format is None or format.is_whole_words:
            texture.type = U32
    return texture


def _are_alike(first: Lane, second: Lane, depth: int) -> bool:
    """Whether they are one lane, or the same arithmetic on lanes that are alike."""
    if first is second:
        return True
    value = first.value
    if depth == 0 or second.value is not value or value.op.form != ops.ARITHMETIC:
        return False
    for lanes in value.sources:
        if len(lanes) != value.width:
            return False
        if not _are_alike(lanes[first.component], lanes[second.component], depth - 1):
            return False
    return True


def _address(
    builder: Lifter, operand: Operand, texture: Texture, offset: list[int]
) -> list[list[Lane]]:
    """The coordinates, and then the layer if there is one."""
    dimension = texture.dimension
    lanes = read(builder, operand, (1 << dimension.axes + int(dimension.is_array)) - 1, I32)
    coordinates = lanes[: dimension.axes]
    if offset:
        steps = [builder.constant(texels & 0xFFFFFFFF) for texels in offset]
        coordinates = apply(builder, ops.IADD, coordinates, steps)
    return [coordinates, lanes[-1:]] if dimension.is_array else [coordinates]
