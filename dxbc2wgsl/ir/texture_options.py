"""What the options say about one texture or sampler."""

from typing import Final

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.errors import OptionsError
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.textures import Sampler, Texture, texel_type
from dxbc2wgsl.options import SamplerState
from dxbc2wgsl.options.checks import suggestion
from dxbc2wgsl.options.keys import is_listed, look_up
from dxbc2wgsl.webgpu.formats import Format, find_format, format_names

FLOAT32_FILTERABLE: Final = "float32-filterable"


def named_format(function: Function, texture: Texture) -> Format | None:
    formats = function.options.formats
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


def is_filterable(function: Function, texture: Texture) -> bool:
    """A float texture is, unless the options say otherwise."""
    options = function.options
    if texture.type != F32:
        return False
    if options.depth_textures or options.unfilterable_textures:
        keys = texture.keys()
        if is_listed(options.depth_textures, keys):
            return False
        if is_listed(options.unfilterable_textures, keys):
            return False
    format = named_format(function, texture)
    if format is not None and format.is_whole_words:
        return options.features is None or FLOAT32_FILTERABLE in options.features
    return format is None or format.reading != "depth"


def sampler_state(function: Function, sampler: Sampler) -> SamplerState | None:
    if not sampler.has_looked_up_state:
        sampler.has_looked_up_state = True
        if function.options.samplers:
            sampler.state = look_up(function.options.samplers, sampler.keys())
    return sampler.state


def sampler_bias(function: Function, sampler: Sampler) -> float:
    """Within Direct3D's range."""
    state = sampler_state(function, sampler)
    return 0.0 if state is None else max(-16.0, min(float(state.lod_bias), 15.99))
