"""Reads and writes an instruction's operands. A `mov` is no more than a read and a write."""

from mypy_extensions import i64

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Operand
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify
from dxbc2wgsl.ir.interface import COVERAGE_REGISTER, DEPTH_REGISTER, STENCIL_REGISTER
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    ZERO,
    Lane,
    Lanes,
    Swizzle,
    bits_of,
    constant,
    is_constant,
    mask_of,
    repeat,
    select_components,
    sources_of,
    width_of,
)
from dxbc2wgsl.ir.memory import ConstantBuffer, Memory, access_of
from dxbc2wgsl.ir.nodes import Callee
from dxbc2wgsl.lift.accesses import load_words, store_words
from dxbc2wgsl.lift.builder import FIRST_TEMP, Lifter, input_key


def read(builder: Lifter, operand: Operand, mask: i64, type: i64) -> Lanes:
    """Reads a lane for each bit of `mask`, after the swizzle. `type` says what modifiers mean."""
    lanes = read_unmodified(builder, operand, mask)
    return modify(builder, lanes, operand.modifier, type) if operand.modifier else lanes


def modify(builder: Lifter, lanes: Lanes, modifier: i64, type: i64) -> Lanes:
    if modifier & dxbc.ABSOLUTE and type != F32:
        raise builder.malformed("bad-operand", "only a float operand takes `abs`")
    if modifier & dxbc.ABSOLUTE and lanes:
        lanes = simplify.compute(builder, ops.FABS, lanes)
    if modifier & dxbc.NEGATE and lanes:
        lanes = simplify.compute(builder, ops.FNEG if type == F32 else ops.INEG, lanes)
    return lanes


def read_unmodified(builder: Lifter, operand: Operand, mask: i64) -> Lanes:
    kind, swizzle = operand.kind, select_components(mask, operand.order)
    if kind == dxbc.TEMP:
        return builder.held(register_of(builder, operand), swizzle)
    if kind == dxbc.CONSTANT_BUFFER:
        row = _constant_row(builder, operand)
    elif operand.is_immediate():
        return builder.ir.constants(operand.numbers, swizzle)
    elif kind == dxbc.INDEXABLE_TEMP or kind == dxbc.IMMEDIATE_CONSTANT_BUFFER:
        row = _load_row(builder, _rows_of(builder, operand), operand, mask_of(swizzle))
    elif builder.records is not None and builder.records.supplies(kind):
        row = builder.records.read(builder, operand)
    elif kind == dxbc.INSTANCE_WORD:
        row = _instance_word(builder, operand)
    elif operand.relative is not None:
        return _read_indexed_input(builder, operand, swizzle)
    else:
        row = _input(builder, kind, operand.number)
    return builder.ir.pick(row, swizzle) if swizzle else NO_LANES


def write(builder: Lifter, operand: Operand, lanes: Lanes) -> None:
    """Writes a destination. `lanes` has one lane for each bit of its mask."""
    kind = operand.kind
    if kind == dxbc.INDEXABLE_TEMP:
        element = index(builder, operand, 1)
        store_words(builder, _rows_of(builder, operand), element, ZERO, operand.mask, lanes)
    elif kind == dxbc.OUTPUT and operand.relative is not None:
        _write_indexed_output(builder, operand, lanes)
    elif kind != dxbc.NULL:
        register = register_of(builder, operand)
        if register < FIRST_TEMP and not builder.declared_outputs >> register & 1:
            raise builder.malformed("undeclared-register", "it writes an undeclared output")
        builder.hold(register, operand.mask, lanes)


def write_each(builder: Lifter, operand: Operand, lane: Lane) -> None:
    write(builder, operand, repeat(lane, width_of(select_components(operand.mask))))


def write_result(builder: Lifter, operand: Operand, lanes: Lanes) -> None:
    """Writes a destination, saturating first if the current instruction has `_sat`."""
    if builder.saturates and lanes:
        lanes = simplify.saturate(builder, lanes)
    write(builder, operand, lanes)


def register_of(builder: Lifter, operand: Operand) -> i64:
    """The operand's place in the lifter's register file."""
    kind, number = operand.kind, operand.number
    if kind == dxbc.TEMP and number < builder.temps:
        return FIRST_TEMP + number
    if kind == dxbc.OUTPUT and number < DEPTH_REGISTER:
        return number
    if kind == dxbc.TEMP or kind == dxbc.OUTPUT:
        raise builder.malformed("undeclared-register", "it names a register that was not declared")
    return unnumbered_register(kind)


def unnumbered_register(kind: int) -> int:
    if kind == dxbc.OUTPUT_COVERAGE:
        return COVERAGE_REGISTER
    return STENCIL_REGISTER if kind == dxbc.OUTPUT_STENCIL_REF else DEPTH_REGISTER


