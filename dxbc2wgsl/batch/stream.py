"""`translate_many`: blobs in and results out, in order, with a bounded number in between."""

import hashlib
import logging
import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, Final, NamedTuple, get_args

from dxbc2wgsl import deferred
from dxbc2wgsl.batch.cache import ResultCache
from dxbc2wgsl.batch.workers import Job, Validator, Workers, count_cores
from dxbc2wgsl.compiler import Blob, as_shader, translate
from dxbc2wgsl.containers.embedded import EmbeddedShader, digest
from dxbc2wgsl.errors import Error, ShaderWarning
from dxbc2wgsl.options import Options
from dxbc2wgsl.options import checks as check
from dxbc2wgsl.shader import Shader
from dxbc2wgsl.unmatched import KeyTracker

# A typical shader translates in less time than a trip to a worker takes, so they go in chunks.
_CHUNK_JOBS: Final = 32
_CHUNK_JOBS_WHEN_VALIDATING: Final = 4
_CHUNK_BYTES: Final = 256 * 1024
_CHUNKS_PER_WORKER: Final = 4


def translate_many(
    blobs: Iterable[Blob | tuple[Blob, Options]],
    options: Options | None = None,
    *,
    validator: Validator | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    on_warning: Callable[[ShaderWarning], object] | None = None,
) -> Generator[Shader | Error, None, None]:
    """Yields, in order, each blob's shader or the error that it failed with.

    A blob paired with options uses those instead of `options`. Repeats are translated once.
    `workers` is the number of processes to start, or of the executor's to keep busy, and defaults
    to the number of cores. Only a failure that would hit every blob is raised.
    Warnings about the run as a whole go to `on_warning`, or else are logged.
    """
    jobs = _with_keys_checked(_snapshots(blobs, options and replace(options)), on_warning or _log)
    return run_many(jobs, validator, executor, workers)


def run_many(
    jobs: Iterator[Job], validator: Validator | None, executor: Executor | None, workers: int | None
) -> Generator[Any, None, None]:
    """Yields, in order, what each job returns or the error that it failed with."""
    if workers is not None:
        check.integer("workers", workers, 1)
    if validator is not None:
        check.one_of("validator", validator, get_args(Validator))
    return _stream(jobs, validator, executor, workers or count_cores())


class _Translation(NamedTuple):
    source: EmbeddedShader
    options: Options | None

    def size(self) -> int:
        return len(self.source.blob)

    def key(self) -> bytes:
        return digest(self.source) + ascii((self.source.programs, self.source.symbols)).encode()

    def run(self, validator: Validator | None) -> Shader:
        shader = translate(self.source, self.options)
        if validator:
            deferred.validate(shader, validator)
        return shader


def _snapshots(
    blobs: Iterable[Blob | tuple[Blob, Options]], common: Options | None
) -> Iterator[_Translation]:
    """A job waits its turn, and by then the caller may have refilled its buffer or its tables."""
    original = copy = None
    for item in blobs:
        blob, options = item if isinstance(item, tuple) else (item, common)
        if options is not original or options != copy:
            original, copy = options, options and replace(options)
        yield _Translation(as_shader(blob), copy)


def _with_keys_checked(
    jobs: Iterator[_Translation], warn: Callable[[ShaderWarning], object]
) -> Iterator[Job]:
    tracker = KeyTracker()
    for job in jobs:
        tracker.add(*job)
        yield job
    for warning in tracker.warnings():
        warn(warning)


def _log(warning: ShaderWarning) -> None:
    logging.getLogger("dxbc2wgsl").warning("%s", warning)


def _stream(
    jobs: Iterator[Job], validator: Validator | None, executor: Executor | None, count: int
) -> Generator[Any, None, None]:
    chunk_jobs = _CHUNK_JOBS_WHEN_VALIDATING if validator else _CHUNK_JOBS
    with (
        closing(Workers(executor, count, validator)) as workers,
        closing(ResultCache()) as cache,
        closing(_Window(workers, cache)) as window,
    ):
        workers.start()
        for chunk in _chunks(jobs, chunk_jobs):
            window.add(chunk)
            if len(window) >= count * _CHUNKS_PER_WORKER:
                yield from window.take_oldest()
        while window:
            yield from window.take_oldest()


def _chunks(jobs: Iterator[Job], most: int) -> Iterator[list[Job]]:
    chunk: list[Job] = []
    size = 0
    for job in jobs:
        chunk.append(job)
        size += job.size()
        if len(chunk) == most or size >= _CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


@dataclass
class _Chunk:
    jobs: list[tuple[bytes, Job]] = field(default_factory=list)  # each after its key
    fresh: dict[bytes, Job] = field(default_factory=dict)  # those not seen before
    future: Future[list[bytes]] | None = None
    results: dict[bytes, bytes] = field(default_factory=dict)


class _Window:
    """The chunks that have been sent to the workers and not yet handed to the caller."""

    def __init__(self, workers: Workers, cache: ResultCache) -> None:
        self._workers = workers
        self._cache = cache
        self._chunks: deque[_Chunk] = deque()
        self._in_flight: set[bytes] = set()
        self._options: Options | None = None
        self._options_hash = hashlib.sha256()

    def __len__(self) -> int:
        return len(self._chunks)

    def _key(self, job: Job) -> bytes:
        if job.options is not self._options:
            self._options = job.options
            self._options_hash = hashlib.sha256(pickle.dumps(job.options))
        key = self._options_hash.copy()
        key.update(job.key())
        return key.digest()

    def add(self, jobs: list[Job]) -> None:
        chunk = _Chunk()
        for job in jobs:
            key = self._key(job)
            chunk.jobs.append((key, job))
            if key not in self._in_flight and self._cache.get(key) is None:
                self._in_flight.add(key)
                chunk.fresh[key] = job
        if chunk.fresh:
            chunk.future = self._workers.submit(list(chunk.fresh.values()))
        self._chunks.append(chunk)

    def take_oldest(self) -> Iterator[Any]:
        chunk = self._chunks[0]
        if chunk.future and chunk.future.exception():
            self._repeat_failed_chunks()
        if chunk.future:
            chunk.results = dict(zip(chunk.fresh, chunk.future.result(), strict=True))
        self._chunks.popleft()
        self._in_flight.difference_update(chunk.fresh)
        for key, pickled in chunk.results.items():
            self._cache.put(key, pickled)
        for key, job in chunk.jobs:
            found = chunk.results.get(key) or self._cache.get(key)
            result = pickle.loads(found or self._workers.run_alone(job))
            if isinstance(result, Error) and result.code == "no-validator":
                raise result
            yield result

    def _repeat_failed_chunks(self) -> None:
        """One death fails all that a pool holds, so wait for the rest and find the culprit."""
        failed = [chunk for chunk in self._chunks if chunk.future and chunk.future.exception()]
        self._workers.recover()
        for chunk in failed:
            chunk.future = None
            chunk.results = {key: self._workers.run_alone(job) for key, job in chunk.fresh.items()}

    def close(self) -> None:
        for chunk in self._chunks:
            if chunk.future:
                chunk.future.cancel()
