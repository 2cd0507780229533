"""Writes support.md from the opcode and system value tables: `python docs/make_support.py`."""

import textwrap
from collections import defaultdict
from pathlib import Path

from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.ir.system_values import PLACES, SYSTEM_VALUES

PAGE = Path(__file__).with_name("support.md")
INTRODUCTION = """\
# Support

All six stages of shader model 4.0 to 5.1 translate; geometry, hull and domain shaders become
[compute passes](stages.md). `docs/make_support.py` writes this page from the translator's tables.

Rasterizer-ordered views are refused. Shader models 1 to 3 have [their own page](d3d9.md).
"""
LEVELS = {
    "exact": "These give Direct3D's result, within [what WGSL promises](semantics.md#floats).",
    "emulated": "These give the same result, by code that stands in for something WGSL lacks.",
    "approximated": "These come close, with a [warning](codes.md#warnings) and a stated error.",
    "refused": "These give an [error](codes.md#errors) that names a way out.",
}
NOTES = {
    opcodes.GEOMETRY_OR_HULL: "They run [in compute](stages.md).",
    opcodes.DOUBLE: "They run [in software](emulation.md#doubles).",
    opcodes.EVALUATE: "See [what differs from Direct3D](host.md#what-differs-from-direct3d).",
    opcodes.TEXTURE: "See [textures](textures.md).",
    opcodes.FLOW: "See [interfaces](emulation.md#interfaces).",
    opcodes.BUFFER: "Every tile counts as resident.",
    opcodes.ARITHMETIC: "Every tile counts as resident.",
    opcodes.DEBUG: "Compile the shader without them.",
}


def opcodes_at(level: str) -> str:
    by_note = defaultdict(list)
    for row in sorted(opcodes.OPCODES, key=lambda row: row.name):
        if row.support == level and row.family != opcodes.DECLARATION:
            by_note["" if level == "exact" else NOTES[row.family]].append(f"`{row.name}`")
    items = [f"- {', '.join(names)}. {note}" for note, names in by_note.items()]
    return "\n".join(
        textwrap.fill(each, 100, subsequent_indent="  ", break_on_hyphens=False) for each in items
    )


def page() -> str:
    text = INTRODUCTION + "\n## Opcodes\n"
    for level, meaning in LEVELS.items():
        text += f"\n### {level.capitalize()}\n\n{meaning}\n\n{opcodes_at(level)}\n"
    text += "\n## System values\n\n| System value | Level | Notes |\n|---|---|---|\n"
    for row in SYSTEM_VALUES:
        text += f"| {row.semantic} as a {PLACES[row.place]} | {row.support} | {row.remark} |\n"
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
