"""Textures, typed buffers and samplers, and what WGSL can do with them."""

from typing import Final

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir.nodes import Detail, Value
from dxbc2wgsl.ir.operations import ANCHORED, PURE, READS, TEXTURE, WRITES, Operation
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.ir.types import NOTHING
from dxbc2wgsl.options import SamplerState
from dxbc2wgsl.webgpu.formats import Format


class Dimension:
    def __init__(self, name: str, view: str, axes: int) -> None:
        self.name = name  # as the reflection spells it
        self.view = view  # GPUTextureViewDimension
        self.axes = axes  # Direct3D's coordinates, without the layer
        self.is_array = name.endswith("array")
        self.is_cube = name.startswith("cube")
        self.is_multisampled = "multisampled" in name
        self.is_buffer = name == "buffer"
        self.size_axes = 3 if view == "3d" else 2  # of textureDimensions


# WGSL's own 1D textures have no mips, layers or offsets.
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

# Kind.use, and the bits of Texture.uses.
QUERIED: Final = 1
LOADED: Final = 2
SAMPLED: Final = 4
COMPARED: Final = 8
STORED: Final = 16
UPDATED: Final = 32  # atomically


def texel_type(reading: str) -> int:
    return U32 if reading == "uint" else I32 if reading == "sint" else F32


class Texture(Resource):
    """Anything with a format: a typed buffer too, and an SRV or a UAV."""

    def __init__(self, letter: str, register: int, dimension: Dimension, reading: str) -> None:
        super().__init__(letter, register)
        self.dimension = dimension
        self.reading = reading  # as declared: unorm, snorm, uint, sint or float
        self.declared_type = texel_type(reading)
        self.type = self.declared_type  # of its texels in WGSL
        self.is_uav = letter == "u"
        self.is_untyped = False  # a tbuffer: rows of four words, each of any type
        self.declared_channels = 0  # 0 if the shader does not say
        self.channels_seen = 1  # how many its loads and stores suggest that it has
        self.is_ever_compared: bool | None = None  # worked out only if an emulation asks
        # Set by the layout.
        self.uses = 0
        self.format: Format | None = None
        self.is_filterable = False
        self.depth_name = ""  # of the binding that comparisons use
        self.layer_names: list[str] = []  # of a multisampled array
        self.is_in_buffer = False
        self.has_atomic_words = False
        self.host_sizes: list[str] = []  # WGSL for its extents, where only the host knows them


class Sampler(Resource):
    def __init__(self, register: int) -> None:
        super().__init__("s", register)
        self.state: SamplerState | None = None
        self.has_looked_up_state = False
        self.names: dict[str, str] = {}  # GPUSamplerBindingType -> its binding; set by the layout


TEXEL: Final = -1  # in a Kind, the texture's own scalar type


class Kind:
    """One thing done to a texture. Its sources are the coordinates, any layer, and the rest."""

    def __init__(self, name: str, use: int, effect: int, result: int, sources: list[int]) -> None:
        self.name = name  # of the WGSL function, where there is one
        self.use = use
        self._effect = effect
        self._result = result
        self._sources = sources
        self._operations: dict[int, Operation] = {}

    def operation(self, texture: Texture) -> Operation:
        is_layered = texture.dimension.is_array and self.use != QUERIED
        key = texture.type << 1 | int(is_layered)
        operation = self._operations.get(key)
        if operation is None:
            sources = [texture.type if source == TEXEL else source for source in self._sources]
            if is_layered:
                sources.insert(1, I32 if sources[0] == F32 else U32)
            result = texture.type if self._result == TEXEL else self._result
            operation = Operation(self.name, result, sources, form=TEXTURE, effect=self._effect)
            self._operations[key] = operation
        return operation


SAMPLE: Final = Kind("textureSample", SAMPLED, ANCHORED, F32, [F32])
SAMPLE_BIAS: Final = Kind("textureSampleBias", SAMPLED, ANCHORED, F32, [F32, F32])
SAMPLE_LEVEL: Final = Kind("textureSampleLevel", SAMPLED, ANCHORED, F32, [F32, F32])
SAMPLE_GRADIENT: Final = Kind("textureSampleGrad", SAMPLED, ANCHORED, F32, [F32, F32, F32])
GATHER: Final = Kind("textureGather", SAMPLED, ANCHORED, TEXEL, [F32])
COMPARE: Final = Kind("textureSampleCompare", COMPARED, ANCHORED, F32, [F32, F32])
COMPARE_TOP: Final = Kind("textureSampleCompareLevel", COMPARED, ANCHORED, F32, [F32, F32])
GATHER_COMPARE: Final = Kind("textureGatherCompare", COMPARED, ANCHORED, F32, [F32, F32])

LOAD: Final = Kind("textureLoad", LOADED, PURE, TEXEL, [U32, U32])  # a sample, or a level unless 0
LOAD_UAV: Final = Kind("textureLoad", LOADED, READS, TEXEL, [U32])
STORE: Final = Kind("textureStore", STORED, WRITES, NOTHING, [U32, TEXEL])
ATOMIC: Final = Kind("texture_atomic", UPDATED, WRITES, U32, [U32, U32, U32])  # value, expected

SIZE: Final = Kind("textureDimensions", QUERIED, PURE, U32, [])  # of level 0
LAYERS: Final = Kind("textureNumLayers", QUERIED, PURE, U32, [])
LEVELS: Final = Kind("textureNumLevels", QUERIED, PURE, U32, [])
SAMPLES: Final = Kind("textureNumSamples", QUERIED, PURE, U32, [])
ELEMENTS: Final = Kind("arrayLength", QUERIED, PURE, U32, [])

NO_OFFSET: Final[list[int]] = []


class TextureAccess(Detail):
    def __init__(self, kind: Kind, texture: Texture, sampler: Sampler | None) -> None:
        super().__init__(texture)
        self.kind = kind
        self.texture = texture
        self.sampler = sampler
        self.offset = NO_OFFSET  # in texels, one number for each of WGSL's coordinates
        self.channel = 0  # of a gather
        self.reads_alpha = False  # of a load
        self.function = ""  # of an atomic, as the opcode table spells it

    def describe(self) -> str:
        words = [self.function, self.texture.label, self.sampler.label if self.sampler else ""]
        if self.kind is GATHER:
            words.append("." + "rgba"[self.channel])
        if self.offset:
            words.append(f"offset {self.offset}")
        return " ".join([word for word in words if word])

    def sampler_type(self) -> str:
        """Known once the texture is laid out."""
        if self.kind.use == COMPARED:
            return "comparison"
        return "filtering" if self.texture.is_filterable else "non-filtering"


def texture_access_of(value: Value) -> TextureAccess:
    detail = value.detail
    assert isinstance(detail, TextureAccess)
    return detail
