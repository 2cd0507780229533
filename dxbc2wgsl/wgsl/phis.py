"""The variables that phis become, and their assignments on each edge."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import NO_LANES, Block, Lane, Phi, Value, is_whole
from dxbc2wgsl.wgsl.expressions import fill
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.spellings import spelling_of
from dxbc2wgsl.wgsl.templates import LESS_THAN
from dxbc2wgsl.wgsl.types import type_name


def declare_variables(printer: Printer, block: Block, counter: Phi | None = None) -> None:
    """All but the `counter`, which its loop declares."""
    lines = printer.lines
    for phi in block.phis:
        if phi is counter or phi.continues is not None:
            continue
        if phi.reuses_variable:
            printer.texts[phi.number] = printer.texts[phi.initial[0].value.number]
            continue
        name = printer.texts[phi.number] = printer.namer.name_of(phi) or lines.new_name()
        if phi.initial:
            lines.add(f"var {name} = {printer.operand(phi.initial, phi.type, LESS_THAN)};")
        else:
            lines.add(f"var {name}: {type_name(phi.type, phi.width)};")


def share_variables(printer: Printer, join: Block, outer: list[Phi]) -> bool:
    """Gives an `if` that ends a branch the variables of the `if` around it.

    That is possible if all that its `join` block does is copy each phi to one of the `outer`.
    """
    owners: dict[Value, Phi] = {}
    for phi in outer:
        lanes = _source(printer, phi, join.edge)
        if lanes:
            inner = lanes[0].value
            is_copy = inner.block == join.index and inner.type == phi.type
            if inner in owners or not (is_copy and is_whole(lanes, inner)):
                return False
            owners[inner] = phi
    for phi in join.phis:
        # An initial value is now assigned in the branches, and an expression cannot move there.
        if phi not in owners or any(lane.value.is_inlined for lane in phi.initial):
            return False
    for phi in join.phis:
        owner = owners[phi]
        printer.texts[phi.number] = printer.texts[owner.number]
        printer.shared_initials[phi] = printer.shared_initials.get(owner, owner.initial)
    return True


def _source(printer: Printer, phi: Phi, edge: int) -> list[Lane]:
    """What an edge has to assign. A variable that is shared starts as its owner's does."""
    lanes = phi.sources[edge]
    if phi not in printer.shared_initials:
        return lanes
    lanes = lanes or phi.initial
    return NO_LANES if lanes == printer.shared_initials[phi] else lanes


def edge_assignments(printer: Printer, source: Block, target: Block) -> list[str]:
    """A parallel copy: no assignment may see a variable that another has already changed."""
    edge = source.edge
    changed = [
        phi
        for phi in target.phis
        if (lanes := _source(printer, phi, edge)) and not _is_variable(printer, lanes, phi)
    ]
    names = {printer.texts[phi.number] for phi in changed}
    saves: list[str] = []
    assignments: list[str] = []
    last: list[str] = []  # those that read no other variable
    assigned: set[str] = set()
    for phi in changed:
        name, lanes = printer.texts[phi.number], _source(printer, phi, edge)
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
        for compound in spelling_of(value.op).compounds:
            if _is_variable(printer, value.sources[compound.steps[0].source], phi):
                update = fill(printer, value, compound)
                return (_shortened(update) if phi.width == 1 else update) + ";"
    return f"{printer.texts[phi.number]} = {printer.operand(lanes, phi.type, LESS_THAN)};"


def _shortened(update: str) -> str:
    name, _, rest = update.partition(" ")
    return name + rest[0] * 2 if rest in ("+= 1", "+= 1u", "-= 1", "-= 1u") else update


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
