"""Decoded instructions. Other folders use their fields and methods, and never their tokens."""

from __future__ import annotations

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.dxbc.opcodes import SYNC, Opcode

PIXEL: Final = 0
VERTEX: Final = 1
GEOMETRY: Final = 2
HULL: Final = 3
DOMAIN: Final = 4
COMPUTE: Final = 5
STAGE_NAMES: Final = ["pixel", "vertex", "geometry", "hull", "domain", "compute"]

# A set of stages has a bit for each.
PS: Final = 1 << PIXEL
GS: Final = 1 << GEOMETRY
HS: Final = 1 << HULL
DS: Final = 1 << DOMAIN
CS: Final = 1 << COMPUTE
ALL: Final = 63

# Operand.kind, numbered as in the token stream.
TEMP: Final = 0
INPUT: Final = 1
OUTPUT: Final = 2
INDEXABLE_TEMP: Final = 3
IMMEDIATE32: Final = 4
IMMEDIATE64: Final = 5
SAMPLER: Final = 6
RESOURCE: Final = 7
CONSTANT_BUFFER: Final = 8
IMMEDIATE_CONSTANT_BUFFER: Final = 9
LABEL: Final = 10
PRIMITIVE_ID: Final = 11
OUTPUT_DEPTH: Final = 12
NULL: Final = 13
RASTERIZER: Final = 14
OUTPUT_COVERAGE: Final = 15
STREAM: Final = 16
FUNCTION_BODY: Final = 17
INTERFACE: Final = 19
OUTPUT_CONTROL_POINT_ID: Final = 22
FORK_INSTANCE_ID: Final = 23
JOIN_INSTANCE_ID: Final = 24
INPUT_CONTROL_POINT: Final = 25
OUTPUT_CONTROL_POINT: Final = 26
PATCH_CONSTANT: Final = 27
DOMAIN_POINT: Final = 28
THIS: Final = 29
UAV: Final = 30
GROUP_SHARED: Final = 31
THREAD_ID: Final = 32
GROUP_ID: Final = 33
THREAD_ID_IN_GROUP: Final = 34
INPUT_COVERAGE: Final = 35
THREAD_INDEX_IN_GROUP: Final = 36
GEOMETRY_INSTANCE_ID: Final = 37
OUTPUT_DEPTH_GREATER_EQUAL: Final = 38
OUTPUT_DEPTH_LESS_EQUAL: Final = 39
CYCLE_COUNTER: Final = 40
OUTPUT_STENCIL_REF: Final = 41
INNER_COVERAGE: Final = 42
INSTANCE_WORD: Final = 43  # only in a rewritten program: see Program.instance_words
STAGE_TEST: Final = 44  # also from rewrites: tests for a hull phase, or a full geometry output

# The letter of each kind of register that a host binds.
BOUND_LETTERS: Final = {CONSTANT_BUFFER: "b", RESOURCE: "t", SAMPLER: "s", UAV: "u"}

# Bits of Operand.modifier.
NEGATE: Final = 1
ABSOLUTE: Final = 2

# Bits of Instruction.token.
SATURATE: Final = 1 << 13
TEST_NONZERO: Final = 1 << 18


@mypyc_attr(acyclic=True)
class Operand:
    """An operand. Instructions and shaders share these, so never change one once it is made."""

    def __init__(
        self,
        token: i64,
        kind: i64,
        mask: i64,
        order: i64,
        numbers: vec[i64],
        relative: list[Operand | None] | None,
        extension: i64,
    ) -> None:
        # What every use reads comes first, so that compiled it shares a cache line. A decoder's
        # pool finds and checks a shared operand by the first two: see operands.py.
        self.pool_key: i64 = -1
        self.checked_as: i64 = -1
        self.kind = kind
        # As a source, two bits for each of four components: one selected component is repeated,
        # and an operand with a mask reads xyzw. For an immediate they index `numbers`.
        self.order = order
        self.number: i64 = 0  # the first of `numbers`, which for most kinds is the register
        self.modifier = extension >> 6 & 3
        self.names_interface = kind in (THIS, INTERFACE)
        self.may_be_indirect = self.names_interface or relative is not None
        self.mask = mask  # as a destination; 1 for a one-component operand, 0 for none
        # The immediate part of each index, unsigned. Or an immediate's 32-bit words: 1 or 4, and
        # for doubles 2 or 4.
        self.numbers = numbers
        self.relative = relative  # None if no index has a register part, else one entry an index
        self.token = token
        self.extension = extension  # the extended token, or 0
        if len(numbers):
            self.number = numbers[0]

    def is_immediate(self) -> bool:
        return self.kind == IMMEDIATE32 or self.kind == IMMEDIATE64

    @property
    def indices(self) -> list[int]:
        return [] if self.is_immediate() else list(self.numbers)

    @property
    def values(self) -> list[int]:
        return list(self.numbers) if self.is_immediate() else []

    @property
    def swizzle(self) -> list[int]:
        return [self.order >> shift & 3 for shift in (0, 2, 4, 6)]

    def is_nonuniform(self) -> bool:
        return self.extension >> 17 & 1 != 0


