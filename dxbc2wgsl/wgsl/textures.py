"""Writes the values that use a texture or a typed buffer."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.textures import TextureAccess, texture_access_of
from dxbc2wgsl.layout.declared import DeclaredTexture
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.spellings import FUNCTIONS
from dxbc2wgsl.wgsl.texel_accessors import (
    define_accessor,
    host_sizes,
    known_accessor,
    missing_texel,
)
from dxbc2wgsl.wgsl.texel_buffers import buffer_accessor, buffer_query
from dxbc2wgsl.wgsl.texel_packing import fit_to_format
from dxbc2wgsl.wgsl.types import type_name


def texture_expression(printer: Printer, value: Value) -> str:
    """Returns the text of a texture operation, which binds as tightly as a call."""
    access = texture_access_of(value)
    texture, declared = access.texture, printer.layout.of_texture(access.texture)
    op = access.op
    types = access.types
    sources = [printer.operand(lanes, types[at]) for at, lanes in enumerate(value.sources)]
    if printer.leaves_choices and access.sampler is not None:
        from dxbc2wgsl.wgsl.choices import open_lookup

        open_lookup(printer, access, sources)
    if op is ops.STORE_TEXEL and not declared.is_in_buffer:
        if declared.is_open:
            return f"{store_accessor(printer, declared)}({', '.join(sources)})"
        assert declared.format is not None
        sources[-1] = fit_to_format(printer, declared.format, sources[-1])
    arguments = ", ".join(sources)
    if access.sampler is not None:
        lookup = _lookup(printer, declared, access, arguments)
        if texture.pads_with_one and printer.leaves_choices:
            from dxbc2wgsl.wgsl.choices import with_channels

            return with_channels(printer, declared, lookup)
        return lookup
    if declared.is_in_buffer:
        if access.use == textures.QUERIED:
            return buffer_query(declared, op)
        return f"{buffer_accessor(printer, declared, access)}({arguments})"
    if access.use == textures.QUERIED and texture.is_uav and declared.host_sizes:
        return buffer_query(declared, op)  # a draw may yet move it to a buffer
    if op is ops.QUERY_LAYERS and declared.layer_names:
        return f"{len(declared.layer_names)}u"
    if access.use == textures.LOADED:
        is_whole = len(value.sources) == len(types)
        if printer.layout.options.guards or declared.layer_names or printer.leaves_choices:
            return f"{load_accessor(printer, declared, is_whole)}({arguments})"
        arguments += "" if is_whole else ", 0"
    return f"{FUNCTIONS[op.name]}({declared.name}{', ' if arguments else ''}{arguments})"


def _lookup(
    printer: Printer, declared: DeclaredTexture, access: TextureAccess, arguments: str
) -> str:
    op = access.op
    name = declared.depth_name if access.use == textures.COMPARED else declared.name
    if op is ops.GATHER:
        name = f"{access.channel}, {name}"
    if access.offset:
        listed = ", ".join([str(texels) for texels in access.offset])
        arguments += f", vec{len(access.offset)}i({listed})"
    return f"{FUNCTIONS[op.name]}({name}, {printer.layout.sampler_name(access)}, {arguments})"


def store_accessor(printer: Printer, declared: DeclaredTexture) -> str:
    """A function that a draw can replace, to fit values to another format."""
    texture = declared.texture
    known = known_accessor(printer, declared, "store")
    if known is not None:
        return known
    assert declared.format is not None
    address = "i, layer" if texture.dimension.is_array else "i"
    texel = fit_to_format(printer, declared.format, "value")
    body = [f"textureStore({declared.name}, {address}, {texel});"]
    signature = f", value: {type_name(texture.type, 4)})"
    return define_accessor(printer, declared, "store", signature, body)


def load_accessor(printer: Printer, declared: DeclaredTexture, has_last: bool) -> str:
    """A function that checks the address, since out of range WGSL's load may give any texel.

    `has_last` says whether the load has its last operand, the mip level. A load without one reads
    level 0, and is spared the costly query of the level count.
    """
    texture = declared.texture
    dimension = texture.dimension
    takes_level = has_last and not (texture.is_uav or dimension.is_multisampled)
    verb = "load_level" if takes_level else "load"
    known = known_accessor(printer, declared, verb)
    if known is not None:
        return known
    name = declared.name
    layers = declared.layer_names
    arguments = [name, "i", "layer"] if dimension.is_array and not layers else [name, "i"]
    parameter = ""
    guards = printer.layout.options.guards
    size, depth = f"textureDimensions({name})", f"textureNumLayers({name})"
    if declared.host_sizes:
        axes, sizes = dimension.size_axes, host_sizes(declared)
        size, depth = f"vec{axes}u({', '.join(sizes[:axes])})", sizes[2]
    tests = []
    if takes_level and guards:
        size = f"{printer.helper('mip_size', dimension.size_axes)}({size}, level)"
        tests.append(f"level >= textureNumLevels({name})")
    tests.append(f"any(i >= {size})")
    if dimension.is_array:
        tests.append(f"layer >= {len(layers)}u" if layers else f"layer >= {depth}")
    if takes_level or dimension.is_multisampled:
        arguments.append("level" if takes_level else "j")
        parameter = f", {arguments[-1]}: u32"
    elif not texture.is_uav:
        arguments.append("0")
    body = []
    texel = f"textureLoad({', '.join(arguments)})"
    if len(layers) > 1:
        body.append(f"var value = {texel};")
        for layer in range(1, len(layers)):
            body.append(f"if layer == {layer}u {{ value = textureLoad({layers[layer]}, i, j); }}")
        texel = "value"
    if guards:
        texel = f"select({texel}, {missing_texel(declared)}, {' || '.join(tests)})"
    if declared.is_open and not texture.is_uav:
        from dxbc2wgsl.wgsl.choices import with_channels

        texel = with_channels(printer, declared, texel)
    body.append(f"return {texel};")
    signature = f"{parameter}) -> {type_name(texture.type, 4)}"
    return define_accessor(printer, declared, verb, signature, body)
