"""Texel formats, by WebGPU's name or DXGI's. Those that WebGPU lacks get a name in its style."""

from typing import Final


class Format:
    def __init__(self, name: str, reading: str, bits: list[int], shifts: list[int]) -> None:
        self.name = name
        self.reading = reading  # unorm, snorm, uint, sint, float, ufloat or depth
        self.channels = len(bits)
        self.bits = bits  # of red, green, blue and alpha; 0 if a channel has none of its own
        self.shifts = shifts  # where each starts; empty if only a sampler can decode it
        self.bytes = sum(bits) // 8 if shifts else 0
        self.is_whole_words = bits[0] == 32
        # Where WebGPU has each channel that Direct3D reads, if not in its place: "x001".
        self.swizzle = "x001" if reading == "depth" else ""  # WebGPU leaves the rest open

    def unorm_steps(self) -> int:
        """The integer that stands for 1.0 in the first channel, or 0 if it is not unorm."""
        bits = self.bits[0] if self.reading == "unorm" else _DEPTH_BITS.get(self.name, 0)
        return (1 << bits) - 1


TIER_1: Final = "texture-formats-tier1"
_DEPTH_BITS: Final = {"depth16unorm": 16, "depth24plus": 24, "depth24plus-stencil8": 24}
_BY_NAME: Final[dict[str, Format]] = {}
_BY_DXGI_NAME: Final[dict[str, Format]] = {}

# WebGPU's name, DXGI's, the reading, and each channel's bits and first bit.
_PACKED: Final = [
    ("bgra8unorm", "B8G8R8A8_UNORM", "unorm", [8, 8, 8, 8], [16, 8, 0, 24]),
    ("rgb10a2unorm", "R10G10B10A2_UNORM", "unorm", [10, 10, 10, 2], [0, 10, 20, 30]),
    ("rgb10a2uint", "R10G10B10A2_UINT", "uint", [10, 10, 10, 2], [0, 10, 20, 30]),
    ("rg11b10ufloat", "R11G11B10_FLOAT", "ufloat", [11, 11, 10], [0, 11, 22]),
    ("b5g6r5unorm", "B5G6R5_UNORM", "unorm", [5, 6, 5], [11, 5, 0]),
    ("bgr5a1unorm", "B5G5R5A1_UNORM", "unorm", [5, 5, 5, 1], [10, 5, 0, 15]),
    ("bgra4unorm", "B4G4R4A4_UNORM", "unorm", [4, 4, 4, 4], [8, 4, 0, 12]),
    ("abgr4unorm", "A4B4G4R4_UNORM", "unorm", [4, 4, 4, 4], [12, 8, 4, 0]),
]
# WebGPU's name, DXGI's, the reading and the count of channels.
_SAMPLED_ONLY: Final = [
    ("rgba8unorm-srgb", "R8G8B8A8_UNORM_SRGB", "unorm", 4),
    ("bgra8unorm-srgb", "B8G8R8A8_UNORM_SRGB", "unorm", 4),
    ("rgb9e5ufloat", "R9G9B9E5_SHAREDEXP", "ufloat", 3),
    ("depth16unorm", "D16_UNORM", "depth", 1),
    ("depth24plus", "R24_UNORM_X8_TYPELESS", "depth", 1),
    ("depth24plus-stencil8", "D24_UNORM_S8_UINT", "depth", 1),
    ("depth32float", "D32_FLOAT", "depth", 1),
    ("depth32float-stencil8", "D32_FLOAT_S8X24_UINT", "depth", 1),
    ("stencil8", "X24_TYPELESS_G8_UINT", "uint", 1),
    *[(f"bc{n}-rgba-unorm", f"BC{n}_UNORM", "unorm", 4) for n in "1237"],
    *[(f"bc{n}-rgba-unorm-srgb", f"BC{n}_UNORM_SRGB", "unorm", 4) for n in "1237"],
    ("bc4-r-unorm", "BC4_UNORM", "unorm", 1),
    ("bc4-r-snorm", "BC4_SNORM", "snorm", 1),
    ("bc5-rg-unorm", "BC5_UNORM", "unorm", 2),
    ("bc5-rg-snorm", "BC5_SNORM", "snorm", 2),
    ("bc6h-rgb-ufloat", "BC6H_UF16", "ufloat", 3),
    ("bc6h-rgb-float", "BC6H_SF16", "float", 3),
]
# DXGI's name, the format that holds its texels in WebGPU, and the swizzle.
_SWIZZLED: Final = [
    ("A8_UNORM", "R8_UNORM", "000x"),
    ("B8G8R8X8_UNORM", "B8G8R8A8_UNORM", "xyz1"),
    ("B8G8R8X8_UNORM_SRGB", "B8G8R8A8_UNORM_SRGB", "xyz1"),
    ("R8G8_B8G8_UNORM", "R8G8B8A8_UNORM", "xyz1"),
    ("G8R8_G8B8_UNORM", "R8G8B8A8_UNORM", "xyz1"),
    ("R32_FLOAT_X8X24_TYPELESS", "D32_FLOAT_S8X24_UINT", "x001"),
    ("X32_TYPELESS_G8X24_UINT", "X24_TYPELESS_G8_UINT", "0x01"),
]
_VIDEO: Final = "AYUV Y410 Y416 NV12 P010 P016 YUY2 Y210 Y216 NV11 P208 V208 V408".split()
_READINGS: Final = {
    8: ("unorm", "snorm", "uint", "sint"),
    16: ("unorm", "snorm", "uint", "sint", "float"),
    32: ("uint", "sint", "float"),
}


