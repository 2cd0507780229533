"""Names and layouts that the user gives to a stripped blob."""

import pytest

from dxbc2wgsl import Config, EmbeddedShader, Options, OptionsError, extract, translate
from tests.support.engines import monogame
from tests.support.engines.reading import draw_by_name
from tests.support.engines.sprite import FOG, NAMED_PIXEL, PIXEL, VERTEX
from tests.support.fixtures import load

TINT = [0.25, 0.5, 0.75, 1]
LAYOUT = "float4x4 Transform; // the camera\nfloat4 Tint : packoffset(c5);"


def members(text):
    buffer = translate(PIXEL, Options(constant_layouts={"b0": text})).reflection.bindings[0]
    return {each.name: (each.offset, each.size) for each in buffer.members}


def test_a_constant_set_by_a_given_name_reaches_the_shader():
    options = Options(
        names={"b0": "Globals", "ps:t0": "Picture"}, constant_layouts={"Globals": LAYOUT}
    )
    assert draw_by_name(VERTEX, PIXEL, TINT, options) == TINT
    assert "globals.Tint" in translate(PIXEL, options).wgsl


def test_declarations_are_packed_as_fxc_packs_them():
    text = """struct Light { float3 position; float range; float2 size; };
        float2 a; float3 b; bool c; float d[2]; int e; row_major float2x3 f; float2x3 g; half h;
        Light lights[2]; uint i : packoffset(c20.z); matrix j;"""
    assert list(members(text).values()) == [
        *[(0, 8), (16, 12), (28, 4), (32, 20), (52, 4), (64, 28), (96, 40), (136, 4)],
        *[(144, 56), (328, 4), (336, 64)],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("vec4 a;", "cannot declare 'vec4 a'"),
        ("float4 a; float b : packoffset(c0.y);", "a overlaps b"),
        ("float3 a : packoffset(c0.z);", "does not fit"),
        ("float4x4 a[2000];", "does not fit"),
        ("float a; float a;", "its own name"),
    ],
)
def test_a_wrong_layout_is_refused_at_once(text, cause):
    with pytest.raises(OptionsError, match=cause):
        Options(constant_layouts={"b0": text})


def test_given_names_are_keys_and_win_over_the_engines():
    _, pixel, _ = extract(monogame.effect())
    options = Options(names={"Picture": "Skin"}, bindings={"Skin": (2, 7), "Parameters": (2, 1)})
    found = translate(pixel, options).reflection.bindings
    assert [(each.name, each.binding) for each in found[1:]] == [("Parameters", 1), ("Skin", 7)]


def test_names_are_borrowed_from_a_blob_that_has_them(tmp_path):
    (tmp_path / "debug.cso").write_bytes(NAMED_PIXEL)
    (tmp_path / "a.toml").write_text('[files."*.pso"]\nnames_from = ["debug.cso"]')
    options = Config.load(tmp_path / "a.toml").options_for(tmp_path / "fog.pso")
    shader = translate(FOG, options)
    assert "globals.Fog" in shader.wgsl and not shader.warnings


def test_borrowing_from_a_shader_with_other_registers_is_a_guess():
    assert [
        each.code for each in translate(VERTEX, Options(names_from=[NAMED_PIXEL])).warnings
    ] == ["guessed-names"]


def test_a_lender_must_have_names():
    with pytest.raises(OptionsError, match="no reflection chunk"):
        translate(FOG, Options(names_from=[PIXEL]))


def test_a_section_may_name_one_shader_of_a_file(tmp_path):
    (tmp_path / "a.toml").write_text('[files."*.assets#Water/*"]\nexact = true')
    (tmp_path / "a.assets").touch()
    config = Config.load(tmp_path / "a.toml")
    names = ["Water/0/0+FOG", "Sky/0/0", ""]
    assert [config.options_for(f"{tmp_path}/a.assets#{n}").exact for n in names] == [
        True,
        False,
        False,
    ]


def test_the_header_is_only_ever_a_comment():
    names = ("a\nfn b() {}", "c\u2028d\x85e\0")
    shader = translate(EmbeddedShader(load("tint"), "", 0, programs=names, symbols=names))
    assert shader.wgsl.isascii() and shader.wgsl.endswith("\n\n" + translate(load("tint")).wgsl)
    assert all(line.startswith("// ") for line in shader.wgsl.split("\n\n")[0].splitlines())
    line = next(at for at, source in shader.source_map.items() if source.disassembly[:3] == "sam")
    assert "textureSample" in shader.wgsl.split("\n")[line - 1]
