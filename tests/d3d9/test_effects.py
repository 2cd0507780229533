"""An fx_2_0 effect's passes, on wgpu and through the runtime in Chromium."""

import json
import math

import numpy as np
import pytest
from pytest import approx

import dxbc2wgsl
from dxbc2wgsl.d3d9.evaluation import evaluate
from dxbc2wgsl.d3d9.preshaders import FLOAT, LITERAL, Place, Preshader, Step
from tests.d3d9.drawing import FIXTURES, UNDRAWN, draw, texels
from tests.web.conftest import run, runtime  # noqa: F401
from tests.web.test_engine_defaults import PRELUDE

WHITE = texels([1, 1, 1, 1])


def programs_of(name):
    [file] = dxbc2wgsl.find_files([str(FIXTURES / name)])
    return dict(file.programs())


PROGRAMS = programs_of("effect.fxb")


def drawn(name, given, **more):
    stages = PROGRAMS[name].stages
    return draw(stages["vertex"], stages["pixel"], given | {"Transform": np.eye(4)}, **more)


def test_each_value_of_an_index_is_a_program_and_no_element_is_lost():
    picked = [f"Picked+ShaderIndex={at}" for at in range(4)]
    assert [name for name in PROGRAMS if name.startswith(("Picked", "Flats"))] == [
        *picked,
        "Flats[2]",
    ]
    assert [drawn(name, {})[0] for name in picked] == [0.5, 0.5, 0.25, 0.5]


def test_a_preshader_works_from_parameters_and_their_defaults():
    length = math.hypot(1, 0.5, 0.25)
    for given, angle, weight in [({}, 0.5, 1), ({"Angle": -3, "Chosen": 2}, -3, 4)]:
        expected = [math.sin(angle), math.atan2(angle, 2), weight, length / angle]
        assert drawn("Preshaders/Floats", given, TEXCOORD0=[1, 0]) == approx(expected, rel=1e-3)


def test_a_preshader_gives_counts_and_conditions():
    assert drawn("Preshaders/Flow", {}, TEXCOORD0=[1, 1])[0] == 3
    assert drawn("Preshaders/Flow", {"Rounds": 4, "Doubles": True}, TEXCOORD0=[1, 1])[0] == 10


@pytest.mark.parametrize(
    ("name", "numbers", "expected"),
    [
        ("rcp", (4.0,), 0.25),
        ("rcp", (0.0,), math.inf),
        ("rcp", (-0.0,), -math.inf),
        ("rsq", (-4.0,), 0.5),
        ("rsq", (0.0,), math.inf),
        ("div", (-1.0, 0.0), -math.inf),
        ("exp", (5000.0,), math.inf),
    ],
)
def test_an_expression_for_state_overflows_to_infinity(name, numbers, expected):
    sources = [Place(LITERAL, at, 1, None) for at in range(len(numbers))]
    step = Step(name, Place(FLOAT, 0, 1, None), sources, 0)
    assert evaluate(Preshader([], numbers, [step]), {}) == [expected]


def test_a_pass_has_its_state():
    program = PROGRAMS["States/Stored"]
    state, adding = program.render_state, {"srcFactor": "src-alpha", "dstFactor": "one"}
    assert state["targets"][0]["blend"]["alpha"] == adding | {"operation": "add"}
    assert state["primitive"] == {"frontFace": "cw", "cullMode": "front"}
    assert state["depthStencil"]["depthWriteEnabled"] is False
    assert state["depthStencil"]["stencilBack"]["passOp"] == "increment-clamp"
    assert (state["stencilReference"], program.warnings) == (3, ())
    sampler = program.stages["pixel"].table.samplers["s0"]
    assert (sampler["addressModeU"], sampler["addressModeV"]) == ("mirror-repeat", "repeat")
    assert (sampler["magFilter"], sampler["lodMaxClamp"]) == ("nearest", 0.25)