def index(builder: Lifter, operand: Operand, dimension: i64) -> Lane:
    fixed = constant(operand.numbers[dimension])
    relative = None if operand.relative is None else operand.relative[dimension]
    if relative is None:
        return fixed
    if builder.early_operand is operand:
        return builder.early_index
    return simplify.add(builder, read_unmodified(builder, relative, 1), fixed)


def read_index_early(builder: Lifter, destination: Operand) -> None:
    builder.early_index = index(builder, destination, len(destination.numbers) - 1)
    builder.early_operand = destination


def indexed_registers(builder: Lifter, operand: Operand) -> range:
    """The inputs or outputs that a dynamic index may reach."""
    for run in builder.program.index_ranges:
        if run.kind == operand.kind and 0 <= operand.number - run.register < run.count:
            return range(run.register, run.register + run.count)
    return range(DEPTH_REGISTER)


def _instance_word(builder: Lifter, operand: Operand) -> Lane:
    label, names, count = builder.program.instance_words[operand.number]
    module, word = builder.module, operand.numbers[2]
    if names:
        module.ask_host("class-instance", [name for each in names for name in each], label)
        return module.host_words[names[operand.numbers[1]][word]]
    module.ask_for_instances(label, count)
    sources = sources_of(index(builder, operand, 1), constant(word))
    return builder.emit(ops.CALL_READ, sources, 1, Callee(label))


def _input(builder: Lifter, kind: i64, register: i64) -> Lanes:
    lanes = builder.inputs[input_key(kind, register)]
    if not lanes:
        raise builder.malformed("undeclared-register", "it reads what is not a declared input")
    return lanes


def _read_indexed_input(builder: Lifter, operand: Operand, swizzle: Swizzle) -> Lanes:
    """Reads `v[i]` by a select for each register, which keeps their types and needs no array."""
    chosen = index(builder, operand, 0)
    lanes = repeat(ZERO, width_of(swizzle))
    for register in indexed_registers(builder, operand):
        if swizzle and (row := builder.inputs[input_key(dxbc.INPUT, register)]):
            lanes = _choose(builder, chosen, register, builder.ir.pick(row, swizzle), lanes)
    return lanes


def _write_indexed_output(builder: Lifter, operand: Operand, lanes: Lanes) -> None:
    chosen = index(builder, operand, 0)
    for register in indexed_registers(builder, operand):
        if before := builder.held(register, select_components(operand.mask)):
            builder.hold(register, operand.mask, _choose(builder, chosen, register, lanes, before))


def _choose(builder: Lifter, chosen: Lane, register: int, match: Lanes, other: Lanes) -> Lanes:
    test = simplify.compute(builder, ops.IEQ, chosen, constant(register))
    return simplify.select(builder, repeat(test, width_of(match)), match, other)


def _rows_of(builder: Lifter, operand: Operand) -> Memory:
    memory = builder.resources.find(operand, builder.origin)
    assert isinstance(memory, Memory)
    return memory


def _constant_row(builder: Lifter, operand: Operand) -> Lanes:
    buffer = builder.resources.find(operand, builder.origin)
    assert isinstance(buffer, ConstantBuffer)
    number = operand.numbers[-1]
    relative = None if operand.relative is None else operand.relative[-1]
    if relative is not None:
        register = read_unmodified(builder, relative, 1)
        if not is_constant(register):
            return _indexed_row(builder, buffer, register, number)
        number, buffer.least_rows = bits_of(register) + number & simplify.ONES, buffer.length
    return builder.module.fixed_row(buffer, number) if number < buffer.length else repeat(ZERO, 4)


def _indexed_row(builder: Lifter, buffer: ConstantBuffer, register: Lane, number: i64) -> Lanes:
    """Loads a whole row at a dynamic index, so that one guard serves all of a block's reads."""
    numbered, sources = builder.numbered, sources_of(register, constant(number))
    tag = numbered.tag(buffer, builder.block)
    if row := numbered.find(ops.LOAD, sources, tag):
        return row
    row = load_words(builder, buffer, simplify.add(builder, register, constant(number)), ZERO, 15)
    access_of(builder.ir.value(row)).row, buffer.is_indexed = number, True
    return numbered.add(ops.LOAD, sources, tag, row)


def _load_row(builder: Lifter, memory: Memory, operand: Operand, words: i64) -> Lanes:
    element = index(builder, operand, len(operand.numbers) - 1)
    if memory.address_space is not spaces.TABLE:
        return load_words(builder, memory, element, ZERO, words)
    # A table never changes, so a block loads each row once. A row of the identity matrix is loaded
    # whole, because it is built as a whole unit vector anyway.
    if memory.is_identity():
        words = 15
    numbered, sources = builder.numbered, sources_of(element, constant(words))
    tag = numbered.tag(memory, builder.block)
    return numbered.find(ops.LOAD, sources, tag) or numbered.add(
        ops.LOAD, sources, tag, load_words(builder, memory, element, ZERO, words)
    )
