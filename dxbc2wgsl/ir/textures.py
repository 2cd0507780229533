"""Textures, typed buffers and samplers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.diagnostics import OptionsError
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Detail, Value
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.checks import suggestion
from dxbc2wgsl.options.keys import is_listed, look_up
from dxbc2wgsl.webgpu.formats import (
    Format,
    find_format,
    format_names,
    is_normalized_16,
    is_viewed_otherwise,
)

if TYPE_CHECKING:
    from dxbc2wgsl.options import SamplerState

FLOAT32_FILTERABLE: Final = "float32-filterable"


class Dimension:
    def __init__(self, name: str, view: str, axes: i64) -> None:
        self.name = name  # as the reflection spells it
        self.view = view  # GPUTextureViewDimension
        self.axes = axes  # Direct3D's coordinates, without the layer
        self.is_array = name.endswith("array")
        self.is_cube = name.startswith("cube")
        self.is_multisampled = "multisampled" in name
        self.is_buffer = name == "buffer"
        self.size_axes = 3 if view == "3d" else 2  # of textureDimensions


# A 1D texture is viewed as 2D: see passes/textures/one_dimensional.py.
DIMENSIONS: Final = {
    each.name: each
    for each in [
        Dimension("buffer", "", 1),
        Dimension("1d", "2d", 1),
        Dimension("2d", "2d", 2),
        Dimension("2d-multisampled", "2d", 2),
        Dimension("3d", "3d", 3),
        Dimension("cube", "cube", 3),
        Dimension("1d-array", "2d-array", 1),
        Dimension("2d-array", "2d-array", 2),
        Dimension("2d-multisampled-array", "2d", 2),
        Dimension("cube-array", "cube-array", 3),
    ]
}

# TextureAccess.use. These are bits, so that a set of uses is one number.
QUERIED: Final = 1
LOADED: Final = 2
SAMPLED: Final = 4
COMPARED: Final = 8
STORED: Final = 16
UPDATED: Final = 32  # atomically


def texel_type(reading: str) -> int:
    return U32 if reading == "uint" else I32 if reading == "sint" else F32


@mypyc_attr(acyclic=True)
class Texture(Resource):
    """A resource with a texel format: a texture or a typed buffer, as an SRV or a UAV."""

    def __init__(
        self, address_space: spaces.AddressSpace, register: int, dimension: Dimension, reading: str
    ) -> None:
        super().__init__(address_space, register)
        self.dimension = dimension
        self.reading = reading  # as declared: unorm, snorm, uint, sint or float
        self.declared_type: i64 = texel_type(reading)
        self.type = self.declared_type  # of its texels in WGSL
        self.is_uav = address_space is spaces.READ_WRITE
        self.is_untyped = False  # a tbuffer: rows of four words, each of any type
        self.declared_channels = 0  # 0 if the shader does not say
        self.channels_seen = 1  # the channel count that its loads and stores suggest
        self.channels_read = 0  # a bit for each that a load or a gather gives to the shader
        self.pads_with_one = False  # as in Direct3D 9, where missing green and blue read 1
        self.is_compared = False  # anywhere in the shader, which makes it a depth texture

    def usual_format(self) -> str:
        """A format that has every channel, and holds the type that the shader declares."""
        if self.is_compared:
            return "depth32float"
        return f"rgba32{self.reading}" if self.reading.endswith("int") else "rgba16float"


@mypyc_attr(acyclic=True)
class Sampler(Resource):
    def __init__(self, register: int) -> None:
        super().__init__(spaces.SAMPLER, register)
        self.state: SamplerState | None = None

    def lod_bias(self) -> float:
        """The sampler's LOD bias, clamped to the range that Direct3D allows."""
        return 0.0 if self.state is None else max(-16.0, min(float(self.state.lod_bias), 15.99))


# How each operation uses its texture. The rest only query it.
_USES: Final = ops.by_number(
    {
        **dict.fromkeys(
            [ops.SAMPLE, ops.SAMPLE_BIAS, ops.SAMPLE_LEVEL, ops.SAMPLE_GRADIENT], SAMPLED
        ),
        **dict.fromkeys([ops.GATHER, ops.QUERY_LOD], SAMPLED),
        **dict.fromkeys([ops.COMPARE, ops.COMPARE_TOP, ops.GATHER_COMPARE], COMPARED),
        **dict.fromkeys([ops.LOAD_TEXEL, ops.LOAD_UAV_TEXEL], LOADED),
        ops.STORE_TEXEL: STORED,
        ops.ATOMIC_TEXEL: UPDATED,
    }
)
NO_OFFSET: Final[list[int]] = []


@mypyc_attr(acyclic=True)
class TextureAccess(Detail):
    def __init__(self, op: Operation, texture: Texture, sampler: Sampler | None) -> None:
        super().__init__(texture)
        self.op = op
        self.use = use_of(op)
        self.types = op.sources  # the types of all its sources, once the address is added
        self.texture = texture
        self.sampler = sampler
        self.offset = NO_OFFSET  # in texels, one number for each coordinate
        self.has_offset_source = False  # a gather's last source is its offset
        self.has_clamp = False  # a sample's last source is the least LOD
        self.channel = 0  # of a gather
        self.reads_alpha = False  # of a load
        self.function = ""  # of an atomic: see Access.function

    def describe(self) -> str:
        words = [self.function, self.texture.label, self.sampler.label if self.sampler else ""]
        if self.op is ops.GATHER:
            words.append("." + "rgba"[self.channel])
        if self.offset:
            words.append(f"offset {self.offset}")
        return " ".join([word for word in words if word])


def use_of(op: Operation) -> int:
    return _USES[op.number] or QUERIED


def texture_access_of(value: Value) -> TextureAccess:
    detail = value.detail
    assert isinstance(detail, TextureAccess)
    return detail


def named_format(options: Options, texture: Texture) -> Format | None:
    formats = options.formats
    name = look_up(formats, texture.keys()) if formats else None
    if name is None:
        return None
    format = find_format(name)
    if format is None:
        problem = f"is not a format. {suggestion(name, format_names())}"
        if is_viewed_otherwise(name):
            problem = "is not one that a shader sees: give the format of the view."
        raise OptionsError("bad-option", f"formats: {name!r} {problem}")
    if format.name.endswith("stencil8") and texture.reading == "uint" and not texture.is_compared:
        return find_format("stencil8")
    if texel_type(format.reading) not in (texture.declared_type, F32 if texture.is_compared else 0):
        raise OptionsError(
            "bad-option",
            f"formats: the shader declares {texture.title()} as {texture.reading}, "
            f"which {name} is not",
        )
    return format


def is_filterable(options: Options, texture: Texture) -> bool:
    """Whether the texture can be filtered. A float one can, unless the options say otherwise."""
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
    return format is None or not (format.reading == "depth" or is_normalized_16(format))
