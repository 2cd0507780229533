"""Reads an element of a structured buffer once, where a block reads several of its fields.

One guard then serves them all, and a matrix keeps its name. Drivers drop the fields that are never
used. A buffer that may be written is left alone, as its other fields may be another thread's.
It needs `entry.accesses`.

    a = load [t0 word 0] i; b = load [t0 word 4] i
    ->  e = element [t0] i; a = part [word 0] e; b = part [word 4] e
"""

from typing import Final

from librt.vecs import extend

from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.lanes import Lane, Lanes, is_one_vector, sources_of, width_of
from dxbc2wgsl.ir.memory import ANY_WORD, Access, Memory, access_of, part_access
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Arena, Value, lane_of

_MOST_WORDS: Final = 64  # the longest element to read whole, in case a driver does copy it all


def read_whole_structures(entry: EntryPoint) -> None:
    groups: dict[tuple[int, Memory, Lane], list[Value]] = {}
    unfit: set[Memory] = set()  # those whose elements are arrays of words
    for value in entry.accesses:
        if value.op is ops.LOAD:
            memory = access_of(value).memory
            if access_of(value).word == ANY_WORD:
                unfit.add(memory)
            elif (
                memory.address_space is spaces.READ_ONLY
                and len(memory.fields) > 1
                and memory.stride <= _MOST_WORDS
            ):
                groups.setdefault((value.block, memory, value.sources[0]), []).append(value)
    if not groups:
        return
    builder = Builder(entry)
    elements: dict[Value, Value] = {}  # keyed by the first load that each serves
    for (block, memory, _), loads in groups.items():
        if len(loads) > 1 and memory not in unfit:
            builder.block = entry.blocks[block]
            elements[loads[0]] = _share_element(builder, memory, loads)
    for block in {load.block for load in elements}:
        values, entry.blocks[block].values = entry.blocks[block].values, []
        for value in values:
            if value.op is ops.MATRIX_TIMES or value.op is ops.TIMES_MATRIX:
                untranspose(entry, value)
            entry.blocks[block].values += [elements[value], value] if value in elements else [value]
    entry.has_stale_uses = bool(elements)


def _share_element(builder: Builder, memory: Memory, loads: list[Value]) -> Value:
    """Makes one read of the whole element, and turns the loads into parts of it."""
    builder.origin = loads[0].origin
    element = builder.make(ops.ELEMENT, loads[0].sources, 1)
    whole = element.detail = Access(memory, 0, 0)
    whole.checks_element = access_of(loads[0]).checks_element
    builder.entry.operations.add(ops.PART)
    for load in loads:
        word, count = access_of(load).word, access_of(load).count
        field = memory.field_at(word)
        is_column = field.columns and field.word == word and field.width == count
        load.detail = part_access(memory, word, count, field.column if is_column else -1)
        load.op, load.sources = ops.PART, sources_of(lane_of(element))
    return element


def untranspose(entry: EntryPoint, product: Value) -> None:
    """Undoes a transpose that FXC made with `mov`s, by multiplying from the other side instead."""
    ir, columns = entry.ir, product.sources[1:]
    rows = [
        ir.gather([uncomposed(ir, ir.lane(column, at)) for column in columns])
        for at in range(width_of(columns[0]))
    ]
    first = ir.value(rows[0])
    if _is_member(first) and all(_is_vector_of(ir, row, first.sources[0]) for row in rows):
        product.op = ops.MATRIX_TIMES if product.op is ops.TIMES_MATRIX else ops.TIMES_MATRIX
        product.sources = extend(product.sources[:1], rows)
        entry.operations.add(product.op)


def uncomposed(ir: Arena, lane: Lane) -> Lane:
    return ir.source(lane, 0) if ir.op(lane) is ops.COMPOSE else lane


def _is_member(value: Value) -> bool:
    return value.op is ops.PART or value.op is ops.COLUMN


def _is_vector_of(ir: Arena, lanes: Lanes, whole: Lane) -> bool:
    part = ir.value(lanes)
    return _is_member(part) and part.sources[0] == whole and is_one_vector(lanes)
