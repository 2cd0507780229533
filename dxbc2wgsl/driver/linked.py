"""The sink of `check`, which links each program as a bundle would. `build`'s sink extends it."""

from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from dxbc2wgsl.diagnostics import Error, ShaderWarning
from dxbc2wgsl.driver.batch import Batch
from dxbc2wgsl.driver.cache.keys import job_key
from dxbc2wgsl.driver.jobs import Job, Validator
from dxbc2wgsl.driver.linking import Built, build_program
from dxbc2wgsl.driver.programs import selected_programs
from dxbc2wgsl.driver.suggestions import Suggestions, Wishes
from dxbc2wgsl.driver.units import Report, Unit
from dxbc2wgsl.files.embedded import EmbeddedShader


class _Kept(NamedTuple):
    """What is kept of a job's result, for later programs that need the same job."""

    warnings: list[ShaderWarning]
    wishes: Wishes
    entry: Any  # what `keep` gave


def linking_job(unit: Unit, validator: Validator | None, has_maps: bool) -> Job:
    assert unit.program
    # A module is shared by many programs, so it gets their names later, all together.
    stages = tuple(
        (stage, EmbeddedShader(each.blob, "", 0, table=each.table))
        for stage, each in unit.shaders.items()
    )
    capture = unit.program.stream_output, unit.program.drawn_stream
    state = unit.program.render_state if validator else None
    arguments = stages, unit.options, *capture, validator, state, has_maps
    return Job(build_program, arguments, sum(len(each.blob) for _, each in stages), True)


class Linked:
    keeps_results = True
    warns_of_lone = False  # checking a shader that has no partner is a normal use

    def __init__(self, batch: Batch, has_maps: bool = False) -> None:
        self.batch = batch
        self.has_maps = has_maps
        self._suggestions = Suggestions(batch.config)
        self._results: dict[bytes, _Kept | Error | None] = {}  # None until the job comes back
        self._waiting: deque[bytes] = deque()

    def run(self) -> Report:
        report = self.batch.run(selected_programs(self.batch, self.warns_of_lone), self)
        report.suggested_config = self._suggestions.text()
        return report

    def job(self, unit: Unit) -> Job | None:
        job = linking_job(unit, self.batch.validator, self.has_maps)
        self._waiting.append(key := job_key(job))
        if key in self._results:
            return None
        self._results[key] = None
        return job

    def take(self, unit: Unit, result: Built | Error | None) -> Error | Sequence[ShaderWarning]:
        if unit.error:
            return unit.error
        key = self._waiting.popleft()
        if isinstance(result, Built):
            warnings = [warning for each in result.modules for warning in each.warnings]
            self._results[key] = _Kept(warnings, Wishes.of(result), self.keep(unit, result))
        elif result:
            self._results[key] = result
        kept = self._results[key]
        assert kept
        if isinstance(kept, Error):
            return kept
        self._suggestions.add(unit, kept.wishes)
        self.enter(unit, kept.entry)
        return kept.warnings

    def keep(self, unit: Unit, built: Built) -> Any:
        """Called once for each distinct job. What it gives is passed to `enter`."""

    def enter(self, unit: Unit, kept: Any) -> None:
        """Called for each program that was built."""
