"""Loads, stores and atomics. A guarded load or atomic is a call to a function made for it."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import ANY_WORD, Access, Memory, access_of
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.types import F32, U32
from dxbc2wgsl.wgsl.arrays import bound_length, element_of
from dxbc2wgsl.wgsl.atomics import atomic_name, atomic_statements, is_retried
from dxbc2wgsl.wgsl.elements import element_expression
from dxbc2wgsl.wgsl.operands import Printer, cast, zero
from dxbc2wgsl.wgsl.templates import LESS_THAN, PRODUCT, SUM
from dxbc2wgsl.wgsl.types import type_name


def memory_expression(printer: Printer, value: Value) -> str:
    """Also sets the value's precedence."""
    access = access_of(value)
    memory = access.memory
    if value.op is ops.ELEMENT or value.op is ops.PART:
        return element_expression(printer, value)
    if value.op is ops.LENGTH:
        if not memory.is_raw:
            return _length(memory)
        printer.precedences[value.number] = PRODUCT
        return _length(memory) + " * 4u"
    if value.op is ops.COUNT:
        old = f"{atomic_name(access.function)}(&{memory.counter_name}, 1u)"
        return old + " - 1u" if access.function == "sub" and value.uses else old

    is_clamped = _uses_spare(access)
    is_guarded = (access.checks_element or access.checks_word) and not is_clamped
    if is_guarded or is_retried(access.function):
        arguments = ", ".join([printer.operand(lanes, U32) for lanes in value.sources])
        return f"{_accessor(printer, access, value.type)}({arguments})"
    is_repeated = access.count > 1 and not _is_in_vector(access)
    if is_repeated and not is_clamped:
        printer.pin(value.sources[0])
    element, word = _indices(printer, value, access)
    if value.op is ops.ATOMIC:
        operand = printer.operand(value.sources[1], U32)
        return f"{atomic_name(access.function)}(&{_place(access, element, word, 0)}, {operand})"
    element = _or_spare(access, element)
    if is_repeated and is_clamped:
        element = printer.lines.let(element)
    return _read(access, element, word, value.type)


def write_store(printer: Printer, value: Value) -> None:
    access = access_of(value)
    field = access.memory.field_at(access.word)
    data = value.sources[1]
    is_one_statement = access.count == 1 or (_is_in_vector(access) and access.count == field.width)
    if access.checks_element or not is_one_statement:
        printer.pin(value.sources[0])
    if access.checks_word:
        printer.pin(value.sources[-1])
    if not is_one_statement:
        printer.pin(data)
    element, word = _indices(printer, value, access)
    guard = _guard(access, element, word)
    element = _or_spare(access, element)
    statements = []
    for at in range(1 if is_one_statement else access.count):
        place = (
            _place(access, element, word, at)
            if access.count == 1 or not is_one_statement
            else _field(access, element)
        )
        text = printer.operand(data if is_one_statement else data[at : at + 1], field.type)
        if _uses_spare(access):
            nothing = zero(field.type, access.count if is_one_statement else 1)
            text = f"select({nothing}, {text}, {guard})"
        statements.append(
            f"atomicStore(&{place}, {text});" if field.is_atomic else f"{place} = {text};"
        )
    if guard and not _uses_spare(access):
        printer.lines.add_guarded(guard, statements)
    else:
        printer.lines.add_all(statements)


def _indices(printer: Printer, value: Value, access: Access) -> tuple[str, str]:
    is_summed = access.memory.is_raw and access.count > 1
    element = printer.operand(value.sources[0], U32, SUM if is_summed else LESS_THAN)
    if access.word != ANY_WORD:
        return element, ""
    return element, printer.operand(value.sources[-1], U32, LESS_THAN)


def _length(memory: Memory) -> str:
    return f"{memory.length}u" if memory.length else bound_length(memory)


def _guard(access: Access, element: str, word: str) -> str:
    tests = []
    if access.checks_element:
        tests.append(f"{element} < {_length(access.memory)}")
    if access.checks_word:
        tests.append(f"{word} < {access.memory.stride}u")
    return " && ".join(tests)


def _uses_spare(access: Access) -> bool:
    """Whether a stray index goes to the spare element. An atomic's may not, as it writes."""
    is_plain = not access.checks_word and not access.function
    return access.memory.has_spare and access.checks_element and is_plain


def _or_spare(access: Access, element: str) -> str:
    return f"min({element}, {access.memory.length}u)" if _uses_spare(access) else element


def _is_in_vector(access: Access) -> bool:
    field = access.memory.field_at(access.word)
    return field.width > 1 and not field.is_array


