"""Arithmetic and moves."""

from typing import Final

from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.dxbc.opcodes import ARITHMETIC, OPCODES
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify
from dxbc2wgsl.ir.nodes import COMPONENTS, Lane, Phi, Value
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.types import F32, U32
from dxbc2wgsl.lift.builder import Lifter
from dxbc2wgsl.lift.exact import compute_exactly, flush
from dxbc2wgsl.lift.operands import modify, read, read_unmodified, write_result
from dxbc2wgsl.lift.special_cases import SPECIAL_CASES

# By opcode number: the operation that gives each destination.
_OPERATIONS: Final[list[list[Operation]]] = [[]] * (OPCODES[-1].number + 1)
for _row in OPCODES:
    if _row.family == ARITHMETIC:
        _OPERATIONS[_row.number] = [ops.BY_NAME[name] for name in _row.operations]
_DOT_MASKS: Final = {"dp2": 0b11, "dp3": 0b111, "dp4": 0b1111}
# Added to one of these, a product is put last, so that a chain of them needs no parentheses.
_RUNNING_SUMS: Final = {ops.FMAD, ops.ACCUMULATE, ops.PHI, ops.FMUL, ops.FADD}
# Sums, and what each becomes when its last term is negative.
_DIFFERENCES: Final = ops.by_number(
    {ops.FADD: ops.FSUB, ops.FMAD: ops.FMSUB, ops.IADD: ops.ISUB, ops.IMAD: ops.IMSUB}
)
_SPECIAL_CASES: Final = ops.by_number(SPECIAL_CASES)


def lift_arithmetic(builder: Lifter, instruction: Instruction) -> None:
    operations = _OPERATIONS[instruction.opcode.number]
    operands = instruction.operands
    if operations[0] is ops.DOT:
        write_result(
            builder, operands[0], _dot(builder, operands, _DOT_MASKS[instruction.opcode.name])
        )
        return
    if len(operations) == 1:
        write_result(builder, operands[0], _result(builder, operations[0], operands, 0, 1))
        return
    # A destination may also be a source, so both results come before either write.
    first = _result(builder, operations[0], operands, 0, 2)
    second = _result(builder, operations[1], operands, 1, 2)
    write_result(builder, operands[0], first)
    write_result(builder, operands[1], second)


def _result(
    builder: Lifter, op: Operation, operands: list[Operand], destination: int, first_source: int
) -> list[Lane]:
    mask = operands[destination].mask
    if not mask or operands[destination].kind == dxbc.NULL:
        return []
    if op.effect == ops.ANCHORED:
        builder.require_pixel_stage()
    difference = _DIFFERENCES[op.number]
    if difference is not None:
        return _sum(builder, op, difference, operands, mask)
    sources = [
        read(builder, operands[first_source + at], mask, type) for at, type in enumerate(op.sources)
    ]
    return _compute(builder, op, sources)


def _compute(builder: Lifter, op: Operation, sources: list[list[Lane]]) -> list[Lane]:
    if builder.exact and op.sources[0] == F32:
        return compute_exactly(builder, op, sources)
    special = _SPECIAL_CASES[op.number]
    if special is not None:
        return special(builder, op, sources)
    return simplify.compute(builder, op, sources)


def _dot(builder: Lifter, operands: list[Operand], mask: int) -> list[Lane]:
    left = _compose(builder, read(builder, operands[1], mask, F32))
    right = _compose(builder, read(builder, operands[2], mask, F32))
    if builder.exact:
        left, right = flush(builder, left), flush(builder, right)
    product = builder.emit(ops.DOT, [left, right], 1)
    return (flush(builder, product) if builder.exact else product) * len(
        COMPONENTS[operands[0].mask]
    )


def _compose(builder: Lifter, lanes: list[Lane]) -> list[Lane]:
    """A matrix product reads one vector several times. It is put together once."""
    if all(lane.value is lanes[0].value for lane in lanes):
        return lanes
    first = lanes[0].value
    if isinstance(first, Phi) and all(_is_sibling(first, lane.value) for lane in lanes):
        return lanes
    for parts, whole in builder.composed:
        if parts == lanes and whole[0].value.block == builder.block.index:
            return whole
    whole = builder.emit(ops.COMPOSE, [lanes], len(lanes))
    builder.composed = [(lanes, whole), *builder.composed[:3]]
    return whole


def _is_sibling(phi: Phi, other: Value) -> bool:
    """Whether the two are likely to become one variable."""
    return isinstance(other, Phi) and other.block == phi.block and other.family == phi.family >= 0


def _sum(
    builder: Lifter, op: Operation, difference: Operation, operands: list[Operand], mask: int
) -> list[Lane]:
    """Direct3D has no subtraction, but a reader expects one."""
    type = op.sources[0]
    first, last = operands[1], operands[-1]
    if len(operands) == 3 and first.modifier & ~last.modifier & dxbc.NEGATE:
        first, last = last, first
    if op is ops.FMAD and (first.modifier ^ operands[2].modifier) & ~last.modifier & dxbc.NEGATE:
        factors = [_without_sign(builder, operand, mask) for operand in operands[1:3]]
        return _compute(builder, ops.DEDUCT, [*factors, read(builder, last, mask, type)])
    sources = [read(builder, first, mask, type)]
    if len(operands) == 4:
        sources.append(read(builder, operands[2], mask, type))
    term = read_unmodified(builder, last, mask)
    modifier = last.modifier
    if len(operands) == 3 and not modifier and _is_negative(sources[0]):
        sources[0], term = term, sources[0]
    if modifier & dxbc.NEGATE or (not modifier and _is_negative(term)):
        op = difference
        modifier ^= dxbc.NEGATE
    elif op is ops.FMAD and term[0].value.op in _RUNNING_SUMS:
        op = ops.ACCUMULATE
    sources.append(modify(builder, term, modifier, type) if modifier else term)
    return _compute(builder, op, sources)


def _without_sign(builder: Lifter, operand: Operand, mask: int) -> list[Lane]:
    lanes = read_unmodified(builder, operand, mask)
    return modify(builder, lanes, operand.modifier & ~dxbc.NEGATE, F32)


def _is_negative(lanes: list[Lane]) -> bool:
    return all(lane.bits >= simplify.SIGN for lane in lanes)


def lift_move(builder: Lifter, instruction: Instruction) -> None:
    operands = instruction.operands
    if len(operands) == 2:
        write_result(builder, operands[0], read(builder, operands[1], operands[0].mask, F32))
    elif len(operands) == 4:
        chosen = _choose(builder, operands[0], operands[1], operands[2], operands[3])
        write_result(builder, operands[0], chosen)
    else:
        first = _choose(builder, operands[0], operands[2], operands[4], operands[3])
        second = _choose(builder, operands[1], operands[2], operands[3], operands[4])
        write_result(builder, operands[0], first)
        write_result(builder, operands[1], second)


def _choose(
    builder: Lifter, destination: Operand, test: Operand, if_true: Operand, if_false: Operand
) -> list[Lane]:
    mask = destination.mask
    if not mask:
        return []
    return simplify.select(
        builder,
        read(builder, test, mask, U32),
        read(builder, if_true, mask, F32),
        read(builder, if_false, mask, F32),
    )
