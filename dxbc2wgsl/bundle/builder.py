"""`build`: from a game's files to a bundle."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from dxbc2wgsl.batch.cache import Cache, store_of
from dxbc2wgsl.batch.window import run_many
from dxbc2wgsl.batch.workers import Validator, Workers
from dxbc2wgsl.bundle import folder, manifest
from dxbc2wgsl.bundle.assembly import Assembly
from dxbc2wgsl.bundle.gathering import Gathering
from dxbc2wgsl.bundle.last_build import LastBuild
from dxbc2wgsl.bundle.modules import Modules
from dxbc2wgsl.bundle.reading import Reader
from dxbc2wgsl.bundle.report import BuildReport
from dxbc2wgsl.bundle.settings import ProgramOptions, Settings
from dxbc2wgsl.containers.folders import InputFile, find_files
from dxbc2wgsl.containers.selection import Selection
from dxbc2wgsl.options import Options

PathLike = str | os.PathLike[str]


class _Uniform(NamedTuple):
    options: Options
    programs: Mapping[str, Mapping[str, str]]

    def options_for(self, path: str, /) -> Options:
        return self.options


def build(
    inputs: PathLike | Iterable[PathLike] | Iterable[InputFile],
    output: PathLike,
    options: Options | Settings | None = None,
    *,
    only: Collection[str] = (),
    exclude: Collection[str] = (),
    validator: Validator | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: Callable[[BuildReport], object] | None = None,
    cache: Cache | None = None,
) -> BuildReport:
    """Builds every program in these files and folders into a bundle in the folder `output`.

    `options` may be a `Config`. A program that fails is reported, and does not stop the others.
    """
    given = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    paths = [os.fspath(each) for each in given if not isinstance(each, InputFile)]
    files = [each for each in given if isinstance(each, InputFile)]
    files += find_files(paths, os.fspath(output))
    if options is None or isinstance(options, Options):
        options = _Uniform(options or Options(), {})
    gathering = Gathering(files, options.programs, Selection(only, exclude))
    folder.check(place := Path(output))

    with ExitStack() as on_exit:
        pool = on_exit.enter_context(closing(Workers(executor, workers, validator)))
        identity = cache and pool.identity()
        store = store_of(cache) if cache and identity else None
        last = store and LastBuild(store, (identity, only, exclude), files, options, place)
        if last and (report := last.report()):
            if progress:
                progress(report)
            return report

        pool.start()
        report = BuildReport(files=len(files))
        modules = on_exit.enter_context(closing(Modules()))
        reader = Reader(pool, store)
        settings = ProgramOptions(options, gathering.failures)
        assembly = Assembly(modules, report)

        def update() -> None:
            report.files_read, report.skipped = gathering.files_read, gathering.skipped
            report.excluded, report.programs = gathering.excluded, len(assembly.manifest)
            report.modules = len(modules)
            # Reading runs ahead by the number of workers, which must not show in the order.
            if len(report.failures) < len(gathering.failures) + len(assembly.failures):
                report.failures = gathering.failures + assembly.failures

        jobs = assembly.jobs(settings.planned(gathering.candidates(reader)))
        for result in on_exit.enter_context(closing(run_many(jobs, pool, store, identity or b""))):
            assembly.take(result)
            if progress:
                update()
                progress(report)
        assembly.settle()
        update()
        report.unmatched_keys = settings.keys.warnings()
        report.suggested_config = assembly.config_lines.text()
        if report.programs:
            encoded = assembly.manifest.encoded()
            report.written, report.removed = folder.replace(
                place, modules.finished(), encoded, pool
            )
            report.manifest = place / manifest.NAME
        if last:
            last.keep(report, reader.digests, settings.given)
        return report
