"""Writes DXBC's operands, instructions and declarations into a program."""

import struct
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.diagnostics import MalformedError
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import limits, opcodes
from dxbc2wgsl.dxbc.declarations import IMMEDIATE_CONSTANTS, declare
from dxbc2wgsl.dxbc.instructions import NO_OPERAND, Instruction, Operand
from dxbc2wgsl.dxbc.opcodes import Opcode
from dxbc2wgsl.dxbc.operands import NO_WORDS
from dxbc2wgsl.dxbc.program import Program

# Swizzles, with two bits for each lane.
XYZW: Final = 0xE4
X: Final = 0x00
Y: Final = 0x55
Z: Final = 0xAA
W: Final = 0xFF

# The constant buffers, by register.
FLOATS: Final = 0
INTEGERS: Final = 1
BOOLEANS: Final = 2
PARAMETERS: Final = 3  # what a preshader reads
DEVICE: Final = 4  # state that Direct3D 9 kept outside the shader

OPCODES: Final = opcodes.BY_NAME | opcodes.SYNTHETIC
MOVE: Final = OPCODES["mov"]
_GLOBAL_FLAGS: Final = OPCODES["dcl_globalFlags"]
_TEMPS: Final = OPCODES["dcl_temps"]
_MASKED: Final = 2  # these three are the low bits of an operand's token, which only listings read
_SWIZZLED: Final = 6
_SELECTED: Final = 10
_LARGEST: Final = 3.4028234663852886e38


# Shaders share the operands that name a register directly, through a direct-mapped pool. A key is
# laid out as a token is, with the modifier, the register and any constant buffer above the kind.
_POOL_SIZE: Final = 1543
_pool: Final = vec[Operand]([NO_OPERAND] * _POOL_SIZE)
_WHOLE: Final = _SWIZZLED | XYZW << 4
_REGISTER_ONLY: Final = ~(3 << 20 | 0xFFF)


def _shared(key: i64) -> Operand:
    place = key % _POOL_SIZE
    known = _pool[place]
    if known.pool_key != key:
        kind, number = key >> 12 & 255, key >> 22 & 0x3FFFF
        is_row = kind == dxbc.CONSTANT_BUFFER
        numbers = vec[i64]([key >> 40, number]) if is_row else vec[i64]([number])
        known = _make(key & 0xFFF, kind, numbers, None, key >> 20 & 3)
        known.pool_key = key
        _pool[place] = known
    return known


def _make(
    selection: i64,
    kind: i64,
    numbers: vec[i64],
    relative: list[Operand | None] | None,
    modifier: i64,
) -> Operand:
    extension: i64 = 1 | modifier << 6 if modifier else 0
    if selection & 15 == _MASKED:
        return Operand(selection, kind, selection >> 4, XYZW, numbers, relative, extension)
    return Operand(selection, kind, 0, selection >> 4, numbers, relative, extension)


def operand(kind: i64, number: i64, by: Operand | None = None) -> Operand:
    """An operand that reads all four lanes of a register. `by` is added to its number."""
    if by is None:
        return _shared(number << 22 | kind << 12 | _WHOLE)
    return _make(_WHOLE, kind, vec[i64]([number]), [by], 0)


def buffer_row(buffer: i64, number: i64, by: Operand | None = None) -> Operand:
    """The same for a row of a constant buffer."""
    if by is None:
        return _shared(buffer << 40 | number << 22 | dxbc.CONSTANT_BUFFER << 12 | _WHOLE)
    return _make(_WHOLE, dxbc.CONSTANT_BUFFER, vec[i64]([buffer, number]), [None, by], 0)


def _selected(base: Operand, selection: i64, modifier: i64) -> Operand:
    if base.pool_key < 0:
        return _make(selection, base.kind, base.numbers, base.relative, modifier)
    return _shared(base.pool_key & _REGISTER_ONLY | modifier << 20 | selection)


def masked(base: Operand, mask: i64) -> Operand:
    return _selected(base, _MASKED | mask << 4, 0)


def swizzled(base: Operand, swizzle: i64, modifier: i64 = 0) -> Operand:
    """The operand with a further swizzle and modifier, applied after those that it has."""
    if swizzle == XYZW and not modifier and not base.mask:
        return base
    order = swizzle
    if base.order != XYZW:
        order = 0
        for shift in range(0, 8, 2):
            order |= (base.order >> 2 * (swizzle >> shift & 3) & 3) << shift
    if not modifier & dxbc.ABSOLUTE:
        modifier ^= base.modifier
    if base.kind != dxbc.IMMEDIATE32:
        return _selected(base, _SWIZZLED | order << 4, modifier)
    words = base.numbers
    x, y, z, w = words[order & 3], words[order >> 2 & 3], words[order >> 4 & 3], words[order >> 6]
    return _make(_MASKED, base.kind, vec[i64]([x, y, z, w]), None, modifier)


def negated(base: Operand) -> Operand:
    return swizzled(base, XYZW, dxbc.NEGATE)


def index(temp: Operand, lane: i64) -> Operand:
    """An operand that reads one lane of a temp, for use as a relative index."""
    return Operand(_SELECTED | lane << 4, temp.kind, 0, lane * Y, temp.numbers, None, 0)


def literal(words: list[int]) -> Operand:
    numbers = vec[i64]([words[0], words[1], words[2], words[3]])
    return _make(_MASKED, dxbc.IMMEDIATE32, numbers, None, 0)


def integer(number: i64) -> Operand:
    return _make(_MASKED, dxbc.IMMEDIATE32, vec[i64]([number & 0xFFFFFFFF] * 4), None, 0)


def bits_of(number: float) -> i64:
    capped = _LARGEST if number > _LARGEST else -_LARGEST if number < -_LARGEST else number
    return int.from_bytes(struct.pack("<f", capped), "little")


