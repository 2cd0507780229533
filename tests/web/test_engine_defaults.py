"""What each engine sets before its shaders run, drawn with nothing else set."""

import json

import pytest
from numpy.testing import assert_allclose

import dxbc2wgsl
from tests.support.engines import monogame, sprite, unity
from tests.support.fixtures import load

INLINE_COMPARISON = 341  # linear and clamped, as URP's shadow sampler is
VECTORS = ("Picture_ST", "Picture_HDR", "Picture_TexelSize", "_RTHandleScale")
OPAQUE = {
    "srcBlend": unity._value(1),
    "srcBlendAlpha": unity._value(1),
    "colMask": unity._value(15),
}
STATE = unity.STATE | {"rtBlend0": OPAQUE, "zTest": unity._value(0, "unity_GUIZTestMode")}
STATE |= {"offsetFactor": unity._value(0), "offsetUnits": unity._value(0)}
PRELUDE = """
    const Transform = new DOMMatrix().toFloat32Array();
    const target = texture("rgba32float", 1);
    /** One triangle that covers the target, with the same depth and coordinates all over. */
    const triangle = (z, u, v) => {
        const rest = [z, u, v, 1, 0.5, 1, 0.5];
        const corners = [[-1, -1], [-1, 3], [3, -1]].flatMap((xy) => [...xy, ...rest]);
        const attributes = { POSITION: "float32x3", TEXCOORD: "float32x2", COLOR: "float32x4" };
        return { vertices: [{ buffer: buffer(new Float32Array(corners)), attributes }], count: 3 };
    };
    const begin = (clear) => frame.pass({
        colors: [{ texture: target, clear: [8, 8, 8, 8] }],
        depth: { texture: texture("depth32float", 1), clear },
    });
"""


def unity_shader(name, pixel=sprite.PIXEL, vertex=sprite.VERTEX, texture="white", **more):
    variants = unity.Variant("progVertex", vertex), unity.Variant("progFragment", pixel, **more)
    return unity.shader(variants=variants, name=name, state=STATE, texture=texture)


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder, shadowed = tmp_path_factory.mktemp("game"), load("choices/shadowed_ps")
    vectors = tuple((name, 16 * row) for row, name in enumerate(VECTORS, 7))
    files = {
        "game.assets": unity.assets(
            *(unity_shader(name, texture=name) for name in ("white", "bump", "black")),
            unity_shader("Tiled", load("choices/tiled_ps"), vectors=vectors),
            unity_shader("Inline", shadowed, inline_sampler=INLINE_COMPARISON),
            unity_shader("Own", shadowed),
            unity_shader("Instanced", vertex=sprite.INSTANCED),
        ),
        "mesh.mgfxo": monogame.effect(vertex=load("choices/legacy_vs")),
        "sprite.mgfxo": monogame.effect(
            techniques=[monogame.technique("Tinted", 1, vertex=-1)], pixel=load("choices/tinted_ps")
        ),
    }
    for name, data in files.items():
        (folder / name).write_bytes(data)
    report = dxbc2wgsl.build(folder, tmp_path_factory.mktemp("bundle"), workers=1)
    assert report.failures == []
    return report.manifest.parent


@pytest.fixture
def draw(run):
    return lambda script: run(f"{PRELUDE} {script}; return read(target);")


def unlit(draw, name, clear=0):
    values = "{ Transform, Tint: [1, 1, 1, 1] }"
    shader = f"(await program('{name}/0/FORWARD')).set({values})"
    return draw(f"begin({clear}); {shader}.draw(frame, triangle(0.5, 0, 0))")


@pytest.mark.parametrize(("stored", "red"), [(0, 1), (0.5, 1), (0.75, 8)])
def test_unitys_ui_is_tested_against_reversed_depth(draw, stored, red):
    assert unlit(draw, "white", stored)[0] == red


def test_an_unset_normal_map_is_flat_however_it_is_unpacked(draw):
    red, green, _, alpha = unlit(draw, "bump")
    assert_allclose([red * alpha, alpha, green], 0.5, atol=0.003)


def test_unitys_black_has_no_alpha(draw):
    assert unlit(draw, "black") == [0, 0, 0, 0]


