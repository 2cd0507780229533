"""The text of one arithmetic value."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Lane, Value, is_constant, is_splat, is_whole
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.types import BOOL, EITHER_SIGN, F32, I32, SAME, U32
from dxbc2wgsl.wgsl.matrices import blend_expression, matrix_operand
from dxbc2wgsl.wgsl.operands import Printer, zero
from dxbc2wgsl.wgsl.spellings import spelling_of
from dxbc2wgsl.wgsl.templates import (
    ATOM,
    HELPER,
    LESS_THAN,
    LOOSE,
    PRODUCT,
    RESULT_TYPE,
    SUM,
    UNARY,
    Step,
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
    if op is ops.MATRIX_TIMES or op is ops.TIMES_MATRIX:
        printer.precedences[value.number] = PRODUCT
        matrix = matrix_operand(printer, sources[1:])
        if op is ops.MATRIX_TIMES:
            return f"{matrix} * {printer.operand(sources[0], F32, UNARY)}"
        return f"{printer.operand(sources[0], F32, PRODUCT)} * {matrix}"
    if op is ops.BLEND:
        printer.precedences[value.number] = SUM
        return blend_expression(printer, value)
    if op is ops.COLUMN:
        return f"{printer.operand(sources[0], U32, ATOM)}[{sources[1][0].bits}]"
    if op is ops.COMPOSE and all(lane.value is sources[0][0].value for lane in sources[0]):
        # An idiom has made its parts one value, which needs no constructor around it.
        printer.precedences[value.number] = printer.precedences[sources[0][0].value.number]
        return printer.operand(sources[0], F32, LESS_THAN)
    if op is ops.MIX or op is ops.LERP:
        return _mix(printer, value)
    if op is ops.AND or op is ops.OR:
        return _logic(printer, value)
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
    template = template_for(value, op)
    if spelling_of(op).commutes and _needs_parentheses(printer, sources, template.precedence):
        template = spelling_of(op).mirrored
    printer.precedences[value.number] = template.precedence
    return fill(printer, value, template)


def _needs_parentheses(printer: Printer, sources: list[list[Lane]], precedence: int) -> bool:
    """Whether the second source would, and the first would not in its place."""
    precedences = printer.precedences
    return (
        precedences[sources[0][0].value.number]
        != precedence
        == precedences[sources[1][0].value.number]
    )


def _mix(printer: Printer, value: Value) -> str:
    """One weight may serve a whole vector, but our own function needs another name for that."""
    start, end, weight = value.sources
    name = "mix"
    if value.op is ops.LERP:
        name = printer.helper("lerp" if is_splat(weight) else "lerp_each", value.width)
    ends = f"{printer.operand(start, F32)}, {printer.operand(end, F32)}"
    return f"{name}({ends}, {printer.broadcast(weight, F32, LESS_THAN)})"


def _logic(printer: Printer, value: Value) -> str:
    """WGSL lets a run of one such operator go without parentheses, but not a mix of two."""
    operator = "&" if value.op is ops.AND else "|"
    is_condition = value in printer.short_circuits
    parts: list[str] = []
    for lanes in value.sources:
        inner = lanes[0].value
        limit = UNARY
        if printer.is_inline[inner.number] and inner.type == value.type and is_whole(lanes, inner):
            if inner.op is value.op or (is_condition and inner.op.is_comparison):
                limit = LESS_THAN
        elif is_condition and inner.type != BOOL and inner.op is not ops.CONSTANT:
            limit = LOOSE  # it is compared with 0
        parts.append(printer.operand(lanes, value.type, limit))
    printer.precedences[value.number] = LOOSE
    if value.sources[1][0].value.op is value.op:  # FXC puts the run so far second
        parts.reverse()
    return f"{parts[0]} {operator * 2 if is_condition else operator} {parts[1]}"


def opposite_condition(printer: Printer, lanes: list[Lane]) -> str:
    """The test for when this condition does not hold, or nothing if that would need a `!`."""
    value = lanes[0].value
    if not (printer.is_inline[value.number] and is_whole(lanes, value)):
        return ""
    if value.op.opposite:
        return fill(printer, value, template_for(value, ops.BY_NAME[value.op.opposite]))
    if value.op is ops.IS_ZERO or (value.op is ops.NOT and value.type == BOOL):
        return printer.operand(value.sources[0], BOOL, LESS_THAN)
    return ""


def template_for(value: Value, op: Operation) -> Template:
    spelling = spelling_of(op)
    if op.is_comparison and is_constant(value.sources[0]):
        return spelling.mirrored
    return spelling.boolean if value.type == BOOL else spelling.template


def fill(printer: Printer, value: Value, template: Template) -> str:
    steps = template.steps
    text = steps[0].prefix + _part(printer, value, template, steps[0])
    for at in range(1, len(steps)):
        text = f"{text}{steps[at].prefix}{_part(printer, value, template, steps[at])}"
    return text + template.suffix


def _part(printer: Printer, value: Value, template: Template, step: Step) -> str:
    if step.source == RESULT_TYPE:
        return type_name(U32 if value.type == BOOL else value.type, value.width)
    if step.source == HELPER:
        return printer.helper(step.helper, value.width)
    type = value.op.sources[step.source]
    if type == SAME:
        type = value.type
    elif type == EITHER_SIGN:
        type = integer_type(value.sources)
    lanes = value.sources[step.source]
    if template.broadcasts and (step.source or not _is_all_splats(value)):
        return printer.broadcast(lanes, type, step.limit)
    return printer.operand(lanes, type, step.limit)


def _is_all_splats(value: Value) -> bool:
    """Then one source must be written as a vector, or the result would be a scalar."""
    return value.width > 1 and all(is_splat(lanes) for lanes in value.sources)


def integer_type(sources: list[list[Lane]]) -> int:
    """For an operation that takes either sign, the one that avoids a cast."""
    for lanes in sources:
        for lane in lanes:
            if lane.value.type == I32 or lane.value.type == U32:
                return lane.value.type
    return U32
