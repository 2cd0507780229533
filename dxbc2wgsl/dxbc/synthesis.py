"""Makes the operands and instructions that rewrites add."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.dxbc.opcodes import BY_NAME
from dxbc2wgsl.dxbc.operands import NO_WORDS

ALL_ONES: Final = 0xFFFFFFFF
_XYZW: Final = 0b11100100

# The low twelve bits of an operand's token. Only the disassembly looks at them.
_SCALAR: Final = 1
_MASKED: Final = 2
_SWIZZLED: Final = 6
_SELECTED: Final = 10
_COMPONENT_BITS: Final = 0xFFF

# Kinds of extended opcode token, and what they may state.
_STATES_DIMENSION: Final = 2
_STATES_TYPES: Final = 3
_RAW: Final = 11
_STRUCTURED: Final = 12
_FLOATS: Final = 0x5555
# These opcodes do not state a dimension, so a 2D texture is assumed, multisampled if it must be.
_UNSTATED_DIMENSIONS: Final = {"lod": 3, "samplepos": 4, "sampleinfo": 4}


def make(name: str, operands: list[Operand], origin: Instruction) -> Instruction:
    """A new instruction at the offset of `origin`. A conditional one is made in its `_nz` form."""
    opcode = BY_NAME[name]
    token = opcode.number | (dxbc.TEST_NONZERO if opcode.sources == "b" else 0)
    return _with(operands, Instruction(opcode, token, NO_WORDS, NO_WORDS, origin.offset))


def make_test(name: str, origin: Instruction, inverted: bool = False) -> Instruction:
    """Another conditional instruction with the condition of `origin`."""
    instruction = make(name, origin.operands[:1], origin)
    if origin.tests_nonzero() == inverted:
        instruction.token ^= dxbc.TEST_NONZERO
    return instruction


def with_operands(instruction: Instruction, operands: list[Operand]) -> Instruction:
    copy = Instruction(
        instruction.opcode,
        instruction.token,
        instruction.words,
        instruction.extensions,
        instruction.offset,
    )
    return _with(operands, copy)


def _with(operands: list[Operand], instruction: Instruction) -> Instruction:
    for operand in operands:
        instruction.add(operand)
    return instruction


def with_opcode(instruction: Instruction, name: str, operands: list[Operand]) -> Instruction:
    changed = with_operands(instruction, operands)
    changed.opcode = BY_NAME[name]
    return changed


def implied_declaration(user: Instruction, kind: int, register: int) -> Instruction | None:
    """The declaration of a `cb`, `s` or `t` register that its use implies, or None if unknown."""
    name = user.opcode.name
    declarer, controls, words = "dcl_constantbuffer", 0, NO_WORDS
    if kind == dxbc.SAMPLER:
        declarer, controls = "dcl_sampler", int("c" in name.split("_"))
    elif kind == dxbc.RESOURCE:
        stated = {token & 63: token >> 6 for token in user.extensions}
        shape = stated.get(_STATES_DIMENSION, _UNSTATED_DIMENSIONS.get(name, 0))
        controls, stride = shape & 31, shape >> 5 & 4095
        if controls == _RAW:
            declarer = "dcl_resource_raw"
        elif controls == _STRUCTURED:
            declarer, words = "dcl_resource_structured", [stride]
        elif controls:
            declarer, words = "dcl_resource", [stated.get(_STATES_TYPES, _FLOATS) & 0xFFFF]
        else:
            return None
    indices = [register, 0] if kind == dxbc.CONSTANT_BUFFER else [register]  # 0: size unknown
    operand = _operand(kind << 12, kind, 0, _XYZW, indices)
    opcode = BY_NAME[declarer]
    return _with([operand], Instruction(opcode, controls << 11, words, NO_WORDS, user.offset))


def _operand(token: int, kind: int, mask: int, order: int, numbers: list[int]) -> Operand:
    return Operand(token, kind, mask, order, vec[i64](numbers), None, 0)


def literal(bits: int) -> Operand:
    kind = dxbc.IMMEDIATE32
    return _operand(kind << 12 | _SCALAR, kind, 1, 0, [bits & ALL_ONES])


def destination(temp: int, mask: int = 1) -> Operand:
    return _operand(_MASKED | mask << 4, dxbc.TEMP, mask, _XYZW, [temp])


def scalar(temp: int) -> Operand:
    """An operand that reads the `x` component of a temp."""
    return _operand(_SELECTED, dxbc.TEMP, 0, 0, [temp])


def vector(temp: int) -> Operand:
    return _operand(_SWIZZLED | 0xE4 << 4, dxbc.TEMP, 0, _XYZW, [temp])


def register(kind: int) -> Operand:
    """An operand that reads `x` of a register that has no number, such as vThreadGroupID."""
    return _operand(kind << 12 | _SELECTED, kind, 0, 0, NO_WORDS)


def declaration(name: str, operands: list[Operand], numbers: list[int]) -> Instruction:
    return _with(operands, Instruction(BY_NAME[name], 0, numbers, NO_WORDS, 0))


def instance_word(interface: int, element: int, word: int, index: Operand | None = None) -> Operand:
    """An operand that reads one word of a class instance. Any `index` is added to `element`."""
    operand = _operand(_SELECTED, dxbc.INSTANCE_WORD, 0, 0, [interface, element, word])
    return with_indices(operand, operand.indices, [None, index, None])


def stage_test(phase: int) -> Operand:
    return _operand(_SELECTED, dxbc.STAGE_TEST, 0, 0, [phase])


def copy_of_constant(register: int, origin: Instruction) -> Instruction:
    """Makes `mov o#, vpc#`, which copies a patch constant to the output of the same number."""
    output = _operand(_MASKED | 15 << 4, dxbc.OUTPUT, 15, _XYZW, [register])
    token = _SWIZZLED | 0xE4 << 4
    constant = _operand(token, dxbc.PATCH_CONSTANT, 0, _XYZW, [register])
    return make("mov", [output, constant], origin)


def read_as(register: Operand, form: Operand) -> Operand:
    """`register`, with the swizzle and the modifier of `form`."""
    return Operand(
        register.token & ~_COMPONENT_BITS | form.token & _COMPONENT_BITS,
        register.kind,
        form.mask,
        form.order,
        register.numbers,
        register.relative,
        form.extension,
    )


def with_indices(operand: Operand, indices: list[int], relative: list[Operand | None]) -> Operand:
    is_relative = any(index is not None for index in relative)
    return Operand(
        operand.token,
        operand.kind,
        operand.mask,
        operand.order,
        vec[i64](indices),
        relative if is_relative else None,
        operand.extension,
    )
