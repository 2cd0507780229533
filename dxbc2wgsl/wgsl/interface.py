"""The entry point's signature and its `return` statements."""

from typing import Final

from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.ports import INTERPOLATIONS, Port
from dxbc2wgsl.ir.template import LESS_THAN, SUM
from dxbc2wgsl.ir.types import type_name
from dxbc2wgsl.layout.interface import Interface
from dxbc2wgsl.layout.slots import Struct
from dxbc2wgsl.wgsl.operands import Printer

_LINE_LENGTH: Final = 100
_LOCATIONS: Final = [f"@location({location}) " for location in range(256)]
_INTERPOLATIONS: Final = [f"@interpolate({mode}) " if mode else "" for mode in INTERPOLATIONS]


def entry_point_header(printer: Printer, interface: Interface) -> str:
    """Also declares the struct of results, and the variable that gathers them."""
    function = printer.function
    layout = printer.layout
    if function.ports.is_routed:
        printer.helper("is_elsewhere", 1)
    if function.ports.reads_first_layer:
        printer.helper("first_layer", 1)
    is_invariant = function.is_precise and function.stage == "vertex"
    ending = ") {"
    if interface.struct:
        struct = Struct(interface.struct)
        struct.members = [_declaration(port, is_invariant) for port in interface.results]
        layout.structs.append(struct)
        layout.prologue.append(f"var {interface.variable}: {interface.struct};")
        ending = f") -> {interface.struct} {{"
    elif interface.results:
        port = interface.results[0]
        ending = f") -> {_attributes(port, is_invariant)}{_type(port)} {{"

    parameters = [_declaration(port, False) for port in interface.parameters]
    opening = "fn " + layout.entry_point + "("
    signature = opening + ", ".join(parameters) + ending
    if len(signature) > _LINE_LENGTH and parameters:
        signature = opening + "\n  " + ",\n  ".join(parameters) + ",\n" + ending
    if function.stage != "compute":
        return "@" + function.stage + "\n" + signature
    x, y, z = function.workgroup_size
    size = f"{x}, {y}, {z}" if z > 1 else f"{x}, {y}" if y > 1 else str(x)
    return f"@compute @workgroup_size({size})\n{signature}"


def _declaration(port: Port, is_invariant: bool) -> str:
    return f"{_attributes(port, is_invariant)}{port.name}: {_type(port)}"


def _attributes(port: Port, is_invariant: bool) -> str:
    if port.builtin:
        builtin = "@builtin(" + port.builtin + ") "
        return "@invariant " + builtin if is_invariant and port.builtin == "position" else builtin
    if port.blend_source >= 0:
        return f"@location(0) @blend_src({port.blend_source}) "
    return _LOCATIONS[port.location] + _INTERPOLATIONS[port.mode]


def _type(port: Port) -> str:
    if port.builtin == "clip_distances":
        return f"array<f32, {port.width}>"
    return type_name(port.type, port.width)


def return_statements(
    printer: Printer, interface: Interface, sources: list[list[Lane]]
) -> list[str]:
    outputs = printer.function.outputs
    variable = interface.variable
    lines = []
    taken = 0
    for port in interface.results:
        pieces = port.pieces
        if pieces is None:
            text = printer.operand(sources[taken], port.type, LESS_THAN)
            taken += 1
        else:
            text = pieces[0]
            for piece in pieces[1:]:
                text += printer.operand(sources[taken], outputs[taken].type, SUM) + piece
                taken += 1
        if not variable:
            return ["return " + text + ";"]
        lines.append(f"{variable}.{port.name} = {text};")
    lines.append("return " + variable + ";" if variable else "return;")
    return lines
