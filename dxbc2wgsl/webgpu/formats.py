"""Texel formats, by WebGPU's name or DXGI's. Those that WebGPU lacks are spelled in its manner."""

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
    *[(f"bc{n}-rgba-unorm", f"BC{n}_UNORM", "unorm", 4) for n in "1237"],
    *[(f"bc{n}-rgba-unorm-srgb", f"BC{n}_UNORM_SRGB", "unorm", 4) for n in "1237"],
    ("bc4-r-unorm", "BC4_UNORM", "unorm", 1),
    ("bc4-r-snorm", "BC4_SNORM", "snorm", 1),
    ("bc5-rg-unorm", "BC5_UNORM", "unorm", 2),
    ("bc5-rg-snorm", "BC5_SNORM", "snorm", 2),
    ("bc6h-rgb-ufloat", "BC6H_UF16", "ufloat", 3),
    ("bc6h-rgb-float", "BC6H_SF16", "float", 3),
]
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
        _BY_DXGI_NAME.update(rows)
        _BY_NAME.update({format.name: format for format in rows.values()})
    return _BY_NAME


def find_format(name: str) -> Format | None:
    """Takes `rgba8unorm`, `R8G8B8A8_UNORM` or `DXGI_FORMAT_R8G8B8A8_UNORM`, in either case."""
    by_name = _table()
    return by_name.get(name.lower()) or _BY_DXGI_NAME.get(name.upper().removeprefix("DXGI_FORMAT_"))


def plain_format(channels: int, bits: int, reading: str) -> Format:
    return _table()[f"{'rgba'[:channels]}{bits}{reading}"]


def format_names() -> list[str]:
    return [*_table(), *_BY_DXGI_NAME]
