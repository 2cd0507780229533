"""Linear filtering of a texture that WebGPU will not filter, from point samples of one level."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.lanes import Lane, Lanes, width_of
from dxbc2wgsl.ir.lookups import Lookup, emit_lookup
from dxbc2wgsl.ir.simplify import apply, real_constant
from dxbc2wgsl.ir.textures import is_filterable, use_of


def needs_filtering(builder: Builder, lookup: Lookup) -> bool:
    texture = lookup.texture
    if use_of(lookup.op) == textures.COMPARED:
        return False
    if is_filterable(builder.entry.options, texture) and not texture.is_compared:
        return False
    return not is_point_sampled_cube(builder, lookup)


def is_point_sampled_cube(builder: Builder, lookup: Lookup) -> bool:
    texture = lookup.texture
    if texture.dimension.is_cube:
        builder.warn(
            "approximate-sampling",
            f"{texture.title()} is an unfilterable cube, so it is point-sampled: give it a "
            "filterable format",
        )
    return texture.dimension.is_cube


def take_taps(
    builder: Builder, lookup: Lookup, level: Lane, size: Lanes
) -> tuple[list[Lanes], Lanes]:
    """The texels around the point, and the weight of the further one along each axis.

    Each tap is at a texel's centre, and goes through the sampler's own address modes.
    """
    ir = builder.ir
    shift = ir.gather([real_constant(texels - 0.5) for texels in lookup.offset or [0]])
    place = apply(builder, ops.FMAD, lookup.coordinates, size, shift)
    first = apply(builder, ops.FLOOR, place)
    weights = apply(builder, ops.FRACT, place)
    centres = [
        apply(builder, ops.FDIV, apply(builder, ops.FADD, first, real_constant(step)), size)
        for step in (0.5, 1.5)
    ]
    tap = lookup.changed(ops.SAMPLE_LEVEL, [apply(builder, ops.UTOF, level)])
    taps = [
        emit_lookup(builder, tap.moved(ir.blend(centres[0], centres[1], corner)))
        for corner in range(1 << width_of(size))
    ]
    return taps, weights


def blend_taps(builder: Builder, taps: list[Lanes], weights: Lanes) -> Lanes:
    for weight in builder.ir.each(weights):
        taps = [
            apply(builder, ops.MIX, taps[at], taps[at + 1], weight) for at in range(0, len(taps), 2)
        ]
    return taps[0]
