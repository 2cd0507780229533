"""The words that an access names, and the test that they are in range."""

from dxbc2wgsl.ir.memory import Access, Field, Memory
from dxbc2wgsl.wgsl.arrays import bound_length, element_of
from dxbc2wgsl.wgsl.operands import cast
from dxbc2wgsl.wgsl.templates import LESS_THAN
from dxbc2wgsl.wgsl.types import type_name


def length_of(memory: Memory) -> str:
    return (memory.length_name or f"{memory.length}u") if memory.length else bound_length(memory)


def guard_of(access: Access, element: str, word: str) -> str:
    tests = []
    if access.checks_element:
        tests.append(f"{element} < {length_of(access.memory)}")
    if access.checks_word:
        tests.append(f"{word} < {access.memory.stride}u")
    return " && ".join(tests)


def is_in_vector(access: Access) -> bool:
    field = access.memory.field_at(access.word)
    return field.width > 1 and not field.is_array


def field_of(access: Access, element: str) -> str:
    """Returns the text of the accessed field.

    `element` is an index or, if the access is to a part, the text of the element already read.
    """
    whole = element if access.is_part else element_of(access.memory, element)
    return whole + access.memory.field_at(access.word).path()


def word_of(access: Access, element: str, word: str, at: int) -> str:
    """Returns the text for word number `at` of the access."""
    if access.memory.is_raw:
        return field_of(access, f"{element} + {at}u" if at else element)
    field = access.memory.field_at(access.word)
    inside = access.word - field.word + at
    if field.is_array:
        return f"{field_of(access, element)}[{word or inside}]"
    return field_of(access, element) + ("." + "xyzw"[inside] if field.width > 1 else "")


def read_words(access: Access, element: str, word: str, type: int) -> str:
    held = access.memory.field_at(access.word).type
    text = _read_as_held(access, element, word)
    return text if held == type else cast(text, held, type, access.count, LESS_THAN)


def _read_as_held(access: Access, element: str, word: str) -> str:
    field = access.memory.field_at(access.word)
    if is_in_vector(access):
        swizzle = "xyzw"[access.word - field.word :][: access.count]
        return field_of(access, element) + ("." + swizzle if access.count < field.width else "")
    words = [word_of(access, element, word, at) for at in range(access.count)]
    if field.is_atomic:
        words = [f"atomicLoad(&{place})" for place in words]
    return _gathered(field.type, words)


def _gathered(type: int, words: list[str]) -> str:
    return words[0] if len(words) == 1 else f"{type_name(type, len(words))}({', '.join(words)})"


def assignment(field: Field, place: str, text: str) -> str:
    return f"atomicStore(&{place}, {text});" if field.is_atomic else f"{place} = {text};"
