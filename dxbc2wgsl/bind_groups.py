"""Bind group layout descriptors, for a browser or for wgpu-py."""

from collections.abc import Iterable, Mapping
from typing import Any, Final, Literal

from dxbc2wgsl import option_checks
from dxbc2wgsl.errors import OptionsError

Style = Literal["webgpu", "wgpu-py"]

VISIBILITY: Final = {"vertex": 1, "fragment": 2, "compute": 4}  # GPUShaderStage
_WGPU_PY_NAMES: Final = {
    "hasDynamicOffset": "has_dynamic_offset",
    "minBindingSize": "min_binding_size",
    "sampleType": "sample_type",
    "storageTexture": "storage_texture",
    "viewDimension": "view_dimension",
}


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


def describe_groups(
    entries: Iterable[tuple[int, Mapping[str, Any]]], style: Style
) -> list[dict[str, Any]]:
    """Takes each entry after its group. The result is indexed by group, and shares nothing."""
    option_checks.one_of("style", style, ("webgpu", "wgpu-py"))
    groups: list[dict[int, Mapping[str, Any]]] = []
    for group, entry in entries:
        groups += [{} for _ in range(len(groups), group + 1)]
        number = entry["binding"]
        merged = merge_entries(groups[group][number], entry) if number in groups[group] else entry
        if merged is None:
            raise OptionsError(
                "binding-clash",
                f"the shaders bind different types at group {group}, binding {number}, so they "
                "cannot share a layout: plan them with the dense scheme, which goes by name",
            )
        groups[group][number] = merged
    names = _WGPU_PY_NAMES if style == "wgpu-py" else {}
    return [
        {"entries": [_respelled(group[number], names) for number in sorted(group)]}
        for group in groups
    ]


def _respelled(entry: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    return {
        names.get(key, key): _respelled(value, names) if isinstance(value, Mapping) else value
        for key, value in entry.items()
    }
