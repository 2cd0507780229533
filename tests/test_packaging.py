"""Builds the pure wheel, which is quick. `tests/run.py --compiled` covers the other build."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import dxbc2wgsl
from tests.support.command import TINT, run_process
from tests.support.fixtures import FOLDER

ROOT = Path(__file__).parents[1]
NO_COMPILER, PURE = {"CC": "false"}, {"DXBC2WGSL_PURE": "1"}
INSTALLED_AS = {"dxbc2wgsl": "dxbc2wgsl", "cli": "dxbc2wgsl_cli"}


@pytest.fixture(scope="module", params=[NO_COMPILER, PURE], ids=["no-compiler", "pure"])
def wheel(request, tmp_path_factory):
    """With no C compiler, or on request. Made from the sdist, so a file that it lacks shows."""
    folder = tmp_path_factory.mktemp("package")
    leftovers = shutil.ignore_patterns(".*", "*.egg-info", "__pycache__", "build", "node_modules")
    shutil.copytree(ROOT, folder / "source", ignore=leftovers)
    command = [
        sys.executable,
        "-m",
        "build",
        "-n",
        "--skip-dependency-check",
        "-o",
        folder,
        "source",
    ]
    subprocess.run(command, cwd=folder, env=os.environ | request.param, check=True)
    (path,) = folder.glob("*.whl")
    return path


def test_the_wheel_holds_the_two_packages_whole_and_nothing_else(wheel):
    expected = {
        f"{package}/{path.relative_to(ROOT / folder).as_posix()}"
        for folder, package in INSTALLED_AS.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
    assert "dxbc2wgsl/py.typed" in expected


def test_with_no_compiler_it_installs_as_pure_python_and_gives_the_same_output(wheel, tmp_path):
    assert wheel.name == f"dxbc2wgsl-{dxbc2wgsl.__version__}-py3-none-any.whl"
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-compile", "--target"]
    subprocess.run([sys.executable, "-m", "pip", *install, tmp_path, wheel], check=True)

    def installed(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        command = [tmp_path / "bin/dxbc2wgsl", *arguments]
        return subprocess.check_output(command, input=TINT, cwd=tmp_path, env=environment).decode()

    assert installed("--version") == f"dxbc2wgsl {dxbc2wgsl.__version__} (pure Python)\n"
    assert installed("translate", "-") == dxbc2wgsl.translate(TINT).wgsl


@pytest.mark.parametrize("wheel", [PURE], ids=["pure"], indirect=True)
def test_it_translates_in_pyodide_with_the_packages_that_exist_there(wheel):
    [distribution] = metadata.distributions(path=[str(wheel)])
    there = {"sys_platform": "emscripten", "extra": ""}
    needed = [
        each
        for each in map(Requirement, distribution.requires)
        if not each.marker or each.marker.evaluate(there)
    ]
    shipped = json.loads((ROOT / "node_modules/pyodide/pyodide-lock.json").read_text())["packages"]
    lacking = [
        each.name
        for each in needed
        if shipped.get(each.name, {}).get("version", "0") not in each.specifier
    ]
    # micropip would take those from the index, and tests/run.py has done so.
    downloaded = sorted((ROOT / ".venv-pyodide").glob("*.whl"))
    assert [path.name.partition("-")[0] for path in downloaded] == sorted(lacking)

    blobs = [FOLDER / "mesh.dxbc", FOLDER / "tint.dxbc"]
    script = ROOT / "tests/support/pyodide.mjs"
    printed = subprocess.check_output(["node", script, *blobs, wheel, *downloaded])
    linked = dxbc2wgsl.link(*(path.read_bytes() for path in blobs)).fragment
    assert json.loads(printed) == [dxbc2wgsl.translate(TINT).wgsl, linked.reflection.to_json()]


def test_the_version_flag_tells_the_truth():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    is_source = sys.modules["dxbc2wgsl.lift.lifter"].__file__.endswith(".py")
    build = "pure Python" if is_source else "compiled with mypyc"
    assert run_process("--version").stdout.decode() == f"dxbc2wgsl {version} ({build})\n"
