"""How an element of a buffer or an array is reached, wherever the layout has put it."""

from typing import Final

from librt.strings import StringWriter
from mypy_extensions import i64

from dxbc2wgsl.datatypes import U32, Array, DataType, Numeric, Struct, vector_of
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir.module import HOST, INSTANCE_WORDS
from dxbc2wgsl.layout.declared import DeclaredMemory, DeclaredResource
from dxbc2wgsl.layout.variables import BoundVariable
from dxbc2wgsl.webgpu.limits import CONSTRUCTOR_ELEMENTS
from dxbc2wgsl.wgsl.types import function_text, literal, spell_type, type_name

GROUP: Final = "d3d_group"  # a private variable: the workgroup's number in the dispatch


def element_of(declared: DeclaredResource, index: str) -> str:
    name = declared.name
    if declared.host_range:
        return f"{name}({index})"
    if isinstance(declared, DeclaredMemory):
        if declared.memory.address_space is spaces.WORKGROUP and declared.is_in_storage:
            return f"d3d_groupshared[{GROUP}].{name}[{index}]"
        if chunk := _chunk_length(declared):
            return f"{name}[({index}) / {chunk}u][({index}) % {chunk}u]"
    return f"{name}[{index}]"


def bound_length(declared: DeclaredResource) -> str:
    """Returns an expression for the number of elements in a buffer whose size the host decides."""
    if declared.host_range:
        return f"({HOST}.{declared.host_range[1]} / {declared.element_bytes}u)"
    return f"arrayLength(&{declared.name})"


def part_function(shared: BoundVariable, part: BoundVariable) -> str:
    """Returns the function that reads one element of a buffer that shares a binding."""
    declared, type = part.declared, part.type
    assert declared is not None and isinstance(type, Array)
    start = f"{HOST}.{declared.host_range[0]} / 4u + i * {declared.element_bytes // 4}u"
    return (
        f"fn {part.wgsl_name}(i: u32) -> {spell_type(type.element)} {{\n  let j = {start};\n"
        f"  return {_from_words(shared.wgsl_name, type.element, 0)};\n}}"
    )


def instances_function(label: str, words: int) -> str:
    """Returns the function that reads a word of a class instance from the host values."""
    count, word = words // INSTANCE_WORDS, f"{HOST}.{label}[at / 4u][at % 4u]"
    body = [
        f"let at = {INSTANCE_WORDS}u * min(i, {count - 1}u) + j;",
        f"return select(0u, {word}, i < {count}u);",
    ]
    return function_text(f"fn d3d_{label}(i: u32, j: u32) -> u32", body)


def _from_words(words: str, type: DataType, first: int) -> str:
    if isinstance(type, Numeric) and type.vectors == 1:
        text = ", ".join([f"{words}[j + {first + at}u]" for at in range(type.words)])
        text = text if type.words == 1 else f"{type_name(U32, type.words)}({text})"
        return text if type.type == U32 else f"bitcast<{spell_type(type)}>({text})"
    if isinstance(type, Numeric):
        column = vector_of(type.type, type.words)
        parts = [_from_words(words, column, first + at * type.words) for at in range(type.vectors)]
    elif isinstance(type, Array):  # of scalars
        parts = [_from_words(words, type.element, first + at) for at in range(type.count)]
    else:
        assert isinstance(type, Struct)
        parts = [_from_words(words, each.type, first + each.offset // 4) for each in type.members]
    return f"{spell_type(type)}({', '.join(parts)})"


def _chunk_length(declared: DeclaredMemory) -> int:
    """Returns the length of the pieces of a table too long for one constructor, or else 0."""
    memory = declared.memory
    if (
        memory.address_space is not spaces.TABLE
        or declared.is_in_storage
        or memory.length <= CONSTRUCTOR_ELEMENTS
    ):
        return 0
    # The count of chunks is a power of two, so that padding never takes a table of 4,096 rows or
    # fewer past Dawn's 64 KB.
    length: int = memory.length
    chunks = 1 << (length // CONSTRUCTOR_ELEMENTS).bit_length()
    return -(-length // chunks)


def table_declaration(table: DeclaredMemory) -> str:
    type, width = table.fields[0].type, table.stride
    row = type_name(type, width)
    starts = range(0, len(table.contents), width)
    rows = [_table_row(table.contents, start, width, type) for start in starts]
    if chunk := _chunk_length(table):
        rows += [row + "()"] * (-len(rows) % chunk)
        rows = [_array(row, rows[at : at + chunk]) for at in range(0, len(rows), chunk)]
        row = f"array<{row}, {chunk}>"
    keyword = "var<private>" if table.memory.is_variable_table() else "const"
    return f"{keyword} {table.name} = {_array(row, rows)};"


def _table_row(words: list[int], start: i64, width: i64, type: i64) -> str:
    if width == 1:
        return literal(words[start], type)
    if not any(words[at] for at in range(start, start + width)):
        return type_name(type, width) + "()"
    text, suffix = StringWriter(), "u" if type == U32 else "i"
    text.write(type_name(type, width))
    for at in range(start, start + width):
        text.write(", " if at > start else "(")
        text.write(literal(words[at], type).removesuffix(suffix))  # the row has the type
    text.write(")")
    return text.getvalue()


def _array(type: str, elements: list[str]) -> str:
    listed = ",\n  ".join(elements)
    return f"array<{type}, {len(elements)}>(\n  {listed},\n)"
