"""Runs jobs on an executor and gives their results in order, with a bounded number in between.

The death of a worker costs no more than one job.
"""

import logging
import os
import pickle
import sys
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Final, Self, get_args

from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.driver.cache import Cache, is_lasting, load
from dxbc2wgsl.driver.cache.keys import TRANSLATOR, digest_of, job_key
from dxbc2wgsl.driver.cache.store import Store
from dxbc2wgsl.driver.jobs import Job, Validator, unless_fatal
from dxbc2wgsl.driver.pool import ProcessPool
from dxbc2wgsl.files.pickles import dump
from dxbc2wgsl.options import checks as check

# A typical shader translates in less time than a trip to a worker takes, so they go in chunks.
_CHUNK_JOBS: Final = 32
_CHUNK_JOBS_WHEN_VALIDATING: Final = 4
_CHUNK_BYTES: Final = 512 * 1024
_CHUNKS_PER_WORKER: Final = 4


def _run_jobs(jobs: Sequence[Job]) -> list[bytes]:
    """What a worker does. Results travel pickled, which is also how the cache holds them."""
    pickled = (Job(dump, (job.run(),)).run() for job in jobs)  # pickling can fail too
    return [dump(each) if isinstance(each, Error) else each for each in pickled]


def _identify(validator: Validator | None) -> bytes:
    from dxbc2wgsl.gpu.validate.validation import identify

    return digest_of(TRANSLATOR, validator and identify(validator))


def _count_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))  # a container may be allowed fewer than exist
    return os.cpu_count() or 1


class Workers:
    """The caller's executor, or else a pool of processes that is replaced when it breaks."""

    def __init__(
        self, executor: Executor | None, count: int | None, validator: Validator | None
    ) -> None:
        if count is not None:
            check.integer("workers", count, 1)
        if validator is not None:
            check.one_of("validator", validator, get_args(Validator))
        self._count = count or _count_cores()
        self._validator = validator
        self._executor = executor or ProcessPool(self._count)

    def started(self) -> Self:
        if isinstance(self._executor, ProcessPool):
            self.submit([])
        return self

    @cached_property
    def identity(self) -> bytes | None:
        """A digest of the workers' translator and validator, or None if the validator fails."""
        if isinstance(self._executor, ProcessPool) and not self._validator:
            return TRANSLATOR
        answer = pickle.loads(self.run_alone(Job(_identify, (self._validator,))))
        return None if isinstance(answer, Error) else digest_of(TRANSLATOR, answer)

    def results(
        self, jobs: Iterable[Job], cache: Cache | None = None, may_repeat: bool = False
    ) -> Generator[Any, None, None]:
        """With no cache, results that may be wanted again are kept in a temporary file."""
        with ExitStack() as on_exit:
            identity = self.identity if cache else None
            store = cache.store if cache and identity else None
            if may_repeat and not store:
                store = on_exit.enter_context(closing(Store()))
            window = on_exit.enter_context(closing(_Window(self, store, identity or b"")))
            most = _CHUNK_JOBS_WHEN_VALIDATING if self._validator else _CHUNK_JOBS
            for chunk in _chunks(jobs, most):
                window.add(chunk)
                if len(window) >= self._count * _CHUNKS_PER_WORKER:
                    yield from window.take_oldest()
            while window:
                yield from window.take_oldest()

    def submit(self, jobs: Sequence[Job]) -> Future[list[bytes]]:
        try:
            return self._executor.submit(_run_jobs, jobs)
        except BrokenExecutor as error:
            failed: Future[list[bytes]] = Future()
            failed.set_exception(error)
            return failed

    def run_alone(self, job: Job) -> bytes:
        """Call this with nothing else running, so that a death is this job's doing."""
        future = self.submit([job])
        if (cause := future.exception()) is None:
            return future.result()[0]
        self.recover()
        message = f"A worker died on this shader, perhaps for lack of memory: {cause!r}"
        return dump(Error("worker-died", message))

    def recover(self) -> None:
        """Gets working again after a failure, or raises."""
        if isinstance(self._executor, ProcessPool):
            self._executor.close()
            self._executor = ProcessPool(self._count)
        if cause := self.submit([]).exception():
            raise Error(
                "worker-died",
                f"The workers have stopped or cannot start: {cause!r}. Each must be able to import "
                'dxbc2wgsl, and a script needs the guard `if __name__ == "__main__"`.',
            )
        logging.getLogger("dxbc2wgsl").warning("A worker died. Carrying on with another.")

    def close(self) -> None:
        if isinstance(self._executor, ProcessPool):
            self._executor.close()


