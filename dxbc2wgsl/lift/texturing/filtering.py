"""Linear filtering of a texture that WebGPU will not filter, from point samples of one level."""

from typing import Final

from dxbc2wgsl.dxbc.opcodes import OPCODES
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.texture_options import is_filterable
from dxbc2wgsl.ir.textures import Texture
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.texturing.arithmetic import apply, mix, number
from dxbc2wgsl.lift.texturing.lookups import Lookup, emit_lookup

# The comparing opcodes, and which of its operands is each one's texture.
_COMPARISONS: Final = {
    row.number: len(row.destinations) + row.sources.index("r")
    for row in OPCODES
    if row.name.startswith(("sample", "gather")) and "c" in row.name.split("_")
}


def needs_filtering(builder: Builder, lookup: Lookup) -> bool:
    texture = lookup.texture
    if lookup.kind.use == textures.COMPARED:
        return False
    if is_filterable(builder.function, texture) and not _is_compared(builder, texture):
        return False
    if texture.dimension.is_cube:
        builder.function.diagnostics.warn(
            "approximate-sampling",
            f"{texture.title()} is an unfilterable cube, so it is point-sampled: give it a "
            "filterable format",
            builder.origin,
        )
        return False
    return True


def _is_compared(builder: Builder, texture: Texture) -> bool:
    """Anywhere in the shader, which makes it a depth texture."""
    if texture.is_ever_compared is None:
        declared = next(
            each.number
            for each in builder.program.declarations
            if each.offset == texture.origin and each.first <= texture.register <= each.last
        )
        texture.is_ever_compared = any(
            instruction.operands[_COMPARISONS[instruction.opcode.number]].indices[0] == declared
            for instruction in builder.function.program.instructions
            if instruction.opcode.number in _COMPARISONS
        )
    return texture.is_ever_compared


def filter_taps(builder: Builder, lookup: Lookup, level: Lane, size: list[Lane]) -> list[Lane]:
    """Each tap is at a texel's centre, and goes through the sampler's own address modes."""
    place = apply(builder, "mad", lookup.coordinates, size, [number(builder, -0.5)])
    first = apply(builder, "round_ni", place)
    weights = apply(builder, "frc", place)
    centres = [
        apply(builder, "div", apply(builder, "add", first, [number(builder, step)]), size)
        for step in (0.5, 1.5)
    ]
    tap = lookup.changed(textures.SAMPLE_LEVEL, [apply(builder, "utof", [level])])
    axes = range(len(size))
    taps = [
        emit_lookup(builder, tap.moved([centres[corner >> axis & 1][axis] for axis in axes]))
        for corner in range(1 << len(size))
    ]
    for weight in weights:
        taps = [mix(builder, taps[at], taps[at + 1], weight) for at in range(0, len(taps), 2)]
    return taps[0]
