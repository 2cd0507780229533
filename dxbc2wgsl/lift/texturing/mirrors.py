"""The mirror-once address mode: the absolute value of a coordinate, clamped to the edge."""

from typing import Final

from dxbc2wgsl.ir import operations, textures
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.lift import simplify
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.texturing.arithmetic import apply
from dxbc2wgsl.lift.texturing.level_of_detail import screen_gradients
from dxbc2wgsl.lift.texturing.lookups import Lookup

# How a gather's four texels change places when u, or v, is reflected.
_REFLECTED: Final = [[1, 0, 3, 2], [3, 2, 1, 0]]


def mirror_once(builder: Builder, lookup: Lookup, modes: list[str]) -> Lookup:
    if "mirror-once" not in modes:
        return lookup
    kind = lookup.kind
    # The fold would spoil the derivatives of the pixels beside it, so take them first.
    if kind is textures.SAMPLE or kind is textures.SAMPLE_BIAS:
        gradients = screen_gradients(builder, lookup.coordinates)
        if kind is textures.SAMPLE_BIAS:
            scale = apply(builder, "exp", lookup.arguments[0])
            gradients = [apply(builder, "mul", each, scale) for each in gradients]
        lookup = lookup.changed(textures.SAMPLE_GRADIENT, gradients)
    elif kind is textures.COMPARE:
        builder.function.diagnostics.warn(
            "approximate-sampling",
            f"beside the mirror of {lookup.sampler.title()}, a comparison may use too fine a mip "
            "level: bind a texture with one level",
            builder.origin,
        )
    folded = simplify.compute(builder, operations.ABSOLUTE, [list(lookup.coordinates)])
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
            is_reflected = apply(builder, "lt", [corner[axis]], [builder.zero])
            reflected = [texels[at] for at in _REFLECTED[axis]]
            texels = simplify.select(builder, is_reflected * 4, reflected, texels)
    return texels
