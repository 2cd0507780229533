"""The variables that phis become, and their assignments on each edge."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import NO_LANES, Lanes, sources_of
from dxbc2wgsl.ir.nodes import Block, Phi, Value
from dxbc2wgsl.wgsl.expressions import fill
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.spellings import spelling_of
from dxbc2wgsl.wgsl.templates import LESS_THAN
from dxbc2wgsl.wgsl.types import type_name


def declare_variables(printer: Printer, block: Block, counter: Phi | None = None) -> None:
    """Declares a variable for each of the block's phis, except the `counter` of a `for` loop."""
    lines = printer.lines
    for phi in block.phis:
        if phi is counter or phi.continues is not None:
            continue
        if phi.reuses_variable:
            phi.text = printer.ir.value(phi.initial).text
            continue
        name = phi.text = printer.namer.name_of(phi) or lines.new_name()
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
            inner = printer.ir.value(lanes)
            is_copy = inner.block == join.index and inner.type == phi.type
            if inner in owners or not (is_copy and lanes == inner.lanes):
                return False
            owners[inner] = phi
    for phi in join.phis:
        # An initial value is now assigned in the branches, and an expression cannot move there.
        if phi not in owners or any(
            each.is_inlined for each in printer.ir.values_in(sources_of(phi.initial))
        ):
            return False
    for phi in join.phis:
        owner = owners[phi]
        phi.text = owner.text
        printer.shared_initials[phi] = printer.shared_initials.get(owner, owner.initial)
    return True


def _source(printer: Printer, phi: Phi, edge: int) -> Lanes:
    """Returns what an edge must assign to the phi, if anything.

    A shared variable starts with its owner's initial value, so the phi's own may need assigning.
    """
    lanes = phi.sources[edge]
    if not printer.shared_initials or phi not in printer.shared_initials:
        return lanes
    lanes = lanes or phi.initial
    return NO_LANES if printer.ir.are_equal(lanes, printer.shared_initials[phi]) else lanes


def edge_assignments(printer: Printer, source: Block, target: Block) -> list[str]:
    """A parallel copy: no assignment may see a variable that another has already changed."""
    if not target.phis:
        return []
    edge = source.edge
    changed = [
        phi
        for phi in target.phis
        if (lanes := _source(printer, phi, edge)) and not _is_variable(printer, lanes, phi)
    ]
    if len(changed) < 2:
        return [_assignment(printer, phi, _source(printer, phi, edge)) for phi in changed]
    names = {phi.text for phi in changed}
    saves: list[str] = []
    assignments: list[str] = []
    last: list[str] = []  # those that read no other variable
    assigned: set[str] = set()
    for phi in changed:
        name, lanes = phi.text, _source(printer, phi, edge)
        read: list[str] = []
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


def _is_variable(printer: Printer, lanes: Lanes, phi: Phi) -> bool:
    """Whether the lanes are the whole of the phi's variable, which other phis may share."""
    value = printer.ir.value(lanes)
    return value.op is ops.PHI and value.text == phi.text and lanes == value.lanes


def _assignment(printer: Printer, phi: Phi, lanes: Lanes) -> str:
    value = printer.ir.value(lanes)
    is_expression = value.is_inline and value.op.form == ops.ARITHMETIC
    if is_expression and value.type == phi.type and lanes == value.lanes:
        for compound in spelling_of(value.op).compounds:
            if _is_variable(printer, value.sources[compound.steps[0].source], phi):
                update = fill(printer, value, compound)
                return (_shortened(update) if phi.width == 1 else update) + ";"
    return f"{phi.text} = {printer.operand(lanes, phi.type, LESS_THAN)};"


def _shortened(update: str) -> str:
    name, _, rest = update.partition(" ")
    return name + rest[0] * 2 if rest in ("+= 1", "+= 1u", "-= 1", "-= 1u") else update


def _find_variables(
    printer: Printer, lanes: Lanes, names: set[str], own: str, read: list[str]
) -> None:
    """Appends to `read` the variables in `names`, other than `own`, that the lanes read.

    It recurses only as deep as expressions are inlined.
    """
    while lanes:
        value, lanes = printer.ir.take_run(lanes)
        if value.is_inline:
            for source in value.sources:
                _find_variables(printer, source, names, own, read)
        elif value.op is ops.PHI and value.text != own and value.text in names:
            read.append(value.text)
