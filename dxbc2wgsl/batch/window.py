"""Runs jobs on workers and gives their results in order, with a bounded number in between."""

import pickle
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, Final

from dxbc2wgsl.batch.cache import is_lasting, load
from dxbc2wgsl.batch.store import Store
from dxbc2wgsl.batch.workers import Call, Job, Workers
from dxbc2wgsl.errors import Error

# A typical shader translates in less time than a trip to a worker takes, so they go in chunks.
_CHUNK_JOBS: Final = 32
_CHUNK_JOBS_WHEN_VALIDATING: Final = 4
_CHUNK_BYTES: Final = 512 * 1024
_CHUNKS_PER_WORKER: Final = 4


def run_many(
    jobs: Iterable[Job], workers: Workers, store: Store | None = None, identity: bytes = b""
) -> Generator[Any, None, None]:
    """Yields what each job returns or the error that it failed with.

    Results are looked for in `store` and left there, under their keys and the workers' `identity`.
    """
    chunk_jobs = _CHUNK_JOBS_WHEN_VALIDATING if workers.validator else _CHUNK_JOBS
    with closing(_Window(workers, store, identity)) as window:
        for chunk in _chunks(jobs, chunk_jobs):
            window.add(chunk)
            if len(window) >= workers.count * _CHUNKS_PER_WORKER:
                yield from window.take_oldest()
        while window:
            yield from window.take_oldest()


def run_calls(calls: Iterable[Call], workers: Workers) -> Iterator[Any]:
    """For work on this machine's files, which the caller's own executor may not reach."""
    return run_many(calls, workers) if workers.are_local else (each.function() for each in calls)


def _chunks(jobs: Iterable[Job], most: int) -> Iterator[list[Job]]:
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
        """Waits for it. It is cancelled if another window has replaced the workers."""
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
        keys = [(key := job.key()) and sha256(self._identity + key).digest() for job in jobs]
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
        result = pickle.loads(slot.pickled)
        is_new = self._in_flight.pop(slot.key, None) or slot.is_from_store
        if isinstance(result, Error) and result.code == "no-validator":
            raise result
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
