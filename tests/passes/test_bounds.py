"""No operands within their bounds may give a result above the bound that is claimed."""

import random

import pytest
from librt.vecs import vec
from mypy_extensions import i64

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import lane_at
from dxbc2wgsl.passes.ranges import UNBOUNDED, bound_of_result

EDGES = [0, 1, 2, 5, 31, 32, 33, 255, 2**16, 2**31 - 1, 2**31, 2**31 + 5, 2**32 - 2, 2**32 - 1]


def signed(bits):
    return bits - (bits >> 31 << 32)


def insert(width, offset, value, base):
    mask = (1 << (width & 31)) - 1 << (offset & 31)
    return value << (offset & 31) & mask | base & ~mask


MODELS = {
    ops.IADD: lambda a, b: a + b,
    ops.ISUB: lambda a, b: a - b,
    ops.IMUL: lambda a, b: a * b,
    ops.AND: lambda a, b: a & b,
    ops.OR: lambda a, b: a | b,
    ops.XOR: lambda a, b: a ^ b,
    ops.ISHL: lambda a, b: a << (b & 31),
    ops.USHR: lambda a, b: a >> (b & 31),
    ops.SELECT: lambda a, b, test: b if test else a,
    ops.ISHR: lambda a, b: signed(a) >> (b & 31),
    ops.IMAD: lambda a, b, c: a * b + c,
    ops.UMIN: min,
    ops.UMAX: max,
    ops.IMIN: lambda a, b: min(signed(a), signed(b)),
    ops.IMAX: lambda a, b: max(signed(a), signed(b)),
    ops.UCLAMP: lambda a, low, high: min(max(a, low), high),
    ops.ICLAMP: lambda a, low, high: min(max(signed(a), signed(low)), signed(high)),
    ops.IABS: lambda a: abs(signed(a)),
    ops.BOOL_TO_INT: bool,
    ops.UDIV: lambda a, b: a // b if b else -1,
    ops.UMOD: lambda a, b: a % b if b else -1,
    ops.UBFE: lambda width, offset, a: a >> (offset & 31) & (1 << (width & 31)) - 1,
    ops.BFI: insert,
}


@pytest.mark.parametrize("op", MODELS, ids=lambda op: op.name)
def test_a_bound_holds(op):
    generator = random.Random(op.name)
    lanes = vec[i64]([lane_at(1, component) for component in range(len(op.sources))])
    for _ in range(2000):
        bounds = generator.choices(EDGES, k=len(lanes))
        operands = [
            generator.choice([0, bound, generator.randint(0, bound), min(bound, 31)])
            for bound in bounds
        ]
        result = MODELS[op](*operands) & UNBOUNDED
        assert result <= bound_of_result(op, lanes, vec[i64](bounds)), (operands, bounds)
