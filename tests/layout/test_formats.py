"""What a format needs of the device, and what the caller is told of it."""

import pytest

from dxbc2wgsl import Options, OptionsError, validate
from tests.support.texturing import COMPARE, LOAD, SAMPLE, STORE, codes, declare, shader_with

TEXTURE = declare("texture2d", "t0")
TIER_1, TIER_2 = "texture-formats-tier1", "texture-formats-tier2"


@pytest.mark.parametrize("channels", ["R16", "R16G16", "R16G16B16A16"])
@pytest.mark.parametrize("reading", ["UNORM", "SNORM"])
def test_normalized_16_bit_formats_need_tier_1_and_are_unfilterable(channels, reading):
    formats = {"t0": f"{channels}_{reading}"}
    for features in (None, [TIER_1], [TIER_2]):
        reflection = shader_with(TEXTURE, SAMPLE, formats=formats, features=features).reflection
        assert reflection.features == (TIER_1,)
        assert reflection.bindings[-1].layout["texture"]["sampleType"] == "unfilterable-float"
    without = shader_with(TEXTURE, SAMPLE, formats=formats, features=[])
    assert not without.reflection.features
    assert "needs-feature" in codes(without.warnings)


def test_a_sampled_format_is_validated_on_an_adapter_that_cannot_create_it():
    assert validate(shader_with(TEXTURE, SAMPLE, formats={"t0": "R16_UNORM"}), "both") is None


def test_16_bit_depth_needs_no_feature():
    formats = {"t0": "R16_UNORM"}
    assert not shader_with(TEXTURE, COMPARE, formats=formats).reflection.features
    listed = shader_with(TEXTURE, SAMPLE, formats=formats, depth_textures=["t0"])
    assert not listed.reflection.features


def test_a_buffer_for_a_texture_names_the_feature_that_avoids_it():
    def stored(features):
        declaration = declare("texture2d", "u1", "unorm")
        return shader_with(declaration, STORE, formats={"u1": "R8_UNORM"}, features=features)

    [warning] = [each for each in stored(None).warnings if each.code == "buffer-for-texture"]
    assert TIER_1 in warning.message
    assert any(TIER_1 in note.message for note in stored([]).reflection.host_notes)
    assert stored([TIER_2]).reflection.bindings[0].kind == "storage-texture"


def test_an_adapters_own_names_are_taken_and_a_slip_is_not():
    names = ["subgroup-size-control", "chromium-experimental-subgroup-matrix", "subgroups-f16"]
    options = Options(features=[*names, "texture-formats-tier3"], limits={"minSubgroupSize": 4})
    assert len(options.features) == 4
    for slip in ("float32-filtrable", "flaot32-filterable", "Float32_Filterable"):
        with pytest.raises(OptionsError, match="Did you mean 'float32-filterable'"):
            Options(features=[slip])


def test_an_integer_texture_that_is_read_in_green_alone_may_be_stencil():
    declaration, load = declare("texture2d", "t0", "uint"), "ld r1.x, r0.xyzw, t0.yyyy"
    assert "guessed-format" in codes(shader_with(declaration, load).warnings)
    told = shader_with(declaration, load, formats={"t0": "D24_UNORM_S8_UINT"})
    assert "guessed-format" not in codes(told.warnings)
    assert told.reflection.bindings[0].format == "stencil8"


@pytest.mark.parametrize("format", ["R32_FLOAT_X8X24_TYPELESS", "R24_UNORM_X8_TYPELESS"])
def test_depth_is_only_in_red(format):
    assert ".x, 0.0, 0.0, 1.0)" in shader_with(TEXTURE, LOAD, formats={"t0": format}).wgsl


@pytest.mark.parametrize("format", ["R32_TYPELESS", "DXGI_FORMAT_NV12"])
def test_a_format_that_no_view_has_says_so(format):
    with pytest.raises(OptionsError, match="format of the view"):
        shader_with(TEXTURE, LOAD, formats={"t0": format})


def test_a_comparison_says_what_it_assumes():
    assert "guessed-format" in codes(shader_with(TEXTURE, COMPARE).warnings)
    floats = shader_with(TEXTURE, COMPARE, formats={"t0": "R32_FLOAT"})
    assert "guessed-comparison" in codes(floats.warnings)
    assert floats.reflection.bindings[-1].layout["texture"]["sampleType"] == "depth"
