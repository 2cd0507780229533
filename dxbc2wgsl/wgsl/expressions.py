"""The text of one arithmetic value."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Lane, Value, is_constant, is_whole
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.types import BOOL, EITHER_SIGN, I32, SAME, U32
from dxbc2wgsl.wgsl.operands import Printer, zero
from dxbc2wgsl.wgsl.spellings import spelling_of
from dxbc2wgsl.wgsl.templates import (
    ATOM,
    LESS_THAN,
    LOOSE,
    PRODUCT,
    RESULT_TYPE,
    SUM,
    UNARY,
    Template,
)
from dxbc2wgsl.wgsl.types import type_name


def arithmetic_expression(printer: Printer, value: Value) -> str:
    """Also sets the value's precedence."""
    op, sources = value.op, value.sources
    if op is ops.SELECT:
        if_false = printer.operand(sources[0], value.type)
        if_true = printer.operand(sources[1], value.type)
        return f"select({if_false}, {if_true}, {printer.broadcast(sources[2], BOOL, LESS_THAN)})"
    if (op is ops.NOT and value.type == BOOL) or (
        op is ops.IS_ZERO and sources[0][0].value.type == BOOL
    ):
        text = opposite_condition(printer, sources[0])
        printer.precedences[value.number] = LESS_THAN if text else UNARY
        return text or "!" + printer.operand(sources[0], BOOL, ATOM)
    if op is ops.IS_ZERO:
        type = integer_type(sources)
        printer.precedences[value.number] = LOOSE
        return f"{printer.operand(sources[0], type, SUM)} == {zero(type, value.width)}"
    if op is ops.INEG and value.type == U32:  # which has no unary minus
        printer.precedences[value.number] = SUM
        return "0u - " + printer.operand(sources[0], U32, PRODUCT)
    template = _template(value, op)
    printer.precedences[value.number] = template.precedence
    return fill(printer, value, template)


def opposite_condition(printer: Printer, lanes: list[Lane]) -> str:
    """The test for when this condition does not hold, or nothing if that would need a `!`."""
    value = lanes[0].value
    if not (printer.is_inline[value.number] and is_whole(lanes, value)):
        return ""
    if value.op.opposite:
        return fill(printer, value, _template(value, ops.BY_NAME[value.op.opposite]))
    if value.op is ops.IS_ZERO or (value.op is ops.NOT and value.type == BOOL):
        return printer.operand(value.sources[0], BOOL, LESS_THAN)
    return ""


def _template(value: Value, op: Operation) -> Template:
    spelling = spelling_of(op)
    if op.is_comparison and is_constant(value.sources[0]):
        return spelling.mirrored
    return spelling.boolean if value.type == BOOL else spelling.template


def fill(printer: Printer, value: Value, template: Template) -> str:
    text = ""
    for step in template.steps:
        if step.source >= 0:
            type = value.op.sources[step.source]
            if type == SAME:
                type = value.type
            elif type == EITHER_SIGN:
                type = integer_type(value.sources)
            lanes = value.sources[step.source]
            if template.broadcasts:
                part = printer.broadcast(lanes, type, step.limit)
            else:
                part = printer.operand(lanes, type, step.limit)
        elif step.source == RESULT_TYPE:
            part = type_name(U32 if value.type == BOOL else value.type, value.width)
        else:
            part = printer.helper(step.helper, value.width)
        text = f"{text}{step.prefix}{part}"
    return text + template.suffix


def integer_type(sources: list[list[Lane]]) -> int:
    """For an operation that takes either sign, the one that avoids a cast."""
    for lanes in sources:
        for lane in lanes:
            if lane.value.type == I32 or lane.value.type == U32:
                return lane.value.type
    return U32
