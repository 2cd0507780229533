"""Data flows down the list of folders, and each imports only from those above it."""

import ast
import graphlib
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "dxbc2wgsl"
ORDER = """
    collector diagnostics webgpu datatypes options ir dxbc d3d9 files engines rewrite lift passes
    layout wgsl reflection stages compiler gpu driver
""".split()
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imports(module):
    """The modules of ours that it imports, at its top, in a function or only for types."""
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from MODULES.keys() & {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module in MODULES:
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def folder_of(module):
    return f"{module}.".split(".")[1]


def folders_used_by(folder):
    modules = [each for each in MODULES if folder_of(each) == folder]
    assert modules
    return {folder_of(name) for each in modules for name in imports(each)}


def test_the_order_lists_everything_but_the_public_face():
    assert set(map(folder_of, MODULES)) == {"", *ORDER}


@pytest.mark.parametrize("folder", ORDER)
def test_no_folder_imports_from_below(folder):
    assert folders_used_by(folder) <= set(ORDER[: ORDER.index(folder) + 1])


def test_no_modules_import_each_other_in_a_circle():
    graph = graphlib.TopologicalSorter({module: set(imports(module)) for module in MODULES})
    assert set(graph.static_order()) == set(MODULES)


@pytest.mark.parametrize("folder", ["ir", "passes", "layout", "wgsl", "reflection", "stages"])
def test_what_follows_the_lifter_knows_nothing_of_dxbc(folder):
    assert folders_used_by(folder).isdisjoint({"dxbc", "engines", "rewrite", "lift"})


def test_past_the_front_end_only_the_first_step_knows_which_it_is():
    later = [each for each in MODULES if folder_of(each) in ("compiler", "gpu")]
    later += [each for each in MODULES if ".driver.bundle" in each]
    front = {"dxbc", "rewrite", "lift"}
    knowing = [each for each in later if front & set(map(folder_of, imports(each)))]
    assert knowing == ["dxbc2wgsl.compiler.steps"]


def test_only_dxbc_sees_a_token():
    seen = [
        (path.name, node.attr)
        for path in PACKAGE.rglob("*.py")
        if path.parent.name != "dxbc"
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in ("token", "extension", "extensions")
    ]
    assert seen == []
