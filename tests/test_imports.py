"""Data flows down the list of folders, and each imports only from those above it."""

import ast
from pathlib import Path

import pytest

import dxbc2wgsl
from dxbc2wgsl import deferred

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "dxbc2wgsl"
ORDER = """
    deferred collector frozen errors webgpu datatypes options containers dxbc rewrite ir lift
    passes layout wgsl reflection shader stages steps compiler linker inspection unmatched
    gpu batch bundle __init__
""".split()


def imports(path):
    """Each name that the file takes from the library, now or later, without the package's own."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "deferred":
            names = ["dxbc2wgsl" + deferred.HOMES.get(node.attr, [""])[0]]
        else:
            continue
        yield from (name.split(".", 1)[1] for name in names if name.startswith("dxbc2wgsl."))


def folders_used_by(folder):
    paths = [*(PACKAGE / folder).rglob("*.py"), *PACKAGE.glob(f"{folder}.py")]
    assert paths
    return {name.split(".")[0] for path in paths for name in imports(path)}


def test_the_order_lists_everything_at_the_root():
    found = {path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}
    assert {name.removesuffix(".py") for name in found} == set(ORDER)


@pytest.mark.parametrize("folder", ORDER[1:])  # deferred.py only lists what the others import
def test_no_folder_imports_from_below(folder):
    assert folders_used_by(folder) <= set(ORDER[: ORDER.index(folder) + 1])


@pytest.mark.parametrize("folder", ["ir", "passes", "layout", "wgsl"])
def test_what_follows_the_lifter_knows_nothing_of_dxbc(folder):
    assert folders_used_by(folder).isdisjoint({"containers", "dxbc", "rewrite", "lift"})


@pytest.mark.parametrize("folder", ["ir", "passes", "layout"])
def test_what_precedes_the_emitter_does_not_use_it(folder):
    assert "wgsl" not in folders_used_by(folder)


def test_only_dxbc_sees_a_token():
    seen = [
        (path.name, node.attr)
        for path in PACKAGE.rglob("*.py")
        if path.parent.name != "dxbc"
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in ("token", "extension", "extensions")
    ]
    assert seen == []


def test_no_function_of_the_library_imports():
    late = [
        (path.name, function.name)
        for path in PACKAGE.rglob("*.py")
        for function in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(function, ast.FunctionDef)
        and any(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.walk(function))
    ]
    assert late == []


def test_the_commands_use_only_the_public_api():
    public = {*dxbc2wgsl.__all__, "gpu", "gpu.dispatch", "gpu.draw"}
    used = {(path.name, name) for path in (ROOT / "cli").glob("*.py") for name in imports(path)}
    assert used and [each for each in used if each[1] not in public] == []
