"""Turns a masked read or write of up to four words into accesses that each lie in one field."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify
from dxbc2wgsl.ir.memory import ANY_WORD, Access, Memory
from dxbc2wgsl.ir.nodes import COMPONENTS, Lane
from dxbc2wgsl.lift.builder import Lifter

_WORD_SHIFT: Final = 2
_MOST_WORDS: Final = 1 << 30  # in a Direct3D buffer, whose size in bytes has 32 bits


def word_of(builder: Lifter, byte_address: Lane) -> Lane:
    sources = [[byte_address], [builder.constant(_WORD_SHIFT)]]
    return simplify.compute(builder, ops.USHR, sources)[0]


def _is_fixed(lane: Lane) -> bool:
    return lane.value.op is ops.CONSTANT


def locate(
    builder: Lifter, memory: Memory, element: Lane, word: Lane, skip: int, most: int
) -> tuple[Access, list[list[Lane]]] | None:
    """An access of 1 to `most` words from `skip` words on, with its element and its dynamic word.

    None if it is known to be out of range, where a load gives 0 and a store does nothing.
    """
    count = most
    fixed_word = 0
    if memory.is_raw:
        element = simplify.add(builder, element, builder.constant(skip))
        if memory.length:
            count = 1
    elif _is_fixed(word):
        fixed_word = word.bits + skip
        if fixed_word >= memory.stride:
            return None
        field = memory.field_at(fixed_word)
        count = min(most, field.word + field.width - fixed_word)
    else:
        fixed_word, count = ANY_WORD, 1
    access = Access(memory, fixed_word, count)
    if _is_fixed(element):
        if 0 < memory.length <= element.bits or element.bits * memory.stride >= _MOST_WORDS:
            return None
        # WebGPU binds no buffer that is shorter than one element.
        is_first = element.bits == 0 and (count == 1 or not memory.is_raw)
        access.checks_element = not (memory.length or is_first)
    if not builder.entry.options.guards:
        access.checks_element = access.checks_word = False
    if fixed_word == ANY_WORD:
        return access, [[element], [simplify.add(builder, word, builder.constant(skip))]]
    return access, [[element]]


def load_words(builder: Lifter, memory: Memory, element: Lane, word: Lane, mask: int) -> list[Lane]:
    """Four lanes, of which those in `mask` are read."""
    lanes = [builder.zero] * 4
    if memory.letter == "icb" and (_is_fixed(element) or not memory.length):
        row = memory.contents[4 * element.bits : 4 * element.bits + 4]
        return [builder.constant(bits) for bits in row] or lanes
    at = 0
    while mask >> at:
        located = None
        if mask >> at & 1:
            located = locate(builder, memory, element, word, at, mask.bit_length() - at)
        if located is None:
            at += 1
            continue
        access, sources = located
        lanes[at : at + access.count] = builder.emit(ops.LOAD, sources, access.count, access)
        at += access.count
    return lanes


def store_words(
    builder: Lifter, memory: Memory, element: Lane, word: Lane, mask: int, lanes: list[Lane]
) -> None:
    """Takes one lane for each bit of `mask`."""
    components = COMPONENTS[mask]
    done = 0
    while done < len(components):
        at = components[done]
        adjacent = 1
        while mask >> (at + adjacent) & 1:
            adjacent += 1
        located = locate(builder, memory, element, word, at, adjacent)
        if located is None:
            done += 1
            continue
        access, sources = located
        sources.insert(1, lanes[done : done + access.count])
        builder.emit(ops.STORE, sources, 0, access)
        done += access.count
