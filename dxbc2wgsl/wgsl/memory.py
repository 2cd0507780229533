"""Loads, stores and atomics."""

from dxbc2wgsl.datatypes import U32
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import is_constant, sources_of, width_of
from dxbc2wgsl.ir.memory import ANY_WORD, Access, Element, access_of
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.layout.declared import DeclaredMemory
from dxbc2wgsl.layout.elements import field_type
from dxbc2wgsl.wgsl.accessors import accessor, raw_store, structure_accessor, unit_vector
from dxbc2wgsl.wgsl.arrays import element_of
from dxbc2wgsl.wgsl.atomics import atomic_name, is_retried
from dxbc2wgsl.wgsl.elements import element_expression, part_expression
from dxbc2wgsl.wgsl.operands import Printer, zero
from dxbc2wgsl.wgsl.places import (
    Words,
    length_of,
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
    declared = printer.layout.of_memory(memory)
    if value.op is ops.ELEMENT:
        return _structure(printer, declared, value)
    if value.op is ops.LENGTH:
        if not memory.is_raw:
            return length_of(declared)
        value.precedence = PRODUCT
        return length_of(declared) + " * 4u"
    if value.op is ops.COUNT:
        old = f"{atomic_name(access.function)}(&{declared.counter_name}, 1u)"
        return old + " - 1u" if access.function == "sub" and value.uses else old

    if (
        memory.address_space is spaces.TABLE
        and declared.is_unit_table()
        and not declared.is_in_storage
    ):
        row = f"{unit_vector(printer)}({printer.operand(value.sources[0], U32)})"
        return row + ("." + "xyzw"[access.word :][: access.count] if access.count < 4 else "")
    words = Words(declared, access)
    is_clamped = _uses_spare(words)
    is_guarded = (access.checks_element or access.checks_word) and not is_clamped
    if is_guarded or is_retried(access.function):
        arguments = ", ".join([printer.operand(lanes, U32) for lanes in value.sources])
        return f"{accessor(printer, words, value.type)}({arguments})"
    is_repeated = access.count > 1 and not words.is_in_vector
    if is_repeated and not is_clamped:
        printer.pin(value.sources[0])
    element, word = _indices(printer, value, access)
    if value.op is ops.ATOMIC:
        operand = printer.operand(value.sources[1], U32)
        return f"{atomic_name(access.function)}(&{words.word(element, word, 0)}, {operand})"
    element = _or_spare(words, element)
    if is_repeated and is_clamped:
        element = printer.lines.let(element)
    return words.read(element, word, value.type)


def _part(printer: Printer, value: Value) -> str:
    """Returns the text of a part of an element.

    One that is more than a member access gets a `let` if it is used several times.
    """
    access, whole = access_of(value), value.sources[0]
    if access.memory.address_space is spaces.UNIFORM:
        text = part_expression(printer, value)
    else:
        words = Words(printer.layout.of_memory(access.memory), access)
        text = words.read(printer.operand(whole, U32), "", value.type)
    is_member = printer.ir.value(whole).is_inline or not text.endswith(")")
    return text if is_member or value.uses == 1 else printer.lines.let(text)


def _structure(printer: Printer, declared: DeclaredMemory, value: Value) -> str:
    """A whole element of a structured buffer."""
    index = printer.operand(value.sources[0], U32)
    if not access_of(value).checks_element:
        return element_of(declared, index)
    return f"{structure_accessor(printer, declared)}({index})"


def write_store(printer: Printer, value: Value) -> None:
    access = access_of(value)
    words = Words(printer.layout.of_memory(access.memory), access)
    field = words.field
    data = value.sources[1]
    if access.memory.is_raw and access.count > 1 and access.checks_element:
        arguments = f"{printer.operand(value.sources[0], U32)}, {printer.operand(data, field.type)}"
        printer.lines.add(f"{raw_store(printer, words)}({arguments});")
        return
    is_one_statement = access.count == 1 or (words.is_in_vector and access.count == field.width)
    if access.checks_element or not is_one_statement:
        printer.pin(value.sources[0])
    if access.checks_word:
        printer.pin(value.sources[-1])
    if not is_one_statement:
        printer.pin(data)
    element, word = _indices(printer, value, access)
    guard = words.guard(element, word)
    element = _or_spare(words, element)
    texts: list[str] = []
    for lanes in sources_of(data) if is_one_statement else printer.ir.each(data):
        text = printer.operand(lanes, field.type)
        if _uses_spare(words):
            text = f"select({zero(field.type, width_of(lanes))}, {text}, {guard})"
        texts.append(text)
    if access.count == 1 or access.count != field.width or field.is_atomic:
        statements = [words.store(element, word, at, texts[at]) for at in range(access.count)]
    elif is_one_statement:
        statements = [f"{words.whole_field(element)} = {texts[0]};"]
    else:
        array = f"{spell_type(field_type(field))}({', '.join(texts)})"
        statements = [f"{words.whole_field(element)} = {array};"]
    if guard and not _uses_spare(words):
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


def _uses_spare(words: Words) -> bool:
    """Whether an index out of range is clamped to the array's spare element.

    An atomic's is not, because it would change the spare element, which must stay 0.
    """
    access = words.access
    is_plain = not access.checks_word and not access.function
    return words.declared.has_spare and access.checks_element and is_plain


def _or_spare(words: Words, element: str) -> str:
    return f"min({element}, {words.access.memory.length}u)" if _uses_spare(words) else element