def real(number: float) -> Operand:
    return integer(bits_of(number))


ZERO: Final = integer(0)
ONE: Final = real(1.0)
DEPTH_OUTPUT: Final = _make(_MASKED | 1 << 4, dxbc.OUTPUT_DEPTH, vec[i64](), None, 0)


@mypyc_attr(acyclic=True)
class Code:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.origin: i64 = 0  # the blob offset that new instructions get
        self.opening: list[Instruction] = []  # runs ahead of the body, whenever it was written
        self.body: list[Instruction] = []
        self.into = self.body
        self.rows = vec[i64]([0] * (DEVICE + 1))  # how many are read, of each constant buffer
        self.table: list[int] = []  # the words of the immediate constant buffer
        self._scratch: list[Operand] = []
        self._taken: i64 = 0

    def malformed(self, code: str, message: str) -> MalformedError:
        return MalformedError(code, message, self.origin)

    def start(self, origin: i64) -> None:
        """Begins another statement, which may use the same scratch registers as the last."""
        self.origin, self._taken = origin, 0
        if len(self.body) + len(self.opening) > limits.INSTRUCTIONS:
            raise limits.exceeded("instructions", limits.INSTRUCTIONS, origin)

    def temp(self) -> Operand:
        """A new register, which starts as zero."""
        self.program.temps += 1
        if self.program.temps > limits.TEMPS:
            raise limits.exceeded("temporary registers", limits.TEMPS, self.origin)
        return operand(dxbc.TEMP, self.program.temps - 1)

    def scratch(self) -> Operand:
        if self._taken == len(self._scratch):
            self._scratch.append(self.temp())
        self._taken += 1
        return self._scratch[self._taken - 1]

    def row(self, buffer: i64, number: i64) -> Operand:
        if number >= self.rows[buffer]:
            self.rows[buffer] = number + 1
        return buffer_row(buffer, number)

    def add_table(self, words: list[int]) -> i64:
        """Appends words to the immediate constant buffer, and returns the row where they start."""
        self.table += words
        return (len(self.table) - len(words)) // 4

    def emit(
        self,
        name: str,
        a: Operand = NO_OPERAND,
        b: Operand = NO_OPERAND,
        c: Operand = NO_OPERAND,
        d: Operand = NO_OPERAND,
    ) -> Instruction:
        """Appends an instruction. A conditional one is made in its `_nz` form."""
        return self.add(OPCODES[name], a, b, c, d)

    def add(
        self,
        opcode: Opcode,
        a: Operand = NO_OPERAND,
        b: Operand = NO_OPERAND,
        c: Operand = NO_OPERAND,
        d: Operand = NO_OPERAND,
    ) -> Instruction:
        token = opcode.number
        if opcode.family == opcodes.FLOW:
            token |= dxbc.TEST_NONZERO
        instruction = Instruction(opcode, token, NO_WORDS, NO_WORDS, self.origin)
        if a is not NO_OPERAND:
            instruction.add(a)
        if b is not NO_OPERAND:
            instruction.add(b)
        if c is not NO_OPERAND:
            instruction.add(c)
        if d is not NO_OPERAND:
            instruction.add(d)
        self.into.append(instruction)
        return instruction

    def value(
        self, name: str, mask: i64, a: Operand, b: Operand = NO_OPERAND, c: Operand = NO_OPERAND
    ) -> Operand:
        """Emits an instruction into the mask's lanes of a scratch register, which it returns."""
        result = self.scratch()
        self.emit(name, masked(result, mask), a, b, c)
        return result

    def scalar(
        self, name: str, a: Operand, b: Operand = NO_OPERAND, c: Operand = NO_OPERAND
    ) -> Operand:
        """Computes on the first lane of each source. Every lane of the result reads that value."""
        return swizzled(self.value(name, 1, a, b, c), X)

    def saturated(self, mask: i64, source: Operand) -> Operand:
        result = self.scratch()
        self.emit("mov", masked(result, mask), source).saturate()
        return result

    def gather(self, x: Operand, y: Operand, z: Operand, w: Operand) -> Operand:
        """A vector of the x lane of `x`, the y lane of `y`, and so on."""
        result = self.value("mov", 1, x)
        self.emit("mov", masked(result, 2), y)
        self.emit("mov", masked(result, 4), z)
        self.emit("mov", masked(result, 8), w)
        return result

    def declare(
        self, opcode: Opcode, subject: Operand, words: list[int], controls: i64 = 0
    ) -> None:
        declaration = Instruction(
            opcode, opcode.number | controls << 11, words, NO_WORDS, self.origin
        )
        if subject is not NO_OPERAND:
            declaration.add(subject)
        declare(self.program, declaration)

    def finish(self, exits: list[int], ending: list[Instruction]) -> None:
        """Completes the program, with the ending put in at each of these places in the body."""
        if len(ending) * len(exits) > limits.INSTRUCTIONS:
            raise limits.exceeded("instructions", limits.INSTRUCTIONS, self.origin)
        program = self.program
        self.declare(_GLOBAL_FLAGS, NO_OPERAND, NO_WORDS, 1)  # Direct3D 9 has no `precise`
        self.declare(_TEMPS, NO_OPERAND, [program.temps])
        if self.table:
            self.declare(OPCODES["customdata"], NO_OPERAND, self.table, IMMEDIATE_CONSTANTS)
        for buffer, rows in enumerate(self.rows):
            if rows:
                self.declare(OPCODES["dcl_constantbuffer"], buffer_row(buffer, rows), NO_WORDS)
        program.code, start = self.opening, 0
        for end in exits:
            program.code += self.body[start:end]
            program.code += ending
            start = end
        program.code += self.body[start:]
        program.instructions += program.code
