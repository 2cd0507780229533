"""`build`: from a game's files to a bundle."""

import os
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Executor
from contextlib import closing
from pathlib import Path

from dxbc2wgsl import deferred
from dxbc2wgsl.batch.cache import Cache, store_of
from dxbc2wgsl.batch.workers import Validator, Workers
from dxbc2wgsl.bundle.last_build import LastBuild
from dxbc2wgsl.bundle.report import BuildReport
from dxbc2wgsl.bundle.settings import Settings, Uniform
from dxbc2wgsl.containers.folders import InputFile, find_files
from dxbc2wgsl.containers.selection import Selection
from dxbc2wgsl.options import Options

PathLike = str | os.PathLike[str]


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
        options = Uniform(options or Options(), {})
    selection, place = Selection(only, exclude), Path(output)

    with closing(Workers(executor, workers, validator)) as pool:
        identity = (cache and pool.identity()) or b""
        store = store_of(cache) if cache and identity else None
        last = store and LastBuild(store, (identity, only, exclude), files, options, place)
        if last and (report := last.report()):
            if progress:
                progress(report)
            return report
        # Deferred, as importing the readers and the linker takes as long as all of the above.
        report, dependencies = deferred.run_build(
            files, place, options, selection, pool, store, identity, progress
        )
        if last:
            last.keep(report, dependencies)
        return report
