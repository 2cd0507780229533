"""Lone stages that a page pairs itself."""

import pytest

import dxbc2wgsl
from tests.support.fixtures import FOLDER

CONFIG = f"""
[programs]
writer = {{ vertex = '{FOLDER}/runtime/writer_vs.dxbc' }}
cover = {{ vertex = '{FOLDER}/runtime/cover_vs.dxbc' }}
reader = {{ pixel = '{FOLDER}/runtime/reader_ps.dxbc' }}
painter = {{ pixel = '{FOLDER}/runtime/paint_ps.dxbc' }}
quad = {{ vertex = '{FOLDER}/runtime/quad_vs.dxbc', pixel = '{FOLDER}/runtime/quad_ps.dxbc' }}
"""
DRAW = """
    const target = texture("rgba32float", 2);
    frame.pass({{ colors: [{{ texture: target }}] }});
    const pair = await shaders.program(device, {{ vertex: "{}", fragment: "{}" }});
    pair.set({}).draw(frame, {{ count: 3 }});
    return read(target);"""


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairs")
    (folder / "dxbc2wgsl.toml").write_text(CONFIG)
    config = dxbc2wgsl.Config.load(folder / "dxbc2wgsl.toml")
    names = "writer_vs cover_vs reader_ps paint_ps quad_vs quad_ps".split()
    files = [FOLDER / f"runtime/{name}.dxbc" for name in names]
    assert dxbc2wgsl.build(files, folder / "out", config, workers=1).failures == []
    return folder / "out"


def test_stages_meet_by_register_and_the_pixel_shader_says_how_to_interpolate(run):
    pixels = run(DRAW.format("writer", "reader", "{ 'vs:scale': 2.5, 'ps:scale': 4 }"))
    assert pixels == pytest.approx([-0.5, 2.5, 7, 4, 0.5, 2.5, 7, 4], abs=1e-5)


def test_a_vertex_shader_with_only_a_position_gives_zeros(run):
    assert run(DRAW.format("cover", "reader", "{ scale: 3 }")) == [0, 0, 0, 3] * 2


def test_a_pixel_shader_may_read_nothing(run):
    assert run(DRAW.format("writer", "painter", "{ color: [1, 2, 3] }")) == [1, 2, 3, 1] * 2


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ("vertex: 'reader', fragment: 'reader'", "reader is a fragment shader"),
        ("vertex: 'writer', fragment: 'quad'", "quad was linked when it was built"),
        ("vertex: 'writer', pixel: 'reader'", 'A pair has no "pixel"'),
        ("vertex: 'writter', fragment: 'reader'", 'The nearest is "writer"'),
    ],
)
def test_what_is_no_pair_is_refused(run, stages, message):
    assert message in run(f"return thrown(() => shaders.program(device, {{ {stages} }}));")
