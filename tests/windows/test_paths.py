import json
import os
from pathlib import Path

import pytest

from tests.support.command import MESH, REFUSED, SCALE, TINT, lay_out, run_process, tree
from tests.support.engines import monogame
from tests.support.engines.reading import manifest


@pytest.mark.parametrize("paths", [["dev", r"DEV\y.dxbc"], ["dev", r"dev\Y.DXBC"], ["dev", "DEV"]])
def test_a_file_is_translated_once_however_it_is_spelled(cli, paths):
    lay_out({"dev/x.dxbc": TINT, "dev/y.dxbc": MESH})
    assert cli("translate", *paths, "-o", "out").stderr.startswith("2 shaders: 2 written")
    assert list(tree("out")) == ["x.wgsl", "y.wgsl"]


def test_a_drive_has_one_letter(cli):
    lay_out({"a/x.dxbc": TINT, "b/y.dxbc": MESH})
    drive, here = os.path.splitdrive(os.getcwd())
    cli("translate", rf"{drive.lower()}{here}\a", f"{drive.upper()}{here}/b", "-o", "out")
    assert list(tree("out")) == ["a/x.wgsl", "b/y.wgsl"]


def test_the_output_folder_is_not_searched_in_any_case(cli):
    lay_out({"in/a.dxbc": TINT, "in/out/b.dxbc": MESH})
    assert cli("translate", "in", "-o", r"IN\OUT").stderr.startswith("1 shader:")


def test_two_reports_cannot_share_a_file(cli):
    lay_out({"a.dxbc": TINT})
    cli("check", "a.dxbc", "--json=report", "--junit=REPORT", exits=2)


def test_a_baseline_holds_in_any_case(cli):
    lay_out({"dev/bad.dxbc": REFUSED})
    cli("check", "dev", "--baseline=known.json", "--update-baseline")
    cli("check", r"DEV\BAD.dxbc", "--baseline=known.json")
    cli("check", "DEV", "--baseline=known.json", "--update-baseline")
    assert list(json.loads(Path("known.json").read_bytes())["known"]) == ["dev/bad.dxbc"]


def test_a_config_names_a_programs_files_in_any_case(cli):
    config = '[programs]\nlit = { vertex = "IN/A.cso", pixel = "in/B.CSO" }'
    lay_out({"in/a.cso": MESH, "in/b.cso": TINT, "dxbc2wgsl.toml": config})
    cli("build", "in", "-o", "out")
    assert list(manifest()["programs"]) == ["lit"]


def test_an_engines_names_all_become_files(cli):
    names = ["NUL", "con", "Lit", "LIT", "Lit.", "a:b"]
    effect = monogame.effect(techniques=[monogame.technique(name, 1) for name in names])
    lay_out({"fx.mgfxo": effect})
    cli("build", "fx.mgfxo", "-o", "out")
    programs = [manifest()["programs"][f"fx/{name}"] for name in names]
    assert {e["module"] for each in programs for e in each["stages"].values()} <= set(tree("out"))


@pytest.mark.parametrize("name", ["nul", "CON.x", "lit:stream"])
def test_link_refuses_the_name_of_a_device_or_a_stream(cli, name):
    lay_out({"v": MESH, "p": TINT})
    assert "cannot name a file" in cli("link", "v", "p", "--name", name, exits=2).stderr


def test_an_output_may_be_thrown_away(cli):
    lay_out({"a.dxbc": TINT})
    cli("translate", "a.dxbc", "-o", "NUL")
    assert list(tree(".")) == ["a.dxbc"]


@pytest.mark.parametrize(
    ("arguments", "outputs"),
    [
        (["*.cso"], ["a1.wgsl", "a[1].wgsl", "b.wgsl"]),
        (["a[1].cso"], ["a[1].wgsl"]),
        (["*.cso", "--exclude", "a*"], ["b.wgsl"]),
    ],
)
def test_wildcards_are_expanded_in_paths_alone(arguments, outputs):
    lay_out({"a1.cso": TINT, "a[1].cso": MESH, "b.cso": SCALE})
    assert run_process("translate", *arguments, "-o", "out").returncode == 0
    assert sorted(tree("out")) == outputs
