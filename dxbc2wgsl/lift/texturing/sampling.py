"""The sample and gather instructions."""

from typing import Final

from dxbc2wgsl.datatypes import F32, I32
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.opcodes import BY_NAME
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.textures import Kind, Texture
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.operands import read
from dxbc2wgsl.lift.texturing.lookups import Lookup, emit_lookup, nearest_layer
from dxbc2wgsl.lift.texturing.operands import (
    immediate_offset,
    require_derivatives,
    sampler_of,
    texture_of,
    write_texel,
    wrong_dimension,
)


class Form:
    """Where an opcode keeps its operands."""

    def __init__(self, name: str, kind: Kind) -> None:
        opcode = BY_NAME[name]
        self.kind = kind
        self.address = len(opcode.destinations)
        self.resource = self.address + opcode.sources.index("r")
        self.has_offset_operand = "_po" in name
        self.has_clamp = "_cl_" in name
        self.arguments = len(opcode.sources.partition("s")[2]) - int(self.has_clamp)
        self.is_gather = name.startswith("gather")
        self.takes_derivatives = kind in (textures.SAMPLE, textures.SAMPLE_BIAS, textures.COMPARE)


FORMS: Final = {
    BY_NAME[name].number: Form(name, kind)
    for kind, names in [
        (textures.SAMPLE, "sample sample_cl_s"),
        (textures.SAMPLE_BIAS, "sample_b sample_b_cl_s"),
        (textures.SAMPLE_LEVEL, "sample_l sample_l_s"),
        (textures.SAMPLE_GRADIENT, "sample_d sample_d_cl_s"),
        (textures.COMPARE, "sample_c sample_c_cl_s"),
        (textures.COMPARE_TOP, "sample_c_lz sample_c_lz_s"),
        (textures.GATHER, "gather4 gather4_s gather4_po gather4_po_s"),
        (textures.GATHER_COMPARE, "gather4_c gather4_c_s gather4_po_c gather4_po_c_s"),
    ]
    for name in names.split()
}


def lift_sample(builder: Builder, instruction: Instruction, form: Form) -> None:
    operands = instruction.operands
    texture = texture_of(builder, operands[form.resource])
    _check(builder, form, texture)
    axes = texture.dimension.axes
    is_array = texture.dimension.is_array
    address = read(builder, operands[form.address], (1 << axes + int(is_array)) - 1, F32)
    sampler = operands[form.resource + 1]
    lookup = Lookup(form.kind, texture, sampler_of(builder, sampler), address)
    if is_array:
        lookup.coordinates = address[:axes]
        lookup.layer = nearest_layer(builder, address[axes])
    mask = (1 << axes) - 1 if form.kind is textures.SAMPLE_GRADIENT else 1
    for at in range(form.arguments):
        lookup.arguments.append(read(builder, operands[form.resource + 2 + at], mask, F32))
    lookup.offset = immediate_offset(builder, instruction, texture)
    if form.is_gather:
        lookup.channel = sampler.swizzle[0]
    # The emulations are imported where they are used, so that start-up does not pay for them.
    if form.has_offset_operand:
        from dxbc2wgsl.lift.texturing.gather_offsets import with_gather_offset

        offset = read(builder, operands[form.address + 1], 3, I32)
        lookup = with_gather_offset(builder, lookup, offset)
    if form.has_clamp:
        from dxbc2wgsl.lift.texturing.level_clamp import look_up_clamped

        texel = look_up_clamped(builder, lookup, read(builder, operands[-1], 1, F32)[0])
    elif builder.function.options.samplers:
        from dxbc2wgsl.lift.texturing.sampler_states import look_up_with_state

        texel = look_up_with_state(builder, lookup)
    else:
        texel = emit_lookup(builder, lookup)
    write_texel(builder, instruction, operands[form.resource], texel * (4 // len(texel)))


def _check(builder: Builder, form: Form, texture: Texture) -> None:
    dimension = texture.dimension
    if dimension.is_buffer or dimension.is_multisampled:
        raise wrong_dimension(builder, texture)
    if form.is_gather and dimension.axes != 2:
        if form.has_offset_operand or not dimension.is_cube:
            raise wrong_dimension(builder, texture)
    elif form.kind.use == textures.COMPARED and dimension.size_axes == 3:
        raise wrong_dimension(builder, texture)
    if texture.type != F32 and form.kind is not textures.GATHER:
        raise builder.malformed("bad-operand", "an integer texture can only be loaded or gathered")
    if form.takes_derivatives:
        require_derivatives(builder)
