"""Joins the variants of a pass's stages, which Unity lists apart and matches at run time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple

from dxbc2wgsl.files.embedded import EmbeddedShader
from dxbc2wgsl.files.unpacking import Budget

_KEYWORDS_IN_A_STEP: Final = 32


class Variant(NamedTuple):
    """A variant of one stage, or of several stages that have been joined."""

    keywords: frozenset[str]
    stages: Mapping[str, EmbeddedShader]
    channels: Mapping[str, str]
    is_guessed: bool = False


def combine(stages: Sequence[Sequence[Variant]], budget: Budget) -> list[Variant]:
    """A stage lists only the keywords that it depends on, so variants go together when they agree
    on the keywords that both stages know."""
    combined = list(stages[0])
    for stage in stages[1:]:
        combined = _join(combined, stage, budget)
    return combined


def _join(earlier: Sequence[Variant], later: Sequence[Variant], budget: Budget) -> list[Variant]:
    common = _known(earlier) & _known(later)
    left, right = _by_keywords(earlier, common), _by_keywords(later, common)
    # A build may strip a variant from one stage alone. Unity then takes the nearest.
    matches = [(key, key) for key in left if key in right]
    lone_left = [key for key in left if key not in right]
    lone_right = [key for key in right if key not in left]
    width = 1 + max(len(each.keywords) for each in (*earlier, *later)) // _KEYWORDS_IN_A_STEP
    budget.work(width * (len(lone_left) * len(right) + len(lone_right) * len(left)) // 8)
    matches += [(key, _nearest(key, right)) for key in lone_left]
    matches += [(_nearest(key, left), key) for key in lone_right]
    matches = list(dict.fromkeys(matches))
    budget.work(width * 4 * sum(len(left[a]) * len(right[b]) for a, b in matches))
    return [
        Variant(
            first.keywords | second.keywords,
            {**first.stages, **second.stages},
            first.channels,
            first.is_guessed or a != b,
        )
        for a, b in matches
        for first in left[a]
        for second in right[b]
    ]


def _known(variants: Sequence[Variant]) -> frozenset[str]:
    return frozenset().union(*(each.keywords for each in variants))


def _by_keywords(
    variants: Sequence[Variant], common: frozenset[str]
) -> dict[frozenset[str], list[Variant]]:
    groups = defaultdict(list)
    for each in variants:
        groups[each.keywords & common].append(each)
    return groups


def _nearest(wanted: frozenset[str], groups: Mapping[frozenset[str], object]) -> frozenset[str]:
    """Picks the group with the fewest unwanted keywords, and then the most wanted ones."""
    return min(groups, key=lambda key: (len(key - wanted), -len(key & wanted)))
