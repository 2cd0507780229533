"""Data flows down the list of folders, and each imports only from those above it."""

import ast
from pathlib import Path

import dxbc2wgsl

ROOT = Path(__file__).parents[1]
ORDER = [
    "deferred errors",
    "webgpu",
    "options",
    "datatypes",
    "containers",
    "dxbc",
    "rewrite",
    "ir",
    "lift",
]
ORDER += ["passes", "layout", "wgsl", "reflection", "shader", "collector compiler", "linker"]
ORDER += ["inspection", "gpu", "batch", "__init__"]
RANKS = {name: rank for rank, names in enumerate(ORDER) for name in names.split()}


def imports(path):
    """Each name that the file takes from the library, without the package's own."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        yield from (name.split(".", 1)[1] for name in names if name.startswith("dxbc2wgsl."))


def test_no_folder_imports_from_below():
    upward = [
        (path.name, name)
        for path in (ROOT / "dxbc2wgsl").rglob("*.py")
        if path.name != "deferred.py"
        for name in imports(path)
        if RANKS[name.split(".")[0]] > RANKS[path.relative_to(ROOT).parts[1].removesuffix(".py")]
    ]
    assert upward == []


def test_the_commands_use_only_the_public_api():
    public = {*dxbc2wgsl.__all__, "gpu", "gpu.dispatch", "gpu.draw"}
    used = {(path.name, name) for path in (ROOT / "cli").glob("*.py") for name in imports(path)}
    assert used and [each for each in used if each[1] not in public] == []
