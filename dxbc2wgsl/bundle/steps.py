"""The steps of a build, in order: read, pair, translate, assemble and write."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from dxbc2wgsl.batch.store import Store
from dxbc2wgsl.batch.window import run_many
from dxbc2wgsl.batch.workers import Workers
from dxbc2wgsl.bundle import folder, manifest
from dxbc2wgsl.bundle.assembly import Assembly
from dxbc2wgsl.bundle.gathering import Gathering
from dxbc2wgsl.bundle.last_build import Dependencies
from dxbc2wgsl.bundle.modules import Modules
from dxbc2wgsl.bundle.program_options import ProgramOptions
from dxbc2wgsl.bundle.reading import Reader
from dxbc2wgsl.bundle.report import BuildReport
from dxbc2wgsl.bundle.settings import Settings
from dxbc2wgsl.containers.folders import InputFile
from dxbc2wgsl.containers.selection import Selection


def run_build(
    files: Sequence[InputFile],
    place: Path,
    options: Settings,
    selection: Selection,
    pool: Workers,
    store: Store | None,
    identity: bytes,
    progress: Callable[[BuildReport], object] | None,
) -> tuple[BuildReport, Dependencies]:
    """`identity` is that of the workers, under which their results are kept in `store`."""
    folder.check(place)
    gathering = Gathering(files, options.programs, selection)
    with ExitStack() as on_exit:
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
        for result in on_exit.enter_context(closing(run_many(jobs, pool, store, identity))):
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
    return report, Dependencies(reader.digests, settings.given, folder.CONTENTS)
