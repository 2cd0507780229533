"""Applies the sampler state that the options give, around WebGPU's own sampler.

It needs offsets and LOD clamps lowered. address_modes.py and filtering.py build the pieces.

    sample [border, lod_bias 1] uv
    ->  select border, sample_bias(uv, 1), is_inside(uv)
"""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.builder import Builder, replace_values
from dxbc2wgsl.ir.lanes import NO_LANES, ZERO, Lanes
from dxbc2wgsl.ir.lookups import Lookup, emit_lookup, float_size, lookup_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.simplify import apply, real_constant
from dxbc2wgsl.ir.textures import use_of
from dxbc2wgsl.options import SamplerState
from dxbc2wgsl.passes.textures.address_modes import (
    blend_border,
    gather_border,
    mirror_once,
    unmirror_gather,
)
from dxbc2wgsl.passes.textures.filtering import blend_taps, needs_filtering, take_taps
from dxbc2wgsl.passes.textures.lod_queries import nearest_level


def emulate_sampler_state(entry: EntryPoint) -> None:
    samples = [ops.SAMPLE, ops.SAMPLE_BIAS, ops.SAMPLE_LEVEL, ops.SAMPLE_GRADIENT, ops.GATHER]
    replace_values(entry, [*samples, ops.COMPARE, ops.COMPARE_TOP, ops.GATHER_COMPARE], _emulate)


def _emulate(builder: Builder, value: Value) -> Lanes:
    lookup = lookup_of(value)
    state = lookup.sampler.state
    if state is None:
        return NO_LANES
    dimension = lookup.texture.dimension
    # Cubes have no address modes.
    modes: list[str] = [] if dimension.is_cube else list(state.address[: dimension.axes])
    is_addressed = modes.count("native") < len(modes)
    if lookup.op is ops.GATHER or lookup.op is ops.GATHER_COMPARE:
        return _gather(builder, lookup, state, modes) if is_addressed else NO_LANES
    lookup = _with_lod_bias(builder, lookup)
    is_filtered = state.filter == "linear" and needs_filtering(builder, lookup)
    if is_addressed or is_filtered:
        return _sample(builder, lookup, state, modes, is_filtered)
    return emit_lookup(builder, lookup)


def _sample(
    builder: Builder, lookup: Lookup, state: SamplerState, modes: list[str], is_filtered: bool
) -> Lanes:
    is_blended = "border" in modes and state.filter == "linear"
    level = ZERO
    if is_filtered or is_blended or lookup.offset:
        level = nearest_level(builder, lookup)
    if level != ZERO:
        builder.warn(
            "approximate-sampling",
            f"the state of {lookup.sampler.title()} is emulated at the nearest mip level, so it is "
            "only close where two levels are blended or filtering is anisotropic",
        )
    size = float_size(builder, lookup.texture, level)
    if lookup.offset:  # offsets come before addressing
        lookup = _offset(builder, lookup, size)
    mirrored = mirror_once(builder, lookup, modes)
    if is_filtered:
        texel = blend_taps(builder, *take_taps(builder, mirrored, level, size))
    else:
        texel = emit_lookup(builder, mirrored)
    return blend_border(builder, lookup, state, modes, size, texel)


def _gather(builder: Builder, lookup: Lookup, state: SamplerState, modes: list[str]) -> Lanes:
    """Gathers at the corner where the four texels meet, so the sampler agrees on which they are."""
    size = float_size(builder, lookup.texture, ZERO)
    shift = builder.ir.gather([real_constant(texels + 0.5) for texels in lookup.offset or [0, 0]])
    corner = apply(builder, ops.FLOOR, apply(builder, ops.FMAD, lookup.coordinates, size, shift))
    lookup = lookup.moved(apply(builder, ops.FDIV, corner, size))
    texels = emit_lookup(builder, mirror_once(builder, lookup, modes))
    texels = unmirror_gather(builder, corner, modes, texels)
    return gather_border(builder, lookup, state, modes, corner, size, texels)


def _offset(builder: Builder, lookup: Lookup, size: Lanes) -> Lookup:
    step = apply(
        builder,
        ops.FDIV,
        builder.ir.gather([real_constant(texels) for texels in lookup.offset]),
        size,
    )
    return lookup.moved(apply(builder, ops.FADD, lookup.coordinates, step))


def _with_lod_bias(builder: Builder, lookup: Lookup) -> Lookup:
    """Folds the sampler's bias into the sample's own bias, level or gradients."""
    op = lookup.op
    bias = lookup.sampler.lod_bias()
    if not bias:
        return lookup
    if use_of(op) == textures.COMPARED:
        builder.warn(
            "approximate-sampling",
            f"WGSL cannot choose the level of a comparison, so the LOD bias of "
            f"{lookup.sampler.title()} is ignored: bind a texture with one level",
        )
        return lookup
    if op is ops.SAMPLE:
        return lookup.changed(ops.SAMPLE_BIAS, [real_constant(bias)])
    if op is ops.SAMPLE_GRADIENT:
        scale = real_constant(2.0**bias)
        gradients = [apply(builder, ops.FMUL, each, scale) for each in lookup.arguments]
        return lookup.changed(op, gradients)
    total = apply(builder, ops.FADD, lookup.arguments[0], real_constant(bias))
    return lookup.changed(op, [total])
