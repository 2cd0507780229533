"""What Unity itself gives a shader, where no material and no script has said otherwise."""

from collections.abc import Iterable
from typing import Final

from dxbc2wgsl.engines.programs import Default
from dxbc2wgsl.files.embedded import Table

_WHITE: Final = (1.0, 1.0, 1.0, 1.0)
_UNSCALED: Final = (1.0, 1.0, 0.0, 0.0)  # a scale and an offset

# The colour of each texture that a property can name as its default. Any other name gives gray.
TEXTURES: Final = {
    "white": _WHITE,
    "black": (0.0, 0.0, 0.0, 0.0),
    "gray": (0.5, 0.5, 0.5, 0.5),
    "red": (1.0, 0.0, 0.0, 0.0),
    # A normal's x is read from alpha, or from red times alpha. This is flat either way.
    "bump": (1.0, 0.5, 1.0, 0.5),
}
# Neutral values for constants that the engine sets, where 0 would silently spoil the picture. A
# scene's constants, such as its camera and its lights, have no neutral value.
_CONSTANTS: Final[dict[str, Default]] = {
    **dict.fromkeys(("_RTHandleScale", "_RTHandleScaleHistory"), _WHITE),
    **dict.fromkeys(("_RTHandlePostProcessScale", "_RTHandlePostProcessScaleHistory"), _WHITE),
    **dict.fromkeys(("_RendererColor", "unity_SpriteColor", "unity_ProbesOcclusion"), _WHITE),
    **dict.fromkeys(("_BlitScaleBias", "_BlitScaleBiasRt", "_ScaleBias"), _UNSCALED),
    **dict.fromkeys(("unity_LightmapST", "unity_DynamicLightmapST"), _UNSCALED),
    **dict.fromkeys(("_Flip", "unity_SpriteProps", "unity_LODFade"), (1.0, 1.0, 0.0, 0.0)),
    "unity_LightData": (0.0, 0.0, 1.0, 0.0),  # z is whether the main light reaches the object
    "unity_OcclusionMaskSelector": (1.0, 0.0, 0.0, 0.0),
    "unity_WorldTransformParams": (0.0, 0.0, 0.0, 1.0),  # w is -1 for a mirrored object
    "_GlobalMipBias": (0.0, 1.0),  # the bias, and 2 to its power
}
# Each texture has a constant for its tiling, and one for the scale and exponent of its colours.
_OF_A_TEXTURE: Final = {"ST": _UNSCALED, "HDR": (1.0, 1.0, 0.0, 0.0)}
_TEXEL_SIZE: Final = "_TexelSize"


def _member_names(tables: Iterable[Table]) -> list[str]:
    buffers = (buffer for table in tables for buffer in table.buffers.values())
    return sorted({member.name for buffer in buffers for member in buffer.members})


def constants(tables: Iterable[Table]) -> dict[str, Default]:
    """Returns Unity's default for each constant of these tables that has one."""
    values = {}
    for name in _member_names(tables):
        texture, _, suffix = name.rpartition("_")
        if value := _CONSTANTS.get(name) or (texture and _OF_A_TEXTURE.get(suffix)):
            values[name] = value
    return values


def texel_sizes(tables: Iterable[Table]) -> dict[str, str]:
    """The constants that hold a texture's size, each with the name of that texture."""
    names = (name for name in _member_names(tables) if name.endswith(_TEXEL_SIZE))
    return {name: name.removesuffix(_TEXEL_SIZE) for name in names}
