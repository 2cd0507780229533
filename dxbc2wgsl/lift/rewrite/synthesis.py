"""Makes the operands and instructions that rewrites add."""

from typing import Final

from dxbc2wgsl.dxbc import program as dxbc
from dxbc2wgsl.dxbc.opcodes import BY_NAME
from dxbc2wgsl.dxbc.program import Instruction, Operand

ALL_ONES: Final = 0xFFFFFFFF
_XYZW: Final = [0, 1, 2, 3]
_NO_WORDS: Final[list[int]] = []

# The low twelve bits of an operand's token. Only the disassembly looks at them.
_SCALAR: Final = 1
_MASKED: Final = 2
_SWIZZLED: Final = 6
_SELECTED: Final = 10
_COMPONENT_BITS: Final = 0xFFF


def make(name: str, operands: list[Operand], origin: Instruction) -> Instruction:
    """A conditional instruction is made in its `_nz` form."""
    opcode = BY_NAME[name]
    token = opcode.number | (dxbc.TEST_NONZERO if opcode.sources == "b" else 0)
    return Instruction(opcode, token, operands, _NO_WORDS, _NO_WORDS, origin.offset)


def make_test(name: str, origin: Instruction, inverted: bool = False) -> Instruction:
    """Another conditional instruction with the condition of `origin`."""
    instruction = make(name, origin.operands[:1], origin)
    if is_nonzero_test(origin) == inverted:
        instruction.token ^= dxbc.TEST_NONZERO
    return instruction


def is_nonzero_test(instruction: Instruction) -> bool:
    return instruction.token & dxbc.TEST_NONZERO != 0


def with_operands(instruction: Instruction, operands: list[Operand]) -> Instruction:
    return Instruction(
        instruction.opcode,
        instruction.token,
        operands,
        instruction.words,
        instruction.extensions,
        instruction.offset,
    )


def literal(bits: int) -> Operand:
    kind = dxbc.IMMEDIATE32
    return Operand(kind << 12 | _SCALAR, kind, 1, [0] * 4, _NO_WORDS, None, [bits & ALL_ONES], 0)


def destination(temp: int, mask: int = 1) -> Operand:
    return Operand(_MASKED | mask << 4, dxbc.TEMP, mask, _XYZW, [temp], None, _NO_WORDS, 0)


def scalar(temp: int) -> Operand:
    """Reads `x`."""
    return Operand(_SELECTED, dxbc.TEMP, 0, [0] * 4, [temp], None, _NO_WORDS, 0)


def vector(temp: int) -> Operand:
    return Operand(_SWIZZLED | 0xE4 << 4, dxbc.TEMP, 0, _XYZW, [temp], None, _NO_WORDS, 0)


def declared(kind: int, indices: list[int]) -> Operand:
    return Operand(kind << 12, kind, 0, _XYZW, indices, None, _NO_WORDS, 0)


def read_as(register: Operand, form: Operand) -> Operand:
    """`register`, with the swizzle and the modifier of `form`."""
    return Operand(
        register.token & ~_COMPONENT_BITS | form.token & _COMPONENT_BITS,
        register.kind,
        form.mask,
        form.swizzle,
        register.indices,
        register.relative,
        _NO_WORDS,
        form.extension,
    )


def with_indices(operand: Operand, indices: list[int], relative: list[Operand | None]) -> Operand:
    is_relative = any(index is not None for index in relative)
    return Operand(
        operand.token,
        operand.kind,
        operand.mask,
        operand.swizzle,
        indices,
        relative if is_relative else None,
        _NO_WORDS,
        operand.extension,
    )