NO_OPERAND: Final = Operand(0, NULL, 0, 0, vec[i64](), None, 0)
NO_OPERANDS: Final[list[Operand]] = []


@mypyc_attr(acyclic=True)
class Instruction:
    """An instruction, with the operands that its opcode lists. Never change its shared lists."""

    def __init__(
        self,
        opcode: Opcode,
        token: i64,
        words: list[int],
        extensions: list[int],
        offset: i64,
    ) -> None:
        self.opcode = opcode
        self.token = token
        # Nearly all instructions have at most four operands, and a list would double their cost.
        self.count: i64 = 0
        self.first: Operand = NO_OPERAND
        self.second: Operand = NO_OPERAND
        self.third: Operand = NO_OPERAND
        self.fourth: Operand = NO_OPERAND
        self._more = NO_OPERANDS
        self.may_be_indirect = False  # an operand has a relative index, or names an interface
        self.words = words  # the words that are not operands: a declaration's numbers, custom data
        self.extensions = extensions  # extended opcode tokens
        self.offset = offset  # in bytes, from the start of the blob

    def add(self, operand: Operand) -> None:
        """Appends an operand. Only call it while the instruction is being made."""
        count = self.count
        if count == 0:
            self.first = operand
        elif count == 1:
            self.second = operand
        elif count == 2:
            self.third = operand
        elif count == 3:
            self.fourth = operand
        else:
            self._more = [*self._more, operand]
        self.count = count + 1
        if operand.may_be_indirect:
            self.may_be_indirect = True

    def saturate(self) -> None:
        """Adds `_sat`. Like `invert_test`, it is only for an instruction that is being made."""
        self.token |= SATURATE

    def invert_test(self) -> None:
        self.token ^= TEST_NONZERO

    def operand(self, at: i64) -> Operand:
        if at < 2:
            return self.second if at else self.first
        return self.third if at == 2 else self.fourth if at == 3 else self._more[at - 4]

    def last(self) -> Operand:
        return self.operand(self.count - 1)

    @property
    def operands(self) -> list[Operand]:
        return [self.operand(at) for at in range(self.count)]

    def saturates(self) -> bool:
        return self.token & SATURATE != 0

    def tests_nonzero(self) -> bool:
        return self.token & TEST_NONZERO != 0

    def is_precise(self) -> bool:
        return self.token >> 19 & 15 != 0

    def waits(self) -> bool:
        """Whether it is a barrier, and not only a fence."""
        return self.opcode.family == SYNC and self.token >> 11 & 1 != 0

    def orders_groupshared(self) -> bool:
        return self.token >> 12 & 1 != 0

    def orders_uavs(self) -> bool:
        return self.token >> 13 & 3 != 0

    def result_format(self) -> str:
        """How `resinfo` or `sampleinfo` gives its numbers: float, reciprocal or uint."""
        if self.opcode.name == "sampleinfo":
            return "uint" if self.token >> 11 & 1 else "float"
        return ("float", "reciprocal", "uint", "float")[self.token >> 11 & 3]

    def function_index(self) -> int:
        """Which function of its table an `fcall` runs."""
        return self.words[0]

    def states_dimension(self) -> bool:
        return any(token & 63 == 2 for token in self.extensions)

    def texel_offset(self) -> tuple[int, int, int]:
        for token in self.extensions:
            if token & 63 == 1:
                return _signed4(token >> 9), _signed4(token >> 13), _signed4(token >> 17)
        return 0, 0, 0


def _signed4(bits: int) -> int:
    return (bits & 7) - (bits & 8)
