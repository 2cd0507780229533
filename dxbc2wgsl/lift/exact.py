"""Float arithmetic with Direct3D's rules for denormals and NaN, for `Options.exact`."""

from typing import Final

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.ir.nodes import Lane, is_constant
from dxbc2wgsl.ir.operations import Operation, of_opcode
from dxbc2wgsl.ir.types import BOOL
from dxbc2wgsl.lift import simplify
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.idioms import IDIOMS

_FLUSH: Final = Operation("flush", F32, [F32], "$flush({0})")
# These flush for themselves.
_REPLACEMENTS: Final = {
    of_opcode(name): Operation(f"exact_{name}", result, [F32, F32], f"$exact_{name}({{0}}, {{1}})")
    for name, result in (("min", F32), ("max", F32), ("ne", BOOL))
} | {
    of_opcode(name): Operation(f"exact_{name}", F32, [F32], f"$exact_{name}({{0}})")
    for name in ("exp", "log")
}


def flush(builder: Builder, lanes: list[Lane]) -> list[Lane]:
    if is_constant(lanes):
        return [
            lane if lane.bits >> 23 & 255 else builder.constant(lane.bits & simplify.SIGN)
            for lane in lanes
        ]
    if all(lane.value.op is _FLUSH for lane in lanes):
        return lanes
    return simplify.compute(builder, _FLUSH, [lanes])


def compute_exactly(builder: Builder, op: Operation, sources: list[list[Lane]]) -> list[Lane]:
    if op in _REPLACEMENTS:
        return simplify.compute(builder, _REPLACEMENTS[op], sources)
    if op in IDIOMS and sources[0] == sources[-1]:
        return IDIOMS[op](builder, op, sources)
    result = simplify.compute(builder, op, [flush(builder, source) for source in sources])
    return flush(builder, result) if op.result == F32 else result
