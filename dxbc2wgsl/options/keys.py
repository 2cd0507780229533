"""How options and resources name a register: `t0`, `t0.space1`, `albedo`, `ps:t0`."""

from collections.abc import Collection, Mapping
from typing import Final, TypeVar

T = TypeVar("T")

# In the order that they run, each with the letters that stand for it in a key or a name.
STAGES: Final = {
    "vertex": "vs",
    "hull": "hs",
    "domain": "ds",
    "geometry": "gs",
    "pixel": "ps",
    "compute": "cs",
}
MIDDLE_STAGES: Final = ("hull", "domain", "geometry")
PREFIXES: Final = {stage: f"{letters}:" for stage, letters in STAGES.items()} | {"fragment": "ps:"}


def is_key(name: str) -> bool:
    """A name that is spelled like a register is no key, as it would be taken for that register."""
    return not (name[0] in "btsu" and name[1:].isdecimal())


def resource_keys(stage: str, register: str, space: int, name: str | None) -> list[str]:
    """Every key that means this resource, the most specific first."""
    plain = [name] if name and is_key(name) else []
    plain.append(f"{register}.space{space}")
    if space == 0:
        plain.append(register)
    return [PREFIXES[stage] + key for key in plain] + plain


def look_up(table: Mapping[str, T], keys: list[str]) -> T | None:
    for key in keys:
        if key in table:
            return table[key]
    return None


def is_listed(listed: Collection[str], keys: list[str]) -> bool:
    return any(key in listed for key in keys)


def semantic_keys(name: str, index: int) -> list[str]:
    """In capitals, since semantics ignore case. An index of 0 may be left out."""
    return [f"{name.upper()}{index}", *([] if index else [name.upper()])]
