"""Refuses what Direct3D allows and no later pass can give WebGPU."""

from dxbc2wgsl.ir.function import Function


def refuse_unsupported(function: Function) -> None:
    for resource in function.resources:
        if resource.is_rasterizer_ordered:
            raise function.diagnostics.refuse(
                "rasterizer-ordered-view",
                "WebGPU cannot order the accesses of overlapping pixels: use a plain UAV with "
                "atomics, or draw what overlaps in separate passes",
                resource.origin,
            )
