"""`translate_many`: blobs in and results out, in order, with a bounded number in between."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar, overload

from dxbc2wgsl import deferred
from dxbc2wgsl.batch.cache import Cache, load, store_of
from dxbc2wgsl.batch.keys import OptionDigests
from dxbc2wgsl.batch.store import Store
from dxbc2wgsl.batch.window import run_many
from dxbc2wgsl.batch.workers import Call, Job, Validator, Workers
from dxbc2wgsl.compiler import Blob, as_shader, translate
from dxbc2wgsl.containers.embedded import EmbeddedShader, digest
from dxbc2wgsl.errors import Error, ShaderWarning
from dxbc2wgsl.options import Options
from dxbc2wgsl.shader import Shader
from dxbc2wgsl.unmatched import KeyTracker

_Returned = TypeVar("_Returned")
_Item = Blob | tuple[Blob, Options]


@overload
def translate_many(
    blobs: Iterable[_Item],
    options: Options | None = None,
    *,
    validator: Validator | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    on_warning: Callable[[ShaderWarning], object] | None = None,
    cache: Cache | None = None,
) -> Generator[Shader | Error, None, None]: ...
@overload
def translate_many(
    blobs: Iterable[_Item | Callable[[], _Returned]],
    options: Options | None = None,
    *,
    validator: Validator | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    on_warning: Callable[[ShaderWarning], object] | None = None,
    cache: Cache | None = None,
) -> Generator[Shader | Error | _Returned, None, None]: ...
def translate_many(
    blobs: Iterable[_Item | Callable[[], object]],
    options: Options | None = None,
    *,
    validator: Validator | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    on_warning: Callable[[ShaderWarning], object] | None = None,
    cache: Cache | None = None,
) -> Generator[Any, None, None]:
    """Yields, in order, each blob's shader or the error that it failed with.

    A blob paired with options uses those instead of `options`. Repeats are translated once.
    A function in the place of a blob is called in a worker, and what it returns is yielded.
    `workers` is the number of processes to start, or of the executor's to keep busy, and defaults
    to the number of cores. Only a failure that would hit every blob is raised.
    Warnings about the run as a whole go to `on_warning`, or else are logged.
    """
    jobs = _with_keys_checked(_snapshots(blobs, options and replace(options)), on_warning or _log)
    return _stream(jobs, Workers(executor, workers, validator), cache)


def _stream(
    jobs: Iterator[Job], workers: Workers, cache: Cache | None
) -> Generator[Any, None, None]:
    with ExitStack() as on_exit:
        on_exit.enter_context(closing(workers)).start()
        identity = cache and workers.identity()
        store = store_of(cache) if cache and identity else on_exit.enter_context(closing(Store()))
        results = run_many(jobs, workers, store, identity or b"")
        for result in on_exit.enter_context(closing(results)):
            if isinstance(result, ShaderFields):
                # A shader would unpickle its reflection later, and trust it.
                reflection = load(result.reflection) if identity else result.reflection
                result = Shader(*result.before, reflection, *result.after)
            yield result


class ShaderFields(NamedTuple):
    """The arguments of `Shader`."""

    before: tuple[Any, Any, Any, Any]
    reflection: bytes
    after: tuple[Any, Any, Any]


class _Translation(NamedTuple):
    source: EmbeddedShader
    options: Options | None
    options_digest: bytes

    def size(self) -> int:
        return len(self.source.blob)

    def key(self) -> bytes:
        names = ascii((self.source.programs, self.source.symbols)).encode()
        return b"shader" + self.options_digest + digest(self.source) + names

    def run(self, validator: Validator | None) -> ShaderFields:
        shader = translate(self.source, self.options)
        if validator:
            deferred.validate(shader, validator)
        _, fields = shader.__reduce__()
        return ShaderFields(fields[:4], fields[4], fields[5:])


def _snapshots(
    blobs: Iterable[_Item | Callable[[], object]], common: Options | None
) -> Iterator[_Translation | Call]:
    """A job waits its turn, and by then the caller may have refilled its buffer or its tables."""
    original = copy = None
    digest_of = OptionDigests()
    for item in blobs:
        if callable(item):
            yield Call(item)
            continue
        blob, options = item if isinstance(item, tuple) else (item, common)
        if options is not original or options != copy:
            original, copy = options, options and replace(options)
        yield _Translation(as_shader(blob), copy, digest_of(copy))


def _with_keys_checked(
    jobs: Iterator[_Translation | Call], warn: Callable[[ShaderWarning], object]
) -> Iterator[Job]:
    tracker = KeyTracker()
    for job in jobs:
        if isinstance(job, _Translation):
            tracker.add(job.source, job.options)
        yield job
    for warning in tracker.warnings():
        warn(warning)


def _log(warning: ShaderWarning) -> None:
    logging.getLogger("dxbc2wgsl").warning("%s", warning)
