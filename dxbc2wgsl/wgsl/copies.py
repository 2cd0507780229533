"""The variables that merges become, and their assignments on each edge."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import NO_LANES, Block, Lane, Merge, Value
from dxbc2wgsl.ir.template import LESS_THAN
from dxbc2wgsl.ir.types import type_name
from dxbc2wgsl.wgsl.lines import Lines
from dxbc2wgsl.wgsl.operands import Printer


def declare_variables(printer: Printer, lines: Lines, block: Block) -> None:
    for merge in block.merges:
        merge.text = lines.new_name()
        if merge.initial:
            lines.add(
                f"var {merge.text} = {printer.operand(merge.initial, merge.type, LESS_THAN)};"
            )
        else:
            lines.add(f"var {merge.text}: {type_name(merge.type, merge.width)};")


def edge_assignments(printer: Printer, lines: Lines, source: Block, target: Block) -> list[str]:
    """They happen at once: none may see a variable that another has already changed."""
    if target.index > source.index:
        return [
            f"{merge.text} = {_source_text(printer, merge, source.edge)};"
            for merge in target.merges
            if merge.sources[source.edge]
        ]
    saves: list[str] = []
    assignments: list[str] = []
    last: list[str] = []  # those that read no other variable
    assigned: set[Value] = set()
    for merge in target.merges:
        if merge.sources[source.edge]:
            read: list[Value] = []
            _find_variables(merge.sources[source.edge], target, merge, read)
            text = _source_text(printer, merge, source.edge)
            if not assigned.isdisjoint(read):
                name = lines.new_name()
                saves.append(f"let {name} = {text};")
                text = name
            (assignments if read else last).append(f"{merge.text} = {text};")
            if read:
                assigned.add(merge)
    return saves + assignments + last


def _source_text(printer: Printer, merge: Merge, edge: int) -> str:
    lanes = merge.sources[edge]
    merge.sources[edge] = NO_LANES  # which breaks a loop's reference cycle
    return printer.operand(lanes, merge.type, LESS_THAN)


def _find_variables(lanes: list[Lane], header: Block, own: Merge, read: list[Value]) -> None:
    """Recurses only as deep as the schedule inlines."""
    previous = None
    for lane in lanes:
        value = lane.value
        if value.is_inlined and value is not previous:
            for source in value.sources:
                _find_variables(source, header, own, read)
        elif value.op is ops.MERGE and value.block == header.index and value is not own:
            read.append(value)
        previous = value
