"""The mirror-once address mode: the absolute value of a coordinate, clamped to the edge."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.lookups import Lookup
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.simplify import apply
from dxbc2wgsl.passes.textures.lod_queries import screen_gradients

# How a gather's four texels change places when u, or v, is reflected.
_REFLECTED: Final = [[1, 0, 3, 2], [3, 2, 1, 0]]


def mirror_once(builder: Builder, lookup: Lookup, modes: list[str]) -> Lookup:
    if "mirror-once" not in modes:
        return lookup
    op = lookup.op
    # The fold would spoil the derivatives of the pixels beside it, so take them first.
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
    folded = simplify.compute(builder, ops.FABS, [list(lookup.coordinates)])
    return lookup.moved(
        [
            folded[axis] if mode == "mirror-once" else lookup.coordinates[axis]
            for axis, mode in enumerate(modes)
        ]
    )


def unmirror_gather(
    builder: Builder, corner: list[Lane], modes: list[str], texels: list[Lane]
) -> list[Lane]:
    for axis, mode in enumerate(modes):
        if mode == "mirror-once":
            is_reflected = apply(builder, ops.FLT, [corner[axis]], [builder.zero])
            reflected = [texels[at] for at in _REFLECTED[axis]]
            texels = simplify.select(builder, is_reflected * 4, reflected, texels)
    return texels
