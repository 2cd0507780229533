"""Settles which keys of a program reach which of its bindings, as in `ps:albedo` and `t0`.

HLSL lets a constant, a texture and a sampler of two stages share a name, and lets any of them be
named like a register. A key then goes to the strongest of those that claim it.
"""

from collections.abc import Collection, Mapping, Sequence
from operator import itemgetter
from typing import Any, Final, NamedTuple

_RANKS: Final = range(4)
_CONSTANT, _RESOURCE, _SAMPLER, _REGISTER = _RANKS  # from the strongest
_RANK: Final = itemgetter(1)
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


class StageClaims:
    """Those of one stage, in groups. Most variants share their stages with others."""

    def __init__(self, prefix: str, groups: Sequence[Sequence[Claim]]) -> None:
        self.prefix, self._groups = prefix, groups
        claims = [claim for group in groups for claim in group]
        named = sorted((each for claim in claims for each in claim.names), key=_RANK, reverse=True)
        self._best = dict(named) | {name: _CONSTANT for each in claims for name in each.constants}
        self._by_rank = [{n for n, own in self._best.items() if own == rank} for rank in _RANKS]

    def won(self, lost: Collection[str]) -> list[tuple[Keys, ...]]:
        """In the place of each claim, its keys. `lost` is what `lost_names` gives."""

        def keys(claim: Claim) -> Keys:
            own = [name for name, rank in claim.names if self._best[name] == rank]
            return (*[self.prefix + each for each in own], *[e for e in own if e not in lost])

        return [tuple(map(keys, group)) for group in self._groups]


def lost_names(program: Sequence[StageClaims]) -> list[frozenset[str]]:
    """For each stage, the names that reach it only with its prefix, since another has them."""
    lost: list[frozenset[str]] = [frozenset()] * len(program)
    taken: set[str] = set()
    for names in zip(*(each._by_rank for each in program), strict=True):
        if any(map(taken.intersection, names)):
            lost = [own | (each & taken) for own, each in zip(lost, names, strict=True)]
        taken.update(*names)
    return lost
