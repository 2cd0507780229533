"""A raw buffer as an array of vectors, for a draw that binds a multiple of 16 bytes.

A raw buffer is declared as words, because an array of vectors would lose the last words of any
other size. Four accesses of a word are slower than one of a vector, so a bundle offers both forms.
"""

from collections.abc import Iterator
from typing import Any, Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import Lane, bits_of, is_constant
from dxbc2wgsl.ir.memory import access_of
from dxbc2wgsl.ir.nodes import Arena, Value
from dxbc2wgsl.wgsl.operands import cast, zero
from dxbc2wgsl.wgsl.templates import LESS_THAN
from dxbc2wgsl.wgsl.types import function_text, type_name

_MOST_STEPS: Final = 6  # how many operations are followed back from an address


def suits_vectors(ir: Arena, accesses: list[Value]) -> bool:
    """Whether each access has a function of its own to replace, and lies within one vector."""
    for value in accesses:
        access = access_of(value)
        if value.op not in (ops.LOAD, ops.STORE) or not access.checks_element:
            return False
        # Writing one component may rewrite the whole vector, and race with another thread.
        if value.op is ops.STORE and access.count < 4:
            return False
        if access.count > 1 and _zero_bits(ir, value.sources[0], _MOST_STEPS) < 2:
            return False
    return any(access_of(value).count > 1 for value in accesses)


def _zero_bits(ir: Arena, lane: Lane, steps: int) -> int:
    """How many of the lowest bits are certain to be 0."""
    if is_constant(lane):
        bits = int(bits_of(lane)) | 1 << 32
        return (bits & -bits).bit_length() - 1
    op = ir.op(lane)
    if not steps or op not in (ops.ISHL, ops.USHR, ops.IMUL, ops.IMAD, ops.IADD, ops.OR, ops.AND):
        return 0
    second = ir.source(lane, 1)
    a, b = (_zero_bits(ir, each, steps - 1) for each in (ir.source(lane, 0), second))
    if op is ops.ISHL or op is ops.USHR:
        shift = bits_of(second) & 31 if is_constant(second) else 0 if op is ops.ISHL else 31
        return a + shift if op is ops.ISHL else max(min(a, 32) - shift, 0)
    if op is ops.IMAD:
        return min(a + b, _zero_bits(ir, ir.source(lane, 2), steps - 1))
    return a + b if op is ops.IMUL else max(a, b) if op is ops.AND else min(a, b)


def load_placeholder(count: int, type: int) -> str:
    return "load_" + type_name(type, count)


def cases(
    held: int, buffer_type: str, loads: tuple[tuple[int, int], ...], is_stored: bool
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields the case that uses vectors.

    `loads` has the word count and type of each kind of load.
    """
    vector, guard = type_name(held, 4), "i / 4u < arrayLength(&${name})"
    space = "storage, read_write" if buffer_type == "storage" else "storage"
    texts = [f"@group(${{group}}) @binding(${{binding}}) var<{space}> ${{name}}: array<{vector}>;"]
    for count, type in loads:
        words = "${name}[i / 4u]" + {1: "[i % 4u]", 2: ".xy", 3: ".xyz", 4: ""}[count]
        found = words if type == held else cast(words, held, type, count, LESS_THAN)
        head = f"fn ${{{load_placeholder(count, type)}}}(i: u32) -> {type_name(type, count)}"
        body = [f"if {guard} {{ return {found}; }}", f"return {zero(type, count)};"]
        texts.append(function_text(head, body))
    if is_stored:
        body = [f"if {guard} {{ ${{name}}[i / 4u] = value; }}"]
        texts.append(function_text(f"fn ${{store}}(i: u32, value: {vector})", body))
    layout = {"buffer": {"type": buffer_type, "minBindingSize": 16}}
    yield "vectors", {"declare": texts, "layout": layout}
