"""The helper functions that generated code calls, read from helpers/*.wgsl.

Each definition there starts a line with `fn d3d_NAME` or `struct d3d_NAME` and ends with a `}` that
starts a line. Comments between definitions are for us and are not emitted. A helper whose first
line uses `vecNf`, `vecNi`, `vecNu` or `vecNb` is generic: it is written out once for each width in
use, as `d3d_NAME` for scalars and `d3d_NAME_3` for three components.
"""

import os
import re
from typing import Final

_SCALARS: Final = {"f": "f32", "i": "i32", "u": "u32", "b": "bool"}

_templates: Final[dict[str, str]] = {}
# By width and then by name: the name to call, and every definition that calling it needs.
_instances: Final[list[dict[str, tuple[str, dict[str, str]]]]] = [{} for _ in range(5)]


def require(name: str, width: int, functions: dict[str, str]) -> str:
    """Add a helper and all that it calls to `functions`, and return the name to call."""
    instance = _instances[width].get(name)
    if instance is None:
        instance = _instances[width][name] = _instantiate(name, width)
    called, definitions = instance
    if called not in functions:
        functions.update(definitions)
    return called


def templates() -> dict[str, str]:
    """Every helper's source, by its name without the prefix."""
    if not _templates:
        found: dict[str, str] = {}
        folder = os.path.join(os.path.dirname(__file__), "helpers")
        for entry in sorted(os.listdir(folder)):
            if entry.endswith(".wgsl"):
                with open(os.path.join(folder, entry), encoding="utf-8") as file:
                    # A declaration runs from its keyword to a brace at the start of a line.
                    for text in file.read().split("\n}")[:-1]:
                        text = text[max(text.rfind("\nfn "), text.rfind("\nstruct ")) + 1 :]
                        name = text.partition("d3d_")[2].partition("(")[0].partition(" ")[0]
                        found[name] = text + "\n}"
        _templates.update(found)  # in one step, so that no other thread sees half of them
    return _templates


def _instantiate(name: str, width: int) -> tuple[str, dict[str, str]]:
    text = templates()[name]
    generic = "vecN" in text.partition("\n")[0]
    called = f"d3d_{name}_{width}" if generic and width > 1 else f"d3d_{name}"
    definitions: dict[str, str] = {}

    def resolve(match: re.Match[str]) -> str:
        return (
            called if match[1] == name else require(match[1], width if generic else 1, definitions)
        )

    text = re.sub(r"\bd3d_(\w+)", resolve, text)
    definitions[called] = _specialise(text, width) if generic else text
    return called, definitions


def _specialise(text: str, width: int) -> str:
    if width > 1:
        return text.replace("vecNb", "vecN<bool>").replace("vecN", f"vec{width}")
    text = re.sub(r"vecN[fiu]\((-?\d[\w.+-]*)\)", r"\1", text)  # a scalar literal needs no splat
    return re.sub(r"vecN([fiub])", lambda match: _SCALARS[match[1]], text)
