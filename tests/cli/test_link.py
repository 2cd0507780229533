import json

import pytest

import dxbc2wgsl
from dxbc2wgsl import Options
from tests.support.command import MESH, TINT, TRUNCATED, lay_out, tree


@pytest.fixture(autouse=True)
def pair_on_disk(in_scratch_folder):
    lay_out({"mesh.dxbc": MESH, "tint.dxbc": TINT})


def test_a_pair_is_written_with_its_layout(cli):
    cli("link", "mesh.dxbc", "tint.dxbc", "-o", "out", "--validator=dawn", "--binding-scheme=dense")
    files = tree("out")
    pair = dxbc2wgsl.link(MESH, TINT, Options(binding_scheme="dense"))
    assert files.pop("mesh-tint.vertex.wgsl").decode() == pair.vertex.wgsl
    assert files.pop("mesh-tint.fragment.wgsl").decode() == pair.fragment.wgsl
    assert {name: json.loads(text) for name, text in files.items()} == {
        "mesh-tint.vertex.reflect.json": json.loads(pair.vertex.reflection.to_json()),
        "mesh-tint.fragment.reflect.json": json.loads(pair.fragment.reflection.to_json()),
        "mesh-tint.layout.json": {"version": 1, "bindGroupLayouts": pair.bind_group_layouts()},
    }


def test_a_section_for_one_file_holds_for_its_stage_alone(cli):
    lay_out({"dxbc2wgsl.toml": '[files."tint.*"]\nbindings.b0 = [2, 7]'})
    cli("link", "mesh.dxbc", "tint.dxbc", "-o", "out", "--name", "lit")
    files = tree("out")
    assert b"@group(2) @binding(7)" in files["lit.fragment.wgsl"]
    assert b"@group(2)" not in files["lit.vertex.wgsl"]


def test_sections_that_disagree_on_the_whole_pair_are_refused(cli):
    lay_out({"dxbc2wgsl.toml": '[files."tint.*"]\nbinding_scheme = "dense"'})
    assert "binding_scheme" in cli("link", "mesh.dxbc", "tint.dxbc", exits=2).stderr


def test_nothing_is_written_on_failure(cli):
    lay_out({"cut.dxbc": TRUNCATED, "two.bin": MESH + TINT})
    before = tree(".")
    assert "cut.dxbc: [truncated]" in cli("link", "mesh.dxbc", "cut.dxbc", exits=1).stderr
    assert "vertex" in cli("link", "tint.dxbc", "mesh.dxbc", exits=1).stderr
    assert "dxbc2wgsl list" in cli("link", "two.bin", "tint.dxbc", exits=2).stderr
    assert "-o" in cli("link", "mesh.dxbc", "tint.dxbc", "--name=../lit", exits=2).stderr
    assert tree(".") == before


@pytest.mark.parametrize("command", ["link v p", "translate p", "build p"])
def test_validate_alone_asks_wgpu(cli, command):
    lay_out({"v": MESH, "p": TINT})
    cli(*command.split(), "-o", "out", "--validate")
    assert any(name.endswith(".wgsl") for name in tree("out"))
