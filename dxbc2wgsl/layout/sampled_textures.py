"""Chooses the bindings of a texture in a t# register."""

from typing import Final

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.diagnostics import OptionsError
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.ir.textures import FLOAT32_FILTERABLE, Texture, is_filterable, named_format
from dxbc2wgsl.layout.declared import DeclaredTexture
from dxbc2wgsl.layout.variables import BoundVariable, Layout, identifier_of
from dxbc2wgsl.options.keys import is_listed, look_up
from dxbc2wgsl.webgpu.formats import TIER_1, Format, is_normalized_16
from dxbc2wgsl.webgpu.limits import offers

_GREEN: Final = 2
_MOST_LAYERS: Final = 256  # of a multisampled array; each is a binding and a case of a switch


def lay_out_sampled(layout: Layout, declared: DeclaredTexture) -> None:
    texture = declared.texture
    dimension = texture.dimension
    declared.format = named_format(layout.options, texture)
    if dimension.axes == 1:
        note_one_row(layout, texture)
    options = layout.options
    declared.is_open = declared.format is None and options.leaves_choices
    if options.host_texture_sizes and options.guards and declared.uses & textures.LOADED:
        ask_for_extents(layout, declared)
    if dimension.is_multisampled and dimension.is_array:
        _lay_out_layers(layout, declared)
    elif declared.uses & textures.COMPARED:
        _lay_out_compared(layout, declared)
    else:
        if declared.uses & textures.SAMPLED:  # otherwise any format may be bound
            declared.is_filterable = is_filterable(options, texture) and not texture.is_compared
        if declared.is_filterable and declared.format and declared.format.is_whole_words:
            layout.module.require_feature(FLOAT32_FILTERABLE)
        _add_color(layout, declared, declared.name)
    if declared.format is None:
        _report_guesses(layout, declared)
    elif not (declared.depth_name or is_listed(options.depth_textures, texture.keys())):
        _report_format(layout, texture, declared.format)


def _report_guesses(layout: Layout, declared: DeclaredTexture) -> None:
    """Warns if the texture may hold stencil or depth, which its declaration does not show."""
    # A draw can fit the channels of a load to the bound format, but not those of a sample.
    texture = declared.texture
    is_settled = declared.is_open and not declared.uses & textures.SAMPLED
    if texture.reading == "uint" and texture.channels_read == _GREEN and not is_settled:
        layout.diagnostics.warn(
            "guessed-format",
            f"{texture.title()} is read only in .y, and is taken not to be stencil, which WebGPU "
            "has in .x",
            texture.origin,
            texture.setting("formats", texture.usual_format()),
        )
    elif declared.is_filterable and texture.declared_channels == 1 and not declared.is_open:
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
    return f"{identifier_of(resource)}_{word}"


def ask_for_extents(layout: Layout, declared: DeclaredTexture) -> None:
    texture = declared.texture
    names = [host_name(texture, axis) for axis in ("width", "height", "depth")]
    layout.module.ask_host("texture-size", names, texture.label, texture.space)
    declared.host_sizes = names


def note_one_row(layout: Layout, texture: Texture) -> None:
    layout.diagnostics.note(
        "texture-1d",
        "Create this 1D texture as a 2D texture of height 1.",
        texture.label,
        texture.space,
    )


def warn_of_alpha(layout: Layout, declared: DeclaredTexture) -> None:
    texture = declared.texture
    if declared.format is None and layout.options.guards and not declared.is_open:
        layout.diagnostics.warn(
            "guessed-format",
            f"{texture.title()} is taken to have an alpha channel, so that a load out of range "
            "gives alpha 0 and not 1",
            texture.origin,
            texture.setting("formats", texture.usual_format()),
        )


def _lay_out_compared(layout: Layout, declared: DeclaredTexture) -> None:
    """Binds a compared texture as depth, and also as colour if it is sampled or loaded.

    WGSL compares only with a depth type, which cannot do all that a float type can.
    """
    texture = declared.texture
    is_read_too = declared.uses & (textures.SAMPLED | textures.LOADED) != 0
    message = "It is compared, so create it in a depth format, and bind a view of its depth aspect"
    declared.depth_name = declared.name
    if is_read_too:
        _add_color(layout, declared, declared.name)
        declared.depth_name = layout.names.claim(declared.name + "_depth")
        message += " at both of its bindings"
    bound = _add(layout, declared, declared.depth_name, "depth")
    bound.role = "depth" if is_read_too else ""
    layout.diagnostics.note("depth-texture", message + ".", texture.label, texture.space)


def _lay_out_layers(layout: Layout, declared: DeclaredTexture) -> None:
    """WebGPU has no multisampled arrays, so each layer is a texture."""
    texture = declared.texture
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
    declared.layer_names = []
    for layer in range(count):
        name = layout.names.claim(f"{declared.name}_{layer}") if layer else declared.name
        declared.layer_names.append(name)
        bound = _add_color(layout, declared, name)
        bound.layer = layer
        bound.role = f"layer{layer}" if layer else ""
    layout.diagnostics.note(
        "multisampled-layers",
        "Create a multisampled texture for each layer, and bind each where `layer` says.",
        texture.label,
        texture.space,
    )


def _add_color(layout: Layout, declared: DeclaredTexture, name: str) -> BoundVariable:
    texture = declared.texture
    sample_type = texture.reading
    if texture.type == F32:
        sample_type = "float" if declared.is_filterable else "unfilterable-float"
    return _add(layout, declared, name, sample_type)


def _add(layout: Layout, declared: DeclaredTexture, name: str, sample_type: str) -> BoundVariable:
    bound = layout.bind(declared, "texture", name)
    bound.sample_type, bound.dimension = sample_type, declared.texture.dimension
    if declared.format is not None:
        bound.format = declared.format.name
    return bound
