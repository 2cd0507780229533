"""Fits a sampler's state to its binding. WebGPU rejects what Direct3D clamps or ignores."""

import math
from collections.abc import Mapping
from typing import Any, Final

FILTERS: Final = ("magFilter", "minFilter", "mipmapFilter")
_MOST_LOD: Final = 32.0
_MOST_ANISOTROPY: Final = 16


def _clamped(value: float | str, least: float, most: float) -> float:
    """NaN gives `least`. The value may be text, which is how a manifest holds NaN and infinity."""
    return min(max(least, float(value)), most)


def fitted_sampler(state: Mapping[str, Any], binding_type: str) -> dict[str, Any]:
    """Takes and gives a GPUSamplerDescriptor."""
    fitted = dict(state)
    least = _clamped(state.get("lodMinClamp", 0), 0, _MOST_LOD)
    most = _clamped(state.get("lodMaxClamp", _MOST_LOD), least, _MOST_LOD)
    if binding_type != "comparison":
        fitted.pop("compare", None)
    if binding_type == "non-filtering":  # the shader does any filtering
        if state.get("mipmapFilter") == "linear":  # it blends two levels, and has to reach both
            least, most = math.floor(least), math.ceil(most)
        fitted |= dict.fromkeys(FILTERS, "nearest")
    is_linear = all(fitted.get(each) == "linear" for each in FILTERS)
    anisotropy = _clamped(state.get("maxAnisotropy", 1), 1, _MOST_ANISOTROPY if is_linear else 1)
    return fitted | {"lodMinClamp": least, "lodMaxClamp": most, "maxAnisotropy": int(anisotropy)}
