"""Turns programs into jobs, and enters their results in the manifest and the report."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from dxbc2wgsl.batch.keys import OptionDigests, digest_of
from dxbc2wgsl.bundle import manifest, remedies
from dxbc2wgsl.bundle.candidates import Candidate
from dxbc2wgsl.bundle.jobs import Built, ProgramJob
from dxbc2wgsl.bundle.modules import Module, Modules
from dxbc2wgsl.bundle.report import BuildReport
from dxbc2wgsl.errors import Error, ShaderWarning
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.keys import STAGES


class _Done(NamedTuple):
    """What is kept of a job, for the later programs that have the same."""

    fields: dict[str, Any]
    modules: dict[str, Module]  # by label
    warnings: list[tuple[str, ShaderWarning, list[remedies.Setting]]]  # each after its stage


class Assembly:
    """Takes results in the order of the programs, so that a bundle is the same at every build."""

    def __init__(self, modules: Modules, report: BuildReport) -> None:
        self._modules = modules
        self._report = report
        self._waiting: deque[tuple[Candidate, bytes]] = deque()
        self._results: dict[bytes, _Done | Error | None] = {}  # None until the job comes back
        self.failures: list[tuple[str, Error]] = []
        self.manifest = manifest.Manifest()
        self.config_lines = remedies.ConfigLines()

    def jobs(self, programs: Iterable[tuple[Candidate, Options]]) -> Iterator[ProgramJob]:
        """Only those that are new."""
        options_digest = OptionDigests()
        for candidate, options in programs:
            program, digests = candidate.program, dict(candidate.digests)
            capture = program.stream_output, program.drawn_stream
            pixel = digests.pop("pixel", b"")
            rest = digest_of(options_digest(options), digests, capture)
            job = ProgramJob(program.stages, options, *capture, pixel, rest)
            self._waiting.append((candidate, key := job.key()))
            if key not in self._results:
                self._results[key] = None
                yield job
            else:
                self.settle()

    def take(self, result: Built | Error) -> None:
        self.settle()
        candidate, key = self._waiting[0]
        self._results[key] = result if isinstance(result, Error) else self._kept(candidate, result)
        self.settle()

    def _kept(self, candidate: Candidate, built: Built) -> _Done:
        modules = {
            each.label: self._modules.add(each.wgsl, each.source_map, candidate.title, each.label)
            for each in built.stages
        }
        fields = self.manifest.code_fields(built, [each.path for each in modules.values()])
        warnings = [(each.source_stage, *pair) for each in built.stages for pair in each.warnings]
        return _Done(fields, modules, warnings)

    def settle(self) -> None:
        """Enters the programs at the front whose results are in."""
        while self._waiting and (done := self._results[self._waiting[0][1]]) is not None:
            candidate, _ = self._waiting.popleft()
            reference = " ".join(candidate.references())
            if isinstance(done, Error):
                self.failures.append((reference, done))
                continue
            self.manifest.add(candidate, done.fields)
            symbols = {
                STAGES[name]: each.symbols for name, each in candidate.program.stages.items()
            }
            for label, module in done.modules.items():
                module.programs.append(candidate.title)
                module.symbols |= dict.fromkeys(symbols.get(label, ()))
            self._warn(candidate, reference, done)

    def _warn(self, candidate: Candidate, reference: str, done: _Done) -> None:
        program = candidate.program
        warnings = [
            *program.warnings,
            *(w for each in program.stages.values() for w in each.warnings),
        ]
        for warning in program.warnings:
            if warning.code in ("guessed-pair", "unpaired-shader"):
                self.config_lines.add_program(warning.code, candidate)
            if warning.code == "unpaired-shader":
                self._report.unpaired.append(reference)
        for stage, warning, settings in done.warnings:
            warnings.append(warning)
            for setting in settings:
                self.config_lines.add(warning.code, setting, candidate.origins[stage])
        for code, warning in {each.code: each for each in reversed(warnings)}.items():
            self._report.warnings.setdefault(code, (warning, []))[1].append(reference)
