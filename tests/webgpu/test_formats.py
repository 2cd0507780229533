import re
from pathlib import Path

import pytest

from dxbc2wgsl.webgpu.formats import find_format, format_names


@pytest.mark.parametrize(
    "spelling, name, size",
    [
        ("rgba8unorm", "rgba8unorm", 4),
        ("R16G16_FLOAT", "rg16float", 4),
        ("DXGI_FORMAT_R32G32B32_SINT", "rgb32sint", 12),
        ("r11g11b10_float", "rg11b10ufloat", 4),
        ("B5G6R5_UNORM", "b5g6r5unorm", 2),
        ("D24_UNORM_S8_UINT", "depth24plus-stencil8", 0),
        ("BC7_UNORM_SRGB", "bc7-rgba-unorm-srgb", 0),
    ],
)
def test_either_spelling_finds_a_format(spelling, name, size):
    format = find_format(spelling)
    assert (format.name, format.bytes) == (name, size)


@pytest.mark.parametrize("spelling", ["", "r8float", "R32_TYPELESS", "DXGI_FORMAT_"])
def test_unknown_names(spelling):
    assert find_format(spelling) is None


def test_channels_fill_their_element_without_overlap():
    for format in map(find_format, format_names()):
        fields = zip(format.bits, format.shifts, strict=False)
        assert sum((1 << bits) - 1 << shift for bits, shift in fields) == 256**format.bytes - 1


def test_the_formats_in_the_manual_exist():
    manual = (Path(__file__).parents[2] / "docs" / "textures.md").read_text("utf-8")
    pairs = re.findall(r"^\| `([A-Z]\w+)` \| `([\w-]+)` \|", manual, re.MULTILINE)
    assert pairs
    assert [(dxgi, find_format(dxgi).name) for dxgi, _ in pairs] == pairs
