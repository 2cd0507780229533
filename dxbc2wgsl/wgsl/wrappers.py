"""The WGSL around a stage that runs in compute, and the passes that have no shader behind them.

Each is put together from files in stages/. In those, `$name` is filled in here, `d3d_pass.name` is
a word that the plan computes for the pass, and `d3d_records` and the like are the plan's buffers.
A record is one vertex: a `vec4u` for each register. A list holds the addresses of records.
"""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Final, NamedTuple

from dxbc2wgsl.wgsl import library

SHADER: Final = "d3d_shader"  # the function that holds the translated code
VALUES: Final = "d3d_pass"


class Wrapper(NamedTuple):
    """What a pass is made of, and what the plan must give it. Each field is a list of words."""

    parts: str  # files in stages/
    buffers: str  # the plan's, without their prefix
    values: str  # the members of `d3d_pass`, in order
    helpers: str = ""  # functions in helpers/
    threads: int = 256  # in each workgroup


_INDICES: Final = "first_index index_count index_bytes"
_RUNS: Final = "size step starts start_sums"
_PATCH: Final = "constants point_size points patches"
_ROOM: Final = "buffers room0 room1 room2 room3 total corners"
WRAPPERS: Final = {
    "cuts": Wrapper("scan indices cuts", "runs indices", f"{_INDICES} count starts start_sums"),
    "ends": Wrapper(
        "scan indices runs ends", "runs indices", f"{_INDICES} {_RUNS} count numbers number_sums"
    ),
    "totals": Wrapper("scan totals", "lists", "is_maximum sums groups total"),
    "vertex": Wrapper(
        "indices attributes output vertex",
        "records attributes vertices indices",
        f"{_INDICES} base_vertex base_instance first count positions instance",
    ),
    "assemble": Wrapper(
        "runs assemble",
        "lists runs attributes",
        f"{_RUNS} index_bytes count numbers number_sums first total positions behind ids corners "
        "alternates vertex_size list",
    ),
    "hull": Wrapper(
        "scan input output patch hull",
        "records lists",
        f"input_size list ids {_PATCH} total scan sums",
        "tess_$domain",
    ),
    "domain": Wrapper(
        "output patch domain",
        "records lists",
        f"{_PATCH} total ids records most_points corners sums scan is_reversed new_ids new_list",
        "tess_patch tess_${domain}_point tess_${domain}_primitive",
    ),
    "geometry": Wrapper(
        "scan input output geometry",
        "records lists",
        "input_size list ids marks groups total skipped primitives records scan sums",
    ),
    "compact": Wrapper(
        "compact",
        "lists",
        "marks vertex_size corners groups sums scan list list_size most_vertices records",
    ),
    "capture": Wrapper(
        "room capture", "records lists filled capture", f"{_ROOM} groups list stride"
    ),
    "advance": Wrapper("room advance", "lists filled", _ROOM, threads=1),
    "arguments": Wrapper("arguments", "lists arguments", "total corners first", threads=1),
    "draw_indexed": Wrapper("draw_indexed", "records", ""),
    "draw_listed": Wrapper(
        "draw_listed", "records lists", "list ids corners layers layer viewport"
    ),
}


@functools.cache
def _template(wrapper: Wrapper) -> Template:
    folder = Path(__file__).with_name("stages")
    parts = [(folder / f"{part}.wgsl").read_text("utf-8") for part in wrapper.parts.split()]
    return Template("\n".join(parts))


def wrapper_text(wrapper: Wrapper, entry_point: str, facts: Mapping[str, object]) -> str:
    helpers: dict[str, str] = {}
    for helper in Template(wrapper.helpers).substitute(facts).split():
        library.require(helper, 1, helpers)
    return "\n\n".join([*helpers.values(), _template(wrapper).substitute(facts, main=entry_point)])


def hull_facts(domain: str, factors: Sequence[int], instances: Sequence[int]) -> dict[str, object]:
    """Returns the values for the hull templates' `$name` placeholders.

    `factors` are the tessellation factors' words in the patch constants, and `instances` has a
    count for each phase.
    """
    words = [f"d3d_factor({word // 4}u, {word % 4}u)" for word in factors]
    if domain == "triangle":
        words = [_vector(words[:3]), words[3]]
    elif domain == "quad":
        words = [_vector(words[:4]), _vector(words[4:])]
    return {
        "domain": domain,
        "factors": "\n      " + ",\n      ".join(words),
        "phases": len(instances),
        "phase_instances": ", ".join(f"{count}u" for count in instances),
    }


def _vector(words: list[str]) -> str:
    return f"vec{len(words)}u({', '.join(words)})"


def domain_facts(domain: str) -> dict[str, object]:
    return {
        "domain": domain,
        "third": "1.0 - d3d_uv.x - d3d_uv.y" if domain == "triangle" else "0.0",
        "padding": ", 0u" if domain == "isoline" else "",
    }


def capture_facts(buffer: int, words: Sequence[int | None]) -> dict[str, object]:
    """Returns the values for the capture template's `$name` placeholders.

    `words` has, for each word of a row, the word of the record or None to leave a gap.
    """
    copies = [
        f"    d3d_capture[row + {at}u] = d3d_records[record + {word // 4}u].{'xyzw'[word % 4]};"
        for at, word in enumerate(words)
        if word is not None
    ]
    return {"buffer": buffer, "copies": "\n".join(copies)}
