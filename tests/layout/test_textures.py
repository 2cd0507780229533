from pathlib import Path

import pytest

from dxbc2wgsl import Options, OptionsError, SamplerState, translate
from tests.support.fixtures import load
from tests.support.texturing import (
    COMPARE,
    LOAD,
    LOAD_UAV,
    SAMPLE,
    STORE,
    codes,
    declare,
    shader_with,
)

TEXTURE = declare("texture2d", "t0")
UAV = declare("texture2d", "u1")


def binding_types(shader):
    """In order of register."""
    bindings = sorted(shader.reflection.bindings, key=lambda each: each.register)
    layouts = [each.layout.get("texture") or each.layout["sampler"] for each in bindings]
    return [each.get("sampleType") or each["type"] for each in layouts]


def test_a_plain_sample_needs_no_function_warning_or_note():
    shader = shader_with(TEXTURE, SAMPLE)
    assert binding_types(shader) == ["filtering", "float"]
    assert shader.wgsl.count("fn ") == 1
    assert not {"guessed-format", "guessed-filter"} & {*codes(shader.warnings)}
    assert not [note for note in shader.reflection.host_notes if note.register]


def test_what_pruning_removes_is_not_bound():
    assert shader_with(TEXTURE, SAMPLE + "\nmov r1.xyzw, r0.xyzw").reflection.bindings == ()


@pytest.mark.parametrize(
    "options",
    [
        {"depth_textures": ["t0"]},
        {"unfilterable_textures": ["ps:t0"]},
        {"formats": {"t0": "D32_FLOAT"}},
        {"formats": {"t0": "r32float"}, "features": []},
    ],
)
def test_depth_or_r32f_read_as_colour_is_unfilterable(options):
    shader = shader_with(TEXTURE, SAMPLE, **options)
    assert binding_types(shader) == ["non-filtering", "unfilterable-float"]
    assert "guessed-filter" in codes(shader.warnings)
    assert "non-filtering-sampler" in codes(shader.reflection.host_notes)
    told = shader_with(TEXTURE, SAMPLE, samplers={"s0": SamplerState(filter="nearest")}, **options)
    assert "guessed-filter" not in codes(told.warnings)
    assert told.wgsl == shader.wgsl


def test_filtering_32_bit_floats_needs_the_feature():
    shader = shader_with(TEXTURE, SAMPLE, formats={"t0": "R32_FLOAT"})
    assert shader.reflection.features == ("float32-filterable",)
    assert shader_with(TEXTURE, LOAD, formats={"t0": "R32_FLOAT"}).reflection.features == ()


def test_a_texture_used_both_ways_has_two_bindings():
    assert binding_types(shader_with(TEXTURE, COMPARE)) == ["comparison", "depth"]
    shader = shader_with(TEXTURE, COMPARE, SAMPLE)
    assert binding_types(shader) == ["non-filtering", "comparison", "unfilterable-float", "depth"]
    assert len({each.binding for each in shader.reflection.bindings}) == 4
    assert "depth-texture" in codes(shader.reflection.host_notes)


def test_the_host_is_told_that_1d_is_2d():
    reflection = shader_with(declare("texture1darray", "t0"), LOAD).reflection
    (binding,) = reflection.bindings
    assert (binding.dimension, binding.layout["texture"]["viewDimension"]) == (
        "1d-array",
        "2d-array",
    )
    assert "texture-1d" in codes(reflection.host_notes)


def test_only_a_guarded_load_of_alpha_depends_on_the_format():
    assert "guessed-format" in codes(shader_with(TEXTURE, LOAD).warnings)
    for shader in (
        shader_with(TEXTURE, LOAD.replace("t0.xyzw", "t0.xyzx")),
        shader_with(TEXTURE, LOAD, guards=False),
        shader_with(TEXTURE, LOAD, formats={"t0": "BC5_UNORM"}),
    ):
        assert "guessed-format" not in codes(shader.warnings)


def test_each_layer_of_a_multisampled_array_is_a_binding():
    arguments = declare("texture2dmsarray(4)", "t0"), "ldms r1.xyzw, r0.xyzw, t0.xxxx, l(1)"
    assert "guessed-layers" in codes(shader_with(*arguments).warnings)
    shader = shader_with(*arguments, array_sizes={"t0": 3})
    assert [each.layer for each in shader.reflection.bindings] == [0, 1, 2]
    assert "guessed-layers" not in codes(shader.warnings)
    with pytest.raises(OptionsError, match="at most 256"):
        shader_with(*arguments, array_sizes={"t0": 10**6})


