"""No operands within their bounds may give a result above the bound that is claimed."""

import random

import pytest

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import external_lanes
from dxbc2wgsl.passes.bounds import UNBOUNDED, bound_of_result

EDGES = [0, 1, 2, 5, 31, 32, 33, 255, 2**16, 2**31 - 1, 2**31, 2**31 + 5, 2**32 - 2, 2**32 - 1]


def signed(bits):
    return bits - (bits >> 31 << 32)


def insert(width, offset, value, base):
    mask = (1 << (width & 31)) - 1 << (offset & 31)
    return value << (offset & 31) & mask | base & ~mask


MODELS = {
    ops.ADD: lambda a, b: a + b,
    ops.SUBTRACT: lambda a, b: a - b,
    ops.MULTIPLY: lambda a, b: a * b,
    ops.AND: lambda a, b: a & b,
    ops.OR: lambda a, b: a | b,
    ops.XOR: lambda a, b: a ^ b,
    ops.SHIFT_LEFT: lambda a, b: a << (b & 31),
    ops.SHIFT_RIGHT: lambda a, b: a >> (b & 31),
    ops.SELECT: lambda a, b, test: b if test else a,
    ops.of_opcode("ishr"): lambda a, b: signed(a) >> (b & 31),
    ops.of_opcode("imad"): lambda a, b, c: a * b + c,
    ops.of_opcode("umin"): min,
    ops.of_opcode("umax"): max,
    ops.of_opcode("imin"): lambda a, b: min(signed(a), signed(b)),
    ops.of_opcode("imax"): lambda a, b: max(signed(a), signed(b)),
    ops.of_opcode("udiv", 0): lambda a, b: a // b if b else -1,
    ops.of_opcode("udiv", 1): lambda a, b: a % b if b else -1,
    ops.of_opcode("ubfe"): lambda width, offset, a: a >> (offset & 31) & (1 << (width & 31)) - 1,
    ops.of_opcode("bfi"): insert,
}


@pytest.mark.parametrize("op", MODELS, ids=lambda op: op.name)
def test_a_bound_holds(op):
    generator = random.Random(op.name)
    lanes = external_lanes(len(op.sources))
    for _ in range(2000):
        bounds = generator.choices(EDGES, k=len(lanes))
        operands = [
            generator.choice([0, bound, generator.randint(0, bound), min(bound, 31)])
            for bound in bounds
        ]
        result = MODELS[op](*operands) & UNBOUNDED
        assert result <= bound_of_result(op, lanes, bounds), (operands, bounds)
