"""The engines' modules, on shaders of our own that read the engines' names."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import dxbc2wgsl
from tests.support.fixtures import FOLDER

PROGRAMS = {
    "lit": ("lit_vs", "shaded_ps"),
    "caster": ("caster_vs",),
    "xna": ("xna_vs", "passed_ps"),
    "bgfx": ("bgfx_vs", "passed_ps"),
}
PRELUDE = """
    const [unity, xna, bgfx, space] = await Promise.all(
        ["unity", "xna", "bgfx", "space"].map((name) => import(`${folder}/runtime/${name}.js`)),
    );
    /** The triangles of these corners, which all have one normal. */
    const meshOf = (corners, normal) => {
        const data = buffer(new Float32Array(corners.flatMap((each) => [...each, ...normal])));
        const attributes = { POSITION: "float32x3", NORMAL: "float32x3" };
        return { vertices: [{ buffer: data, attributes }], count: corners.length };
    };
    const moved = (x, y, z, size = 1) =>
        [size, 0, 0, 0, 0, size, 0, 0, 0, 0, size, 0, x, y, z, 1];
"""


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder, config, files = tmp_path_factory.mktemp("scenes"), "", set()
    for title, names in PROGRAMS.items():
        config += f"[programs.{title}]\n"
        for stage, name in zip(("vertex", "pixel"), names, strict=False):
            files.add(path := FOLDER / f"scenes/{name}.dxbc")
            config += f"{stage} = '{path}'\n"
    (folder / "dxbc2wgsl.toml").write_text(config)
    config = dxbc2wgsl.Config.load(folder / "dxbc2wgsl.toml")
    assert dxbc2wgsl.build(sorted(files), folder / "out", config, workers=1).failures == []
    return folder / "out"


def test_the_manuals_material_is_lit_and_has_a_shadow(run):
    """A row of pixels crosses a floor, and the shadow of a tile that is above the row."""
    manual = (FOLDER.parent / "docs/guides/unity.md").read_text("utf-8")
    lines = re.search(r"```js\n(.*?)```", manual, re.DOTALL)[1].splitlines()
    assert len(lines) <= 30
    example = "\n".join(line for line in lines if not line.startswith("import "))
    pixels = run(f"""{PRELUDE}
        const asUnity = await loadEdited((manifest) => {{
            const {{ lit, caster }} = manifest.programs;
            const depthStencil = {{ depthCompare: "greater-equal" }};
            manifest.renderStates = [{{ reversedDepth: true, depthStencil }}];
            manifest.properties = [{{ _BaseColor: {{ type: "color" }} }}];
            manifest.defaults = [{{ _BaseColor: [1, 1, 1, 1] }}];
            manifest.colorSpace = "linear";
            const sampler = manifest.bindings.find((each) => each.kind === "sampler");
            sampler.samplerState = {{ compare: "greater-equal" }};
            const [path, stored] = ["Universal Render Pipeline/Lit/0/", {{ renderState: 0 }}];
            const tags = {{ LIGHTMODE: "SHADOWCASTER" }};
            manifest.programs = {{
                [`${{path}}Shadow`]: {{ ...caster, ...stored, tags }},
                [`${{path}}Forward`]: {{ ...lit, ...stored, properties: 0, defaults: 0 }},
            }};
        }});
        const square = [[-1, -1], [-1, 1], [1, 1], [-1, -1], [1, 1], [1, -1]];
        const mesh = meshOf(square.map(([x, z]) => [x, 0, z]), [0, 1, 0]);
        const objects = [moved(0, 0, 0, 8), moved(-1.2, 1.4, 0.1, 1.5)];
        const target = surface("rgba32float", 96, {{ size: [96, 32] }});
        {{
            const shaders = asUnity;
            {example}
        }}
        const [row, last] = [surface("rgba32float", 96), beginFrame(device)];
        const middle = {{ texture: target, origin: [0, 16] }};
        last.encoder.copyTextureToTexture(middle, {{ texture: row }}, [96]);
        last.submit();
        return read(row);""")
    base = ((np.array([0.9, 0.5, 0.3]) + 0.055) / 1.055) ** 2.4
    sky, ground = np.array([0.15, 0.2, 0.3]), np.array([0.05, 0.04, 0.03])
    ambient = (sky + ground) / 2 + (sky - ground) / 3
    sun = np.array([1, 0.95, 0.9]) * 0.7 / np.linalg.norm([0.6, 0.7, 0.3])
    expected = base * [ambient + sun, ambient, ambient + sun]
    assert_allclose(np.reshape(pixels, (96, 4))[[20, 48, 76], :3], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("engine", "z", "color"), [("xna", -1, [0.6, 0.35, 0.1, 1]), ("bgfx", 1, [1, 1, 1, 1])]
)
def test_an_object_to_the_right_is_drawn_on_the_right(run, engine, z, color):
    """The camera looks down -z in XNA's right-handed world, and down z in bgfx's."""
    pixels = run(f"""{PRELUDE}
        const target = texture("rgba32float", 2);
        const camera = {{ position: [0, 0, {-4 * z}], size: [2, 1], fov: 90 }};
        const light = {{ direction: [0, 0, {z}], color: [1, 0.5, 0] }};
        const scene = {{ camera, light, ambient: [0.2, 0.2, 0.2] }};
        const material = {{ diffuse: [0.5, 0.5, 0.5] }};
        frame.set({engine}.scene(scene)).set({engine}.object(moved(4, 0, 0), scene, material));
        frame.pass({{ colors: [{{ texture: target }}] }});
        const mesh = meshOf([[-1, -1, 0], [0, 1, 0], [1, -1, 0]], [0, 0, {-z}]);
        const drawn = await program("{engine}");
        drawn.draw(frame, mesh);
        return [await read(target), drawn.unset()];""")
    assert pixels == [pytest.approx([0, 0, 0, 0, *color]), []]


@pytest.mark.parametrize("is_reversed", [True, False])
def test_unitys_depth_parameters_undo_its_projection(run, is_reversed):
    values = run(f"""{PRELUDE}
        const camera = {{ position: [1, 2, 3], target: [1, 2, 9], size: [4, 2], near: 1, far: 50 }};
        const build = {{ reversedDepth: {str(is_reversed).lower()}, flipped: true }};
        const values = Object.entries(unity.scene({{ camera }}, build));
        return Object.fromEntries(values.map(([name, e]) => [name, e && Array.from(e)]));""")
    matrix, back = (np.reshape(values[f"unity_Matrix{name}"], (4, 4)) for name in ("VP", "InvVP"))
    assert_allclose(matrix @ back, np.identity(4), atol=1e-4)
    near, above = (matrix @ point for point in ([1, 2, 4, 1], [1, 3, 13, 1]))
    assert near[2] / near[3] == pytest.approx(float(is_reversed), abs=1e-5)
    _, _, z, w = values["_ZBufferParams"]
    assert 1 / (z * above[2] / above[3] + w) == pytest.approx(10, rel=1e-4)
    assert above[1] < 0 and values["_ProjectionParams"][0] == -1


def test_a_matrix_is_inverted_whatever_its_pivots(run):
    matrices = np.random.default_rng(1).normal(size=(20, 16))
    matrices[:, ::5] = 0
    inverses = run(f"{PRELUDE} return {[*matrices.tolist(), [0] * 16]}.map(space.inverse);")
    assert inverses.pop() == [0] * 16
    assert_allclose(np.reshape(inverses, (-1, 4, 4)), np.linalg.inv(matrices.reshape(-1, 4, 4)))


def test_what_is_read_and_has_no_value_is_listed(run):
    first, later = run(f"""{PRELUDE}
        const lit = await program("lit");
        const first = lit.unset();
        frame.set(unity.scene({{ camera: {{ position: [0, 0, -1], size: [1, 1] }} }}));
        return [first, lit.set({{ _BaseColor: [1, 1, 1, 1] }}).unset(frame)];""")
    assert {"unity_MatrixVP", "_BaseColor", "unity_SHAr"} < set(first)
    assert "NeverRead" not in first
    textures = {"_MainLightShadowmapTexture", "shadowSampler"}
    assert set(later) == {"unity_ObjectToWorld", "unity_WorldToObject", *textures}