def _chunks(jobs: Iterable[Job], most: int) -> Iterator[list[Job]]:
    chunk: list[Job] = []
    size = 0
    for job in jobs:
        chunk.append(job)
        size += job.size
        if len(chunk) == most or size >= _CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


@dataclass(slots=True)
class _Slot:
    """The result of a job, and of its repeats."""

    job: Job
    key: bytes | None
    pickled: bytes = b""
    is_from_store: bool = False


@dataclass
class _Chunk:
    slots: list[_Slot] = field(default_factory=list)
    fresh: list[_Slot] = field(default_factory=list)  # those that a worker has been sent
    future: Future[list[bytes]] | None = None

    def has_failed(self) -> bool:
        """Waits for the chunk. It also fails if another window has replaced the workers."""
        while self.future and not self.future.done():
            wait([self.future], 0.1)  # on Windows, Ctrl-C does not end a wait
        return self.future is not None and bool(self.future.cancelled() or self.future.exception())


class _Window:
    """The chunks that have been sent to the workers and not yet handed to the caller."""

    def __init__(self, workers: Workers, store: Store | None, identity: bytes) -> None:
        self._workers = workers
        self._store = store
        self._identity = identity
        self._chunks: deque[_Chunk] = deque()
        self._in_flight: dict[bytes | None, _Slot] = {}

    def __len__(self) -> int:
        return len(self._chunks)

    def add(self, jobs: list[Job]) -> None:
        chunk = _Chunk()
        keys = [
            digest_of(self._identity, job_key(job)) if job.is_pure and self._store else None
            for job in jobs
        ]
        stored = self._store.get_many(set(filter(None, keys))) if self._store else {}
        for job, key in zip(jobs, keys, strict=True):
            if key in stored:
                slot = _Slot(job, key, stored[key], is_from_store=True)
            elif key and key in self._in_flight:
                slot = self._in_flight[key]
            else:
                slot = self._in_flight[key] = _Slot(job, key)
                chunk.fresh.append(slot)
            chunk.slots.append(slot)
        if chunk.fresh:
            chunk.future = self._workers.submit([slot.job for slot in chunk.fresh])
        self._chunks.append(chunk)

    def take_oldest(self) -> Iterator[Any]:
        chunk = self._chunks[0]
        if chunk.has_failed():
            self._repeat_failed_chunks()
        if chunk.future:
            for slot, pickled in zip(chunk.fresh, chunk.future.result(), strict=True):
                slot.pickled = pickled
        self._chunks.popleft()
        return map(self._result, chunk.slots)

    def _result(self, slot: _Slot) -> Any:
        if slot.is_from_store:
            if (result := load(slot.pickled)) is not None:
                return result
            slot.pickled = self._workers.run_alone(slot.job)
        result = unless_fatal(pickle.loads(slot.pickled))
        is_new = self._in_flight.pop(slot.key, None) or slot.is_from_store
        if self._store and slot.key and is_new and is_lasting(result):
            self._store.put(slot.key, slot.pickled)
        return result

    def _repeat_failed_chunks(self) -> None:
        """One death fails all that a pool holds, so wait for the rest and find the culprit."""
        failed = [chunk for chunk in self._chunks if chunk.has_failed()]
        self._workers.recover()
        for chunk in failed:
            chunk.future = None
            for slot in chunk.fresh:
                slot.pickled = self._workers.run_alone(slot.job)

    def close(self) -> None:
        for chunk in self._chunks:
            if chunk.future:
                chunk.future.cancel()
