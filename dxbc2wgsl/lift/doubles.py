"""Doubles. Each is a pair of u32 lanes, low word first, and each operation is a helper's call."""

from typing import Final

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.types import BOOL
from dxbc2wgsl.lift import operands, simplify
from dxbc2wgsl.lift.builder import COMPONENTS, Builder

# A float travels as its bits (`x` or `u`), which keeps its denormals.
_TYPES: Final = {"d": U32, "x": U32, "u": U32, "i": I32, "b": BOOL}
_OPERATIONS: Final = {
    row.number: Operation(
        row.name, _TYPES[row.destinations], [_TYPES[letter] for letter in row.sources], row.wgsl
    )
    for row in opcodes.OPCODES
    if row.family == opcodes.DOUBLE and row.wgsl
}
_ABSOLUTE: Final = Operation("dabs", U32, [U32], "$dabs({0})")
_NEGATE: Final = Operation("dneg", U32, [U32], "$dneg({0})")
_SATURATE: Final = Operation("dsaturate", U32, [U32], "$dsaturate({0})")

# Which of a register's two doubles each valid write mask holds.
_HALVES: Final = {0b0011: [0], 0b1100: [1], 0b1111: [0, 1]}


def lift_double(builder: Builder, instruction: Instruction) -> None:
    destination = instruction.operands[0]
    if destination.kind == dxbc.NULL:
        return
    lanes: list[Lane] = []
    for half in _halves(builder, instruction):
        lanes += _result(builder, instruction, half)
    operands.write(builder, destination, lanes)


def _halves(builder: Builder, instruction: Instruction) -> list[int]:
    mask = instruction.operands[0].mask
    if instruction.opcode.destinations == "d":
        if mask not in _HALVES:
            raise builder.malformed("bad-operand", "doubles are written to .xy, .zw or .xyzw")
        return _HALVES[mask]
    # 32-bit results go to the mask's components in order, wherever those are.
    if len(COMPONENTS[mask]) > 2:
        raise builder.malformed("bad-operand", "two doubles give at most two components")
    return list(range(len(COMPONENTS[mask])))


def _result(builder: Builder, instruction: Instruction, half: int) -> list[Lane]:
    opcode = instruction.opcode
    sources = [
        _read(builder, instruction.operands[1 + at], letter, half)
        for at, letter in enumerate(opcode.sources)
    ]
    is_double = opcode.destinations == "d"
    if opcode.name == "dmov":
        lanes = sources[0]
    elif opcode.name == "dmovc":
        lanes = simplify.select(builder, sources[0] * 2, sources[1], sources[2])
    else:
        lanes = builder.emit(_OPERATIONS[opcode.number], sources, 2 if is_double else 1)
    if not builder.saturates:
        return lanes
    return builder.emit(_SATURATE, [lanes], 2) if is_double else simplify.saturate(builder, lanes)


def _read(builder: Builder, operand: Operand, letter: str, half: int) -> list[Lane]:
    if letter != "d":
        return operands.read(builder, operand, 1 << half, F32 if letter == "x" else _TYPES[letter])
    lanes = operands.read_unmodified(builder, operand, 0b11 << 2 * half)
    if operand.modifier & dxbc.ABSOLUTE:
        lanes = builder.emit(_ABSOLUTE, [lanes], 2)
    if operand.modifier & dxbc.NEGATE:
        lanes = builder.emit(_NEGATE, [lanes], 2)
    return lanes
