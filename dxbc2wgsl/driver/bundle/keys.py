"""Settles which keys of a program reach which of its bindings, as in `ps:albedo` and `t0`.

HLSL lets a constant, a texture and a sampler of two stages share a name, and lets any of them be
named like a register. A key then goes to the strongest of those that claim it.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Final, NamedTuple

_CONSTANT, _RESOURCE, _SAMPLER, _REGISTER = range(4)  # from the strongest
_FILLED_BY_THE_HOST: Final = ("host-values", "plan", "table", "groupshared", "shared-buffer")

Keys = tuple[str, ...]


class Claim(NamedTuple):
    """The names that one binding or one class instance answers to."""

    names: tuple[tuple[str, int], ...]  # each with its rank, the most specific first
    constants: frozenset[str] = frozenset()


def claim_of_binding(binding: Mapping[str, Any]) -> Claim:
    kind, register, space = binding["kind"], binding["register"], binding["space"]
    if kind in _FILLED_BY_THE_HOST:
        return Claim(())
    names = [(binding["name"], _SAMPLER if kind == "sampler" else _RESOURCE)]
    names += [(f"{register}.space{space}", _REGISTER), ("" if space else register, _REGISTER)]
    suffix = ".counter" if kind == "counter" else ""
    members = binding["members"] if kind == "constant-buffer" else ()
    return Claim(
        tuple((name + suffix, rank) for name, rank in names if name),
        frozenset(each["name"] for each in members),
    )


def claim_of_host_value(value: Mapping[str, Any]) -> Claim:
    return Claim(((value["register"], _REGISTER),) if value["kind"] == "class-instance" else ())


def settled(prefixes: list[str], stages: list[list[list[Claim]]]) -> list[list[tuple[Keys, ...]]]:
    """Takes each stage's claims in groups, and gives the keys that each wins in its place."""
    of_program = _best_ranks([claim for stage in stages for group in stage for claim in group])

    def of_stage(prefix: str, groups: list[list[Claim]]) -> list[tuple[Keys, ...]]:
        best = _best_ranks([claim for group in groups for claim in group])
        return [tuple(_won(claim, prefix, best, of_program) for claim in each) for each in groups]

    return [of_stage(*each) for each in zip(prefixes, stages, strict=True)]


def _won(claim: Claim, prefix: str, of_stage: dict[str, int], of_program: dict[str, int]) -> Keys:
    keys = [prefix + name for name, rank in claim.names if of_stage[name] == rank]
    return _shared((*keys, *[name for name, rank in claim.names if of_program[name] == rank]))


@lru_cache(4096)
def _shared(keys: Keys) -> Keys:
    """Thousands of variants win the same keys, and each is kept until the build ends."""
    return keys


def _best_ranks(claims: Sequence[Claim]) -> dict[str, int]:
    best: dict[str, int] = {}
    for claim in claims:
        for name, rank in claim.names:
            best[name] = min(rank, best.get(name, rank))
    for claim in claims:
        best |= dict.fromkeys(best.keys() & claim.constants, _CONSTANT)
    return best
