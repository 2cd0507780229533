"""Lowers a gather's offset operand. WGSL takes only constants from -8 to 7.

It comes first among the texture passes, which then know only fixed offsets.

    gather uv, offset
    ->  gather move_gather(uv, offset, size)
"""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder, replace_values
from dxbc2wgsl.ir.lanes import NO_LANES, ZERO, Lanes, bits_of, is_constant, sources_of
from dxbc2wgsl.ir.lookups import emit_lookup, float_size, lookup_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Value


def lower_gather_offsets(entry: EntryPoint) -> None:
    replace_values(entry, [ops.GATHER, ops.GATHER_COMPARE], _lower)


def _lower(builder: Builder, value: Value) -> Lanes:
    lookup = lookup_of(value)
    offset, lookup.dynamic_offset = lookup.dynamic_offset, NO_LANES
    if not offset:
        return NO_LANES
    if is_constant(offset):
        texels: list[int] = [
            (bits_of(lane) & 31) - (bits_of(lane) & 32) for lane in builder.ir.each(offset)
        ]
        if min(texels) >= -8 and max(texels) <= 7:
            lookup.offset = texels
            return emit_lookup(builder, lookup)
    builder.warn(
        "approximate-sampling",
        "the gather's offset is added to its coordinates, so one within rounding of a texel's "
        "centre may fetch the neighbouring texels. Gather at texel corners to be exact",
    )
    size = float_size(builder, lookup.texture, ZERO)
    moved = builder.emit(ops.MOVE_GATHER, sources_of(lookup.coordinates, offset, size), 2)
    return emit_lookup(builder, lookup.moved(moved))