def test_default_storage_formats_follow_the_hlsl_type_and_warn():
    shader = translate(load("textures/declarations"))
    assert {each.name: (each.kind, each.format) for each in shader.reflection.bindings} == {
        "positions": ("typed-buffer", "rgb32float"),
        "indices": ("typed-buffer", "r32uint"),
        "pairs": ("typed-buffer", "rg32sint"),
        "heights": ("storage-texture", "r32float"),
        "picture": ("storage-texture", "rgba8unorm"),
        "normals": ("storage-texture", "rgba32float"),
        "histogram": ("buffer-texture", "r32uint"),
        None: ("host-values", None),
    }
    assert codes(shader.warnings) == ["guessed-format"] * 6  # atomics leave no doubt
    (size,) = shader.reflection.host_values
    assert (size.kind, size.register, size.words) == ("texture-size", "u4", 3)


def test_default_storage_formats_follow_use_when_there_is_no_reflection_chunk():
    full, stripped = (
        {each.register: each.format for each in translate(load(name)).reflection.bindings}
        for name in ("textures/declarations", "textures/declarations_stripped")
    )
    assert stripped == full | {"t0": "rgba32float"}  # of which the code reads three channels


def test_a_format_given_by_name_is_not_a_guess():
    options = Options(formats={"indices": "R16_UINT"})
    shader = translate(load("textures/declarations"), options)
    (indices,) = [each for each in shader.reflection.bindings if each.name == "indices"]
    assert (indices.format, indices.stride) == ("r16uint", 2)
    assert "element-count" in [each.kind for each in shader.reflection.host_values]
    assert codes(shader.warnings) == ["guessed-format"] * 5


@pytest.mark.parametrize(
    "format, instructions, features, access, needs_feature",
    [
        ("rgba16float", [STORE], None, "write-only", False),
        ("rgba16float", [LOAD_UAV], None, "read-only", False),
        ("r32float", [LOAD_UAV, STORE], None, "read-write", False),
        ("rgba16float", [LOAD_UAV, STORE], None, None, False),
        ("rgba16float", [LOAD_UAV, STORE], ["texture-formats-tier2"], "read-write", True),
        ("rg16float", [LOAD_UAV, STORE], ["texture-formats-tier2"], None, False),
        ("rg11b10ufloat", [STORE], None, None, False),
        ("rg11b10ufloat", [STORE], ["texture-formats-tier1"], "write-only", True),
        ("bgra8unorm", [STORE], ["bgra8unorm-storage"], "write-only", True),
        ("bgra8unorm", [LOAD_UAV], ["bgra8unorm-storage"], None, False),
    ],
)
def test_storage_access_follows_use_or_falls_back_on_a_buffer(
    format, instructions, features, access, needs_feature
):
    reflection = shader_with(
        UAV, *instructions, formats={"u1": format}, features=features
    ).reflection
    (binding,) = [each for each in reflection.bindings if each.register]
    assert binding.layout.get("storageTexture", {}).get("access") == access
    assert binding.kind == ("storage-texture" if access else "buffer-texture")
    assert ("buffer-texture" in codes(reflection.host_notes)) == (access is None)
    assert reflection.features == (tuple(features) if needs_feature else ())


@pytest.mark.parametrize(
    "reading, instruction, format, message",
    [
        ("float", STORE, "rgba16flaot", "Did you mean 'rgba16float'"),
        ("float", STORE, "R32_UINT", "declares u1 as float"),
        ("float", STORE, "BC1_UNORM", "no buffer or UAV"),
        ("uint", "atomic_or u1, r0.xyxx, l(1)", "rg32uint", "one channel of 32 bits"),
    ],
)
def test_a_format_that_does_not_fit_is_an_error(reading, instruction, format, message):
    with pytest.raises(OptionsError, match=message):
        shader_with(declare("texture2d", "u1", reading), instruction, formats={"u1": format})


def test_globallycoherent_typed_uavs_warn():
    declaration = declare("buffer_glc", "u1", "uint")
    shader = shader_with(declaration, STORE, formats={"u1": "r32uint"})
    assert "globally-coherent" in codes(shader.warnings)
    assert "atomicStore" in shader.wgsl


def test_doubles_take_two_channels_and_a_tbuffer_needs_no_format():
    shader = translate(load("textures/rows"))
    bindings = {each.name: (each.format, each.stride) for each in shader.reflection.bindings}
    assert bindings["Table"] == (None, 16)
    assert bindings["singles"] == ("rg32uint", 8)
    assert bindings["pairs"] == ("rgba32uint", 16)
    assert codes(shader.warnings).count("guessed-format") == 2


def test_sizes_from_the_host_replace_the_queries_of_load_guards():
    blob = (Path(__file__).parents[2] / "benchmarks" / "workloads" / "depthwise.dxbc").read_bytes()
    shader = translate(blob, Options(host_texture_sizes=True))
    asked = [(value.kind, value.register) for value in shader.reflection.host_values]
    assert sorted(asked) == [("texture-size", register) for register in ("t0", "t1", "t2")]
    assert "textureDimensions" not in shader.wgsl
    for options in (Options(), Options(host_texture_sizes=True, guards=False)):
        assert not translate(blob, options).reflection.host_values
