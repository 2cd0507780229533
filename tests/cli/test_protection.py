"""No output takes the place of an input, or of a file that holds a shader."""

import json
import os
from pathlib import Path

import pytest

from tests.support.command import (
    BAD_MODEL_3,
    MESH,
    SCALE,
    TINT,
    c_header,
    lay_out,
    run_process,
    tree,
)
from tests.support.fixtures import FOLDER

HOLDERS = {
    "fx_4": (FOLDER / "wrapped/glow_fx4.fxo").read_bytes(),
    "fx_5": (FOLDER / "wrapped/glow_fx5.fxo").read_bytes(),
    "header": c_header(g_main=TINT),
    "utf-16 header": c_header(g_main=TINT).encode("utf-16"),
    "cut header": c_header(g_main=TINT)[:900],
    "archive": b"PAK" + TINT,
    "cut archive": b"PAK" + TINT[:200],
    "shader model 3": BAD_MODEL_3,
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize(
    ("arguments", "victim"),
    [
        ("check --json b.bin a.dxbc", "b.bin"),
        ("check --junit b.bin a.dxbc", "b.bin"),
        ("check a.dxbc --update-baseline --baseline b.bin", "b.bin"),
        ("translate a.dxbc -o b.h", "b.h"),
        ("translate a.dxbc -o a.wgsl --reflect", "a.reflect.json"),
        ("translate a.dxbc -o out --source-map", "out/a.map.json"),
        ("link mesh.dxbc a.dxbc --name lit", "lit.layout.json"),
        ("run scale.dxbc -o u0=b.bin", "b.bin"),
    ],
)
def test_a_file_that_holds_a_shader_is_kept(cli, arguments, victim, holder):
    lay_out({"a.dxbc": TINT, "mesh.dxbc": MESH, "scale.dxbc": SCALE, victim: HOLDERS[holder]})
    before = tree(".")
    assert f"[would-overwrite]: {Path(victim)} holds" in cli(*arguments.split(), exits=1).stderr
    assert tree(".") == before


@pytest.mark.parametrize(
    "arguments",
    [
        "check notes.txt --json link",
        "check . --json empty.cso",
        "check a.dxbc --junit dxbc2wgsl.toml",
        "translate a.dxbc -o dxbc2wgsl.toml",
        "translate a.dxbc --config other.toml -o other.toml",
    ],
)
def test_an_input_with_no_shader_is_kept_under_any_name(cli, arguments):
    lay_out({"a.dxbc": TINT, "notes.txt": "mine", "empty.cso": ""})
    lay_out({"dxbc2wgsl.toml": "version = 1", "other.toml": "version = 1"})
    os.symlink("notes.txt", "link")
    before = tree(".")
    assert "is an input" in cli(*arguments.split(), exits=1).stderr
    assert tree(".") == before


def test_the_file_behind_standard_input_is_kept():
    lay_out({"notes.txt": "mine"})
    with open("notes.txt") as file:
        result = run_process("check", "-", "--json=notes.txt", stdin=file)
    assert (result.returncode, Path("notes.txt").read_text()) == (1, "mine")


def test_a_report_cannot_reach_the_baseline_through_a_link(cli):
    lay_out({"a.dxbc": TINT, "known.json": '{"version": 1, "known": {}}'})
    os.symlink("known.json", "link")
    cli("check", "a.dxbc", "--baseline=known.json", "--json=link", exits=2)


def test_an_old_report_in_the_checked_folder_is_replaced(cli):
    lay_out({"a.cso": BAD_MODEL_3, "report.json": "{}"})
    cli("check", ".", "--json=report.json", exits=1)
    assert json.loads(Path("report.json").read_text())["summary"]["failed"] == 1
