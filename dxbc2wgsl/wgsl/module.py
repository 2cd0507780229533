"""Puts a module together: directives, declarations, helper functions and the entry point."""

from dxbc2wgsl.layout.interface import Interface
from dxbc2wgsl.layout.slots import Layout, Struct
from dxbc2wgsl.wgsl.interface import entry_point_header
from dxbc2wgsl.wgsl.memory import table_declaration
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.statements import Body


class Module:
    def __init__(self, text: str, first_line: int, origins: list[int]) -> None:
        self.text = text
        self.first_line = first_line  # of the statements, counted from 1
        self.origins = origins  # one for each line from there


def emit(layout: Layout, interface: Interface) -> Module:
    printer = Printer(layout)
    header = entry_point_header(printer, interface)
    body = Body(printer, interface)
    body.write_function()

    sections = [_struct(struct) for struct in layout.structs]
    directives = list(interface.directives)
    if layout.function.takes_derivatives and len(layout.function.blocks) > 1:
        directives.append("diagnostic(off, derivative_uniformity);")
    if directives:
        sections.insert(0, "\n".join(directives))
    variables = [
        f"@group({slot.group}) @binding({slot.binding}) "
        f"var{slot.address_space} {slot.wgsl_name}: {slot.wgsl_type};"
        for slot in layout.slots
    ] + layout.variables
    if variables:
        sections.append("\n".join(variables))
    sections.extend([table_declaration(memory) for memory in layout.tables])
    sections.extend(printer.functions.values())
    sections.append("\n  ".join([header, *layout.prologue]))
    head = "\n\n".join(sections)
    lines = body.lines
    return Module("\n".join([head, *lines.texts, "}\n"]), head.count("\n") + 2, lines.origins)


def _struct(struct: Struct) -> str:
    members = ",\n  ".join(struct.members)
    return f"struct {struct.name} {{\n  {members},\n}}"
