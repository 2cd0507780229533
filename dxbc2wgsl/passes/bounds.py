"""The largest result, read as unsigned, that an operation can give from bounded sources."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.operations import Operation

UNBOUNDED: Final = 0xFFFFFFFF
INT_MAX: Final = 0x7FFFFFFF


def bound_of_result(op: Operation, lanes: list[Lane], bounds: list[int]) -> int:
    return min(_unwrapped_bound(op.name, lanes, bounds), UNBOUNDED) if bounds else UNBOUNDED


def never_exceeds(result: Lane, source: Lane) -> bool:
    """Whether `result` is made from `source` by an operation that cannot make it larger."""
    name, operands = result.value.op.name, result.value.sources
    if name in ("and", "umin"):
        return source is operands[0][result.component] or source is operands[1][result.component]
    return name in ("ushr", "divide", "remainder") and source is operands[0][result.component]


def _unwrapped_bound(name: str, lanes: list[Lane], bounds: list[int]) -> int:
    first, last = bounds[0], bounds[-1]
    if name == "iadd":
        return first + last
    if name == "imul":
        return first * last
    if name == "imad":
        return first * bounds[1] + last
    if name == "ishl":
        return first << min(last, 31)
    if name == "ushr" or (name == "ishr" and first <= INT_MAX):
        return first >> (lanes[1].bits & 31)  # `bits` is 0 unless the count is a constant
    if name in ("and", "umin"):
        return min(first, last)
    if name in ("or", "xor"):
        return _all_bits(max(first, last))
    if name in ("umax", "select"):
        return max(first, bounds[1])
    if name == "imin":
        return min(first, last) if max(first, last) <= INT_MAX else UNBOUNDED
    if name == "imax":
        return min(max(first, last), INT_MAX) if min(first, last) <= INT_MAX else UNBOUNDED
    if name == "divide":
        return first // last
    if name == "remainder":
        return min(first, last - 1)
    if name in ("extract", "ubfe"):
        return (1 << min(first, 31)) - 1
    if name in ("insert", "bfi"):
        field = min((1 << min(first, 31)) - 1, bounds[2]) << min(bounds[1], 31)
        return min(field + last, _all_bits(max(field, last)))
    if name == "isub" and lanes[0].value.op is ops.CONSTANT and last <= first:
        return first
    return UNBOUNDED


def _all_bits(bound: int) -> int:
    return (1 << bound.bit_length()) - 1
