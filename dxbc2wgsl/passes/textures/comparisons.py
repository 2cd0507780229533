"""Makes a comparison depend on the texture's format, as in Direct3D's specification (22.4.19).

WebGPU compares only with a depth texture. That serves for a unorm format, once the reference is
rounded. It cannot hold a float outside 0 to 1, so the shader compares such texels itself.
It runs after the sampler's state has been applied.

    compare [depth16unorm] uv, r
    ->  compare [depth16unorm] uv, round(saturate(r) * 65535) / 65535
"""

from typing import Final

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify
from dxbc2wgsl.ir.builder import Builder, replace_values
from dxbc2wgsl.ir.lanes import NO_LANES, ZERO, Lane, Lanes, constant, repeat, width_of
from dxbc2wgsl.ir.lookups import Lookup, emit_lookup, float_size, lookup_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.simplify import apply, real_constant
from dxbc2wgsl.ir.textures import named_format, texel_type
from dxbc2wgsl.options.keys import is_listed
from dxbc2wgsl.passes.textures.filtering import blend_taps, is_point_sampled_cube, take_taps
from dxbc2wgsl.passes.textures.lod_queries import nearest_level

# For each comparison function: the operation, and whether the reference is its first operand.
_COMPARISONS: Final = {
    "less": (ops.FLT, True),
    "equal": (ops.FEQ, True),
    "less-equal": (ops.FGE, False),
    "greater": (ops.FLT, False),
    "not-equal": (ops.FNE, True),
    "greater-equal": (ops.FGE, True),
}
# A driver may round the reference and the texel differently. Moving the reference by this fraction
# of a unorm step gives the right answer when the two are equal, whether or not the driver rounds
# it.
MARGINS: Final = {"less": 0.25, "greater-equal": 0.25, "less-equal": -0.25, "greater": -0.25}
MOST_STEPS: Final = 0xFFFF  # WebGPU may hold 24-bit depth as floats, which are not rounded


def lower_comparisons(entry: EntryPoint) -> None:
    replace_values(entry, [ops.COMPARE, ops.COMPARE_TOP, ops.GATHER_COMPARE], _lower)


def compare(builder: Builder, function: str, reference: Lane, texels: Lanes) -> Lanes:
    """Compares the reference with each texel, and returns a condition for each."""
    if function not in _COMPARISONS:
        return repeat(constant(simplify.ONES if function == "always" else 0), width_of(texels))
    op, is_reference_first = _COMPARISONS[function]
    left, right = (reference, texels) if is_reference_first else (texels, reference)
    return apply(builder, op, left, right)


def compare_to_float(builder: Builder, function: str, reference: Lane, texels: Lanes) -> Lanes:
    passed, width = compare(builder, function, reference, texels), width_of(texels)
    return simplify.select(builder, passed, repeat(real_constant(1.0), width), repeat(ZERO, width))


def to_unorm(builder: Builder, lanes: Lanes, steps: int) -> Lanes:
    """Returns the integers that a unorm format would hold, as floats.

    It does nothing for 0 steps.
    """
    if not steps:
        return lanes
    clamped = apply(builder, ops.EXACT_SATURATE, lanes)
    return apply(builder, ops.ROUND, apply(builder, ops.FMUL, clamped, real_constant(steps)))


def _lower(builder: Builder, value: Value) -> Lanes:
    lookup, options = lookup_of(value), builder.entry.options
    texture, state = lookup.texture, lookup.sampler.state
    format, function = named_format(options, texture), state.compare if state else None
    if texture.type != F32:
        builder.warn(
            "approximate-sampling",
            f"Direct3D does not define a comparison with the integers of {texture.title()}, so "
            "they are taken to be the bits of floats",
        )
    if format is None and options.leaves_choices:  # wgsl/choices.py then fits the reference
        return NO_LANES
    if format is None:
        builder.warn(
            "guessed-format",
            f"{texture.title()} is compared, so it is taken to have a depth format, with texels "
            "from 0 to 1, and the reference is not rounded to that format",
            texture.setting("formats", texture.usual_format()),
        )
    elif steps := format.unorm_steps():
        reference = _rounded(builder, lookup.arguments[0], steps, function)
        return emit_lookup(builder, lookup.changed(lookup.op, [reference]))
    elif format.reading != "depth" and not is_listed(options.depth_textures, texture.keys()):
        if function is not None and texel_type(format.reading) == texture.type:
            return _compare_texels(builder, lookup, function)
        builder.warn(
            "guessed-comparison",
            f"{texture.title()} is bound as a depth texture, so its texels are taken to be from 0 "
            "to 1. Given the sampler's function, the shader compares any value itself",
            lookup.sampler.setting("samplers", "less-equal", "compare"),
        )
    return NO_LANES


def _rounded(builder: Builder, reference: Lanes, steps: int, function: str | None) -> Lanes:
    if steps > MOST_STEPS:
        return apply(builder, ops.EXACT_SATURATE, reference)
    whole = to_unorm(builder, reference, steps)
    if function in MARGINS:
        whole = apply(builder, ops.FADD, whole, real_constant(MARGINS[function]))
    return apply(builder, ops.FDIV, whole, real_constant(steps))


def _compare_texels(builder: Builder, lookup: Lookup, function: str) -> Lanes:
    reference, state = lookup.arguments[0], lookup.sampler.state
    assert state is not None
    if lookup.op is ops.GATHER_COMPARE:
        gather = lookup.changed(ops.GATHER, [])
        gather.channel = 0
        return compare_to_float(builder, function, reference, emit_lookup(builder, gather))
    if state.filter == "nearest" or is_point_sampled_cube(builder, lookup):
        point = lookup.changed(ops.SAMPLE, [])
        if lookup.op is ops.COMPARE_TOP:
            point = lookup.changed(ops.SAMPLE_LEVEL, [ZERO])
        return compare_to_float(
            builder, function, reference, builder.ir.first(emit_lookup(builder, point))
        )
    level = nearest_level(builder, lookup)
    if level != ZERO:
        builder.warn(
            "approximate-sampling",
            f"{lookup.texture.title()} is compared at the nearest mip level, so it is only close "
            "where two levels are blended or filtering is anisotropic",
        )
    taps, weights = take_taps(builder, lookup, level, float_size(builder, lookup.texture, level))
    results = [
        compare_to_float(builder, function, reference, builder.ir.first(tap)) for tap in taps
    ]
    return blend_taps(builder, results, weights)
