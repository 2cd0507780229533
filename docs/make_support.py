"""Writes support.md from the opcode and system value tables: `python docs/make_support.py`."""

from pathlib import Path

from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.ir.system_values import PLACES, SYSTEM_VALUES

PAGE = Path(__file__).with_name("support.md")
INTRODUCTION = """\
# Support

All six stages of shader model 4.0 to 5.1 translate; geometry, hull and domain shaders become
[compute passes](stages.md). `docs/make_support.py` writes this page from the translator's tables.

| Level | Meaning |
|---|---|
| exact | Direct3D's result, within [what each float mode promises](semantics.md#floats) |
| emulated | The same, by code that stands in for something WGSL lacks |
| approximated | Close, with a [warning](codes.md#warnings) and a stated error |
| refused | An [error](codes.md#errors) that names a way out |

Rasterizer-ordered views are refused.

| Opcode or system value | Level | Notes |
|---|---|---|
"""
NOTES = {
    opcodes.GEOMETRY_OR_HULL: "[in compute](stages.md)",
    opcodes.DOUBLE: "[in software](emulation.md#doubles)",
    opcodes.EVALUATE: "see [the host's page](host.md#what-differs-from-direct3d)",
    opcodes.TEXTURE: "see [textures](textures.md)",
    opcodes.FLOW: "see [interfaces](emulation.md#interfaces)",
    opcodes.BUFFER: "every tile is resident",
    opcodes.ARITHMETIC: "every tile is resident",
    opcodes.DEBUG: "compile the shader without it",
}


def page() -> str:
    rows = [
        (f"`{row.name}`", row.support, "" if row.support == "exact" else NOTES[row.family])
        for row in sorted(opcodes.OPCODES, key=lambda row: row.name)
        if row.family != opcodes.DECLARATION
    ]
    rows += [
        (f"{row.semantic} as a {PLACES[row.place]}", row.support, row.remark)
        for row in SYSTEM_VALUES
    ]
    return INTRODUCTION + "".join(f"| {' | '.join(row)} |\n" for row in rows)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
