"""Samples, loads, stores and queries, of textures and of typed buffers."""

from typing import Final

from librt.vecs import append
from mypy_extensions import i64

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.diagnostics import MalformedError, OptionsError, Setting
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.dxbc.opcodes import BY_NAME
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify, textures
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    ZERO,
    Lane,
    Lanes,
    Sources,
    bits_of,
    constant,
    is_constant,
    mask_of,
    repeat,
    select_components,
    sources_of,
    width_of,
)
from dxbc2wgsl.ir.lookups import Lookup, emit_at_texel, emit_lookup, query, size_of
from dxbc2wgsl.ir.nodes import Arena, is_of
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import apply, bits_as_float, widen
from dxbc2wgsl.ir.textures import NO_OFFSET, Sampler, Texture, TextureAccess, named_format, use_of
from dxbc2wgsl.lift.builder import Lifter
from dxbc2wgsl.lift.operands import read, write_each, write_result

_LAST_LAYER: Final = 65535.0


class Form:
    """The IR operation of a sample or gather opcode, and the positions of its operands."""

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
    ir = builder.ir
    texture = texture_of(builder, instruction.operand(form.resource))
    _check(builder, form, texture)
    axes = texture.dimension.axes
    address = _read_address(builder, instruction.operand(form.address), texture, F32)
    sampler = instruction.operand(form.resource + 1)
    lookup = Lookup(form.op, texture, sampler_of(builder, sampler), ir.part(address, 0, axes))
    if texture.dimension.is_array:
        lookup.layer = _nearest_layer(builder, ir.lane(address, axes))
    for at in range(form.arguments):
        mask: int = (1 << axes) - 1 if form.op is ops.SAMPLE_GRADIENT else 1
        lookup.arguments.append(
            read(builder, instruction.operand(form.resource + 2 + at), mask, F32)
        )
    lookup.offset = immediate_offset(builder, instruction, texture)
    if form.is_gather:
        lookup.channel = sampler.swizzle[0]
        texture.channels_read |= 1 << lookup.channel
    if form.has_offset_operand:
        lookup.dynamic_offset = read(builder, instruction.operand(form.address + 1), 3, I32)
    if form.has_clamp and (clamp := read(builder, instruction.last(), 1, F32)) != ZERO:
        lookup.clamp = clamp
    write_texel(
        builder,
        instruction,
        instruction.operand(form.resource),
        widen(emit_lookup(builder, lookup), 4),
    )


def _read_address(builder: Lifter, operand: Operand, texture: Texture, type: i64) -> Lanes:
    """The coordinates, and then the layer if there is one."""
    return read(
        builder, operand, (1 << texture.dimension.axes + texture.dimension.is_array) - 1, type
    )


def _nearest_layer(builder: Lifter, layer: Lane) -> Lane:
    """Rounds a layer coordinate. Sampling itself clamps the result."""
    if not is_constant(layer):
        known = builder.emit(ops.ZERO_NAN, sources_of(layer), 1) if builder.exact else layer
        return builder.emit(ops.ROUND_LAYER, sources_of(known), 1)
    value = bits_as_float(bits_of(layer))
    return constant(round(min(value, _LAST_LAYER)) if value > 0 else 0)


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


_ALL_MAPPED: Final = 0xFFFFFFFF


def texture_of(builder: Lifter, operand: Operand) -> Texture:
    texture = builder.resources.find(operand, builder.origin)
    if not isinstance(texture, Texture):
        raise builder.malformed("bad-operand", "it needs a texture or a typed buffer")
    return texture


def sampler_of(builder: Lifter, operand: Operand) -> Sampler:
    sampler = builder.resources.find(operand, builder.origin)
    assert isinstance(sampler, Sampler)
    return sampler


def wrong_dimension(builder: Lifter, texture: Texture) -> MalformedError:
    return builder.malformed(
        "bad-operand", f"it is not defined for {texture.label}, declared {texture.dimension.name}"
    )


def immediate_offset(builder: Lifter, instruction: Instruction, texture: Texture) -> list[int]:
    """The instruction's texel offset, with a number for each axis, or `NO_OFFSET`."""
    u, v, w = instruction.texel_offset()
    if u == 0 and v == 0 and w == 0:
        return NO_OFFSET
    if texture.dimension.is_cube or texture.dimension.is_buffer:
        raise builder.malformed("bad-operand", "a cube or a buffer takes no offset")
    return [u, v, w][: texture.dimension.axes]


