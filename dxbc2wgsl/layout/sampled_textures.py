"""The bindings of a texture in a t# register."""

from typing import Any, Final

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.errors import OptionsError
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.texture_options import FLOAT32_FILTERABLE, is_filterable, named_format
from dxbc2wgsl.ir.textures import Texture
from dxbc2wgsl.ir.types import type_name
from dxbc2wgsl.layout.slots import Layout, Slot
from dxbc2wgsl.options.keys import look_up

_MOST_LAYERS: Final = 256  # of a multisampled array; each is a binding and a case of a switch


def lay_out_sampled(layout: Layout, texture: Texture) -> None:
    function = layout.function
    dimension = texture.dimension
    texture.format = named_format(function, texture)
    if dimension.axes == 1:
        note_one_row(function, texture)
    options = function.options
    if options.host_texture_sizes and options.guards and texture.uses & textures.LOADED:
        ask_for_extents(function, texture)
    if dimension.is_multisampled and dimension.is_array:
        _lay_out_layers(layout, texture)
    elif texture.uses & textures.COMPARED:
        _lay_out_compared(layout, texture)
    else:
        if texture.uses & textures.SAMPLED:  # otherwise any format may be bound
            texture.is_filterable = is_filterable(function, texture)
        if texture.is_filterable and texture.format and texture.format.is_whole_words:
            require_feature(function, FLOAT32_FILTERABLE)
        _add_color(layout, texture, texture.wgsl_name)


def host_name(texture: Texture, word: str) -> str:
    space = f"_space{texture.space}" if texture.space else ""
    return f"{texture.label}{space}_{word}"


def ask_for_extents(function: Function, texture: Texture) -> None:
    names = [host_name(texture, axis) for axis in ("width", "height", "depth")]
    lanes = function.host_value("texture-size", names, texture.label, texture.space)
    texture.host_sizes = [lane.value.text for lane in lanes]


def note_one_row(function: Function, texture: Texture) -> None:
    function.diagnostics.note(
        "texture-1d",
        "Create this 1D texture as a 2D texture of height 1.",
        texture.label,
        texture.space,
    )


def require_feature(function: Function, feature: str) -> None:
    if feature not in function.features:
        function.features.append(feature)


def warn_of_alpha(function: Function, texture: Texture) -> None:
    if texture.format is None and function.options.guards:
        function.diagnostics.warn(
            "guessed-format",
            f"{texture.title()} is taken to have an alpha channel, so that a load out of range "
            f"gives alpha 0 and not 1. Set the formats option for {texture.option_key()}",
            texture.origin,
        )


def _lay_out_compared(layout: Layout, texture: Texture) -> None:
    """WGSL compares only with a depth type, which cannot do all that a float type can."""
    is_read_too = texture.uses & (textures.SAMPLED | textures.LOADED) != 0
    message = "It is compared, so create it in a depth format, and bind a view of its depth aspect"
    texture.depth_name = texture.wgsl_name
    if is_read_too:
        _add_color(layout, texture, texture.wgsl_name)
        texture.depth_name = layout.names.claim(texture.wgsl_name + "_depth")
        message += " at both of its bindings"
    wgsl_type = "texture_depth_" + texture.dimension.view.replace("-", "_")
    slot = _add(layout, texture, texture.depth_name, wgsl_type, "depth")
    slot.role = "depth" if is_read_too else ""
    layout.function.diagnostics.note("depth-texture", message + ".", texture.label, texture.space)


def _lay_out_layers(layout: Layout, texture: Texture) -> None:
    """WebGPU has no multisampled arrays, so each layer is a texture."""
    function = layout.function
    count = look_up(function.options.array_sizes, texture.keys())
    if count is None:
        count = 1
        function.diagnostics.warn(
            "guessed-layers",
            f"the multisampled array {texture.title()} is taken to have 1 layer. Set the "
            f"array_sizes option for {texture.option_key()}",
            texture.origin,
        )
    elif count > _MOST_LAYERS:
        raise OptionsError(
            "bad-option",
            f"array_sizes: each layer of {texture.title()} takes a binding, so it can have at most "
            f"{_MOST_LAYERS}",
        )
    for layer in range(count):
        name = layout.names.claim(f"{texture.wgsl_name}_{layer}") if layer else texture.wgsl_name
        texture.layer_names.append(name)
        slot = _add_color(layout, texture, name)
        slot.layer = layer
        slot.role = f"layer{layer}" if layer else ""
    function.diagnostics.note(
        "multisampled-layers",
        "Create a multisampled texture for each layer, and bind each where `layer` says.",
        texture.label,
        texture.space,
    )


def _add_color(layout: Layout, texture: Texture, name: str) -> Slot:
    dimension = texture.dimension
    shape = "multisampled_2d" if dimension.is_multisampled else dimension.view.replace("-", "_")
    sample_type = texture.reading
    if texture.type == F32:
        sample_type = "float" if texture.is_filterable else "unfilterable-float"
    wgsl_type = f"texture_{shape}<{type_name(texture.type, 1)}>"
    return _add(layout, texture, name, wgsl_type, sample_type)


def _add(layout: Layout, texture: Texture, name: str, wgsl_type: str, sample_type: str) -> Slot:
    dimension = texture.dimension
    entry: dict[str, Any] = {
        "sampleType": sample_type,
        "viewDimension": dimension.view,
        "multisampled": dimension.is_multisampled,
    }
    slot = Slot(texture, "texture", name, "", wgsl_type, {"texture": entry})
    slot.dimension = dimension.name
    if texture.format is not None:
        slot.format = texture.format.name
    layout.slots.append(slot)
    return slot
