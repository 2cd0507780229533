"""The two address modes that WebGPU lacks. For both, the host's sampler clamps to the edge.

With a border, the sampler then gives the filtered value of just the texels that are inside, and
the border makes up the share of the filter that lies outside. Mirror-once is the absolute value of
the coordinate.
"""

from typing import Final

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify, textures
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.lanes import (
    ZERO,
    Lane,
    Lanes,
    constant,
    repeat,
    select_components,
    sources_of,
    width_of,
)
from dxbc2wgsl.ir.lookups import Lookup
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import apply, real_constant
from dxbc2wgsl.ir.textures import named_format, use_of
from dxbc2wgsl.options import SamplerState
from dxbc2wgsl.passes.textures.comparisons import compare_to_float, to_unorm
from dxbc2wgsl.passes.textures.lod_queries import screen_gradients

# From the corner, along u and along v, to each texel of a gather.
_GATHERED: Final = [[-1.0, 0.0, 0.0, -1.0], [0.0, 0.0, -1.0, -1.0]]
_RANGES: Final = {"unorm": 0.0, "depth": 0.0, "snorm": -1.0}  # the least value; the most is 1
# How a gather's four texels change places when u, or v, is reflected.
_REFLECTED: Final = [[1, 0, 3, 2], [3, 2, 1, 0]]


def blend_border(
    builder: Builder,
    lookup: Lookup,
    state: SamplerState,
    modes: list[str],
    size: Lanes,
    texel: Lanes,
) -> Lanes:
    axes = [axis for axis, mode in enumerate(modes) if mode == "border"]
    if not axes:
        return texel
    border = _border(builder, lookup, state)
    ir, places = builder.ir, select_components(sum(1 << axis for axis in axes))
    coordinates = ir.pick(lookup.coordinates, places)
    if state.filter == "linear":
        shares = builder.emit(
            ops.SHARE_INSIDE, sources_of(coordinates, ir.pick(size, places)), len(axes)
        )
        return apply(builder, ops.MIX, border, texel, _reduce(builder, ops.FMUL, shares))
    inside = builder.emit(
        ops.IS_INSIDE, sources_of(coordinates, repeat(real_constant(1.0), len(axes))), len(axes)
    )
    return simplify.select(
        builder, repeat(_reduce(builder, ops.AND, inside), width_of(texel)), texel, border
    )


def gather_border(
    builder: Builder,
    lookup: Lookup,
    state: SamplerState,
    modes: list[str],
    corner: Lanes,
    size: Lanes,
    texels: Lanes,
) -> Lanes:
    """Replaces gathered texels outside the texture with the border. `corner` is in texels."""
    if "border" not in modes:
        return texels
    ir, channel = builder.ir, lookup.channel if lookup.op is ops.GATHER else 0
    border = ir.lane(_border(builder, lookup, state), channel)
    for axis, mode in enumerate(modes):
        if mode == "border":
            steps = ir.gather([real_constant(step) for step in _GATHERED[axis]])
            places = apply(builder, ops.FADD, builder.ir.lane(corner, axis), steps)
            inside = builder.emit(
                ops.IS_INSIDE, sources_of(places, repeat(ir.lane(size, axis), 4)), 4
            )
            texels = simplify.select(builder, inside, texels, repeat(border, 4))
    return texels


def _reduce(builder: Builder, op: Operation, lanes: Lanes) -> Lane:
    result, *rest = builder.ir.each(lanes)
    for lane in rest:
        result = apply(builder, op, result, lane)
    return result


def _border(builder: Builder, lookup: Lookup, state: SamplerState) -> Lanes:
    """Returns the border colour as the format would hold it, or the result of comparing with it."""
    color = [float(channel) for channel in state.border_color]
    format = named_format(builder.entry.options, lookup.texture)
    if format is None:
        builder.warn(
            "guessed-format",
            f"the format of {lookup.texture.title()} is taken to hold the border colour as it is, "
            "or to be unorm if compared",
            lookup.texture.setting("formats", lookup.texture.usual_format()),
        )
    else:
        if format.reading in _RANGES and not format.name.startswith("depth32"):
            color = [max(_RANGES[format.reading], min(channel, 1.0)) for channel in color]
        held = format.swizzle or "xyzw"[: format.channels] + "0001"[format.channels :]
        color = [float(held[at]) if held[at] in "01" else color[at] for at in range(4)]
    if use_of(lookup.op) == textures.COMPARED:
        return _compared(builder, lookup, state, real_constant(color[0]))
    if lookup.texture.type != F32:
        return builder.ir.gather([constant(int(channel) & 0xFFFFFFFF) for channel in color])
    return builder.ir.gather([real_constant(channel) for channel in color])


def _compared(builder: Builder, lookup: Lookup, state: SamplerState, depth: Lane) -> Lanes:
    function = state.compare
    if function is None:
        function = "less-equal"
        builder.warn(
            "guessed-comparison",
            f"the border of {lookup.sampler.title()} is compared with less-equal",
            lookup.sampler.setting("samplers", function, "compare"),
        )
    format = named_format(builder.entry.options, lookup.texture)
    reference, border = lookup.arguments[0], depth
    if format is None:
        reference = simplify.saturate(builder, reference)
    else:
        steps = format.unorm_steps()
        reference, border = to_unorm(builder, reference, steps), to_unorm(builder, border, steps)
    return compare_to_float(builder, function, reference, border)


def mirror_once(builder: Builder, lookup: Lookup, modes: list[str]) -> Lookup:
    if "mirror-once" not in modes:
        return lookup
    op = lookup.op
    # Mirroring would spoil the derivatives of the pixels near the axis, so they are taken first.
    if op is ops.SAMPLE or op is ops.SAMPLE_BIAS:
        gradients = screen_gradients(builder, lookup.coordinates)
        if op is ops.SAMPLE_BIAS:
            scale = apply(builder, ops.EXP2, lookup.arguments[0])
            gradients = [apply(builder, ops.FMUL, each, scale) for each in gradients]
        lookup = lookup.changed(ops.SAMPLE_GRADIENT, gradients)
    elif op is ops.COMPARE:
        builder.warn(
            "approximate-sampling",
            f"beside the mirror of {lookup.sampler.title()}, a comparison may use too fine a mip "
            "level: bind a texture with one level",
        )
    folded = apply(builder, ops.FABS, lookup.coordinates)
    mirrored = sum(1 << axis for axis, mode in enumerate(modes) if mode == "mirror-once")
    return lookup.moved(builder.ir.blend(lookup.coordinates, folded, mirrored))


def unmirror_gather(builder: Builder, corner: Lanes, modes: list[str], texels: Lanes) -> Lanes:
    for axis, mode in enumerate(modes):
        if mode == "mirror-once":
            is_reflected = apply(builder, ops.FLT, builder.ir.lane(corner, axis), ZERO)
            reflected = builder.ir.gather([builder.ir.lane(texels, at) for at in _REFLECTED[axis]])
            texels = simplify.select(builder, repeat(is_reflected, 4), reflected, texels)
    return texels
