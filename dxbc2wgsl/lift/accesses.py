"""Turns a masked read or write of up to four words into accesses that each lie in one field."""

from typing import Final

from mypy_extensions import i64

from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    ZERO,
    Lane,
    Lanes,
    bits_of,
    component_at,
    constant,
    is_constant,
    repeat,
    select_components,
    sources_of,
    width_of,
)
from dxbc2wgsl.ir.memory import ANY_WORD, Access, Memory
from dxbc2wgsl.lift.builder import Lifter

_WORD_SHIFT: Final = 2
_MOST_WORDS: Final = 1 << 30  # in a Direct3D buffer, whose size in bytes has 32 bits


def word_of(builder: Lifter, byte_address: Lane) -> Lane:
    return simplify.compute(builder, ops.USHR, byte_address, constant(_WORD_SHIFT))


def locate(
    builder: Lifter, memory: Memory, element: Lane, word: Lane, skip: i64, most: i64
) -> tuple[Access | None, Lane, Lane]:
    """The access for 1 to `most` words, `skip` words in, with its element and its dynamic word.

    There is no access if it is known to be out of range, where a load gives 0 and a store does
    nothing.
    """
    count = most
    fixed_word: i64 = 0
    if memory.is_raw:
        element = simplify.add(builder, element, constant(skip))
        if memory.length:
            count = 1
    elif is_constant(word):
        fixed_word = bits_of(word) + skip
        if fixed_word >= memory.stride:
            return None, NO_LANES, NO_LANES
        field = memory.field_at(fixed_word)
        count = min(most, field.word + field.width - fixed_word)
    else:
        fixed_word, count = ANY_WORD, 1
    access = Access(memory, fixed_word, count)
    if is_constant(element):
        number = bits_of(element)
        if 0 < memory.length <= number or number * memory.stride >= _MOST_WORDS:
            return None, NO_LANES, NO_LANES
        # WebGPU binds no buffer that is shorter than one element.
        is_first = number == 0 and (count == 1 or not memory.is_raw)
        access.checks_element = not (memory.length or is_first)
    if not builder.module.has_guards:
        access.checks_element = access.checks_word = False
    if fixed_word == ANY_WORD:
        return access, element, simplify.add(builder, word, constant(skip))
    return access, element, NO_LANES


def load_words(builder: Lifter, memory: Memory, element: Lane, word: Lane, mask: i64) -> Lanes:
    """Lanes from the first word on, as far as `mask` goes. Only those in `mask` are read."""
    ir, lanes = builder.ir, NO_LANES
    if memory.address_space is spaces.TABLE and (is_constant(element) or not memory.length):
        first = 4 * bits_of(element)
        row = ir.gather([constant(bits) for bits in memory.contents[first : first + 4]])
        return row or repeat(ZERO, 4)
    end = _end_of(mask)
    while (at := width_of(lanes)) < end:
        loaded = ZERO
        if mask >> at & 1:
            access, index, inside = locate(builder, memory, element, word, at, end - at)
            if access is not None:
                loaded = builder.emit(ops.LOAD, sources_of(index, inside), access.count, access)
        lanes = ir.join(lanes, loaded)
    return lanes


def _end_of(mask: i64) -> i64:
    end: i64 = 0
    while mask >> end:
        end += 1
    return end


def store_words(
    builder: Lifter, memory: Memory, element: Lane, word: Lane, mask: i64, lanes: Lanes
) -> None:
    """Stores to the words in `mask`. `lanes` has one lane for each bit of the mask."""
    components = select_components(mask)
    done: i64 = 0
    while done < width_of(components):
        at = component_at(components, done)
        adjacent: i64 = 1
        while mask >> (at + adjacent) & 1:
            adjacent += 1
        access, index, inside = locate(builder, memory, element, word, at, adjacent)
        if access is None:
            done += 1
            continue
        data = builder.ir.part(lanes, done, done + access.count)
        builder.emit(ops.STORE, sources_of(index, data, inside), 0, access)
        done += access.count
