"""Runs Direct3D shaders on wgpu. docs/running.md describes `dispatch` and `draw`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dxbc2wgsl.gpu.wgpu_backend import dispatch, draw

__all__ = ["dispatch", "draw"]


def __getattr__(name: str) -> Any:
    # Deferred because `dxbc2wgsl.validate` lives in this package and must not load NumPy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from dxbc2wgsl.gpu import wgpu_backend

    return getattr(wgpu_backend, name)
