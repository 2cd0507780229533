"""One set of options for a pair, in which what is said of one file holds for its stage alone."""

from collections.abc import Iterable, Mapping
from typing import Any

from dxbc2wgsl.errors import OptionsError


def for_both(vertex: Mapping[str, Any], pixel: Mapping[str, Any]) -> dict[str, Any]:
    """Takes and gives the fields of `Options`."""
    fields: dict[str, Any] = {}
    for name, for_vertex in vertex.items():
        for_pixel = pixel[name]
        if for_vertex == for_pixel or name in ("base_vertex", "base_instance", "attribute_types"):
            fields[name] = for_vertex
        elif name in ("dual_source_blending", "sample_count", "target_types", "depth_compare"):
            fields[name] = for_pixel
        elif name == "names_from":
            fields[name] = (*for_vertex, *for_pixel)
        elif name in ("depth_textures", "unfilterable_textures"):
            fields[name] = (*_keys_for("vs:", for_vertex), *_keys_for("ps:", for_pixel))
        elif isinstance(for_vertex, Mapping) and name not in ("shifts", "limits"):
            fields[name] = {
                key: table[original]
                for stage, table in (("vs:", for_vertex), ("ps:", for_pixel))
                for key, original in _keys_for(stage, table).items()
            }
        else:
            raise OptionsError(
                "bad-config",
                f"The config gives the two files different values of {name}. A pair has only one.",
            )
    return fields


def _keys_for(stage: str, keys: Iterable[str]) -> dict[str, str]:
    """The keys that apply to a stage, with its prefix, each mapped to how it was written."""
    plain = {stage + key: key for key in keys if key[:3] not in ("vs:", "ps:", "cs:")}
    return plain | {key: key for key in keys if key.startswith(stage)}
