"""Applies the sampler state that the options give, around WebGPU's own sampler."""

from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.texture_options import sampler_state
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.texturing.arithmetic import apply, float_size, number
from dxbc2wgsl.lift.texturing.borders import blend_border, gather_border
from dxbc2wgsl.lift.texturing.filtering import filter_taps, needs_filtering
from dxbc2wgsl.lift.texturing.level_bias import with_level_bias
from dxbc2wgsl.lift.texturing.level_of_detail import nearest_level
from dxbc2wgsl.lift.texturing.lookups import Lookup, emit_lookup
from dxbc2wgsl.lift.texturing.mirrors import mirror_once, unmirror_gather
from dxbc2wgsl.options import SamplerState


def look_up_with_state(builder: Builder, lookup: Lookup) -> list[Lane]:
    state = sampler_state(builder.function, lookup.sampler)
    if state is None:
        return emit_lookup(builder, lookup)
    dimension = lookup.texture.dimension
    # Cubes have no address modes.
    modes: list[str] = [] if dimension.is_cube else list(state.address[: dimension.axes])
    is_addressed = modes.count("native") < len(modes)
    if lookup.kind is textures.GATHER or lookup.kind is textures.GATHER_COMPARE:
        if is_addressed:
            return _gather(builder, lookup, state, modes)
        return emit_lookup(builder, lookup)
    lookup = with_level_bias(builder, lookup)
    is_filtered = state.filter == "linear" and needs_filtering(builder, lookup)
    if is_addressed or is_filtered:
        return _sample(builder, lookup, state, modes, is_filtered)
    return emit_lookup(builder, lookup)


def _sample(
    builder: Builder, lookup: Lookup, state: SamplerState, modes: list[str], is_filtered: bool
) -> list[Lane]:
    is_blended = "border" in modes and state.filter == "linear"
    level = builder.zero
    if is_filtered or is_blended or lookup.offset:
        level = nearest_level(builder, lookup)
    if level is not builder.zero:
        builder.function.diagnostics.warn(
            "approximate-sampling",
            f"the state of {lookup.sampler.title()} is emulated at the nearest mip level, so it is "
            "only close where two levels are blended or filtering is anisotropic",
            builder.origin,
        )
    size = float_size(builder, lookup.texture, level)
    if lookup.offset:  # offsets come before addressing
        lookup = _offset(builder, lookup, size)
    mirrored = mirror_once(builder, lookup, modes)
    if is_filtered:
        texel = filter_taps(builder, mirrored, level, size)
    else:
        texel = emit_lookup(builder, mirrored)
    return blend_border(builder, lookup, state, modes, size, texel)


def _gather(builder: Builder, lookup: Lookup, state: SamplerState, modes: list[str]) -> list[Lane]:
    """Gathers at the corner where the four texels meet, so the sampler agrees on which they are."""
    size = float_size(builder, lookup.texture, builder.zero)
    shift = [number(builder, texels + 0.5) for texels in lookup.offset or [0, 0]]
    corner = apply(builder, "round_ni", apply(builder, "mad", lookup.coordinates, size, shift))
    lookup = lookup.moved(apply(builder, "div", corner, size))
    texels = emit_lookup(builder, mirror_once(builder, lookup, modes))
    texels = unmirror_gather(builder, corner, modes, texels)
    return gather_border(builder, lookup, state, modes, corner, size, texels)


def _offset(builder: Builder, lookup: Lookup, size: list[Lane]) -> Lookup:
    step = apply(builder, "div", [number(builder, texels) for texels in lookup.offset], size)
    return lookup.moved(apply(builder, "add", lookup.coordinates, step))