def test_the_stored_alpha_test_needs_no_option_and_yields_to_one():
    given = {"Picture": WHITE, "Tint": [1, 1, 1, 0.4]}
    assert drawn("States/Stored", given) == UNDRAWN
    options = {"alpha_test": ("always", 0), "fog": "none"}
    assert drawn("States/Stored", given, options=options) == approx(given["Tint"])


def test_what_is_not_emulated_is_reported():
    codes = [each.code for each in PROGRAMS["States/Driven"].warnings]
    assert codes == ["state-left-out", "fixed-function-stage"]
    assert programs_of("fixed.fxb")["Old/Fixed"].code == "fixed-function"


def test_a_pass_may_set_samplers_and_constants_by_number():
    program = programs_of("fixed.fxb")["Old/Numbered"]
    table = program.stages["pixel"].table
    assert (table.names, table.samplers["s0"]["magFilter"]) == ({"t0": "Picture"}, "nearest")
    assert [(each.name, each.offset) for each in table.buffers["b0"].members] == [("Tint", 32)]
    assert (program.defaults["Tint"], table.state) == ((1, 0.5, 0.25, 1), {"projected": ((0, 2),)})


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    inputs = [FIXTURES / name for name in ("effect.fxb", "skinned_vs.vso", "skinned_ps.pso")]
    report = dxbc2wgsl.build(inputs, tmp_path_factory.mktemp("bundle"), workers=1)
    assert report.failures == []
    return report.manifest.parent


@pytest.fixture
def shown(run, bundle):  # noqa: F811
    names = json.loads((bundle / "bundle.json").read_text("utf-8"))["programs"]

    def show(name, values, vertices="triangle(0.5, 0.5, 0.5)"):
        [title] = [each for each in names if each.endswith(name)]
        return run(f"""{PRELUDE}
            frame.pass({{
                colors: [{{ texture: target, clear: [0, 0, 0, 0] }}],
                depth: {{ texture: texture("depth24plus-stencil8", 1), clear: 1 }},
            }});
            const white = surface("rgba32float", 1, {{ texels: [1, 1, 1, 1] }});
            const shader = (await program("{title}")).set({values});
            shader.draw(frame, {vertices});
            return read(target);""")

    return show


def test_the_runtime_has_the_defaults_and_an_unbound_texture_is_opaque_black(shown):
    assert shown("Tinted", "{ Transform, Picture: white }") == [1, 0.5, 0.25, 1]
    assert shown("Tinted", "{ Transform }") == [0, 0, 0, 1]


def test_an_unbound_texture_still_counts_as_unset(run):  # noqa: F811
    assert "Picture" in run(
        "return (await program(shaders.names.find((e) => e.endsWith('Tinted')))).unset()"
    )


def test_the_runtime_gives_missing_green_and_blue_as_1(shown):
    values = '{ Transform, Picture: surface("r32float", 1, { texels: [0.5] }) }'
    assert shown("Tinted", values) == [0.5, 0.5, 0.25, 1]


def test_a_pass_with_only_a_pixel_shader_draws_as_a_sprite(shown):
    assert shown("Sprite", "{ s0Texture: white }") == [1, 0.5, 1, 0.5]


def test_the_runtime_sets_cut_matrices_and_turns_integers_into_floats(shown):
    vertices = """{ count: 3, vertices: [
        { buffer: buffer(new Int16Array([-1, -1, -1, 3, 3, -1])),
          attributes: { POSITION: "sint16x2" } },
        { buffer: buffer(new Uint8Array(12).fill(1)), attributes: { BLENDINDICES: "uint8x4" } },
    ] }"""
    values = """{
        Offset: [1, 0, 0, 0], World: Array(16).fill(2), Count: 2, IsBright: true,
        Bones: [Array(12).fill(0), Array(12).fill(10)],
    }"""
    assert shown("skinned", values, vertices) == [72, 72, 72, 104]
