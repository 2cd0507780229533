"""Loads, stores and atomics."""

from dxbc2wgsl.datatypes import U32
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import is_constant, sources_of, width_of
from dxbc2wgsl.ir.memory import ANY_WORD, Access, Element, access_of
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.layout.elements import field_type
from dxbc2wgsl.wgsl.accessors import accessor, raw_store, structure_accessor, unit_vector
from dxbc2wgsl.wgsl.arrays import element_of
from dxbc2wgsl.wgsl.atomics import atomic_name, is_retried
from dxbc2wgsl.wgsl.elements import element_expression, part_expression
from dxbc2wgsl.wgsl.operands import Printer, zero
from dxbc2wgsl.wgsl.places import (
    assignment,
    field_of,
    guard_of,
    is_in_vector,
    length_of,
    read_words,
    word_of,
)
from dxbc2wgsl.wgsl.templates import LESS_THAN, PRODUCT, SUM
from dxbc2wgsl.wgsl.types import spell_type


def memory_expression(printer: Printer, value: Value) -> str:
    """Returns the text of a load, an atomic or a query of memory, and sets its precedence."""
    access = access_of(value)
    memory = access.memory
    if value.op is ops.PART:
        return _part(printer, value)
    if isinstance(access, Element):
        return element_expression(printer, value)
    if value.op is ops.ELEMENT:
        return _structure(printer, value)
    if value.op is ops.LENGTH:
        if not memory.is_raw:
            return length_of(memory)
        value.precedence = PRODUCT
        return length_of(memory) + " * 4u"
    if value.op is ops.COUNT:
        old = f"{atomic_name(access.function)}(&{memory.counter_name}, 1u)"
        return old + " - 1u" if access.function == "sub" and value.uses else old

    if memory.address_space is spaces.TABLE and memory.is_unit_table() and not memory.is_in_storage:
        row = f"{unit_vector(printer)}({printer.operand(value.sources[0], U32)})"
        return row + ("." + "xyzw"[access.word :][: access.count] if access.count < 4 else "")
    is_clamped = _uses_spare(access)
    is_guarded = (access.checks_element or access.checks_word) and not is_clamped
    if is_guarded or is_retried(access.function):
        arguments = ", ".join([printer.operand(lanes, U32) for lanes in value.sources])
        return f"{accessor(printer, access, value.type)}({arguments})"
    is_repeated = access.count > 1 and not is_in_vector(access)
    if is_repeated and not is_clamped:
        printer.pin(value.sources[0])
    element, word = _indices(printer, value, access)
    if value.op is ops.ATOMIC:
        operand = printer.operand(value.sources[1], U32)
        return f"{atomic_name(access.function)}(&{word_of(access, element, word, 0)}, {operand})"
    element = _or_spare(access, element)
    if is_repeated and is_clamped:
        element = printer.lines.let(element)
    return read_words(access, element, word, value.type)


def _part(printer: Printer, value: Value) -> str:
    """Returns the text of a part of an element.

    One that is more than a member access gets a `let` if it is used several times.
    """
    access, whole = access_of(value), value.sources[0]
    if access.memory.address_space is spaces.UNIFORM:
        text = part_expression(printer, value)
    else:
        text = read_words(access, printer.operand(whole, U32), "", value.type)
    is_member = printer.ir.value(whole).is_inline or not text.endswith(")")
    return text if is_member or value.uses == 1 else printer.lines.let(text)


def _structure(printer: Printer, value: Value) -> str:
    """A whole element of a structured buffer."""
    memory, index = access_of(value).memory, printer.operand(value.sources[0], U32)
    if not access_of(value).checks_element:
        return element_of(memory, index)
    return f"{structure_accessor(printer, memory)}({index})"


def write_store(printer: Printer, value: Value) -> None:
    access = access_of(value)
    field = access.memory.field_at(access.word)
    data = value.sources[1]
    if access.memory.is_raw and access.count > 1 and access.checks_element:
        arguments = f"{printer.operand(value.sources[0], U32)}, {printer.operand(data, field.type)}"
        printer.lines.add(f"{raw_store(printer, access)}({arguments});")
        return
    is_one_statement = access.count == 1 or (is_in_vector(access) and access.count == field.width)
    if access.checks_element or not is_one_statement:
        printer.pin(value.sources[0])
    if access.checks_word:
        printer.pin(value.sources[-1])
    if not is_one_statement:
        printer.pin(data)
    element, word = _indices(printer, value, access)
    guard = guard_of(access, element, word)
    element = _or_spare(access, element)
    texts: list[str] = []
    for lanes in sources_of(data) if is_one_statement else printer.ir.each(data):
        text = printer.operand(lanes, field.type)
        if _uses_spare(access):
            text = f"select({zero(field.type, width_of(lanes))}, {text}, {guard})"
        texts.append(text)
    if access.count == 1 or access.count != field.width or field.is_atomic:
        places = [word_of(access, element, word, at) for at in range(access.count)]
        statements = [assignment(field, place, texts[at]) for at, place in enumerate(places)]
    elif is_one_statement:
        statements = [f"{field_of(access, element)} = {texts[0]};"]
    else:
        array = f"{spell_type(field_type(field))}({', '.join(texts)})"
        statements = [f"{field_of(access, element)} = {array};"]
    if guard and not _uses_spare(access):
        printer.lines.add_guarded(guard, statements)
    else:
        printer.lines.add_all(statements)


def _indices(printer: Printer, value: Value, access: Access) -> tuple[str, str]:
    is_summed = access.memory.is_raw and access.count > 1
    element = printer.operand(value.sources[0], U32, SUM if is_summed else LESS_THAN)
    if is_constant(value.sources[0]) and not access.checks_element:
        element = element.removesuffix("u")
    if access.word != ANY_WORD:
        return element, ""
    return element, printer.operand(value.sources[-1], U32, LESS_THAN)


def _uses_spare(access: Access) -> bool:
    """Whether an index out of range is clamped to the array's spare element.

    An atomic's is not, because it would change the spare element, which must stay 0.
    """
    is_plain = not access.checks_word and not access.function
    return access.memory.has_spare and access.checks_element and is_plain


def _or_spare(access: Access, element: str) -> str:
    return f"min({element}, {access.memory.length}u)" if _uses_spare(access) else element
