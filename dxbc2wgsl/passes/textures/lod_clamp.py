"""Lowers a sample's LOD clamp, which WGSL has only as part of a sampler.

It runs before the sampler's state is applied, so that both of its samples get that.

    sample uv, clamp
    ->  select sample(uv), sample_level(uv, clamp), lod(uv) < clamp
"""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify
from dxbc2wgsl.ir.builder import Builder, replace_values
from dxbc2wgsl.ir.lanes import NO_LANES, Lanes, repeat
from dxbc2wgsl.ir.lookups import emit_lookup, lookup_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.simplify import apply, real_constant
from dxbc2wgsl.passes.textures.lod_queries import estimate_lod


def lower_lod_clamps(entry: EntryPoint) -> None:
    replace_values(entry, [ops.SAMPLE, ops.SAMPLE_BIAS, ops.SAMPLE_GRADIENT, ops.COMPARE], _lower)


def _lower(builder: Builder, value: Value) -> Lanes:
    """Samples twice, so that the hardware still picks the level wherever it is above the clamp."""
    lookup = lookup_of(value)
    clamp, lookup.clamp = lookup.clamp, NO_LANES
    if not clamp:
        return NO_LANES
    free = emit_lookup(builder, lookup)
    if lookup.op is ops.COMPARE:
        builder.warn(
            "approximate-sampling",
            "WGSL cannot choose the level of a comparison, so its LOD clamp is ignored: set "
            "lodMinClamp on the sampler, or bind a texture with one level",
        )
        return free
    builder.warn(
        "approximate-sampling",
        "whether the LOD clamp applies is decided by a level worked out from derivatives, and "
        "where it does, filtering is not anisotropic",
    )
    floor = clamp
    bias = lookup.sampler.lod_bias()
    if bias:  # the clamp comes after the bias
        floor = apply(builder, ops.FADD, floor, real_constant(-bias))
    clamped = emit_lookup(builder, lookup.changed(ops.SAMPLE_LEVEL, [floor]))
    is_clamped = apply(builder, ops.FLT, estimate_lod(builder, lookup), floor)
    return simplify.select(builder, repeat(is_clamped, 4), clamped, free)
