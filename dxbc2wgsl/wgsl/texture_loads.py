"""A function that loads from one texture. Out of range, WGSL's own load may give any texel."""

from dxbc2wgsl.ir.textures import Texture
from dxbc2wgsl.ir.types import type_name
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.texel_accessors import define_accessor, known_accessor, missing_texel


def load_accessor(printer: Printer, texture: Texture, has_last: bool) -> str:
    """`has_last` is false for a load from level 0, which is spared the costly count of levels."""
    dimension = texture.dimension
    takes_level = has_last and not (texture.is_uav or dimension.is_multisampled)
    verb = "load_level" if takes_level else "load"
    known = known_accessor(printer, texture, verb)
    if known is not None:
        return known
    name = texture.wgsl_name
    layers = texture.layer_names
    arguments = [name, "i", "layer"] if dimension.is_array and not layers else [name, "i"]
    parameter = ""
    guards = printer.function.options.guards
    size, depth = f"textureDimensions({name})", f"textureNumLayers({name})"
    if texture.host_sizes:
        axes = dimension.size_axes
        size, depth = f"vec{axes}u({', '.join(texture.host_sizes[:axes])})", texture.host_sizes[2]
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
        texel = f"select({texel}, {missing_texel(texture)}, {' || '.join(tests)})"
    body.append(f"return {texel};")
    signature = f"{parameter}) -> {type_name(texture.type, 4)}"
    return define_accessor(printer, texture, verb, signature, body)
