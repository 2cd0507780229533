"""Patterns of operations, written as Python expressions. A pattern describes a single lane."""

from __future__ import annotations

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import float_bits

# Pattern.kind
VARIABLE: Final = 0  # any lane, the same wherever the variable stands
CONSTANT: Final = 1  # a variable that must be a constant
LITERAL: Final = 2
CALL: Final = 3
# These three match however FXC has fused a product into a sum, or moved a sign.
SUM: Final = 4
PRODUCT: Final = 5
NEGATION: Final = 6
VECTOR: Final = 7  # a variable for a whole source of `dot`
# A component of a matched vector. It is the same component throughout a pattern.
COMPONENT: Final = 8
SHARED: Final = 9  # a part that stands several times in a pattern, and is matched only once

_VARIABLES: Final = 6
SLOTS: Final = _VARIABLES + 4


class Pattern:
    def __init__(self, kind: i64, op: Operation, operands: list[Pattern], number: i64 = 0) -> None:
        self.kind = kind
        self.op = op
        self.operands = vec[Pattern](operands)
        self.number = number  # a literal's bits, or a variable's slot
        self.is_difference = False
        self._inner = operands[0].bare if kind in (NEGATION, SHARED) else None

    @property
    def bare(self) -> Pattern:
        """The pattern without any negation or `shared` around it."""
        return self if self._inner is None else self._inner

    def __add__(self, other: Pattern) -> Pattern:
        return Pattern(SUM, ops.FADD, [self, other])

    def __sub__(self, other: Pattern) -> Pattern:
        difference = self + -other
        difference.is_difference = True
        return difference

    def __mul__(self, other: Pattern) -> Pattern:
        return Pattern(PRODUCT, ops.FMUL, [self, other])

    def __truediv__(self, other: Pattern) -> Pattern:
        return call(ops.FDIV, self, other)

    def __neg__(self) -> Pattern:
        return Pattern(NEGATION, ops.FNEG, [self])


def call(op: Operation, *operands: Pattern) -> Pattern:
    return Pattern(CALL, op, list(operands))


def variable(kind: int, slot: int) -> Pattern:
    return Pattern(kind, ops.CONSTANT, [], slot)


def component(vector: Pattern) -> Pattern:
    return variable(COMPONENT, vector.number)


def shared(number: int, part: Pattern) -> Pattern:
    """`number`, from 0 to 3, tells the shared parts of one pattern apart."""
    return Pattern(SHARED, part.op, [part], _VARIABLES + number)


def integer(bits: int) -> Pattern:
    return Pattern(LITERAL, ops.CONSTANT, [], bits)


def real(number: float) -> Pattern:
    return integer(float_bits(number))


A: Final = variable(VARIABLE, 0)
B: Final = variable(VARIABLE, 1)
X: Final = variable(VARIABLE, 2)
Y: Final = variable(VARIABLE, 3)
J: Final = variable(CONSTANT, 4)
K: Final = variable(CONSTANT, 5)
U: Final = variable(VECTOR, 0)
V: Final = variable(VECTOR, 1)