def _table() -> dict[str, Format]:
    """Built on first use, since most shaders name no format."""
    if not _BY_NAME:
        rows = {dxgi: Format(name, how, bits, shifts) for name, dxgi, how, bits, shifts in _PACKED}
        for name, dxgi, reading, channels in _SAMPLED_ONLY:
            rows[dxgi] = Format(name, reading, [0] * channels, [])
        for size, readings in _READINGS.items():
            for letters in ("r", "rg", "rgb", "rgba"):
                shifts = [size * channel for channel in range(len(letters))]
                prefix = "".join(f"{letter}{size}" for letter in letters)
                for reading in readings:
                    format = Format(
                        f"{letters}{size}{reading}", reading, [size] * len(shifts), shifts
                    )
                    rows[f"{prefix}_{reading}".upper()] = format
        rows["X24_TYPELESS_G8_UINT"].swizzle = "0x01"
        by_name = {format.name: format for format in rows.values()}
        for dxgi, holder, swizzle in _SWIZZLED:
            held = rows[holder]
            rows[dxgi] = Format(held.name, held.reading, held.bits, held.shifts)
            rows[dxgi].swizzle = swizzle
        _BY_DXGI_NAME.update(rows)
        _BY_NAME.update(by_name)
    return _BY_NAME


def find_format(name: str) -> Format | None:
    """Takes `rgba8unorm`, `R8G8B8A8_UNORM` or `DXGI_FORMAT_R8G8B8A8_UNORM`, in either case."""
    by_name = _table()
    return by_name.get(name.lower()) or _BY_DXGI_NAME.get(name.upper().removeprefix("DXGI_FORMAT_"))


def plain_format(channels: int, bits: int, reading: str) -> Format:
    return _table()[f"{'rgba'[:channels]}{bits}{reading}"]


def all_formats() -> list[Format]:
    return list(_table().values())


def format_names() -> list[str]:
    return [*_table(), *_BY_DXGI_NAME]


def is_viewed_otherwise(name: str) -> bool:
    """Whether it is a typeless or video format, which shaders see through a view of another."""
    dxgi = name.upper().removeprefix("DXGI_FORMAT_")
    return dxgi in _VIDEO or dxgi.endswith("_TYPELESS")


def is_normalized_16(format: Format) -> bool:
    """WebGPU has these only with tier 1, and cannot filter them."""
    return format.name.endswith(("16unorm", "16snorm")) and format.reading != "depth"


def storage_feature(format: Format, access: str) -> str | None:
    """The feature that a storage texture needs: "" for none, None if there is no such texture."""
    name = format.name
    if access == "read-write":
        if format.is_whole_words and format.channels == 1:
            return ""
        is_plain = name.startswith(("r8", "r16", "rgba")) and format.reading != "snorm"
        return "texture-formats-tier2" if is_plain and not name.endswith("16unorm") else None
    if format.is_whole_words:
        return None if format.channels == 3 else ""
    if name.startswith("rgba") and not is_normalized_16(format):
        return ""
    if name == "bgra8unorm":
        return "bgra8unorm-storage" if access == "write-only" else None
    return TIER_1 if name.startswith("r") else None


def attachment_cost(format: Format) -> tuple[int, int]:
    """The bytes that a render target counts for in each sample, and their alignment."""
    bits = format.bits[0] or 8  # the sRGB formats list none
    if bits not in (8, 16, 32):
        return 8, 4
    if bits == 8 and format.channels == 4 and format.reading.endswith("norm"):
        return 8, 1
    return bits // 8 * format.channels, bits // 8


def attachment_feature(format: Format) -> str:
    if format.name == "rg11b10ufloat":
        return "rg11b10ufloat-renderable"
    return TIER_1 if format.reading == "snorm" or is_normalized_16(format) else ""
