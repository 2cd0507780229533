"""Lowers a gather's offset operand. WGSL takes only constants from -8 to 7."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder, replace_values
from dxbc2wgsl.ir.lookups import emit_lookup, float_size, lookup_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Lane, Value, is_constant


def lower_gather_offsets(entry: EntryPoint) -> None:
    replace_values(entry, (ops.GATHER, ops.GATHER_COMPARE), _lower)


def _lower(builder: Builder, value: Value) -> list[Lane] | None:
    lookup = lookup_of(value)
    offset, lookup.dynamic_offset = lookup.dynamic_offset, []
    if not offset:
        return None
    if is_constant(offset):
        texels = [(lane.bits & 31) - (lane.bits & 32) for lane in offset]
        if min(texels) >= -8 and max(texels) <= 7:
            lookup.offset = texels
            return emit_lookup(builder, lookup)
    builder.warn(
        "approximate-sampling",
        "the gather's offset is added to its coordinates, so one within rounding of a texel's "
        "centre may fetch the neighbouring texels. Gather at texel corners to be exact",
    )
    size = float_size(builder, lookup.texture, builder.zero)
    moved = builder.emit(ops.MOVE_GATHER, [lookup.coordinates, offset, size], 2)
    return emit_lookup(builder, lookup.moved(moved))
