"""Doubles. Each is a pair of u32 lanes, low word first."""

from typing import Final

from librt.vecs import vec

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify
from dxbc2wgsl.ir.lanes import NO_LANES, Lanes, repeat, sources_of
from dxbc2wgsl.ir.nodes import COMPONENTS
from dxbc2wgsl.lift import operands
from dxbc2wgsl.lift.builder import Lifter

# Which of a register's two doubles each valid write mask holds.
_HALVES: Final = {0b0011: [0], 0b1100: [1], 0b1111: [0, 1]}


def lift_double(builder: Lifter, instruction: Instruction) -> None:
    destination = instruction.operands[0]
    if destination.kind == dxbc.NULL:
        return
    lanes = NO_LANES
    for half in _halves(builder, instruction):
        lanes = builder.ir.join(lanes, _result(builder, instruction, half))
    operands.write(builder, destination, lanes)


def _halves(builder: Lifter, instruction: Instruction) -> list[int]:
    mask = instruction.operands[0].mask
    if instruction.opcode.destinations == "d":
        if mask not in _HALVES:
            raise builder.malformed("bad-operand", "doubles are written to .xy, .zw or .xyzw")
        return _HALVES[mask]
    # 32-bit results go to the mask's components in order, wherever those are.
    if len(COMPONENTS[mask]) > 2:
        raise builder.malformed("bad-operand", "two doubles give at most two components")
    return list(range(len(COMPONENTS[mask])))


def _result(builder: Lifter, instruction: Instruction, half: int) -> Lanes:
    opcode = instruction.opcode
    sources = [
        _read(builder, instruction.operands[1 + at], letter, half)
        for at, letter in enumerate(opcode.sources)
    ]
    is_double = opcode.destinations == "d"
    if opcode.name == "dmov":
        lanes = sources[0]
    elif opcode.name == "dmovc":
        lanes = simplify.select(builder, repeat(sources[0], 2), sources[1], sources[2])
    else:
        lanes = builder.emit(
            ops.BY_NAME[opcode.operations[0]], vec[Lanes](sources), 2 if is_double else 1
        )
    if not builder.saturates:
        return lanes
    return (
        builder.emit(ops.BY_NAME["dsaturate"], sources_of(lanes), 2)
        if is_double
        else simplify.saturate(builder, lanes)
    )


def _read(builder: Lifter, operand: Operand, letter: str, half: int) -> Lanes:
    if letter != "d":
        return operands.read(builder, operand, 1 << half, F32 if letter == "x" else U32)
    lanes = operands.read_unmodified(builder, operand, 0b11 << 2 * half)
    if operand.modifier & dxbc.ABSOLUTE:
        lanes = builder.emit(ops.BY_NAME["dabs"], sources_of(lanes), 2)
    if operand.modifier & dxbc.NEGATE:
        lanes = builder.emit(ops.BY_NAME["dneg"], sources_of(lanes), 2)
    return lanes
