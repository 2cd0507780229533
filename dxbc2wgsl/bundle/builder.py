"""`build`: from a game's files to a bundle."""

import hashlib
import itertools
import os
import pickle
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from dxbc2wgsl.batch.stream import run_many
from dxbc2wgsl.batch.workers import Validator
from dxbc2wgsl.bundle import folder, manifest, remedies
from dxbc2wgsl.bundle.candidates import Candidate
from dxbc2wgsl.bundle.gathering import Gathering
from dxbc2wgsl.bundle.jobs import Built, ProgramJob
from dxbc2wgsl.bundle.modules import Module, Modules
from dxbc2wgsl.containers.embedded import digest
from dxbc2wgsl.containers.folders import find_files
from dxbc2wgsl.containers.programs import STAGES
from dxbc2wgsl.containers.selection import Selection
from dxbc2wgsl.errors import Error, ShaderWarning
from dxbc2wgsl.linker import plan_bindings
from dxbc2wgsl.options import Options
from dxbc2wgsl.unmatched import KeyTracker

PathLike = str | os.PathLike[str]


class Settings(Protocol):
    """What `Config` offers."""

    @property
    def programs(self) -> Mapping[str, Mapping[str, str]]: ...

    def options_for(self, path: str, /) -> Options: ...


class _Uniform(NamedTuple):
    options: Options
    programs: Mapping[str, Mapping[str, str]]

    def options_for(self, path: str, /) -> Options:
        return self.options


@dataclass(kw_only=True)
class BuildReport:
    """What a build did, or has done so far. Programs are named as `FILE#NAME`."""

    manifest: Path | None = None  # None if no program was built, and so nothing was written
    files: int = 0
    files_read: int = 0
    skipped: int = 0  # files with no shader
    excluded: int = 0  # programs, and whole files
    programs: int = 0
    modules: int = 0
    written: int = 0  # modules that were new or had changed
    removed: int = 0  # stale modules
    failures: list[tuple[str, Error]] = field(default_factory=list)
    unpaired: list[str] = field(default_factory=list)
    # By code: the first such warning, and every program that has one.
    warnings: dict[str, tuple[ShaderWarning, list[str]]] = field(default_factory=dict)
    unmatched_keys: list[ShaderWarning] = field(default_factory=list)
    suggested_config: str = ""  # TOML that would settle them


def build(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike,
    options: Options | Settings | None = None,
    *,
    only: Collection[str] = (),
    exclude: Collection[str] = (),
    validator: Validator | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: Callable[[BuildReport], object] | None = None,
) -> BuildReport:
    """Builds every program in these files and folders into a bundle in the folder `output`.

    `options` may be a `Config`. A program that fails is reported, and does not stop the others.
    """
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    files = find_files([os.fspath(path) for path in paths], os.fspath(output))
    if options is None or isinstance(options, Options):
        options = _Uniform(options or Options(), {})
    gathering = Gathering(files, options.programs, Selection(only, exclude))
    folder.check(Path(output))
    report = BuildReport(files=len(files), failures=gathering.failures)

    def update() -> None:
        report.files_read, report.skipped = gathering.files_read, gathering.skipped
        report.excluded, report.programs = gathering.excluded, len(state.manifest)
        report.modules = len(modules)

    with closing(Modules()) as modules:
        state = _Build(options, modules, report)
        jobs = state.jobs(gathering.candidates())
        with closing(run_many(jobs, validator, executor, workers)) as results:
            for result in results:
                state.take(result)
                update()
                if progress:
                    progress(report)
        state.settle()
        update()
        report.unmatched_keys = state.keys.warnings()
        report.suggested_config = state.config_lines.text()
        if report.programs:
            encoded = state.manifest.encoded()
            report.written, report.removed = folder.replace(Path(output), modules.files(), encoded)
            report.manifest = Path(output, manifest.NAME)
    return report


class _Done(NamedTuple):
    """What is kept of a job, for the later programs that have the same."""

    fields: dict[str, Any]
    modules: dict[str, Module]  # by label
    warnings: list[tuple[str, ShaderWarning, list[remedies.Setting]]]  # each after its stage


class _Build:
    """Takes results in the order of the programs, so that a bundle is the same at every build."""

    def __init__(self, settings: Settings, modules: Modules, report: BuildReport) -> None:
        self._settings = settings
        self._modules = modules
        self._report = report
        self._waiting: deque[tuple[Candidate, bytes]] = deque()
        self._results: dict[bytes, _Done | Error | None] = {}  # None until the job comes back
        self._latest: tuple[Options | None, bytes] = None, b""
        self.manifest = manifest.Manifest()
        self._keys_tried: set[bytes] = set()
        self.keys = KeyTracker()
        self.config_lines = remedies.ConfigLines()

    def jobs(self, candidates: Iterable[Candidate]) -> Iterator[ProgramJob]:
        """Only those that are new."""
        for candidate, options in self._planned(candidates):
            program = candidate.program
            job = ProgramJob(program.stages, options, program.stream_output, program.drawn_stream)
            key = hashlib.sha256(self._digest(options) + job.key()).digest()
            self._waiting.append((candidate, key))
            if key not in self._results:
                self._results[key] = None
                yield job
            else:
                self.settle()

    def _planned(self, candidates: Iterable[Candidate]) -> Iterator[tuple[Candidate, Options]]:
        """Fixed slots need no plan. Dense numbers are planned for all the variants of a pass, so
        that a name has one binding whichever keywords are set."""
        for (_, options), family in itertools.groupby(self._with_options(candidates), _family):
            variants: Iterable[Candidate] = (candidate for candidate, _ in family)
            if options.binding_scheme == "dense" and len(variants := list(variants)) > 1:
                shaders = {digest(s): s for each in variants for s in each.program.stages.values()}
                with suppress(Error):  # each program then fails, or does without the plan
                    options = plan_bindings(shaders.values(), options)
            yield from ((candidate, options) for candidate in variants)

    def _with_options(self, candidates: Iterable[Candidate]) -> Iterator[tuple[Candidate, Options]]:
        latest: tuple[Options, dict[str, Any], Options] | None = None
        for candidate in candidates:
            each = {stage: self._stage_options(candidate, stage) for stage in candidate.origins}
            ordered = list(each.values())
            middle = {stage: each[stage] for stage in each.keys() & {"hull", "domain", "geometry"}}
            try:
                options = ordered[0].paired_with(ordered[-1], **middle)
            except Error as error:
                self._report.failures.append((" ".join(candidate.references()), error))
                continue
            changes = _implied(options, candidate)
            if not (latest and latest[0] is options and latest[1] == changes):
                latest = options, changes, replace(options, **changes)
            yield candidate, latest[2]

    def _stage_options(self, candidate: Candidate, stage: str) -> Options:
        options = self._settings.options_for(str(candidate.origins[stage]))
        shader = candidate.program.stages[stage]
        if (key := digest(shader) + self._digest(options)) not in self._keys_tried:
            self._keys_tried.add(key)
            self.keys.add(shader, options)
        return options

    def _digest(self, options: Options) -> bytes:
        if options != self._latest[0]:
            self._latest = options, hashlib.sha256(pickle.dumps(options)).digest()
        return self._latest[1]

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
                self._report.failures.append((reference, done))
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
