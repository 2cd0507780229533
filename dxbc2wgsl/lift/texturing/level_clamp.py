"""The LOD clamp of the tiled-resource forms."""

from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.texture_options import sampler_bias
from dxbc2wgsl.lift import simplify
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.texturing.arithmetic import apply, number
from dxbc2wgsl.lift.texturing.level_of_detail import estimate_lod
from dxbc2wgsl.lift.texturing.lookups import Lookup
from dxbc2wgsl.lift.texturing.sampler_states import look_up_with_state


def look_up_clamped(builder: Builder, lookup: Lookup, clamp: Lane) -> list[Lane]:
    """Samples twice, so that the hardware still picks the level wherever the clamp is idle."""
    free = look_up_with_state(builder, lookup)
    if clamp is builder.zero:
        return free
    diagnostics = builder.function.diagnostics
    if lookup.kind is textures.COMPARE:
        diagnostics.warn(
            "approximate-sampling",
            "WGSL cannot choose the level of a comparison, so its LOD clamp is ignored: set "
            "lodMinClamp on the sampler, or bind a texture with one level",
            builder.origin,
        )
        return free
    diagnostics.warn(
        "approximate-sampling",
        "whether the LOD clamp applies is decided by a level worked out from derivatives, and "
        "where it does, filtering is not anisotropic",
        builder.origin,
    )
    floor = [clamp]
    bias = sampler_bias(builder.function, lookup.sampler)
    if bias:  # the clamp comes after the bias
        floor = apply(builder, "add", floor, [number(builder, -bias)])
    clamped = look_up_with_state(builder, lookup.changed(textures.SAMPLE_LEVEL, [floor]))
    is_clamped = apply(builder, "lt", [estimate_lod(builder, lookup)], floor)
    return simplify.select(builder, is_clamped * 4, clamped, free)
