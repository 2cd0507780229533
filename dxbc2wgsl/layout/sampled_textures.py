"""Chooses the bindings of a texture in a t# register."""

from typing import Any, Final

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.diagnostics import OptionsError
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.ir.textures import FLOAT32_FILTERABLE, Texture, is_filterable, named_format
from dxbc2wgsl.layout.variables import BoundVariable, Layout
from dxbc2wgsl.options.keys import is_listed, look_up
from dxbc2wgsl.webgpu.formats import TIER_1, Format, is_normalized_16
from dxbc2wgsl.webgpu.limits import offers

_GREEN: Final = 2
_MOST_LAYERS: Final = 256  # of a multisampled array; each is a binding and a case of a switch


def lay_out_sampled(layout: Layout, texture: Texture) -> None:
    dimension = texture.dimension
    texture.format = named_format(layout.options, texture)
    if dimension.axes == 1:
        note_one_row(layout, texture)
    options = layout.options
    texture.is_open = texture.format is None and options.leaves_choices
    if options.host_texture_sizes and options.guards and texture.uses & textures.LOADED:
        ask_for_extents(layout, texture)
    if dimension.is_multisampled and dimension.is_array:
        _lay_out_layers(layout, texture)
    elif texture.uses & textures.COMPARED:
        _lay_out_compared(layout, texture)
    else:
        if texture.uses & textures.SAMPLED:  # otherwise any format may be bound
            texture.is_filterable = is_filterable(options, texture) and not texture.is_compared
        if texture.is_filterable and texture.format and texture.format.is_whole_words:
            layout.module.require_feature(FLOAT32_FILTERABLE)
        _add_color(layout, texture, texture.wgsl_name)
    if texture.format is None:
        _report_guesses(layout, texture)
    elif not (texture.depth_name or is_listed(options.depth_textures, texture.keys())):
        _report_format(layout, texture, texture.format)


def _report_guesses(layout: Layout, texture: Texture) -> None:
    """Warns if the texture may hold stencil or depth, which its declaration does not show."""
    # A draw can fit the channels of a load to the bound format, but not those of a sample.
    is_settled = texture.is_open and not texture.uses & textures.SAMPLED
    if texture.reading == "uint" and texture.channels_read == _GREEN and not is_settled:
        layout.diagnostics.warn(
            "guessed-format",
            f"{texture.title()} is read only in .y, and is taken not to be stencil, which WebGPU "
            "has in .x",
            texture.origin,
            texture.setting("formats", texture.usual_format()),
        )
    elif texture.is_filterable and texture.declared_channels == 1 and not texture.is_open:
        layout.diagnostics.note(
            "filterable-texture",
            "It is taken to be filterable. If it holds depth, list it in depth_textures.",
            texture.label,
            texture.space,
        )


def _report_format(layout: Layout, texture: Texture, format: Format) -> None:
    features = layout.options.features
    if not is_normalized_16(format):
        if format.name.endswith("stencil8"):
            aspect = "depth" if format.reading == "depth" else "stencil"
            message = f"Bind a view of its {aspect} aspect only."
            layout.diagnostics.note("depth-texture", message, texture.label, texture.space)
    elif features is None or offers(features, TIER_1):
        layout.module.require_feature(TIER_1)
    else:
        layout.diagnostics.warn(
            "needs-feature",
            f"{texture.title()} is {format.name}, which needs the feature {TIER_1}: without it, "
            "convert the texels to 32-bit floats and bind those",
            texture.origin,
        )


def host_name(resource: Resource, word: str) -> str:
    space = f"_space{resource.space}" if resource.space else ""
    return f"{resource.label.replace('-', '_')}{space}_{word}"


def ask_for_extents(layout: Layout, texture: Texture) -> None:
    names = [host_name(texture, axis) for axis in ("width", "height", "depth")]
    layout.module.ask_host("texture-size", names, texture.label, texture.space)
    texture.host_sizes = names


def note_one_row(layout: Layout, texture: Texture) -> None:
    layout.diagnostics.note(
        "texture-1d",
        "Create this 1D texture as a 2D texture of height 1.",
        texture.label,
        texture.space,
    )


def warn_of_alpha(layout: Layout, texture: Texture) -> None:
    if texture.format is None and layout.options.guards and not texture.is_open:
        layout.diagnostics.warn(
            "guessed-format",
            f"{texture.title()} is taken to have an alpha channel, so that a load out of range "
            "gives alpha 0 and not 1",
            texture.origin,
            texture.setting("formats", texture.usual_format()),
        )


def _lay_out_compared(layout: Layout, texture: Texture) -> None:
    """Binds a compared texture as depth, and also as colour if it is sampled or loaded.

    WGSL compares only with a depth type, which cannot do all that a float type can.
    """
    is_read_too = texture.uses & (textures.SAMPLED | textures.LOADED) != 0
    message = "It is compared, so create it in a depth format, and bind a view of its depth aspect"
    texture.depth_name = texture.wgsl_name
    if is_read_too:
        _add_color(layout, texture, texture.wgsl_name)
        texture.depth_name = layout.names.claim(texture.wgsl_name + "_depth")
        message += " at both of its bindings"
    bound = _add(layout, texture, texture.depth_name, "depth")
    bound.role = "depth" if is_read_too else ""
    layout.diagnostics.note("depth-texture", message + ".", texture.label, texture.space)


def _lay_out_layers(layout: Layout, texture: Texture) -> None:
    """WebGPU has no multisampled arrays, so each layer is a texture."""
    count = look_up(layout.options.array_sizes, texture.keys())
    if count is None:
        count = 1
        layout.diagnostics.warn(
            "guessed-layers",
            f"the multisampled array {texture.title()} is taken to have 1 layer",
            texture.origin,
            texture.setting("array_sizes", count),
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
        bound = _add_color(layout, texture, name)
        bound.layer = layer
        bound.role = f"layer{layer}" if layer else ""
    layout.diagnostics.note(
        "multisampled-layers",
        "Create a multisampled texture for each layer, and bind each where `layer` says.",
        texture.label,
        texture.space,
    )


def _add_color(layout: Layout, texture: Texture, name: str) -> BoundVariable:
    sample_type = texture.reading
    if texture.type == F32:
        sample_type = "float" if texture.is_filterable else "unfilterable-float"
    return _add(layout, texture, name, sample_type)


def _add(layout: Layout, texture: Texture, name: str, sample_type: str) -> BoundVariable:
    dimension = texture.dimension
    entry: dict[str, Any] = {
        "sampleType": sample_type,
        "viewDimension": dimension.view,
        "multisampled": dimension.is_multisampled,
    }
    bound = layout.bind(texture, "texture", name, {"texture": entry})
    bound.dimension = dimension.name
    if texture.format is not None:
        bound.format = texture.format.name
    return bound
