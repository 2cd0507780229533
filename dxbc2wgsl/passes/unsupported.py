"""Refuses, or warns of, what Direct3D allows and no pass can give WebGPU.

The refusals come first, so that no later pass meets `abort`, a system value that WebGPU lacks, a
rasterizer-ordered view, a vertex stage that writes a UAV, or nesting too deep for a browser. The
IR does not change.
"""

from typing import Final

from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Value

# Tint takes statements 127 deep, counting an if or a loop as 2 and a switch as 3. The function,
# a bounds check and the innermost statement take the rest.
_DEEPEST: Final = 122


def refuse_unsupported(entry: EntryPoint) -> None:
    diagnostics = entry.diagnostics
    if entry.interface.lacking is not None:
        row, origin = entry.interface.lacking
        message = f"WebGPU has nothing like {row.semantic}: {row.remark}"
        raise diagnostics.refuse("unsupported-system-value", message, origin)
    has_uavs = False
    for resource in entry.module.resources:
        has_uavs = has_uavs or resource.address_space is spaces.READ_WRITE
        if resource.is_rasterizer_ordered:
            raise diagnostics.refuse(
                "rasterizer-ordered-view",
                "WebGPU cannot order the accesses of overlapping pixels: use a plain UAV with "
                "atomics, or draw what overlaps in separate passes",
                resource.origin,
            )
    if entry.has(ops.ABORT):
        abort = next(
            value for block in entry.blocks for value in block.values if value.op is ops.ABORT
        )
        message = "WebGPU cannot stop a draw or a dispatch: compile the shader without abort()"
        raise diagnostics.refuse("unsupported-instruction", message, abort.origin)
    write = first_uav_write(entry) if has_uavs and entry.target_stage == "vertex" else None
    if write is not None:
        message = "WebGPU lets no vertex stage write a UAV"
        raise diagnostics.refuse("uav-in-vertex-shader", message, write.origin)
    _check_nesting(entry)


def first_uav_write(entry: EntryPoint) -> Value | None:
    for block in entry.blocks:
        for value in block.values:
            resource = None if value.detail is None else value.detail.resource
            if (
                value.op.effect == ops.WRITES
                and resource is not None
                and resource.address_space is spaces.READ_WRITE
            ):
                return value
    return None


def _check_nesting(entry: EntryPoint) -> None:
    if 3 * len(entry.blocks) <= _DEEPEST:
        return
    depths = [0]  # in Tint's count, for each open construct
    for block in entry.blocks:
        if block.join != NO_BLOCK:
            opener = block.values[-1]
            depths[block.depth + 1 :] = [
                depths[block.depth] + (3 if opener.op is ops.SWITCH else 2)
            ]
            if depths[-1] > _DEEPEST:
                raise entry.diagnostics.refuse(
                    "nested-too-deeply",
                    "browsers take about 60 levels of if or loop, or 40 of switch: compile the "
                    "innermost branches with [flatten]",
                    opener.origin,
                )


def warn_of_precision(entry: EntryPoint) -> None:
    # The lowering passes have each added their warnings in turn, so those are sorted here.
    if entry.diagnostics.warnings:
        entry.diagnostics.sort_warnings()
    if entry.is_precise:
        entry.diagnostics.warn(
            "precise-not-kept",
            "the shader asks that float operations not be fused or reordered, which WGSL cannot "
            "promise: results may differ in their last bits, and only a position is kept invariant",
            entry.first_precise,
        )
