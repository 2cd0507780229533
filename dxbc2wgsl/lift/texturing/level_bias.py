"""A sampler's LOD bias, folded into each sample's own bias, level or gradients."""

from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.texture_options import sampler_bias
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.texturing.arithmetic import apply, number
from dxbc2wgsl.lift.texturing.lookups import Lookup


def with_level_bias(builder: Builder, lookup: Lookup) -> Lookup:
    kind = lookup.kind
    bias = sampler_bias(builder.function, lookup.sampler)
    if not bias:
        return lookup
    if kind.use == textures.COMPARED:
        builder.function.diagnostics.warn(
            "approximate-sampling",
            f"WGSL cannot choose the level of a comparison, so the LOD bias of "
            f"{lookup.sampler.title()} is ignored: bind a texture with one level",
            builder.origin,
        )
        return lookup
    if kind is textures.SAMPLE:
        return lookup.changed(textures.SAMPLE_BIAS, [[number(builder, bias)]])
    if kind is textures.SAMPLE_GRADIENT:
        scale = [number(builder, 2.0**bias)]
        gradients = [apply(builder, "mul", each, scale) for each in lookup.arguments]
        return lookup.changed(kind, gradients)
    total = apply(builder, "add", lookup.arguments[0], [number(builder, bias)])
    return lookup.changed(kind, [total])
