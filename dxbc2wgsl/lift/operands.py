"""Reads and writes an instruction's operands. A `mov` is no more than a read and a write."""

from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Operand
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify
from dxbc2wgsl.ir.interface import COVERAGE_REGISTER, DEPTH_REGISTER, STENCIL_REGISTER
from dxbc2wgsl.ir.memory import ConstantBuffer, Memory, access_of
from dxbc2wgsl.ir.nodes import COMPONENTS, Lane, lanes_of
from dxbc2wgsl.ir.types import F32
from dxbc2wgsl.lift.accesses import load_words, store_words
from dxbc2wgsl.lift.builder import FIRST_TEMP, Lifter, input_key


def read(builder: Lifter, operand: Operand, mask: int, type: int) -> list[Lane]:
    """One lane for each bit of `mask`, after the swizzle. `type` says what a modifier means."""
    lanes = read_unmodified(builder, operand, mask)
    return modify(builder, lanes, operand.modifier, type) if operand.modifier else lanes


def modify(builder: Lifter, lanes: list[Lane], modifier: int, type: int) -> list[Lane]:
    if modifier & dxbc.ABSOLUTE:
        if type != F32:
            raise builder.malformed("bad-operand", "only a float operand takes `abs`")
        lanes = simplify.compute(builder, ops.FABS, [lanes])
    if modifier & dxbc.NEGATE:
        negate = ops.FNEG if type == F32 else ops.INEG
        lanes = simplify.compute(builder, negate, [lanes])
    return lanes


def read_unmodified(builder: Lifter, operand: Operand, mask: int) -> list[Lane]:
    kind = operand.kind
    swizzle = operand.swizzle
    components = COMPONENTS[mask]
    first = 0
    if kind == dxbc.TEMP:
        row = builder.registers
        first = 4 * register_of(builder, operand)
    elif kind == dxbc.IMMEDIATE32 or kind == dxbc.IMMEDIATE64:
        words = operand.values
        return [builder.constant(words[swizzle[at] % len(words)]) for at in components]
    elif kind == dxbc.CONSTANT_BUFFER:
        row = _constant_row(builder, operand)
    elif kind == dxbc.INDEXABLE_TEMP or kind == dxbc.IMMEDIATE_CONSTANT_BUFFER:
        row = _load_row(builder, _rows_of(builder, operand), operand, mask)
    elif builder.records is not None and builder.records.supplies(kind):
        row = builder.records.read(builder, operand)
    elif operand.relative is not None:
        return _read_indexed_input(builder, operand, mask)
    elif kind == dxbc.INSTANCE_WORD:
        interface, names = builder.program.instance_words[operand.indices[0]]
        builder.module.ask_host("class-instance", names, interface)
        row = [builder.module.host_words[names[operand.indices[1]]]]
    else:
        row = _input(builder, kind, operand.number)
    return [row[first + swizzle[at]] for at in components]


def write(builder: Lifter, operand: Operand, lanes: list[Lane]) -> None:
    """Takes one lane for each bit of the operand's mask."""
    kind = operand.kind
    if kind == dxbc.INDEXABLE_TEMP:
        element = index(builder, operand, 1)
        store_words(builder, _rows_of(builder, operand), element, builder.zero, operand.mask, lanes)
    elif kind == dxbc.OUTPUT and operand.relative is not None:
        _write_indexed_output(builder, operand, lanes)
    elif kind != dxbc.NULL:
        register = register_of(builder, operand)
        if register < FIRST_TEMP and not builder.declared_outputs >> register & 1:
            raise builder.malformed("undeclared-register", "it writes an undeclared output")
        first = 4 * register
        registers = builder.registers
        for at, component in enumerate(COMPONENTS[operand.mask]):
            registers[first + component] = lanes[at]


def write_result(builder: Lifter, operand: Operand, lanes: list[Lane]) -> None:
    """Writes, with the current instruction's `_sat`."""
    if builder.saturates and lanes:
        lanes = simplify.saturate(builder, lanes)
    write(builder, operand, lanes)


def register_of(builder: Lifter, operand: Operand) -> int:
    """Its place in the register file."""
    kind = operand.kind
    if kind == dxbc.TEMP or kind == dxbc.OUTPUT:
        number = operand.number
        if kind == dxbc.TEMP and number < builder.program.temps:
            return FIRST_TEMP + number
        if kind == dxbc.OUTPUT and number < DEPTH_REGISTER:
            return number
        raise builder.malformed("undeclared-register", "it names a register that was not declared")
    return unnumbered_register(kind)


def unnumbered_register(kind: int) -> int:
    if kind == dxbc.OUTPUT_COVERAGE:
        return COVERAGE_REGISTER
    return STENCIL_REGISTER if kind == dxbc.OUTPUT_STENCIL_REF else DEPTH_REGISTER


