"""The library's ways into the driver: `build` for files, and `translate_many` for blobs."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Never

from dxbc2wgsl.diagnostics import Error, OptionsError, ShaderWarning
from dxbc2wgsl.driver.batch import Batch
from dxbc2wgsl.driver.cache import Cache
from dxbc2wgsl.driver.cache.last_run import Snapshot, unless_done
from dxbc2wgsl.driver.jobs import Job, Validator, translate_alone
from dxbc2wgsl.driver.selection import Selection
from dxbc2wgsl.driver.units import Report
from dxbc2wgsl.driver.workers import Workers
from dxbc2wgsl.engines.inputs import InputFile, find_files
from dxbc2wgsl.files.embedded import Blob, as_shader
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.config import Config
from dxbc2wgsl.reflection.shader import Shader

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    _Returned = TypeVar("_Returned", default=Never)

PathLike = str | os.PathLike[str]


@dataclass(kw_only=True)
class BuildReport:
    """What a build did, or has done so far. Programs are named as `FILE#NAME`."""

    manifest: Path | None = None  # None with no output, or if no program was built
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
    suggested_config: str = ""  # TOML that would settle the warnings


def build(
    inputs: PathLike | Iterable[PathLike] | Iterable[InputFile],
    output: PathLike | None,
    options: Options | Config | None = None,
    *,
    only: Collection[str] = (),
    exclude: Collection[str] = (),
    validator: Validator | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: Callable[[BuildReport], object] | None = None,
    cache: Cache | None = None,
    source_map: bool = False,
    header: PathLike | None = None,
) -> BuildReport:
    """Builds every program in these files and folders into a bundle in the folder `output`.

    `header` names a C header to write as well, or instead if `output` is None.
    A program that fails is reported, and does not stop the others.
    """
    if output is None and header is None:
        raise OptionsError("bad-option", "build needs an output folder, a header, or both.")
    place, header = (each if each is None else os.fspath(each) for each in (output, header))
    given = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    paths = [os.fspath(each) for each in given if not isinstance(each, InputFile)]
    files = [each for each in given if isinstance(each, InputFile)]
    files += find_files(paths, place)
    config = options if isinstance(options, Config) else Config(options)
    told, seen = BuildReport(), 0

    def update(report: Report) -> None:
        nonlocal seen
        for verdict in report.verdicts[seen:]:
            if verdict.error:
                told.failures.append((verdict.name, verdict.error))
                continue
            for code, warning in {each.code: each for each in reversed(verdict.warnings)}.items():
                told.warnings.setdefault(code, (warning, []))[1].append(verdict.name)
                told.unpaired += [verdict.name] * (code == "unpaired-shader")
        seen = len(report.verdicts)
        for name in "files files_read skipped excluded programs modules written removed".split():
            setattr(told, name, getattr(report, name))
        if progress:
            progress(told)

    selection = Selection(only, exclude)
    with Batch(files, config, selection, validator, executor, workers, cache, update) as batch:
        report = build_bundle(batch, place, source_map, header)
    told.manifest = Path(place, "bundle.json") if report.programs and place is not None else None
    told.suggested_config = report.suggested_config
    for warning in report.warnings:
        if warning.code == "unmatched-key":
            told.unmatched_keys.append(warning)
        else:
            told.warnings.setdefault(warning.code, (warning, []))
    update(report)
    return told


# The next two import late, as the readers and the linker take longer to load than a cached run.
def build_bundle(
    batch: Batch, place: str | None, has_maps: bool, header: str | None = None
) -> Report:
    def run() -> tuple[Report, Snapshot]:
        from dxbc2wgsl.driver.bundle.sink import Bundle

        return Bundle(batch, place, has_maps, header).write()

    return unless_done(batch, (place, has_maps, header), run)


def check_programs(batch: Batch) -> Report:
    def run() -> tuple[Report, Snapshot]:
        from dxbc2wgsl.driver.linked import Linked

        return Linked(batch).run(), {}

    return unless_done(batch, None, run)


def translate_many(
    blobs: Iterable[Blob | tuple[Blob, Options] | Callable[[], _Returned]],
    options: Options | None = None,
    *,
    validator: Validator | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    on_warning: Callable[[ShaderWarning], object] | None = None,
    cache: Cache | None = None,
) -> Generator[Shader | Error | _Returned, None, None]:
    """Yields, in order, each blob's shader or the error that it failed with.

    A blob paired with options uses those instead of `options`. Repeats are translated once.
    A function in the place of a blob is called in a worker, and what it returns is yielded.
    `workers` is the number of processes to start, or of the executor's to keep busy, and defaults
    to the number of cores. Only a failure that would hit every blob is raised.
    Warnings about the run as a whole go to `on_warning`, or else are logged.
    """
    pool = Workers(executor, workers, validator)

    def jobs() -> Iterator[Job]:
        from dxbc2wgsl.compiler.unmatched import KeyTracker

        keys = KeyTracker()
        for item in blobs:
            if callable(item):
                yield Job(item)
                continue
            blob, own = item if isinstance(item, tuple) else (item, options)
            shader = as_shader(blob)  # a copy, as the caller may refill its buffer meanwhile
            keys.add(shader, own)
            yield Job(translate_alone, (shader, own, validator), len(shader.blob), is_pure=True)
        for warning in keys.warnings():
            (on_warning or logging.getLogger("dxbc2wgsl").warning)(warning)

    def results() -> Generator[Shader | Error | _Returned, None, None]:
        with closing(pool):
            yield from pool.started().results(jobs(), cache, may_repeat=True)

    return results()
