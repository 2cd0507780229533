"""The options that each program is built with."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Final

from dxbc2wgsl.batch.keys import OptionDigests
from dxbc2wgsl.bundle.candidates import Candidate
from dxbc2wgsl.bundle.settings import Settings, with_host_sizes
from dxbc2wgsl.errors import Error
from dxbc2wgsl.linker import plan_bindings
from dxbc2wgsl.options import Options
from dxbc2wgsl.unmatched import KeyTracker

_MIDDLE: Final = ("hull", "domain", "geometry")


class ProgramOptions:
    def __init__(self, settings: Settings, failures: list[tuple[str, Error]]) -> None:
        self._settings = settings
        self._failures = failures
        self._digest = OptionDigests()
        self._keys_tried: set[bytes] = set()
        self.keys = KeyTracker()
        self.given: dict[str, bytes] = {}  # a digest of what the settings said of each `FILE#NAME`

    def planned(self, candidates: Iterable[Candidate]) -> Iterator[tuple[Candidate, Options]]:
        """Fixed slots need no plan. Dense numbers are planned for all the variants of a pass, so
        that a name has one binding whichever keywords are set."""
        for (_, options), family in itertools.groupby(self._with_options(candidates), _family):
            variants: Iterable[Candidate] = (candidate for candidate, _ in family)
            if options.binding_scheme == "dense" and len(variants := list(variants)) > 1:
                shaders = {
                    each.digests[stage]: shader
                    for each in variants
                    for stage, shader in each.program.stages.items()
                }
                with suppress(Error):  # each program then fails, or does without the plan
                    plan = plan_bindings(shaders.values(), with_host_sizes(options))
                    options = replace(options, bindings=plan.bindings)
            yield from ((candidate, options) for candidate in variants)

    def _with_options(self, candidates: Iterable[Candidate]) -> Iterator[tuple[Candidate, Options]]:
        latest: tuple[Options, bool, Options] | None = None
        for candidate in candidates:
            try:
                options = _paired(self._by_stage(candidate))
            except Error as error:
                self._failures.append((" ".join(candidate.references()), error))
                continue
            is_dual = _is_dual_source(candidate)
            if is_dual is not None and options.dual_source_blending is None:
                if not (latest and latest[0] is options and latest[1] == is_dual):
                    latest = options, is_dual, replace(options, dual_source_blending=is_dual)
                options = latest[2]
            yield candidate, options

    def _by_stage(self, candidate: Candidate) -> dict[str, Options]:
        found = {}
        latest = None
        for stage, origin in candidate.origins.items():
            if origin is not latest:
                latest, reference = origin, str(origin)
                options = self._settings.options_for(reference)
                digest = self.given[reference] = self._digest(options)
            if (key := candidate.digests[stage] + digest) not in self._keys_tried:
                self._keys_tried.add(key)
                self.keys.add(candidate.program.stages[stage], options)
            found[stage] = options
        return found


def _paired(by_stage: dict[str, Options]) -> Options:
    first, *others = by_stage.values()
    if all(each is first for each in others):
        return first
    middle = {stage: by_stage[stage] for stage in _MIDDLE if stage in by_stage}
    return first.paired_with(others[-1], **middle)


def _is_dual_source(candidate: Candidate) -> bool | None:
    """Stored blend state tells a second source from a second target."""
    targets = candidate.program.render_state.get("targets")
    return "src1" in str(targets) if targets else None


def _family(item: tuple[Candidate, Options]) -> tuple[str, Options]:
    candidate, options = item
    return candidate.title.partition("+")[0], options