def index(builder: Lifter, operand: Operand, dimension: int) -> Lane:
    fixed = builder.constant(operand.indices[dimension])
    relative = None if operand.relative is None else operand.relative[dimension]
    if relative is None:
        return fixed
    if builder.early_index is not None and builder.early_index[0] is operand:
        return builder.early_index[1]
    return simplify.add(builder, read_unmodified(builder, relative, 1)[0], fixed)


def read_index_early(builder: Lifter, destination: Operand) -> None:
    builder.early_index = destination, index(builder, destination, len(destination.indices) - 1)


def indexed_registers(builder: Lifter, operand: Operand) -> range:
    """The inputs or outputs that a dynamic index may reach."""
    for run in builder.program.index_ranges:
        if run.kind == operand.kind and 0 <= operand.indices[0] - run.register < run.count:
            return range(run.register, run.register + run.count)
    return range(DEPTH_REGISTER)


def _input(builder: Lifter, kind: int, register: int) -> list[Lane]:
    lanes = builder.inputs.get(input_key(kind, register))
    if lanes is None:
        raise builder.malformed("undeclared-register", "it reads what is not a declared input")
    return lanes


def _read_indexed_input(builder: Lifter, operand: Operand, mask: int) -> list[Lane]:
    """At most 32 registers, so a choice for each keeps their types and needs no array."""
    chosen = index(builder, operand, 0)
    lanes = [builder.zero for _ in COMPONENTS[mask]]
    for register in indexed_registers(builder, operand):
        row = builder.inputs.get(input_key(dxbc.INPUT, register))
        if row is not None:
            candidate = [row[operand.swizzle[at]] for at in COMPONENTS[mask]]
            lanes = _choose(builder, chosen, register, candidate, lanes)
    return lanes


def _write_indexed_output(builder: Lifter, operand: Operand, lanes: list[Lane]) -> None:
    chosen = index(builder, operand, 0)
    for register in indexed_registers(builder, operand):
        places = [4 * register + component for component in COMPONENTS[operand.mask]]
        before = [builder.registers[place] for place in places]
        for at, lane in enumerate(_choose(builder, chosen, register, lanes, before)):
            builder.registers[places[at]] = lane


def _choose(
    builder: Lifter, chosen: Lane, register: int, match: list[Lane], other: list[Lane]
) -> list[Lane]:
    if not match:
        return match
    test = simplify.compute(builder, ops.IEQ, [[chosen], [builder.constant(register)]])
    return simplify.select(builder, test * len(match), match, other)


def _rows_of(builder: Lifter, operand: Operand) -> Memory:
    memory = builder.resources.find(operand, builder.origin)
    assert isinstance(memory, Memory)
    return memory


def _constant_row(builder: Lifter, operand: Operand) -> list[Lane]:
    buffer = builder.resources.find(operand, builder.origin)
    assert isinstance(buffer, ConstantBuffer)
    number = operand.indices[-1]
    relative = None if operand.relative is None else operand.relative[-1]
    if relative is not None:
        register = read_unmodified(builder, relative, 1)[0]
        if register.value.op is not ops.CONSTANT:
            return _indexed_row(builder, buffer, register, number)
        number, buffer.least_rows = register.bits + number & simplify.ONES, buffer.length
    row = buffer.rows.get(number)
    if row is None:
        row = (
            lanes_of(builder.module.leaf(ops.EXTERNAL, 0, 4))
            if number < buffer.length
            else [builder.zero] * 4
        )
        if number < buffer.length:
            buffer.rows[number] = row
    return row


def _indexed_row(
    builder: Lifter, buffer: ConstantBuffer, register: Lane, number: int
) -> list[Lane]:
    """Loaded whole, so that one guard serves all of a block's reads."""
    key = (builder.block.index, register, number)
    row = buffer.indexed_rows.get(key)
    if row is None:
        element = simplify.add(builder, register, builder.constant(number))
        row = buffer.indexed_rows[key] = load_words(builder, buffer, element, builder.zero, 15)
        access_of(row[0].value).row = number
    return row


def _load_row(builder: Lifter, memory: Memory, operand: Operand, mask: int) -> list[Lane]:
    element = index(builder, operand, len(operand.indices) - 1)
    words = swizzled_mask(operand, mask)
    if memory.letter != "icb":
        return load_words(builder, memory, element, builder.zero, words)
    key = (builder.block.index, element, words)  # a table never changes, so one read serves
    if key not in memory.indexed_rows:
        memory.indexed_rows[key] = load_words(builder, memory, element, builder.zero, words)
    return memory.indexed_rows[key]


def swizzled_mask(operand: Operand, mask: int) -> int:
    """The components that a source is read at."""
    used = 0
    for at in COMPONENTS[mask]:
        used |= 1 << operand.swizzle[at]
    return used
