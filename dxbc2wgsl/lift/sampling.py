"""The sample and gather instructions."""

import struct
from typing import Final

from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.opcodes import BY_NAME
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.lookups import Lookup, emit_lookup
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.textures import Texture, use_of
from dxbc2wgsl.ir.types import F32, I32
from dxbc2wgsl.lift.builder import Lifter
from dxbc2wgsl.lift.operands import read
from dxbc2wgsl.lift.texture_operands import (
    immediate_offset,
    sampler_of,
    texture_of,
    write_texel,
    wrong_dimension,
)

_LAST_LAYER: Final = 65535.0


class Form:
    """Where an opcode keeps its operands."""

    def __init__(self, name: str, op: Operation) -> None:
        opcode = BY_NAME[name]
        self.op = op
        self.address = len(opcode.destinations)
        self.resource = self.address + opcode.sources.index("r")
        self.has_offset_operand = "_po" in name
        self.has_clamp = "_cl_" in name
        self.arguments = len(opcode.sources.partition("s")[2]) - int(self.has_clamp)
        self.is_gather = name.startswith("gather")
        self.takes_derivatives = op in (ops.SAMPLE, ops.SAMPLE_BIAS, ops.COMPARE)


FORMS: Final = {
    BY_NAME[name].number: Form(name, op)
    for op, names in [
        (ops.SAMPLE, "sample sample_cl_s"),
        (ops.SAMPLE_BIAS, "sample_b sample_b_cl_s"),
        (ops.SAMPLE_LEVEL, "sample_l sample_l_s"),
        (ops.SAMPLE_GRADIENT, "sample_d sample_d_cl_s"),
        (ops.COMPARE, "sample_c sample_c_cl_s"),
        (ops.COMPARE_TOP, "sample_c_lz sample_c_lz_s"),
        (ops.GATHER, "gather4 gather4_s gather4_po gather4_po_s"),
        (ops.GATHER_COMPARE, "gather4_c gather4_c_s gather4_po_c gather4_po_c_s"),
    ]
    for name in names.split()
}


def lift_sample(builder: Lifter, instruction: Instruction, form: Form) -> None:
    operands = instruction.operands
    texture = texture_of(builder, operands[form.resource])
    _check(builder, form, texture)
    axes = texture.dimension.axes
    is_array = texture.dimension.is_array
    address = read(builder, operands[form.address], (1 << axes + int(is_array)) - 1, F32)
    sampler = operands[form.resource + 1]
    lookup = Lookup(form.op, texture, sampler_of(builder, sampler), address)
    if is_array:
        lookup.coordinates = address[:axes]
        lookup.layer = _nearest_layer(builder, address[axes])
    mask = (1 << axes) - 1 if form.op is ops.SAMPLE_GRADIENT else 1
    for at in range(form.arguments):
        lookup.arguments.append(read(builder, operands[form.resource + 2 + at], mask, F32))
    lookup.offset = immediate_offset(builder, instruction, texture)
    if form.is_gather:
        lookup.channel = sampler.swizzle[0]
        texture.channels_read |= 1 << lookup.channel
    if form.has_offset_operand:
        lookup.dynamic_offset = read(builder, operands[form.address + 1], 3, I32)
    if form.has_clamp:
        clamp = read(builder, operands[-1], 1, F32)[0]
        lookup.clamp = None if clamp is builder.zero else clamp
    texel = emit_lookup(builder, lookup)
    write_texel(builder, instruction, operands[form.resource], texel * (4 // len(texel)))


def _nearest_layer(builder: Lifter, layer: Lane) -> Lane:
    """Rounds a layer coordinate. Sampling itself clamps the result."""
    if layer.value.op is not ops.CONSTANT:
        known = builder.emit(ops.ZERO_NAN, [[layer]], 1) if builder.exact else [layer]
        return builder.emit(ops.ROUND_LAYER, [known], 1)[0]
    value: float = struct.unpack("<f", layer.bits.to_bytes(4, "little"))[0]
    return builder.constant(round(min(value, _LAST_LAYER)) if value > 0 else 0)


def _check(builder: Lifter, form: Form, texture: Texture) -> None:
    dimension = texture.dimension
    if dimension.is_buffer or dimension.is_multisampled:
        raise wrong_dimension(builder, texture)
    if form.is_gather and dimension.axes != 2:
        if form.has_offset_operand or not dimension.is_cube:
            raise wrong_dimension(builder, texture)
    elif use_of(form.op) == textures.COMPARED and dimension.size_axes == 3:
        raise wrong_dimension(builder, texture)
    if texture.type != F32 and not form.is_gather:
        raise builder.malformed("bad-operand", "an integer texture can only be loaded or gathered")
    if form.takes_derivatives:
        builder.require_pixel_stage()
