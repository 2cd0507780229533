"""The text of one arithmetic value."""

from dxbc2wgsl.datatypes import I32, U32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Lane, Value, is_constant, is_whole
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.template import ATOM, LESS_THAN, LOOSE, PRODUCT, RESULT_TYPE, SUM, UNARY
from dxbc2wgsl.ir.types import BOOL, EITHER_SIGN, SAME, type_name
from dxbc2wgsl.wgsl.operands import Printer, zero


def pattern_expression(printer: Printer, value: Value) -> str:
    """Also sets the value's precedence."""
    if value.op is ops.NOT and value.type == BOOL:
        return _negation(printer, value)
    return _fill(printer, value, value.op)


def opposite_condition(printer: Printer, lanes: list[Lane]) -> str:
    """The test for when this condition does not hold, or nothing if that would need a `!`."""
    value = lanes[0].value
    if not (value.is_inlined and is_whole(lanes, value)):
        return ""
    if value.op.opposite is not None:
        return _fill(printer, value, value.op.opposite)
    if value.op is ops.IS_ZERO or (value.op is ops.NOT and value.type == BOOL):
        return printer.operand(value.sources[0], BOOL, LESS_THAN)
    return ""


def _negation(printer: Printer, value: Value) -> str:
    lanes = value.sources[0]
    text = opposite_condition(printer, lanes)
    value.precedence = LESS_THAN if text else UNARY
    return text or "!" + printer.operand(lanes, BOOL, ATOM)


def _fill(printer: Printer, value: Value, op: Operation) -> str:
    template = op.template
    if op.boolean is not None and value.type == BOOL:
        template = op.boolean
    elif op.mirrored is not None and is_constant(value.sources[0]):
        template = op.mirrored
    text = ""
    for step in template.steps:
        if step.source >= 0:
            type = op.sources[step.source]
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
    value.precedence = template.precedence
    return text + template.suffix


def integer_type(sources: list[list[Lane]]) -> int:
    """The sign that spares a cast, for an operation that takes either."""
    for lanes in sources:
        for lane in lanes:
            if lane.value.type == I32 or lane.value.type == U32:
                return lane.value.type
    return U32


def special_expression(printer: Printer, value: Value) -> str:
    """For operations whose form depends on their types. Also sets the value's precedence."""
    sources = value.sources
    if value.op is ops.SELECT:
        if_false = printer.operand(sources[0], value.type)
        if_true = printer.operand(sources[1], value.type)
        return f"select({if_false}, {if_true}, {printer.broadcast(sources[2], BOOL, LESS_THAN)})"
    if value.op is ops.IS_ZERO:
        if sources[0][0].value.type == BOOL:
            return _negation(printer, value)
        type = integer_type(sources)
        value.precedence = LOOSE
        return f"{printer.operand(sources[0], type, SUM)} == {zero(type, value.width)}"
    if value.type == I32:
        value.precedence = UNARY
        return "-" + printer.operand(sources[0], I32, ATOM)
    value.precedence = SUM
    return "0u - " + printer.operand(sources[0], U32, PRODUCT)
