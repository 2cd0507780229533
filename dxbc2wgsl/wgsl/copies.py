"""The variables that merges become, and their assignments on each edge."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import NO_LANES, Block, Lane, Merge, is_whole
from dxbc2wgsl.ir.template import LESS_THAN
from dxbc2wgsl.ir.types import type_name
from dxbc2wgsl.wgsl.lines import Lines
from dxbc2wgsl.wgsl.operands import Printer

# Patterns that are their first source, an operator and one right side.
_COMPOUND: Final = {
    "{0} + {1}",
    "{0} - {1}",
    "{0} * {1}",
    "{0} << {1}",
    "{0} >> {1}",
    "{2} + {0} * {1}",
    "{2} - {0} * {1}",
}


def declare_variables(printer: Printer, lines: Lines, block: Block) -> None:
    for merge in block.merges:
        if merge.takes_over:
            merge.text = merge.initial[0].value.text
            continue
        merge.text = lines.new_name()
        if merge.initial:
            lines.add(
                f"var {merge.text} = {printer.operand(merge.initial, merge.type, LESS_THAN)};"
            )
        else:
            lines.add(f"var {merge.text}: {type_name(merge.type, merge.width)};")


def edge_assignments(printer: Printer, lines: Lines, source: Block, target: Block) -> list[str]:
    """They happen at once: none may see a variable that another has already changed."""
    changed = [merge for merge in target.merges if _changes(merge, source.edge)]
    names = {merge.text for merge in changed}
    saves: list[str] = []
    assignments: list[str] = []
    last: list[str] = []  # those that read no other variable
    assigned: set[str] = set()
    for merge in changed:
        lanes = merge.sources[source.edge]
        read: list[str] = []
        if len(changed) > 1:
            _find_variables(lanes, names, merge.text, read)
        text = printer.operand(lanes, merge.type, LESS_THAN)
        if not assigned.isdisjoint(read):
            name = lines.new_name()
            saves.append(f"let {name} = {text};")
            text = name
        (assignments if read else last).append(_assignment(merge.text, lanes, text))
        if read:
            assigned.add(merge.text)
    for merge in target.merges:
        merge.sources[source.edge] = NO_LANES  # which breaks a loop's reference cycles
    return saves + assignments + last


def _changes(merge: Merge, edge: int) -> bool:
    lanes = merge.sources[edge]
    return bool(lanes) and not _is_variable(lanes, merge.text)


def _is_variable(lanes: list[Lane], name: str) -> bool:
    value = lanes[0].value
    return value.op is ops.MERGE and value.text == name and is_whole(lanes, value)


def _assignment(name: str, lanes: list[Lane], text: str) -> str:
    """`v += x` where the text is `v + x`, and `v` is the whole of its left side."""
    value = lanes[0].value
    template = value.op.template
    if template.pattern in _COMPOUND and text == value.text and text.startswith(name + " "):
        operator, right = text[len(name) + 1 :].split(" ", 1)
        if _is_variable(value.sources[template.steps[0].source], name):
            return f"{name} {operator}= {right};"
    return f"{name} = {text};"


def _find_variables(lanes: list[Lane], names: set[str], own: str, read: list[str]) -> None:
    """Recurses only as deep as the schedule inlines."""
    previous = None
    for lane in lanes:
        value = lane.value
        if value.is_inlined and value is not previous:
            for source in value.sources:
                _find_variables(source, names, own, read)
        elif value.op is ops.MERGE and value.text != own and value.text in names:
            read.append(value.text)
        previous = value
