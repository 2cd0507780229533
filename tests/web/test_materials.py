"""Variants, materials and a frame's values, on Unity's files."""

import pytest
from numpy.testing import assert_allclose

import dxbc2wgsl
from tests.support.engines import sprite, unity
from tests.support.fixtures import load
from tests.web.test_engine_defaults import OPAQUE, PRELUDE, STATE, VECTORS

DRIVEN = STATE | {
    "rtBlend0": OPAQUE | {"srcBlend": unity._value(0, "_SrcBlend")},
    "culling": unity._value(0, "_Cull"),
    "zTest": unity._value(0, "_ZTest"),
}
KEYWORDS = [(), ("A",), ("A", "B", "C"), ("B", "D")]


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder, vertex = tmp_path_factory.mktemp("game"), unity.Variant("progVertex", sprite.VERTEX)
    many = [vertex, *(unity.Variant("progFragment", sprite.PIXEL, each) for each in KEYWORDS)]
    vectors = tuple((name, 16 * row) for row, name in enumerate(VECTORS, 7))
    tiled = [vertex, unity.Variant("progFragment", load("choices/tiled_ps"), vectors=vectors)]
    game = unity.assets(
        unity.shader(name="Driven", state=DRIVEN),
        unity.shader(name="Many/2/Slashes", state=STATE, variants=many),
        unity.shader(name="Tiled", state=STATE, variants=tiled),
        (unity.PLAYER_SETTINGS, {"m_ActiveColorSpace": 0}),
    )
    (folder / "game.assets").write_bytes(game)
    assert dxbc2wgsl.build(folder / "game.assets", folder / "out", workers=1).failures == []
    return folder / "out"


@pytest.fixture
def draw(run):
    """`script` runs between getting the program `own` and its draw."""

    def draw(script, query='shader: "Driven"', source="shaders"):
        return run(f"""{PRELUDE}
            const own = await ({source}).program(device, {{ {query} }});
            frame.set({{ Transform, Absent: 1 }});
            begin(0.25);
            {script};
            own.draw(frame, triangle(0.5, 0, 0));
            return read(target);""")

    return draw


def test_a_variant_has_the_fewest_keywords_that_are_off_and_then_the_most_that_are_on(run):
    chosen = run("""
        const query = { shader: "Many/2/Slashes", lightMode: "ForwardBase" };
        return ["", "A", "AB", "ABC", "ABDZ", "D"].map((letters) => {
            const name = shaders.variant({ ...query, keywords: new Set(letters) });
            return shaders.describe(name).keywords.join("");
        });""")
    assert chosen == ["", "A", "A", "ABC", "BD", ""]


def test_a_second_copy_of_a_variant_belongs_to_the_same_pass(run):
    assert (
        run("""
        const name = "Many/2/Slashes/0/FORWARD~2+A";
        const edited = await loadEdited(({ programs }) => {
            programs[name] = programs[name.replace("~2", "")];
        });
        return edited.describe(name).pass;""")
        == "FORWARD"
    )


def test_a_description_has_the_place_the_tags_the_properties_and_the_bindings(run):
    found = run('return (await program("Many/2/Slashes/0/FORWARD+A")).description;')
    assert [found[key] for key in ("shader", "subshader", "pass")] == [
        "Many/2/Slashes",
        0,
        "FORWARD",
    ]
    assert found["tags"] == {"LIGHTMODE": "FORWARDBASE"}
    assert found["properties"]["Tint"]["default"] == [1, 0.5, 0.25, 1]
    assert "Picture" in [each["name"] for each in found["bindings"]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("shaders.variant({ shader: 'Drivn' })", 'The nearest is "Driven"'),
        ("shaders.variant({ shader: 'Driven', pass: 'Forwad' })", 'The nearest is "FORWARD"'),
        ("shaders.variant({ shader: 'Driven', keywords: 'FOG' })", "keywords takes a list"),
        ("own.apply({ color: {} })", 'The nearest is "colors"'),
        ("own.apply({ floats: { _Cull: 7 } })", "_Cull is 7"),
        ("own.apply({ floats: { Tint: 'red' } })", "Tint takes numbers"),
    ],
)
def test_a_slip_is_named(run, call, message):
    script = "const own = await shaders.program(device, { shader: 'Driven' });"
    assert message in run(f"{script} return thrown(() => {call});")


@pytest.mark.parametrize(
    ("floats", "red"),
    [("", 0.5), ("_SrcBlend: 1", 1), ("_SrcBlend: 2", 8), ("_Cull: 2", 0.5), ("_Cull: 1", 8)]
    + [("_ZTest: 2", 0.5), ("_ZTest: 5", 8)],
)
def test_properties_decide_the_state(draw, floats, red):
    """The first material shows that nothing is left of it. The default blend is by alpha."""
    script = f"""
        own.apply({{ floats: {{ _SrcBlend: 0, _Cull: 1 }} }}).draw(frame, triangle(0.5, 0, 0));
        const Tint = {{ r: 1, g: 0, b: 0, a: 0.5 }};
        own.apply({{ floats: {{ {floats} }}, colors: {{ Tint }} }})"""
    assert draw(script)[0] == red


@pytest.mark.parametrize(
    ("space", "property", "green"),
    [
        ("gamma", "type: 'color'", 0.5),
        ("linear", "type: 'color'", 0.21404),
        ("linear", "type: 'color', flags: ['HDR']", 0.5),
        ("linear", "type: 'color', flags: ['HDR', 'Gamma']", 0.21404),
        ("linear", "type: 'vector'", 0.5),
        ("linear", "type: 'vector', flags: ['Gamma']", 0.21404),
    ],
)
@pytest.mark.parametrize("script", ["", "own.apply({ colors: { Tint: [0, 0.5, 0] } })"])
def test_colours_convert_as_the_project_and_the_flags_say(draw, space, property, green, script):
    source = f"""await loadEdited((manifest) => {{
        manifest.colorSpace = "{space}";
        manifest.properties[0].Tint = {{ {property} }};
    }})"""
    pixel = draw(script, 'shader: "Many/2/Slashes"', source)
    assert_allclose(pixel[1::2], [green, 1], atol=1e-5)


def test_a_texture_brings_its_tiling(draw):
    script = """
        const row = surface("r32float", 2, { texels: [3, 5] });
        const Picture = { texture: row, scale: { x: 1, y: 1 }, offset: [0.75, 0] };
        own.apply({ textures: { Picture, Absent: row }, vectors: { AlsoAbsent: [1] } })"""
    assert draw(script, 'shader: "Tiled"')[:3] == [0.75, 0, 5]


@pytest.mark.parametrize(
    ("script", "fog"),
    [
        ("frame.set({ Fog: [2] })", 2),
        ("frame.set({ Fog: [2, 0, 0, 0, 9] }); own.unset(frame); frame.set({ Fog: 3 })", 3),
        ("own.set({ Fog: [4, 0, 0, 0] }); frame.set({ Fog: 2 })", 4),
        ("const list = [5]; frame.set({ Fog: list }); list[0] = 6", 5),
        ("frame.set({ Tint: [9, 9, 9, 1] })", 0),
        ("own.set({ Picture: [0, 0, 0, 1] })", -1),
    ],
)
def test_a_frames_values_yield_to_the_programs_own_and_to_its_properties(draw, script, fog):
    assert draw(script, 'shader: "Driven", keywords: ["FOG"]')[0] == 1 + fog
