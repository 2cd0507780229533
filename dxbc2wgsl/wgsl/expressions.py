"""The text of one arithmetic value."""

from mypy_extensions import i64

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import Lanes, Sources, bits_of, is_constant, is_one_vector, is_splat
from dxbc2wgsl.ir.nodes import Arena, Value
from dxbc2wgsl.ir.types import BOOL, EITHER_SIGN, SAME
from dxbc2wgsl.wgsl.matrices import blend_expression, matrix_operand
from dxbc2wgsl.wgsl.operands import Printer, zero
from dxbc2wgsl.wgsl.spellings import Spelling, spelling_of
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
    """Returns the text of an arithmetic value, and sets the value's precedence."""
    spelling, ir, sources = spelling_of(value.op), printer.ir, value.sources
    if spelling.is_special and (text := _special(printer, value)):
        return text
    template = template_for(value, spelling)
    # Operands that commute are swapped if that saves parentheses around the second.
    precedence = template.precedence
    if (
        spelling.commutes
        and ir.value(sources[0]).precedence != precedence == ir.value(sources[1]).precedence
    ):
        template = spelling.mirrored
    elif value.op is ops.FMAD and ir.op(sources[2]).ends_in_term:
        template = spelling.mirrored  # so that a chain of sums needs no parentheses
    value.precedence = template.precedence
    return fill(printer, value, template)


def _special(printer: Printer, value: Value) -> str:
    """Returns the text of an operation that needs special handling, or "" to use its template."""
    ir, op, sources = printer.ir, value.op, value.sources
    if op is ops.SELECT:
        if_false = printer.operand(sources[0], value.type)
        if_true = printer.operand(sources[1], value.type)
        return f"select({if_false}, {if_true}, {printer.broadcast(sources[2], BOOL, LESS_THAN)})"
    if op is ops.MATRIX_TIMES or op is ops.TIMES_MATRIX:
        value.precedence = PRODUCT
        matrix = matrix_operand(printer, sources[1:])
        if op is ops.MATRIX_TIMES:
            return f"{matrix} * {printer.operand(sources[0], F32, UNARY)}"
        return f"{printer.operand(sources[0], F32, PRODUCT)} * {matrix}"
    if op is ops.BLEND:
        value.precedence = SUM
        return blend_expression(printer, value)
    if op is ops.COPY and value.type == BOOL:
        value.precedence = LOOSE
        return printer.operand(sources[0], BOOL, LESS_THAN)
    if op is ops.MATRIX:
        return matrix_operand(printer, sources)
    if op is ops.COLUMN:
        return f"{printer.operand(sources[0], U32, ATOM)}[{bits_of(sources[1])}]"
    if op is ops.COMPOSE and is_one_vector(sources[0]):
        # An idiom has made its parts one value, which needs no constructor around it.
        value.precedence = ir.value(sources[0]).precedence
        return printer.operand(sources[0], F32, LESS_THAN)
    if op is ops.MIX or op is ops.LERP:
        return _mix(printer, value)
    if op is ops.AND or op is ops.OR:
        return _logic(printer, value)
    if (op is ops.NOT and value.type == BOOL) or (
        op is ops.IS_ZERO and ir.value(sources[0]).type == BOOL
    ):
        text = opposite_condition(printer, sources[0])
        value.precedence = LESS_THAN if text else UNARY
        return text or "!" + printer.operand(sources[0], BOOL, ATOM)
    if op is ops.IS_ZERO:
        type = integer_type(ir, sources)
        value.precedence = LOOSE
        return f"{printer.operand(sources[0], type, SUM)} == {zero(type, value.width)}"
    if op is ops.INEG and value.type == U32:  # WGSL has no unary minus for u32
        value.precedence = SUM
        return "0u - " + printer.operand(sources[0], U32, PRODUCT)
    return ""


def _mix(printer: Printer, value: Value) -> str:
    """Writes `mix` or `lerp`.

    Our own functions cannot be overloaded, so `lerp_each` is the one that takes a vector weight.
    """
    start, end, weight = value.sources[0], value.sources[1], value.sources[2]
    name = "mix"
    if value.op is ops.LERP:
        name = printer.helper("lerp" if is_splat(weight) else "lerp_each", value.width)
    ends = f"{printer.operand(start, F32)}, {printer.operand(end, F32)}"
    return f"{name}({ends}, {printer.broadcast(weight, F32, LESS_THAN)})"


