"""One set of options for a pipeline, in which what is said of a file holds for its stage alone."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Final

from dxbc2wgsl.diagnostics import OptionsError

_OF_VERTEX: Final = ("base_vertex", "base_instance", "attribute_types", "half_pixel")
_OF_PIXEL: Final = (
    "dual_source_blending sample_count target_types depth_compare alpha_test fog".split()
)


def for_all(stages: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Takes the fields of each stage's `Options`, under its prefix, and gives those of one."""
    fields: dict[str, Any] = {}
    for name, for_vertex in stages["vs:"].items():
        given = {stage: each[name] for stage, each in stages.items()}
        if all(each == for_vertex for each in given.values()) or name in _OF_VERTEX:
            fields[name] = for_vertex
        elif name in _OF_PIXEL:
            fields[name] = given["ps:"]
        elif name == "host_texture_sizes" and len(said := {*given.values()} - {None}) == 1:
            fields[name] = said.pop()
        elif name == "names_from":
            fields[name] = tuple(blob for each in given.values() for blob in each)
        elif name in ("depth_textures", "unfilterable_textures", "projected_textures"):
            fields[name] = tuple(key for each in given.items() for key in _keys_for(*each))
        elif isinstance(for_vertex, Mapping) and name not in ("shifts", "limits"):
            fields[name] = {
                key: table[original]
                for stage, table in given.items()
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
    plain = {stage + key: key for key in keys if not re.match("[vhdgpc]s:", key)}
    return plain | {key: key for key in keys if key.startswith(stage)}
