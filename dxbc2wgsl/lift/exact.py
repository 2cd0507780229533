"""Float arithmetic with Direct3D's rules for denormals and NaN, for `Options.exact`."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify
from dxbc2wgsl.ir.nodes import Lane, is_constant
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.types import F32
from dxbc2wgsl.lift.builder import Lifter
from dxbc2wgsl.lift.special_cases import SPECIAL_CASES

# These flush for themselves.
_REPLACEMENTS: Final = {
    ops.FMIN: ops.EXACT_MIN,
    ops.FMAX: ops.EXACT_MAX,
    ops.FNE: ops.EXACT_NE,
    ops.EXP2: ops.EXACT_EXP,
    ops.LOG2: ops.EXACT_LOG,
}


def flush(builder: Lifter, lanes: list[Lane]) -> list[Lane]:
    if is_constant(lanes):
        return [
            lane if lane.bits >> 23 & 255 else builder.constant(lane.bits & simplify.SIGN)
            for lane in lanes
        ]
    if all(lane.value.op is ops.FLUSH for lane in lanes):
        return lanes
    return simplify.compute(builder, ops.FLUSH, [lanes])


def compute_exactly(builder: Lifter, op: Operation, sources: list[list[Lane]]) -> list[Lane]:
    if op in _REPLACEMENTS:
        return simplify.compute(builder, _REPLACEMENTS[op], sources)
    if op in SPECIAL_CASES and sources[0] == sources[-1]:
        return SPECIAL_CASES[op](builder, op, sources)
    result = simplify.compute(builder, op, [flush(builder, source) for source in sources])
    return flush(builder, result) if op.result == F32 else result