def _field(access: Access, element: str) -> str:
    member = access.memory.field_at(access.word).member
    return element_of(access.memory, element) + ("." + member if member else "")


def _place(access: Access, element: str, word: str, at: int) -> str:
    """The access's word number `at`."""
    if access.memory.is_raw:
        return _field(access, f"{element} + {at}u" if at else element)
    field = access.memory.field_at(access.word)
    inside = access.word - field.word + at
    if field.is_array:
        return f"{_field(access, element)}[{word or inside}]"
    return _field(access, element) + ("." + "xyzw"[inside] if field.width > 1 else "")


def _read(access: Access, element: str, word: str, type: int) -> str:
    held = access.memory.field_at(access.word).type
    text = _read_as_held(access, element, word)
    return text if held == type else cast(text, held, type, access.count, LESS_THAN)


def _read_as_held(access: Access, element: str, word: str) -> str:
    field = access.memory.field_at(access.word)
    if _is_in_vector(access):
        swizzle = "xyzw"[access.word - field.word :][: access.count]
        return _field(access, element) + ("." + swizzle if access.count < field.width else "")
    words = [_place(access, element, word, at) for at in range(access.count)]
    if field.is_atomic:
        words = [f"atomicLoad(&{place})" for place in words]
    return _gathered(field.type, words)


def _gathered(type: int, words: list[str]) -> str:
    return words[0] if len(words) == 1 else f"{type_name(type, len(words))}({', '.join(words)})"


def _accessor(printer: Printer, access: Access, result: int) -> str:
    """naga takes no pointer to a buffer as a parameter, so each resource has its own functions."""
    memory = access.memory
    guard = _guard(access, "i", "j")
    key = f"{memory.wgsl_name} {access.describe()} {guard} {result}"
    name = printer.accessors.get(key)
    if name is None:
        is_cast = result == F32 and memory.field_at(access.word).type != F32
        wish = f"{memory.wgsl_name}{'_float' if is_cast else ''}_{_purpose(access)}"
        printer.accessors[key] = name = printer.names.claim(wish)
        parameters = ["i"]
        if access.function:
            parameters += ["value", "expected"] if "compare" in access.function else ["value"]
        if access.word == ANY_WORD:
            parameters.append("j")
        signature = ", ".join([parameter + ": u32" for parameter in parameters])
        body = "\n  ".join(_accessor_body(printer, access, guard, result))
        printer.functions[name] = (
            f"fn {name}({signature}) -> {type_name(result, access.count)} {{\n  {body}\n}}"
        )
    return name


def _purpose(access: Access) -> str:
    field = access.memory.field_at(access.word)
    purpose = field.member or ("" if access.function else "at")
    if access.memory.is_raw and access.count > 1:
        purpose += str(access.count)
    elif access.word != ANY_WORD and access.count < field.width <= 4:
        purpose += "_" + "xyzw"[access.word - field.word :][: access.count]
    return f"{purpose}_{access.function and atomic_name(access.function)}".strip("_")


def _accessor_body(printer: Printer, access: Access, guard: str, result: int) -> list[str]:
    word = "j" if access.word == ANY_WORD else ""
    if access.function:
        body = atomic_statements(printer, access.function, "&" + _place(access, "i", word, 0))
    elif access.memory.is_raw and access.count > 1:  # each word is checked by itself
        single = _accessor(printer, Access(access.memory, 0, 1), result)
        words = [f"{single}(i + {at}u)" if at else f"{single}(i)" for at in range(access.count)]
        return [f"return {_gathered(result, words)};"]
    elif access.count == 1 and not access.memory.length and not access.checks_word:
        # Without a branch, loads can overlap. For a vector or a uniform, a branch is as fast.
        nearest = _read(access, "min(i, length - 1u)", word, result)
        return [
            f"let length = {_length(access.memory)};",
            f"return select({zero(result, 1)}, {nearest}, i < length);",
        ]
    elif access.memory.length and access.memory.letter != "b" and not access.checks_word:
        # NVIDIA's driver drops a branch on `i < 4u` inside the shader's own `if i32(i) < 4`.
        nearest = _read(access, f"min(i, {access.memory.length - 1}u)", word, result)
        return [f"return select({zero(result, access.count)}, {nearest}, {guard});"]
    else:
        body = [f"return {_read(access, 'i', word, result)};"]
    if not guard:
        return body
    if len(body) == 1:
        return [f"if {guard} {{ {body[0]} }}", f"return {zero(result, access.count)};"]
    return [f"if !({guard}) {{ return 0u; }}", *body]
