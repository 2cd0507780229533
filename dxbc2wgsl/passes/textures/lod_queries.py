"""Lowers `query_lod` to an estimate: WGSL cannot ask which level a sampler would choose.

The other texture passes use the same estimate.

    query_lod uv
    ->  l = lod(ddx(uv) * size, ddy(uv) * size); (clamp_lod(l, levels), l)
"""

from librt.vecs import vec

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder, replace_values
from dxbc2wgsl.ir.lanes import ZERO, Lane, Lanes, repeat, sources_of, width_of
from dxbc2wgsl.ir.lookups import Lookup, float_size, lookup_of, query
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.simplify import apply, real_constant
from dxbc2wgsl.ir.textures import Texture


def lower_lod_queries(entry: EntryPoint) -> None:
    replace_values(entry, [ops.QUERY_LOD], _query_lod)


def _query_lod(builder: Builder, value: Value) -> Lanes:
    builder.warn(
        "approximate-sampling",
        "WGSL has no LOD query, so the level is worked out from derivatives, without the "
        "sampler's anisotropy or its own limits on the level",
    )
    lookup = lookup_of(value)
    lod = estimate_lod(builder, lookup)
    if lookup.sampler.lod_bias():
        lod = apply(builder, ops.FADD, lod, real_constant(lookup.sampler.lod_bias()))
    levels = query(builder, ops.QUERY_LEVELS, lookup.texture)
    return builder.ir.extend(builder.emit(ops.CLAMP_LOD, sources_of(lod, levels), 1), lod)


def screen_gradients(builder: Builder, coordinates: Lanes) -> list[Lanes]:
    return [apply(builder, op, coordinates) for op in (ops.DDX, ops.DDY)]


def estimate_lod(builder: Builder, lookup: Lookup) -> Lane:
    """The level that a sample would read, before the sampler's bias."""
    op = lookup.op
    if op is ops.SAMPLE_LEVEL:
        return lookup.arguments[0]
    if op is ops.COMPARE_TOP:
        return ZERO
    gradients = lookup.arguments
    if op is not ops.SAMPLE_GRADIENT:
        gradients = screen_gradients(builder, lookup.coordinates)
    lod = _from_gradients(builder, lookup.texture, lookup.coordinates, gradients)
    if op is ops.SAMPLE_BIAS:
        return apply(builder, ops.FADD, lod, lookup.arguments[0])
    return lod


def nearest_level(builder: Builder, lookup: Lookup) -> Lane:
    """The existing level that contributes most to a sample."""
    lod = estimate_lod(builder, lookup)
    if lod == ZERO:
        return lod
    return builder.emit(
        ops.NEAREST_LEVEL, sources_of(lod, query(builder, ops.QUERY_LEVELS, lookup.texture)), 1
    )


def _from_gradients(
    builder: Builder, texture: Texture, coordinates: Lanes, gradients: list[Lanes]
) -> Lane:
    size = float_size(builder, texture, ZERO)
    if texture.dimension.is_cube:
        size = builder.ir.first(size)
        gradients = [
            builder.emit(ops.SLOPE_ON_FACE, sources_of(coordinates, each), 3) for each in gradients
        ]
    padding = repeat(ZERO, 3 - width_of(coordinates))
    in_texels = [
        builder.ir.join(apply(builder, ops.FMUL, each, size), padding) for each in gradients
    ]
    return builder.emit(ops.LOD, vec[Lanes](in_texels), 1)
