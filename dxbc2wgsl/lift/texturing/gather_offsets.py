"""gather4_po. WGSL's offsets are constants from -8 to 7, so any other moves the coordinates."""

from typing import Final

from dxbc2wgsl.datatypes import F32, I32
from dxbc2wgsl.ir.nodes import Lane, is_constant
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.texturing.arithmetic import float_size
from dxbc2wgsl.lift.texturing.lookups import Lookup

_MOVE: Final = Operation("move_gather", F32, [F32, I32, F32], "$move_gather({0}, {1}, {2})")


def with_gather_offset(builder: Builder, lookup: Lookup, offset: list[Lane]) -> Lookup:
    if is_constant(offset):
        texels = [(lane.bits & 31) - (lane.bits & 32) for lane in offset]
        if min(texels) >= -8 and max(texels) <= 7:
            lookup.offset = texels
            return lookup
    builder.function.diagnostics.warn(
        "approximate-sampling",
        "the gather's offset is added to its coordinates, so one within rounding of a texel's "
        "centre may fetch the neighbouring texels. Gather at texel corners to be exact",
        builder.origin,
    )
    size = float_size(builder, lookup.texture, builder.zero)
    return lookup.moved(builder.emit(_MOVE, [lookup.coordinates, offset, size], 2))
