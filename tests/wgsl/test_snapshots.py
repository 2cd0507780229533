"""Whole outputs, kept so that a reviewer reads what a change does to them."""

import os
from pathlib import Path

import pytest

from dxbc2wgsl import Options, translate
from tests.support.fixtures import load

FOLDER = Path(__file__).with_name("snapshots")
SHADERS = [
    "tint",
    "mesh",
    "scale",
    "barriers/shared_bound",
    "buffers/particles",
    "constants/awkward_fixed",
    "constants/names",
]


@pytest.mark.parametrize("name", SHADERS)
def test_the_output_is_as_reviewed(name):
    path = FOLDER / f"{Path(name).name}.wgsl"
    wgsl = translate(load(name)).wgsl
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(wgsl, "utf-8", newline="\n")
    assert wgsl == path.read_text("utf-8")


def test_the_readme_shows_todays_output():
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    shown = readme.partition("```wgsl\n")[2].partition("```")[0]
    assert shown.startswith("@fragment") and translate(load("lights")).wgsl.endswith(shown)


def test_annotating_adds_only_comments():
    plain = translate(load("tint")).wgsl.splitlines()
    annotated = translate(load("tint"), Options(annotate=True)).wgsl.splitlines()
    assert [line for line in annotated if not line.lstrip().startswith("//")] == plain
    assert "  // mul r1.xyzw, r0.xyzw, cb0[0].xyzw" in annotated