def write_texel(builder: Lifter, instruction: Instruction, resource: Operand, texel: Lanes) -> None:
    """Writes a texel through the resource's swizzle, and any tile status. Missing lanes are 0."""
    ir, destination = builder.ir, instruction.first
    texel = ir.join(texel, repeat(ZERO, 4 - width_of(texel)))
    swizzle = select_components(destination.mask, resource.order)
    write_result(builder, destination, ir.pick(texel, swizzle) if swizzle else NO_LANES)
    if instruction.opcode.results == 2:
        # WebGPU has no tiled resources, so everything is resident.
        write_each(builder, instruction.second, constant(_ALL_MAPPED))


_DEEPEST: Final = 4  # levels of arithmetic that `_are_alike` looks through


def lift_load(builder: Lifter, instruction: Instruction) -> None:
    """ld, ldms and ld_uav_typed."""
    operands = instruction.operands
    first = instruction.opcode.results
    address, resource = operands[first], operands[first + 1]
    texture = _texture(builder, resource)
    dimension = texture.dimension
    if dimension.is_cube or dimension.is_multisampled != (len(operands) == first + 3):
        raise wrong_dimension(builder, texture)
    sources = _address(builder, address, texture, immediate_offset(builder, instruction, texture))
    if dimension.is_multisampled:
        sources = append(sources, read(builder, operands[-1], 1, I32))
    elif not (texture.is_uav or dimension.is_buffer):
        level = read(builder, address, 8, I32)
        if level != ZERO:
            sources = append(sources, level)
    op = ops.LOAD_UAV_TEXEL if texture.is_uav else ops.LOAD_TEXEL
    access = TextureAccess(op, texture, None)
    mask: int = mask_of(select_components(operands[0].mask, resource.order))
    texture.channels_read |= mask
    channels = mask.bit_length()
    access.reads_alpha = channels == 4
    texture.channels_seen = max(texture.channels_seen, channels)
    texel = emit_at_texel(builder, access, sources, 4)
    write_texel(builder, instruction, resource, texel)


def lift_store(builder: Lifter, instruction: Instruction) -> None:
    resource, address, source = instruction.operands
    texture = _texture(builder, resource)
    ir, texel = builder.ir, read(builder, source, 15, texture.declared_type)
    for channel in range(texture.channels_seen, 4):  # fxc fills unused channels with repeats
        lane = ir.lane(texel, channel)
        if not any(_are_alike(ir, lane, ir.lane(texel, at), _DEEPEST) for at in range(channel)):
            texture.channels_seen = channel + 1
    sources = append(_address(builder, address, texture, NO_OFFSET), texel)
    access = TextureAccess(ops.STORE_TEXEL, texture, None)
    emit_at_texel(builder, access, sources, 0)


def lift_update(builder: Lifter, instruction: Instruction, texture: Texture) -> None:
    """Lifts an atomic on a texel. The operands end with any expected value, then the new one."""
    operands = instruction.operands
    first = instruction.opcode.results
    sources = _address(builder, operands[first], texture, NO_OFFSET)
    for operand in reversed(operands[first + 1 :]):
        sources = append(sources, read(builder, operand, 1, U32))
    access = TextureAccess(ops.ATOMIC_TEXEL, texture, None)
    access.function = instruction.opcode.operations[0]
    old = emit_at_texel(builder, access, sources, 1)
    if first == 2:
        write_each(builder, operands[0], old)


def _texture(builder: Lifter, operand: Operand) -> Texture:
    """The operand's texture. In exact mode a buffer of f32 is typed u32, to keep every bit."""
    texture = texture_of(builder, operand)
    if builder.exact and texture.dimension.is_buffer and texture.reading == "float":
        format = named_format(builder.entry.options, texture)
        if format is None or format.is_whole_words:
            texture.type = U32
    return texture


def _are_alike(ir: Arena, first: Lane, second: Lane, depth: i64) -> bool:
    """Whether they are one lane, or the same arithmetic on lanes that are alike."""
    if first == second:
        return True
    value = ir.value(first)
    if depth == 0 or not is_of(second, value) or value.op.form != ops.ARITHMETIC:
        return False
    for at, lanes in enumerate(value.sources):
        if width_of(lanes) != value.width:
            return False
        if not _are_alike(ir, ir.source(first, at), ir.source(second, at), depth - 1):
            return False
    return True


