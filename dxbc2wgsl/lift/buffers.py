"""Raw and structured buffers, groupshared memory, atomics, counters and barriers."""

from librt.vecs import append
from mypy_extensions import i64

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import (
    NO_SOURCES,
    ZERO,
    Lane,
    constant,
    mask_of,
    select_components,
    sources_of,
    width_of,
)
from dxbc2wgsl.ir.lookups import query
from dxbc2wgsl.ir.memory import Access, Memory
from dxbc2wgsl.ir.nodes import Barrier
from dxbc2wgsl.ir.simplify import ONES
from dxbc2wgsl.lift.accesses import load_words, locate, store_words, word_of
from dxbc2wgsl.lift.builder import Lifter
from dxbc2wgsl.lift.operands import read, write, write_each
from dxbc2wgsl.lift.textures import lift_update, texture_of, wrong_dimension


def lift_buffer(builder: Lifter, instruction: Instruction) -> None:
    opcode, operands = instruction.opcode, instruction.operands
    if len(operands) == 2:
        _length(builder, instruction)
    elif opcode.destinations == "r":
        memory = _memory(builder, operands[0], len(operands) == 3)
        element, word = _address(builder, memory, operands, 1)
        data = read(builder, operands[-1], operands[0].mask, F32)
        store_words(builder, memory, element, word, operands[0].mask, data)
    else:
        memory = _memory(builder, operands[-1], len(operands) == opcode.results + 2)
        element, word = _address(builder, memory, operands, opcode.results)
        swizzle = select_components(operands[0].mask, operands[-1].order)
        words = load_words(builder, memory, element, word, mask_of(swizzle))
        write(builder, operands[0], builder.ir.pick(words, swizzle))
        if opcode.results == 2:  # every tile is resident
            write_each(builder, operands[1], constant(ONES))


def _memory(builder: Lifter, operand: Operand, is_raw: bool) -> Memory:
    memory = builder.resources.find(operand, builder.origin)
    if not isinstance(memory, Memory) or memory.is_raw != is_raw:
        kind = "raw" if is_raw else "structured"
        raise builder.malformed("bad-operand", f"{memory.label} was not declared as {kind}")
    return memory


def _address(
    builder: Lifter, memory: Memory, operands: list[Operand], first: i64
) -> tuple[Lane, Lane]:
    address = read(builder, operands[first], 1, U32)
    if not memory.is_raw:
        return address, word_of(builder, read(builder, operands[first + 1], 1, U32))
    return word_of(builder, address), ZERO


def _length(builder: Lifter, instruction: Instruction) -> None:
    destination, source = instruction.operands
    resource = builder.resources.find(source, builder.origin)
    if isinstance(resource, Memory):
        write_each(
            builder, destination, builder.emit(ops.LENGTH, NO_SOURCES, 1, Access(resource, 0, 0))
        )
        return
    texture = texture_of(builder, source)
    if not texture.dimension.is_buffer:
        raise wrong_dimension(builder, texture)
    write_each(builder, destination, query(builder, ops.QUERY_ELEMENTS, texture))


def lift_atomic(builder: Lifter, instruction: Instruction) -> None:
    ir, opcode, operands = builder.ir, instruction.opcode, instruction.operands
    target = opcode.results - 1
    memory = builder.resources.find(operands[target], builder.origin)
    if not opcode.sources:
        counter = Access(_memory(builder, operands[target], False), 0, 0)
        counter.function = opcode.operations[0]
        write_each(builder, operands[0], builder.emit(ops.COUNT, NO_SOURCES, 1, counter))
        return
    if not isinstance(memory, Memory):
        lift_update(builder, instruction, texture_of(builder, operands[target]))
        return
    address = read(builder, operands[target + 1], 0b1 if memory.is_raw else 0b11, U32)
    word = word_of(builder, ir.lane(address, width_of(address) - 1))
    element, word = (word, ZERO) if memory.is_raw else (ir.first(address), word)
    access, element, word = locate(builder, memory, element, word, 0, 1)
    old = ZERO
    if access is not None:
        access.function = opcode.operations[0]
        # The new value, then what a compare-exchange expects.
        sources = sources_of(element)
        for operand in operands[: target + 1 : -1]:
            sources = append(sources, read(builder, operand, 1, U32))
        old = builder.emit(ops.ATOMIC, append(sources, word) if word else sources, 1, access)
    if target:
        write_each(builder, operands[0], old)


def lift_sync(builder: Lifter, instruction: Instruction) -> None:
    barrier = Barrier(
        instruction.waits(), instruction.orders_groupshared(), instruction.orders_uavs()
    )
    if barrier.waits and builder.entry.source_stage != "compute":
        raise builder.malformed("wrong-stage", "only a compute shader can wait for its group")
    builder.emit(ops.BARRIER, NO_SOURCES, 0, barrier)
