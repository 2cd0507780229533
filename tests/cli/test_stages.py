"""`link`, `run`, `translate` and `check` with stages that run in compute."""

import json
from pathlib import Path

import numpy as np
import pytest

import dxbc2wgsl
from tests.support.command import lay_out, tree
from tests.support.pipelines import shader

FILES = {
    "vs": "numbered_vs",
    "gs": "streams_gs",
    "layers": "routed_gs",
    "hs": "squares_hs",
    "ds": "squares_ds",
    "ps": "destination_ps",
}


@pytest.fixture(autouse=True)
def shaders(in_scratch_folder):
    lay_out({name: shader(fixture) for name, fixture in FILES.items()})


def test_link_writes_the_plan_and_a_module_for_each_pass(cli):
    cli(*"link vs --geometry gs --capture so1=m1:ID.y,2 --stream 1 -o out --validator=dawn".split())
    capture = {"so1": {"stream": 1, "elements": ["ID.y", 2]}}
    linked = dxbc2wgsl.link(
        shader("numbered_vs"), None, geometry=shader("streams_gs"), capture=capture, stream=1
    )
    files = tree("out")
    assert json.loads(files["vs-gs.plan.json"]) == linked.plan
    for name, module in linked.compute.items():
        assert files[f"vs-gs.compute.{name}.wgsl"].decode() == module.wgsl
        reflection = dxbc2wgsl.Reflection.from_json(files[f"vs-gs.compute.{name}.reflect.json"])
        assert reflection == module.reflection


@pytest.mark.parametrize("second", ["vs ps", "vs --geometry gs --capture so0=SV_Position"])
def test_link_leaves_nothing_of_an_earlier_link_but_keeps_other_files(cli, second):
    mine = {"a.compute.mine.wgsl": b"mine", "ab.plan.json": b"{}"}
    lay_out({f"{folder}/{name}": mine[name] for folder in ("out", "fresh") for name in mine})
    cli(*"link vs --hull hs --domain ds --name a -o out --source-map".split())
    assert "Removed" in cli(*f"link {second} --name a -o out".split()).stderr
    cli(*f"link {second} --name a -o fresh".split())
    assert tree("out") == tree("fresh") and mine.items() <= tree("out").items()


def test_a_section_of_the_config_applies_to_its_own_stage(cli):
    lay_out({"dxbc2wgsl.toml": '[files."ds"]\nnames.b0 = "Stretch"'})
    cli(*"link vs --hull hs --domain ds --name a".split())
    assert "Stretch" in Path("a.compute.domain.wgsl").read_text("utf-8")
    assert "Stretch" not in Path("a.compute.hull.wgsl").read_text("utf-8")


def test_lone_shaders_translate_and_pass_the_check(cli):
    assert "d3d_emit" in cli("translate", "gs").stdout
    assert "3 passed" in cli("check", "--validator=dawn", "gs", "hs", "ds").output


def test_run_captures_an_indexed_and_tessellated_draw(cli):
    np.save("points", np.float32([[0, 0, 0, 1], [2, 3, 1, 1]]))
    np.save("indices", np.uint16([1, 0, 1]))
    flags = """run vs --hull hs --domain ds --vertex POSITION=points.npy -i indices=indices.npy
        --set hs:scale=2 --set ds:scale=3 --capture so0=SV_Position.xy --shape so0=float32,30x2
        --instances 2 -o so0=corners.npy -o so0.count=count.npy"""
    cli(*flags.split())
    assert np.load("count.npy").tolist() == [24]
    assert set(map(tuple, np.load("corners.npy")[:24])) == {(2, 3), (8, 3), (2, 9), (8, 9)}


def test_run_draws_layers(cli):
    np.save("points", np.float32([[1, 0, 0, 9]]))
    flags = "--vertex POSITION=points.npy --layers 2 --size 2x1 -o o0=image.npy"
    cli(*f"run vs ps --geometry layers {flags}".split())
    assert np.load("image.npy")[..., 2].tolist() == [[[0, 0]], [[50, 50]]]


@pytest.mark.parametrize(
    ("arguments", "exits", "message"),
    [
        ("link vs --capture ID", 2, "is not like so0="),
        ("link vs --capture so0=ID --capture so0=ID", 2, "not the only one"),
        ("link vs ps --hull hs", 1, "[cannot-link]"),
        ("link vs gs", 1, "under its own name"),
        ("link gs", 2, "is one shader"),
        ("run gs -o o0=a.npy", 2, "needs a vertex shader before it"),
        ("run vs --capture so0=ID -o so0=a.npy", 2, "needs a buffer"),
        ("run ps --topology point-list -o o0=a.npy", 2, "does not apply"),
    ],
)
def test_a_wrong_pipeline_says_why(cli, arguments, exits, message):
    assert message in cli(*arguments.split(), exits=exits).stderr
