"""An output that another program holds open, which Windows does not let us replace."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.command import MESH, TINT, lay_out, tree

TRANSLATE = "translate", "a.dxbc", "-o", "out/a.wgsl", "--reflect", "--source-map"


@contextmanager
def held_open(path):
    """Gives a function that lets go of it. Other systems are made to refuse as Windows does."""

    def replace(source, target, replace=os.replace):
        if not file.closed and os.path.abspath(target) == os.path.abspath(path):
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    with open(path, "rb") as file, pytest.MonkeyPatch.context() as patch:
        if sys.platform != "win32":
            patch.setattr(os, "replace", replace)
        yield file.close


def times():
    return {path: path.stat().st_mtime_ns for path in Path("out").iterdir()}


@pytest.mark.parametrize("name", ["a.wgsl", "a.reflect.json", "a.map.json"])
@pytest.mark.parametrize("has_others", [True, False])
def test_none_of_a_shaders_files_changes(cli, monkeypatch, name, has_others):
    monkeypatch.setattr("time.sleep", lambda _: None)
    lay_out({"a.dxbc": TINT, f"out/{name}": "old"})
    if has_others:
        cli(*TRANSLATE)
    lay_out({"a.dxbc": MESH})
    before = tree("out"), times()
    with held_open(f"out/{name}"):
        message = cli(*TRANSLATE, exits=1).stderr
    assert f"{name}: cannot write" in message and "open in another program" in message
    assert (tree("out"), times()) == before


@pytest.mark.parametrize(
    ("command", "name"), [(TRANSLATE, "a.wgsl"), (("build", "a.dxbc", "-o", "out"), "bundle.json")]
)
def test_one_that_is_soon_closed_is_waited_for(cli, monkeypatch, command, name):
    lay_out({"a.dxbc": TINT, f"out/{name}": ""})
    with held_open(f"out/{name}") as close:
        monkeypatch.setattr("time.sleep", lambda _: close())
        cli(*command)
    assert tree("out")[name]


def test_a_held_manifest_leaves_the_last_bundle(cli, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    lay_out({"a.dxbc": TINT})
    cli("build", "a.dxbc", "-o", "out")
    before = tree("out")
    lay_out({"a.dxbc": MESH})
    with held_open("out/bundle.json"):
        assert "open in another program" in cli("build", "a.dxbc", "-o", "out", exits=1).stderr
    assert before.items() <= tree("out").items()
