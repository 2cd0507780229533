"""The format of a typed buffer or a UAV texture, and whether WebGPU can store to it."""

from typing import Final

from dxbc2wgsl.errors import OptionsError
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.texture_options import named_format
from dxbc2wgsl.ir.textures import Texture
from dxbc2wgsl.layout.variables import Layout
from dxbc2wgsl.webgpu.formats import Format, plain_format

_TIER_1: Final = "texture-formats-tier1"
_TIER_2: Final = "texture-formats-tier2"
_BGRA: Final = "bgra8unorm-storage"
_NORMALIZED: Final = ("unorm", "snorm")


def choose_format(layout: Layout, texture: Texture) -> Format:
    if texture.is_untyped:
        return plain_format(4, 32, "uint")
    is_updated = texture.uses & textures.UPDATED != 0
    format = named_format(layout.options, texture)
    if format is None:
        if is_updated:  # Direct3D allows no other
            reading = "float" if texture.reading in _NORMALIZED else texture.reading
            return plain_format(1, 32, reading)
        return _guess(layout, texture)
    if is_updated and not (format.is_whole_words and format.channels == 1):
        problem = "atomics need one channel of 32 bits"
    elif format.bytes not in (1, 2, 4, 8, 12, 16):
        problem = "Direct3D has no buffer or UAV in that format"
    else:
        return format
    raise OptionsError(
        "bad-option", f"formats: {texture.title()} cannot be {format.name}: {problem}"
    )


def _guess(layout: Layout, texture: Texture) -> Format:
    """As many channels as the HLSL type has or, with no reflection chunk, as the code uses."""
    if texture.declared_channels:
        channels = texture.declared_channels
    else:  # reading three of four channels is commoner than a view of three
        channels = 4 if texture.channels_seen == 3 else texture.channels_seen
    if texture.reading in _NORMALIZED:
        is_narrow = texture.dimension.is_buffer and channels < 3
        format = plain_format(channels if is_narrow else 4, 8, texture.reading)
    else:
        format = plain_format(
            4 if channels == 3 and texture.is_uav else channels, 32, texture.reading
        )
    layout.diagnostics.warn(
        "guessed-format",
        f"the format of {texture.title()} is taken to be {format.name}. Set the formats option for "
        f"{texture.option_key()}",
        texture.origin,
    )
    return format


def storage_feature(layout: Layout, format: Format, access: str) -> str | None:
    """The feature that a storage texture needs: "" for none, None if the target cannot have it.

    A buffer works everywhere, so a feature is used only where the options list it.
    """
    name = format.name
    is_word = format.is_whole_words
    if access == "read-write":
        if is_word and format.channels == 1:
            return ""
        is_plain = name.startswith(("r8", "r16", "rgba")) and format.reading != "snorm"
        feature = _TIER_2 if is_plain and not name.endswith("16unorm") else None
    elif is_word:
        return None if format.channels == 3 else ""
    elif name.startswith("rgba") and (format.bytes == 4 or format.reading not in _NORMALIZED):
        return ""
    elif name == "bgra8unorm":
        feature = _BGRA if access == "write-only" else None
    else:
        feature = _TIER_1 if name.startswith("r") else None
    return feature if feature in (layout.options.features or ()) else None
