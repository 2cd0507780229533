"""One run over some files: it takes each unit to a sink, and keeps the verdicts."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cached_property
from typing import TYPE_CHECKING, Any, Final, Protocol

from dxbc2wgsl.diagnostics import Error, ShaderWarning
from dxbc2wgsl.driver.jobs import Job, Validator, unless_fatal
from dxbc2wgsl.driver.selection import Selection
from dxbc2wgsl.driver.units import Origin, Report, Unit, Verdict
from dxbc2wgsl.engines.inputs import InputFile
from dxbc2wgsl.files.embedded import EmbeddedShader, digest
from dxbc2wgsl.options import Options, has_keys
from dxbc2wgsl.options.config import Config

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from dxbc2wgsl.compiler.unmatched import KeyTracker
    from dxbc2wgsl.driver.cache import Cache
    from dxbc2wgsl.driver.workers import Workers

    class Sink(Protocol):
        keeps_results: bool  # if so, it never asks for the same job twice

        def job(self, unit: Unit) -> Job | None:
            """None if the result of an earlier unit's job will serve."""

        def take(self, unit: Unit, result: Any) -> Error | Sequence[ShaderWarning]:
            """Units come in the order of the inputs, so that every run gives the same outputs."""


_SMALL_FILE: Final = 1 << 20


class Batch(ExitStack[None]):
    """Use it in a `with`, which stops its workers."""

    def __init__(
        self,
        files: Sequence[InputFile],
        config: Config,
        selection: Selection,
        validator: Validator | None = None,
        executor: Executor | None = None,
        workers: int | None = None,
        cache: Cache | None = None,
        progress: Callable[[Report], object] | None = None,
    ) -> None:
        super().__init__()
        self.files = [file for file in files if not selection.excludes(file)]
        self.config, self.selection, self.validator = config, selection, validator
        self.executor, self._worker_count, self.cache = executor, workers, cache
        self.progress = progress or (lambda report: None)
        self.report = Report(len(files))
        self.report.files_read = self.report.excluded = len(files) - len(self.files)
        # All that the run has depended on so far: the options by `FILE#NAME`, and with a cache the
        # digest of each file that was read, or None where a second read may differ.
        self.options_used: dict[str, Options] = {}
        self.digests: dict[str, bytes | None] = {}
        self._keys_tried: set[tuple[bytes, Options]] = set()
        self._keyless: Options | None = None  # the last options seen that had no key to check

    @cached_property
    def workers(self) -> Workers:
        from dxbc2wgsl.driver.workers import Workers

        workers = Workers(self.executor, self._worker_count, self.validator)
        return self.enter_context(closing(workers)).started()

    @cached_property
    def _keys(self) -> KeyTracker:
        from dxbc2wgsl.compiler.unmatched import KeyTracker

        return KeyTracker()

    def options_for(self, origin: Origin) -> Options:
        options = self.options_used[str(origin)] = self.config.options_for(str(origin))
        return options

    def try_keys(self, shader: EmbeddedShader, options: Options) -> None:
        """A key that names nothing in any shader of the run is reported at its end."""
        if options is self._keyless or not has_keys(options):
            self._keyless = options
        elif (tried := (digest(shader), options)) not in self._keys_tried:
            self._keys_tried.add(tried)
            self._keys.add(shader, options)

    def count_file(self, units: Iterable[Unit]) -> Iterator[Unit]:
        """Passes on the units of one file."""
        unit = None
        for unit in units:
            yield unit
        self.report.skipped += unit is None
        self.report.files_read += 1

    def selected(self, units: Iterable[Unit]) -> Iterator[Unit]:
        for unit in units:
            if self.selection.takes_unit(unit):
                yield unit
            else:
                self.leave_out(unit)

    def leave_out(self, unit: Unit) -> None:
        self.report.excluded += 1
        self.report.partly_taken.update(each.file for each in unit.origins.values())

    def run(self, units: Iterable[Unit], sink: Sink) -> Report:
        report = self.report
        self.progress(report)
        pairs = ((unit, None if unit.error else sink.job(unit)) for unit in units)
        ahead, behind = itertools.tee(pairs)
        results = self._results((job for _, job in ahead if job), not sink.keeps_results)
        for unit, job in behind:
            outcome = sink.take(unit, next(results) if job else unit.error)
            report.verdicts.append(_verdict(unit, outcome))
            report.failed += isinstance(outcome, Error)
            self.progress(report)
        report.warnings += self._keys.warnings() if self._keys_tried else []
        return report

    def _results(self, jobs: Iterator[Job], may_repeat: bool) -> Iterator[Any]:
        """Workers start before a large input is read, so that none is forked with it in memory."""
        paths = [file.path for file in self.files if os.path.isfile(file.path)]
        is_small = len(self.files) < 2 and sum(map(os.path.getsize, paths)) <= _SMALL_FILE
        if is_small and not self.executor:
            first = list(itertools.islice(jobs, 2))
            if len(first) < 2:  # one job takes less time than starting a worker
                return (unless_fatal(job.run()) for job in first)
            jobs = itertools.chain(first, jobs)
        return self.enter_context(closing(self.workers.results(jobs, self.cache, may_repeat)))

    def run_on_files(self, jobs: Iterable[Job]) -> Iterator[Any]:
        """For work on this machine's files, which the caller's own executor may not reach."""
        if self.executor or "workers" not in vars(self):
            return (job.run() for job in jobs)
        return self.enter_context(closing(self.workers.results(jobs)))


def _verdict(unit: Unit, outcome: Error | Sequence[ShaderWarning]) -> Verdict:
    warnings = [*(unit.program.warnings if unit.program else ())]
    warnings += (warning for shader in unit.shaders.values() for warning in shader.warnings)
    error, more = (outcome, ()) if isinstance(outcome, Error) else (None, outcome)
    if any(shader.lines for shader in unit.shaders.values()):
        from dxbc2wgsl.driver.listings import with_line

        error, more = error and with_line(error, unit), [with_line(each, unit) for each in more]
    origins = tuple(dict.fromkeys(unit.origins.values()))
    return Verdict(origins, len(unit.shaders), error, (*warnings, *more), unit.aliases)
