"""A program's signatures, resources and declarations, as tables for people to read."""

from typing import Final

from dxbc2wgsl.datatypes import SCALAR_NAMES, Array, Member, SignatureElement
from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.disassembler import format_instruction
from dxbc2wgsl.dxbc.operand_text import components
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.dxbc.signatures import NO_REGISTER
from dxbc2wgsl.dxbc.spelling import STAGES

# A description of each D3D_SHADER_INPUT_TYPE.
_RESOURCE_KINDS: Final = (
    "constant buffer, texture buffer, texture or typed buffer, sampler, typed UAV, "
    "structured buffer, structured UAV, raw buffer, raw UAV, append buffer, consume buffer, "
    "structured UAV with counter"
).split(", ")


def summarize(program: Program, profile: str = "", count: int = 0) -> str:
    """The summary. For a Direct3D 9 shader, pass its own `profile` and instruction `count`."""
    declarations = [
        each for each in program.instructions if each.opcode.family == opcodes.DECLARATION
    ]
    count = count if profile else len(program.code)
    profile = profile or f"{STAGES[program.stage]}_{program.major}_{program.minor}"
    noun = "instruction" if count == 1 else "instructions"
    lines = [f"{profile}: {program.stage_name} shader, {count:,} {noun}"]
    sections = {
        "Inputs": [_element(element) for element in program.inputs],
        "Outputs": [_element(element) for element in program.outputs],
        "Patch constants": [_element(element) for element in program.patch_constants],
        "Resources": _resources(program),
    }
    for title, rows in sections.items():
        lines += _table(title, rows)
    for buffer in program.buffers:
        rows = [_variable(variable) for variable in buffer.variables]
        lines += _table(f"Variables of {_text(buffer.name)}", rows)
    classes = sorted(program.table_classes.items())
    lines += _table("Classes", [[f"ft{table}", _text(name)] for table, name in classes])
    # The signatures already show the inputs and outputs, and immediate constants would fill pages.
    shown = [
        each
        for each in declarations
        if not each.opcode.destinations and each.opcode.name != "customdata"
    ]
    lines += _table("Declarations", [[format_instruction(each, program)] for each in shown])
    lines += _table("Warnings", [[_text(str(warning))] for warning in program.warnings])
    return "\n".join(lines) + "\n"


def _element(element: SignatureElement) -> list[str]:
    has_register = element.register != NO_REGISTER
    return [
        f"{element.register}.{components(element.mask)}" if has_register else "-",
        f"{_text(element.name)}{element.index}",
        SCALAR_NAMES[element.type],
    ]


def _resources(program: Program) -> list[list[str]]:
    rows = []
    for each in program.resources:
        is_known = each.kind < len(_RESOURCE_KINDS)
        kind = _RESOURCE_KINDS[each.kind] if is_known else f"kind {each.kind}"
        space = f".space{each.space}" if each.space else ""
        extent = "" if each.count == 1 else f"[{each.count or ''}]"
        rows.append([f"{each.letter}{each.register}{space}", _text(each.name) + extent, kind])
    return rows


def _variable(variable: Member) -> list[str]:
    extent = f"[{variable.type.count}]" if isinstance(variable.type, Array) else ""
    offset = "-" if variable.offset == NO_REGISTER else str(variable.offset)
    return [offset, _text(variable.name) + extent, _text(variable.type.name)]


def _table(title: str, rows: list[list[str]]) -> list[str]:
    if not rows:
        return []
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "",
        f"{title}:",
        *["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows],
    ]


def _text(name: str) -> str:
    """Escapes a name from the blob that could break the line or send codes to a terminal."""
    return name if name.isprintable() else repr(name)