def _address(builder: Lifter, operand: Operand, texture: Texture, offset: list[int]) -> Sources:
    """The coordinates, and then the layer if there is one."""
    ir, axes = builder.ir, texture.dimension.axes
    lanes = _read_address(builder, operand, texture, I32)
    coordinates = ir.part(lanes, 0, axes)
    if offset:
        steps = ir.gather([constant(texels & 0xFFFFFFFF) for texels in offset])
        coordinates = apply(builder, ops.IADD, coordinates, steps)
    return sources_of(coordinates, ir.part(lanes, axes, width_of(lanes)))


_INFINITY: Final = 0x7F800000


def lift_resinfo(builder: Lifter, instruction: Instruction) -> None:
    ir, resource = builder.ir, instruction.third
    texture = texture_of(builder, resource)
    dimension = texture.dimension
    if dimension.is_buffer:
        raise wrong_dimension(builder, texture)
    level = read(builder, instruction.second, 1, U32)
    has_levels = not (texture.is_uav or dimension.is_multisampled)
    levels = query(builder, ops.QUERY_LEVELS, texture) if has_levels else constant(1)
    size = size_of(builder, texture, level if has_levels else ZERO)
    layers = query(builder, ops.QUERY_LAYERS, texture) if dimension.is_array else NO_LANES
    exists = NO_LANES if level == ZERO else apply(builder, ops.ULT, level, levels)
    missing = ZERO
    result_type = instruction.result_format()
    if result_type != "uint":
        size = apply(builder, ops.UTOF, size)
        layers = apply(builder, ops.UTOF, layers) if layers else layers
        levels = apply(builder, ops.UTOF, levels)
    if result_type == "reciprocal":
        size = apply(builder, ops.RCP, size)
        missing = constant(_INFINITY)
    extents = ir.join(size, layers)
    if exists:
        otherwise = ir.join(repeat(missing, width_of(size)), repeat(ZERO, width_of(layers)))
        extents = simplify.select(builder, repeat(exists, width_of(extents)), extents, otherwise)
    extents = ir.join(extents, repeat(ZERO, 3 - width_of(extents)))
    write_texel(builder, instruction, resource, ir.extend(extents, levels))


def lift_sampleinfo(builder: Lifter, instruction: Instruction) -> None:
    resource = instruction.second
    count = _sample_count(builder, resource)
    if instruction.result_format() == "float":
        count = apply(builder, ops.UTOF, count)
    write_texel(builder, instruction, resource, count)


def lift_samplepos(builder: Lifter, instruction: Instruction) -> None:
    _, resource, index = instruction.operands
    count = _sample_count(builder, resource)
    if resource.kind == dxbc.RASTERIZER and builder.entry.options.sample_count not in (None, 1, 4):
        raise OptionsError(
            "bad-option", "sample_count: WebGPU defines sample positions only for 1 and 4 samples"
        )
    position = builder.emit(ops.SAMPLEPOS, sources_of(read(builder, index, 1, U32), count), 2)
    write_texel(builder, instruction, resource, position)


def _sample_count(builder: Lifter, resource: Operand) -> Lanes:
    if resource.kind != dxbc.RASTERIZER:
        texture = texture_of(builder, resource)
        if not texture.dimension.is_multisampled:
            raise wrong_dimension(builder, texture)
        return query(builder, ops.QUERY_SAMPLES, texture)
    if builder.entry.options.sample_count is None and not builder.entry.leaves_sample_count():
        builder.warn(
            "guessed-sample-count",
            "the render target is taken to have 1 sample. Set the sample_count option",
            Setting("sample_count", 1),
        )
    return builder.sample_count(1)


def lift_lod(builder: Lifter, instruction: Instruction) -> None:
    _, address, resource, sampler = instruction.operands
    texture = texture_of(builder, resource)
    if texture.dimension.is_buffer or texture.dimension.is_multisampled:
        raise wrong_dimension(builder, texture)
    builder.require_pixel_stage()
    coordinates = read(builder, address, (1 << texture.dimension.axes) - 1, F32)
    lods = emit_lookup(
        builder, Lookup(ops.QUERY_LOD, texture, sampler_of(builder, sampler), coordinates)
    )
    write_texel(builder, instruction, resource, lods)
