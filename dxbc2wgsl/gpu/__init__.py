"""Runs Direct3D shaders on wgpu. docs/running.md describes `dispatch` and `draw`."""

from typing import TYPE_CHECKING

from dxbc2wgsl import deferred

__all__ = ["dispatch", "draw"]

if TYPE_CHECKING:
    from dxbc2wgsl.gpu.run.wgpu_backend import dispatch, draw
else:
    __getattr__ = deferred.exporter(__name__, __all__)