def _logic(printer: Printer, value: Value) -> str:
    """Writes `and` or `or`. WGSL allows a run of one without parentheses, but not a mix of both."""
    operator = "&" if value.op is ops.AND else "|"
    is_condition = value.short_circuits
    parts: list[str] = []
    for lanes in value.sources:
        inner = printer.ir.value(lanes)
        limit: i64 = UNARY
        if inner.is_inline and inner.type == value.type and lanes == inner.lanes:
            if inner.op is value.op or (is_condition and inner.op.is_comparison):
                limit = LESS_THAN
        elif is_condition and inner.type != BOOL and inner.op is not ops.CONSTANT:
            limit = LOOSE  # it is compared with 0
        printer.is_in_mask = is_constant(lanes)
        parts.append(printer.operand(lanes, value.type, limit))
    printer.is_in_mask = False
    value.precedence = LOOSE
    if printer.ir.op(value.sources[1]) is value.op:  # FXC puts the earlier part of a run second
        parts.reverse()
    return f"{parts[0]} {operator * 2 if is_condition else operator} {parts[1]}"


def opposite_condition(printer: Printer, lanes: Lanes) -> str:
    """The test for when this condition does not hold, or nothing if that would need a `!`."""
    value = printer.ir.value(lanes)
    if not (value.is_inline and lanes == value.lanes):
        return ""
    if value.op.opposite:
        return fill(
            printer, value, template_for(value, spelling_of(ops.BY_NAME[value.op.opposite]))
        )
    if value.op is ops.IS_ZERO or (value.op is ops.NOT and value.type == BOOL):
        return printer.operand(value.sources[0], BOOL, LESS_THAN)
    return ""


def template_for(value: Value, spelling: Spelling) -> Template:
    if value.type != BOOL:
        return spelling.template
    return (
        spelling.mirrored
        if value.op.is_comparison and is_constant(value.sources[0])
        else spelling.boolean
    )


def fill(printer: Printer, value: Value, template: Template) -> str:
    """Nearly every template has three steps at most, and then one string is all that is made."""
    steps = template.steps
    count = len(steps)
    prefix, first = steps[0].prefix, _part(printer, value, template, steps[0])
    if count == 1:
        return f"{prefix}{first}{template.suffix}"
    between, second = steps[1].prefix, _part(printer, value, template, steps[1])
    if count == 2:
        if not (prefix or template.suffix):  # the usual `a + b`
            return f"{first}{between}{second}"
        return f"{prefix}{first}{between}{second}{template.suffix}"
    last = _part(printer, value, template, steps[2])
    if count > 3:
        for step in steps[3:]:
            last += step.prefix + _part(printer, value, template, step)
    return f"{prefix}{first}{between}{second}{steps[2].prefix}{last}{template.suffix}"


def _part(printer: Printer, value: Value, template: Template, step: Step) -> str:
    if step.source == RESULT_TYPE:
        return (
            type_name(U32, value.width)
            if value.type == BOOL
            else type_name(value.type, value.width)
        )
    if step.source == HELPER:
        return printer.helper(step.helper, value.width)
    type = value.op.sources[step.source]
    if type == SAME:
        type = value.type
    elif type == EITHER_SIGN:
        type = integer_type(printer.ir, value.sources)
    lanes = value.sources[step.source]
    if template.broadcasts and value.width > 1 and (step.source or not _is_all_splats(value)):
        return printer.broadcast(lanes, type, step.limit)
    return printer.operand(lanes, type, step.limit)


def _is_all_splats(value: Value) -> bool:
    """Whether every source is a splat. One must then stay a vector, or the result is a scalar."""
    for lanes in value.sources:
        if not is_splat(lanes):
            return False
    return True


def integer_type(ir: Arena, sources: Sources) -> i64:
    """Returns the type that avoids a cast, for an operation that takes either i32 or u32."""
    for lanes in sources:
        while lanes:
            if (type := ir.value(lanes).type) == I32 or type == U32:
                return type
            lanes = ir.after_run(lanes)
    return U32
