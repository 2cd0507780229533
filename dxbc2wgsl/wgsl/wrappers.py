"""The WGSL around a stage that runs in compute, and the passes that have no shader behind them.

Each is put together from files in stages/. In those, `$name` is filled in here, `d3d_pass.name` is
a word that the plan computes for the pass, and `d3d_records` and the like are the plan's buffers.
A record is one vertex: a `vec4u` for each register. A list holds the addresses of records.
"""

import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Final

from dxbc2wgsl.wgsl import library

SHADER: Final = "d3d_shader"  # the function that holds the translated code
VALUES: Final = "d3d_pass"
_PARTS: Final = {
    "cuts": "scan indices cuts",
    "ends": "scan indices runs ends",
    "totals": "scan totals",
    "vertex": "indices attributes output vertex",
    "assemble": "runs assemble",
    "hull": "scan input output patch hull",
    "domain": "output patch domain",
    "geometry": "scan input output geometry",
    "compact": "compact",
    "capture": "room capture",
    "advance": "room advance",
    "arguments": "arguments",
    "draw_indexed": "draw_indexed",
    "draw_listed": "draw_listed",
}


@functools.cache
def _template(name: str) -> Template:
    folder = Path(__file__).with_name("stages")
    parts = [(folder / f"{part}.wgsl").read_text("utf-8") for part in _PARTS[name].split()]
    return Template("\n".join(parts))


def wrapper(name: str, entry_point: str, facts: Mapping[str, object]) -> str:
    text = _template(name).substitute(facts, main=entry_point)
    helpers: dict[str, str] = {}
    for helper in re.findall(r"\bd3d_(tess_\w+)", text):
        library.require(helper, 1, helpers)
    return "\n\n".join([*helpers.values(), text])


def values_read(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(rf"\b{VALUES}\.(\w+)", _code(text))))


def _code(text: str) -> str:
    """Comments may quote a name from a blob."""
    return re.sub("//.*", "", text)


def is_used(variable: str, text: str) -> bool:
    return f"{variable}[" in text


def workgroup_width(text: str) -> int:
    found = re.search(r"@workgroup_size\((\d+)\)", text)
    return int(found[1]) if found else 0


def hull_facts(domain: str, factors: Sequence[int], instances: Sequence[int]) -> dict[str, object]:
    """`factors` are words of the patch constants, and `instances` has a count for each phase."""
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
    """`words` has, for each word of a row, the word of the record or None to leave a gap."""
    copies = [
        f"    d3d_capture[row + {at}u] = d3d_records[record + {word // 4}u].{'xyzw'[word % 4]};"
        for at, word in enumerate(words)
        if word is not None
    ]
    return {"buffer": buffer, "copies": "\n".join(copies)}
