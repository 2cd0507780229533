"""Raw and structured buffers, groupshared memory, atomics, counters and barriers."""

from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lookups import query
from dxbc2wgsl.ir.memory import Access, Memory
from dxbc2wgsl.ir.nodes import COMPONENTS, Barrier, Lane
from dxbc2wgsl.ir.simplify import ONES
from dxbc2wgsl.ir.types import F32, U32
from dxbc2wgsl.lift.accesses import load_words, locate, store_words, word_of
from dxbc2wgsl.lift.builder import Lifter
from dxbc2wgsl.lift.operands import read, swizzled_mask, write
from dxbc2wgsl.lift.texels import lift_update
from dxbc2wgsl.lift.texture_operands import texture_of, wrong_dimension


def lift_buffer(builder: Lifter, instruction: Instruction) -> None:
    name = instruction.opcode.name
    operands = instruction.operands
    if name == "bufinfo":
        _length(builder, instruction)
    elif name.startswith("store"):
        memory = _memory(builder, operands[0], "raw" in name)
        element, word = _address(builder, memory, operands[1:-1])
        data = read(builder, operands[-1], operands[0].mask, F32)
        store_words(builder, memory, element, word, operands[0].mask, data)
    else:
        results = len(instruction.opcode.destinations)
        memory = _memory(builder, operands[-1], "raw" in name)
        element, word = _address(builder, memory, operands[results:-1])
        mask, swizzle = operands[0].mask, operands[-1].swizzle
        words = load_words(builder, memory, element, word, swizzled_mask(operands[-1], mask))
        write(builder, operands[0], [words[swizzle[at]] for at in COMPONENTS[mask]])
        if results == 2:  # every tile is resident
            write(builder, operands[1], [builder.constant(ONES)] * 4)


def _memory(builder: Lifter, operand: Operand, is_raw: bool) -> Memory:
    memory = builder.resources.find(operand, builder.origin)
    if not isinstance(memory, Memory) or memory.is_raw != is_raw:
        kind = "raw" if is_raw else "structured"
        raise builder.malformed("bad-operand", f"{memory.label} was not declared as {kind}")
    return memory


def _address(builder: Lifter, memory: Memory, operands: list[Operand]) -> tuple[Lane, Lane]:
    return _element_and_word(builder, memory, [read(builder, each, 1, U32)[0] for each in operands])


def _element_and_word(builder: Lifter, memory: Memory, address: list[Lane]) -> tuple[Lane, Lane]:
    word = word_of(builder, address[-1])
    return (word, builder.zero) if memory.is_raw else (address[0], word)


def _length(builder: Lifter, instruction: Instruction) -> None:
    destination, source = instruction.operands
    resource = builder.resources.find(source, builder.origin)
    if isinstance(resource, Memory):
        write(builder, destination, builder.emit(ops.LENGTH, [], 1, Access(resource, 0, 0)) * 4)
        return
    texture = texture_of(builder, source)
    if not texture.dimension.is_buffer:
        raise wrong_dimension(builder, texture)
    write(builder, destination, query(builder, ops.QUERY_ELEMENTS, texture) * 4)


def lift_atomic(builder: Lifter, instruction: Instruction) -> None:
    opcode = instruction.opcode
    operands = instruction.operands
    target = opcode.destinations.index("r")
    memory = builder.resources.find(operands[target], builder.origin)
    if not opcode.sources:
        access = Access(_memory(builder, operands[target], False), 0, 0)
        access.function = opcode.operations[0]
        write(builder, operands[0], builder.emit(ops.COUNT, [], 1, access) * 4)
        return
    if not isinstance(memory, Memory):
        lift_update(builder, instruction, texture_of(builder, operands[target]))
        return
    address = read(builder, operands[target + 1], 0b1 if memory.is_raw else 0b11, U32)
    element, word = _element_and_word(builder, memory, address)
    located = locate(builder, memory, element, word, 0, 1)
    old = [builder.zero]
    if located is not None:
        access, sources = located
        access.function = opcode.operations[0]
        # The new value, then what a compare-exchange expects.
        sources[1:1] = [read(builder, operand, 1, U32) for operand in operands[: target + 1 : -1]]
        old = builder.emit(ops.ATOMIC, sources, 1, access)
    if target:
        write(builder, operands[0], old * 4)


def lift_sync(builder: Lifter, instruction: Instruction) -> None:
    barrier = Barrier(
        instruction.waits(), instruction.orders_groupshared(), instruction.orders_uavs()
    )
    if barrier.waits and builder.entry.source_stage != "compute":
        raise builder.malformed("wrong-stage", "only a compute shader can wait for its group")
    builder.emit(ops.BARRIER, [], 0, barrier)
