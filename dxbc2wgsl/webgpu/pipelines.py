"""The stages of a pipeline, and the bind group layout entries that they share."""

from collections.abc import Mapping
from typing import Any, Final, Literal

Stage = Literal["vertex", "fragment", "compute"]
VISIBILITY: Final = {"vertex": 1, "fragment": 2, "compute": 4}  # GPUShaderStage
_SECOND_SOURCE: Final = {"src1", "one-minus-src1", "src1-alpha", "one-minus-src1-alpha"}
# The type and sampling of a varying, by Direct3D's number for the mode. Empty is the default.
INTERPOLATIONS: Final = [
    "",
    "flat",
    "",
    "perspective, centroid",
    "linear",
    "linear, centroid",
    "perspective, sample",
    "linear, sample",
]


def merge_entries(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any] | None:
    """One GPUBindGroupLayoutEntry that serves for both, if there is one."""
    merged = {**first, **second}
    if "visibility" in merged:
        merged["visibility"] = first["visibility"] | second["visibility"]
    if "buffer" in first and "buffer" in second:
        size = max(entry["buffer"].get("minBindingSize", 0) for entry in (first, second))
        buffers = [{**entry["buffer"], "minBindingSize": size} for entry in (first, second)]
        return {**merged, "buffer": buffers[0]} if buffers[0] == buffers[1] else None
    if "texture" in first and "texture" in second:
        types = {entry["texture"].get("sampleType", "float") for entry in (first, second)}
        if types == {"float", "unfilterable-float"}:  # a shader that only loads takes either
            textures = [{**entry["texture"], "sampleType": "float"} for entry in (first, second)]
            return {**merged, "texture": textures[0]} if textures[0] == textures[1] else None
    same = all(first.get(key) == second.get(key) for key in merged if key != "visibility")
    return merged if same else None


def state_features(state: Mapping[str, Any]) -> list[str]:
    """The optional features that a render state needs. bundle.schema.json describes its form."""
    blends = [each["blend"] for each in state.get("targets", []) if "blend" in each]
    factors = {word for blend in blends for part in blend.values() for word in part.values()}
    features = ["depth-clip-control"] if state.get("primitive", {}).get("unclippedDepth") else []
    return features + (["dual-source-blending"] if factors & _SECOND_SOURCE else [])
