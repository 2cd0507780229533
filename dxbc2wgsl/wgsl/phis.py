"""The variables that phis become, and their assignments on each edge."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Block, Lane, Phi, is_whole
from dxbc2wgsl.wgsl.expressions import fill
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.spellings import spelling_of
from dxbc2wgsl.wgsl.templates import LESS_THAN
from dxbc2wgsl.wgsl.types import type_name


def declare_variables(printer: Printer, block: Block) -> None:
    lines = printer.lines
    for phi in block.phis:
        if phi.reuses_variable:
            printer.texts[phi.number] = printer.texts[phi.initial[0].value.number]
            continue
        name = printer.texts[phi.number] = lines.new_name()
        if phi.initial:
            lines.add(f"var {name} = {printer.operand(phi.initial, phi.type, LESS_THAN)};")
        else:
            lines.add(f"var {name}: {type_name(phi.type, phi.width)};")


def edge_assignments(printer: Printer, source: Block, target: Block) -> list[str]:
    """A parallel copy: no assignment may see a variable that another has already changed."""
    edge = source.edge
    changed = [
        phi
        for phi in target.phis
        if phi.sources[edge] and not _is_variable(printer, phi.sources[edge], phi)
    ]
    names = {printer.texts[phi.number] for phi in changed}
    saves: list[str] = []
    assignments: list[str] = []
    last: list[str] = []  # those that read no other variable
    assigned: set[str] = set()
    for phi in changed:
        name, lanes = printer.texts[phi.number], phi.sources[edge]
        read: list[str] = []
        if len(changed) > 1:
            _find_variables(printer, lanes, names, name, read)
        if assigned.isdisjoint(read):
            assignment = _assignment(printer, phi, lanes)
        else:
            saved = printer.lines.new_name()
            saves.append(f"let {saved} = {printer.operand(lanes, phi.type, LESS_THAN)};")
            assignment = f"{name} = {saved};"
        (assignments if read else last).append(assignment)
        if read:
            assigned.add(name)
    return saves + assignments + last


def _is_variable(printer: Printer, lanes: list[Lane], phi: Phi) -> bool:
    """Whether the lanes are the whole of the phi's variable, which other phis may share."""
    value = lanes[0].value
    return (
        value.op is ops.PHI
        and printer.texts[value.number] == printer.texts[phi.number]
        and is_whole(lanes, value)
    )


def _assignment(printer: Printer, phi: Phi, lanes: list[Lane]) -> str:
    value = lanes[0].value
    is_expression = printer.is_inline[value.number] and value.op.form == ops.ARITHMETIC
    if is_expression and value.type == phi.type and is_whole(lanes, value):
        compound = spelling_of(value.op).compound
        if compound is not None and _is_variable(
            printer, value.sources[compound.steps[0].source], phi
        ):
            return fill(printer, value, compound) + ";"
    return f"{printer.texts[phi.number]} = {printer.operand(lanes, phi.type, LESS_THAN)};"


def _find_variables(
    printer: Printer, lanes: list[Lane], names: set[str], own: str, read: list[str]
) -> None:
    """Recurses only as deep as expressions are inlined."""
    previous = None
    for lane in lanes:
        value = lane.value
        if printer.is_inline[value.number] and value is not previous:
            for source in value.sources:
                _find_variables(printer, source, names, own, read)
        elif value.op is ops.PHI:
            name = printer.texts[value.number]
            if name != own and name in names:
                read.append(name)
        previous = value
