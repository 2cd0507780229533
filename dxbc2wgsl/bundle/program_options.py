"""The options that each program is built with."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, Final

from dxbc2wgsl.batch.keys import OptionDigests
from dxbc2wgsl.bundle.candidates import Candidate
from dxbc2wgsl.bundle.settings import Settings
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
                    options = plan_bindings(shaders.values(), options)
            yield from ((candidate, options) for candidate in variants)

    def _with_options(self, candidates: Iterable[Candidate]) -> Iterator[tuple[Candidate, Options]]:
        latest: tuple[Options, dict[str, Any], Options] | None = None
        for candidate in candidates:
            try:
                options = _paired(self._by_stage(candidate))
            except Error as error:
                self._failures.append((" ".join(candidate.references()), error))
                continue
            changes = _implied(options, candidate)
            if not (latest and latest[0] is options and latest[1] == changes):
                latest = options, changes, replace(options, **changes)
            yield candidate, latest[2]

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


def _implied(options: Options, candidate: Candidate) -> dict[str, Any]:
    """What a bundle knows of the options that the user has left open."""
    changes = {}
    if options.host_texture_sizes is None:  # the runtime supplies them
        changes["host_texture_sizes"] = True
    # Stored blend state tells a second source from a second target.
    targets = candidate.program.render_state.get("targets")
    if targets and options.dual_source_blending is None:
        changes["dual_source_blending"] = "src1" in str(targets)
    return changes


def _family(item: tuple[Candidate, Options]) -> tuple[str, Options]:
    candidate, options = item
    return candidate.title.partition("+")[0], options