def test_unitys_own_constants_change_nothing_and_follow_the_texture(draw):
    assert draw("""
        const Picture = surface("r32float", 3, { texels: [5, 5, 5] });
        begin(0);
        const tiled = (await program("Tiled/0/FORWARD")).set({ Transform, Picture });
        tiled.draw(frame, triangle(0.5, 0.25, 0.75))""") == [0.25, 0.75, 5, 3]


def test_a_texel_size_that_the_caller_sets_is_kept(draw):
    assert (
        draw("""
        begin(0);
        const tiled = (await program("Tiled/0/FORWARD")).set({ Picture_TexelSize: [0, 0, 9, 0] });
        tiled.set({ Transform, Picture: surface("r32float", 3) }).draw(frame, triangle(0.5, 0, 0))
    """)[3]
        == 9
    )


def test_another_host_finds_unitys_values_in_the_manifest(bundle):
    manifest = json.loads((bundle / "bundle.json").read_text("utf-8"))
    defaults = manifest["defaults"][manifest["programs"]["Tiled/0/FORWARD"]["defaults"]]
    assert defaults["Picture_ST"] == [1, 1, 0, 0]
    assert manifest["defaultTextures"][defaults["Picture"]] == [1, 1, 1, 1]


@pytest.mark.parametrize("name", ["Inline", "Own"])
@pytest.mark.parametrize(("depth", "light"), [(0.75, 1), (0.25, 0)])
def test_unitys_shadow_samplers_compare_reversed_depth(draw, name, depth, light):
    assert (
        draw(f"""
        const Picture = surface("depth32float", 1);
        frame.pass({{ depth: {{ texture: Picture, clear: 0.5 }} }});
        begin(0);
        const shadowed = (await program("{name}/0/FORWARD")).set({{ Transform, Picture }});
        shadowed.draw(frame, triangle(0.5, {depth}, 0))""")[0]
        == light
    )


def test_more_instances_than_unitys_arrays_hold_are_refused(run):
    message, pixel = run(f"""{PRELUDE}
        begin(0);
        const many = await program("Instanced/0/FORWARD");
        const draw = (instances) => many.draw(frame, {{ ...triangle(0.5, 499, 0), instances }});
        draw(500);
        return [await thrown(() => draw(501)), await read(target)];""")
    assert "Instanced/0/FORWARD" in message and "500" in message
    assert pixel == [1, 0.5, 0.25, 1]


def test_an_indirect_draw_of_too_many_instances_rejects_its_submit(run):
    fits, too_many = run(f"""{PRELUDE}
        const many = await program("Instanced/0/FORWARD");
        const draw = (instances) => {{
            const [next, {{ vertices }}] = [beginFrame(device), triangle(0.5, 0, 0)];
            next.pass({{ colors: [{{ texture: target }}] }});
            const indirect = buffer(new Uint32Array([3, instances, 0, 0]));
            many.draw(next, {{ vertices, indirect }});
            return next.submit();
        }};
        return [await thrown(() => draw(500)), await thrown(() => draw(501))];""")
    assert (fits, "hold 500 instances, not 501" in too_many) == ("", True)


def test_monogame_wraps_tests_less_equal_and_feeds_sv_position(draw):
    assert (
        draw("""
        const Picture = surface("r32float", 2, { texels: [2, 3] });
        begin(0.5);
        (await program("mesh/Plain")).set({ Picture }).draw(frame, triangle(0.5, 1.25, 0))
    """)[0]
        == 2
    )


def test_an_effect_with_only_a_pixel_shader_is_drawn_as_a_sprite(draw):
    """It is clamped, blended with premultiplied alpha, and not tested for depth."""
    assert draw("""
        const Picture = surface("r32float", 2, { texels: [2, 3] });
        begin(0);
        (await program("sprite/Tinted")).set({ Picture }).draw(frame, triangle(0.5, 1.25, 0))
    """) == [3 + 4, 4, 4, 0.5 + 4]


def test_a_sprite_is_placed_by_its_matrix(draw):
    assert (
        draw("""
        begin(0);
        const MatrixTransform = new DOMMatrix().translate(5, 0).toFloat32Array();
        const Picture = surface("r32float", 1);
        const sprite = await program("sprite/Tinted");
        sprite.set({ Picture, MatrixTransform }).draw(frame, triangle(0, 0, 0))
    """)
        == [8] * 4
    )
