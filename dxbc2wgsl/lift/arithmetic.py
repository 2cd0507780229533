"""Arithmetic and moves."""

from typing import Final

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Lane, is_constant
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.lift import simplify
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.exact import compute_exactly, flush
from dxbc2wgsl.lift.idioms import IDIOMS
from dxbc2wgsl.lift.operands import modify, read, read_unmodified, write_result

_DOT_MASKS: Final = {ops.of_opcode(f"dp{width}"): (1 << width) - 1 for width in (2, 3, 4)}
_INTEGER_SUBTRACT: Final = Operation(
    "imsub", ops.ADD.result, [*ops.ADD.sources, ops.ADD.sources[0]], "{0} * {1} - {2}"
)
_MAD: Final = ops.of_opcode("mad")
# With its sum first, a chain of them reads in order and needs no parentheses.
_ACCUMULATE: Final = Operation("accumulate", F32, [F32, F32, F32], "{2} + {0} * {1}")
_DEDUCT: Final = Operation("deduct", F32, [F32, F32, F32], "{2} - {0} * {1}")
_RUNNING_SUMS: Final = {_MAD, _ACCUMULATE, ops.MERGE, ops.of_opcode("mul"), ops.of_opcode("add")}
# Sums, and what each becomes when its last term is negative.
_DIFFERENCES: Final = {
    ops.of_opcode("add"): Operation("sub", F32, [F32, F32], "{0} - {1}"),
    _MAD: Operation("msub", F32, [F32, F32, F32], "{0} * {1} - {2}"),
    ops.ADD: ops.SUBTRACT,
    ops.of_opcode("imad"): _INTEGER_SUBTRACT,
}


def lift_arithmetic(builder: Builder, instruction: Instruction) -> None:
    operations = ops.ARITHMETIC[instruction.opcode.number]
    operands = instruction.operands
    if len(operations) == 1:
        write_result(builder, operands[0], _result(builder, operations[0], operands, 0, 1))
        return
    # A destination may also be a source, so both results come before either write.
    first = _result(builder, operations[0], operands, 0, 2)
    second = _result(builder, operations[1], operands, 1, 2)
    write_result(builder, operands[0], first)
    write_result(builder, operands[1], second)


def _result(
    builder: Builder, op: Operation, operands: list[Operand], destination: int, first_source: int
) -> list[Lane]:
    mask = operands[destination].mask
    if not mask or operands[destination].kind == dxbc.NULL:
        return []
    if op.effect == ops.ANCHORED:
        builder.require_pixel_stage()
        builder.function.takes_derivatives = True
    dot_mask = _DOT_MASKS.get(op)
    if dot_mask is not None:
        return _dot(builder, op, operands, dot_mask) * mask.bit_count()
    difference = _DIFFERENCES.get(op)
    if difference is not None:
        return _sum(builder, op, difference, operands, mask)
    sources = [
        read(builder, operands[first_source + at], mask, type) for at, type in enumerate(op.sources)
    ]
    return _compute(builder, op, sources)


def _compute(builder: Builder, op: Operation, sources: list[list[Lane]]) -> list[Lane]:
    if builder.exact and op.sources[0] == F32:
        return compute_exactly(builder, op, sources)
    idiom = IDIOMS.get(op)
    if idiom is not None:
        return idiom(builder, op, sources)
    return simplify.compute(builder, op, sources)


def _dot(builder: Builder, op: Operation, operands: list[Operand], mask: int) -> list[Lane]:
    left = simplify.gather_floats(builder, read(builder, operands[1], mask, F32))
    right = simplify.gather_floats(builder, read(builder, operands[2], mask, F32))
    if builder.exact:
        left, right = flush(builder, left), flush(builder, right)
    if is_constant(left) and is_constant(right):
        left = simplify.hide(builder, left)
    product = builder.emit(op, [left, right], 1)
    return flush(builder, product) if builder.exact else product


def _sum(
    builder: Builder, op: Operation, difference: Operation, operands: list[Operand], mask: int
) -> list[Lane]:
    """Direct3D has no subtraction, but a reader expects one."""
    type = op.sources[0]
    first, last = operands[1], operands[-1]
    if len(operands) == 3 and first.modifier & ~last.modifier & dxbc.NEGATE:
        first, last = last, first
    if op is _MAD and (first.modifier ^ operands[2].modifier) & ~last.modifier & dxbc.NEGATE:
        factors = [_without_sign(builder, operand, mask) for operand in operands[1:3]]
        return _compute(builder, _DEDUCT, [*factors, read(builder, last, mask, type)])
    sources = [read(builder, first, mask, type)]
    if len(operands) == 4:
        sources.append(read(builder, operands[2], mask, type))
    term = read_unmodified(builder, last, mask)
    modifier = last.modifier
    if modifier & dxbc.NEGATE or (not modifier and _is_negative(term)):
        op = difference
        modifier ^= dxbc.NEGATE
    elif op is _MAD and term[0].value.op in _RUNNING_SUMS:
        op = _ACCUMULATE
    sources.append(modify(builder, term, modifier, type) if modifier else term)
    return _compute(builder, op, sources)


def _without_sign(builder: Builder, operand: Operand, mask: int) -> list[Lane]:
    lanes = read_unmodified(builder, operand, mask)
    return modify(builder, lanes, operand.modifier & ~dxbc.NEGATE, F32)


def _is_negative(lanes: list[Lane]) -> bool:
    return all(lane.bits >= simplify.SIGN for lane in lanes)


def lift_move(builder: Builder, instruction: Instruction) -> None:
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
    builder: Builder, destination: Operand, test: Operand, if_true: Operand, if_false: Operand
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
