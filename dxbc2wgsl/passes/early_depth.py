"""Supplies [earlydepthstencil], which WebGPU lacks, where hidden pixels would write a UAV.

The shader opens by testing its depth against a texture that the host binds, and discards.
It needs the inputs lowered, and adds that texture to the module.

    store u0, ...
    ->  d = load_texel depth-buffer, position.xy; discard !(position.z < d.x); store u0, ...
"""

from typing import Final

from dxbc2wgsl.datatypes import U32
from dxbc2wgsl.diagnostics import Setting
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.interface import ASSUMED_COVERAGE
from dxbc2wgsl.ir.lanes import NO_LANES, ZERO, Lane, Lanes, constant, sources_of
from dxbc2wgsl.ir.lookups import emit_at_texel
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Block, Reference, lane_of
from dxbc2wgsl.ir.resources import AFTER_EVERY_REGISTER, DEPTH_BUFFER
from dxbc2wgsl.ir.simplify import apply
from dxbc2wgsl.ir.textures import DIMENSIONS, Texture, TextureAccess, named_format
from dxbc2wgsl.passes.io.inputs import pixel_builtin
from dxbc2wgsl.passes.textures.comparisons import compare, to_unorm
from dxbc2wgsl.passes.unsupported import first_uav_write

_SAMPLES: Final = 4  # the only count that a multisampled target has in WebGPU


def lower_early_depth(entry: EntryPoint) -> None:
    write, warn = first_uav_write(entry), entry.diagnostics.warn
    warn(
        "late-depth-stencil",
        "WebGPU has no [earlydepthstencil]: a pixel that the shader discards or uncovers no "
        "longer writes depth and stencil, nor counts in an occlusion query",
    )
    if write is None:
        return
    function = entry.options.depth_compare
    if function is None and not entry.options.leaves_choices:
        function = "less"
        message = "the early depth test is taken to be less, Direct3D's default: set depth_compare"
        warn("guessed-comparison", message, write.origin, Setting("depth_compare", function))
    warn(
        "early-depth-in-shader",
        "the shader makes the early depth test itself. It does not see stencil, nor depth written "
        "since the bound texture was filled, so pixels that only those hide still write UAVs",
        write.origin,
    )
    if function != "always":
        builder = Builder(entry)
        builder.block = opening = Block(0, 0)
        hidden = apply(builder, ops.IS_ZERO, _is_visible(builder, function))
        builder.append(ops.DISCARD, sources_of(hidden), 0)
        entry.blocks[0].values[:0] = opening.values


def _is_visible(builder: Builder, function: str | None) -> Lane:
    """Emits the depth test and returns its result. If `function` is None, the draw chooses it."""
    entry, ir = builder.entry, builder.ir
    is_multisampled = (entry.options.sample_count or 1) > 1
    texture = _add_depth_buffer(entry, "2d-multisampled" if is_multisampled else "2d")
    position = pixel_builtin(entry, system_values.POSITION)
    point, depth = ir.part(position, 0, 2), ir.lane(position, 2)
    pixel = apply(builder, ops.BY_NAME["ftou"], point)
    format = named_format(entry.options, texture)
    steps = format.unorm_steps() if format else 0

    def rounded(depth: Lanes) -> Lanes:
        if format is None and entry.options.leaves_choices:
            return builder.emit(ops.STORED_DEPTH, sources_of(depth), 1)
        return to_unorm(builder, depth, steps)

    def passes(depth: Lanes, sample: Lane = NO_LANES) -> Lanes:
        access = TextureAccess(ops.LOAD_TEXEL, texture, None)
        stored = ir.first(emit_at_texel(builder, access, sources_of(pixel, sample), 4))
        reference, stored = rounded(depth), rounded(stored)
        if function is None:
            return builder.emit(ops.DEPTH_TEST, sources_of(reference, stored), 1)
        return compare(builder, function, reference, stored)

    # If the draw chooses the sample count, the sample index is passed as a mip level until a draw
    # with four samples replaces the load.
    if not (is_multisampled or entry.leaves_sample_count()):
        return passes(depth)
    # Depth is linear across the screen, so its slopes carry it to each sample.
    # The module may then run in compatibility mode, which has no fine derivatives.
    is_open = entry.leaves_sample_count()
    derivatives = (ops.DDX, ops.DDY) if is_open else (ops.DDX_FINE, ops.DDY_FINE)
    slopes = ir.gather([apply(builder, op, depth) for op in derivatives])
    shift = apply(builder, ops.FSUB, apply(builder, ops.PIXEL_CENTER, point), point)

    count = builder.sample_count(1) if is_open else constant(_SAMPLES)

    def passes_at(sample: Lanes) -> Lanes:
        offset = builder.emit(ops.SAMPLEPOS, sources_of(sample, count), 2)
        change = builder.emit(
            ops.DOT, sources_of(slopes, apply(builder, ops.FADD, shift, offset)), 1
        )
        return passes(apply(builder, ops.FADD, depth, change), sample)

    if entry.interface.is_per_sample:
        return passes_at(pixel_builtin(entry, system_values.SAMPLE_INDEX))
    if is_open and not entry.interface.builtin_lanes(system_values.COVERAGE):
        entry.interface.assumes_coverage = True
        coverage = lane_of(entry.module.reference(Reference(ASSUMED_COVERAGE), U32, 1))
    else:
        coverage = pixel_builtin(entry, system_values.COVERAGE)
    visible = ZERO
    for sample in range(_SAMPLES):
        bit = apply(builder, ops.AND, coverage, constant(1 << sample))
        passed = apply(builder, ops.AND, bit, passes_at(constant(sample)))
        visible = apply(builder, ops.OR, visible, passed) if sample else passed
    return visible


def _add_depth_buffer(entry: EntryPoint, dimension: str) -> Texture:
    texture = Texture(spaces.READ_ONLY, AFTER_EVERY_REGISTER, DIMENSIONS[dimension], "float")
    texture.label, texture.stage = DEPTH_BUFFER, entry.source_stage
    entry.module.add_resource(texture)
    entry.diagnostics.note(
        "depth-buffer",
        "Bind the depth aspect of the depth buffer here, and attach it read-only. If the draw "
        "writes depth, bind a copy. Set sample_count if it is multisampled.",
        DEPTH_BUFFER,
    )
    return texture
