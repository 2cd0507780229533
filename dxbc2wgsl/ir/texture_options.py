"""What the options say about one texture."""

from typing import Final

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.errors import OptionsError
from dxbc2wgsl.ir.textures import Texture, texel_type
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.checks import suggestion
from dxbc2wgsl.options.keys import is_listed, look_up
from dxbc2wgsl.webgpu.formats import Format, find_format, format_names

FLOAT32_FILTERABLE: Final = "float32-filterable"


def named_format(options: Options, texture: Texture) -> Format | None:
    formats = options.formats
    name = look_up(formats, texture.keys()) if formats else None
    if name is None:
        return None
    format = find_format(name)
    if format is None:
        raise OptionsError(
            "bad-option",
            f"formats: {name!r} is not a format. {suggestion(name, format_names())}",
        )
    if texel_type(format.reading) != texture.declared_type:
        raise OptionsError(
            "bad-option",
            f"formats: the shader declares {texture.title()} as {texture.reading}, "
            f"which {name} is not",
        )
    return format


def is_filterable(options: Options, texture: Texture) -> bool:
    """A float texture is, unless the options say otherwise."""
    if texture.type != F32:
        return False
    if options.depth_textures or options.unfilterable_textures:
        keys = texture.keys()
        if is_listed(options.depth_textures, keys):
            return False
        if is_listed(options.unfilterable_textures, keys):
            return False
    format = named_format(options, texture)
    if format is not None and format.is_whole_words:
        return options.features is None or FLOAT32_FILTERABLE in options.features
    return format is None or format.reading != "depth"
