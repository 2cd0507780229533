"""Runs jobs on an executor, and keeps the death of a worker from costing more than one of them."""

import logging
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import partial
from typing import Literal, NamedTuple, Protocol, get_args

from dxbc2wgsl import deferred
from dxbc2wgsl.batch.cache import dump
from dxbc2wgsl.batch.keys import TRANSLATOR, digest_of
from dxbc2wgsl.batch.pool import ProcessPool
from dxbc2wgsl.errors import Error
from dxbc2wgsl.options import checks as check

Validator = Literal["wgpu", "dawn", "both"]


class Job(Protocol):
    """Work that is sent to a worker, and so can be pickled."""

    def size(self) -> int:
        """In bytes of DXBC."""

    def key(self) -> bytes | None:
        """Jobs with an equal key have the same result. One with none always runs."""

    def run(self, validator: Validator | None) -> object: ...


class Call(NamedTuple):
    """Any function, as a job."""

    function: Callable[[], object]
    bytes_held: int = 0

    def size(self) -> int:
        return self.bytes_held

    def key(self) -> None:
        return None

    def run(self, validator: Validator | None) -> object:
        return self.function()


def run_jobs(jobs: Sequence[Job], validator: Validator | None) -> list[bytes]:
    """What a worker does. Results travel pickled, which is also how the cache holds them."""
    return [_run_job(job, validator) for job in jobs]


def _run_job(job: Job, validator: Validator | None) -> bytes:
    try:
        return pickle.dumps(job.run(validator))
    except Error as error:
        return dump(error)
    except MemoryError:
        message = "There is not enough memory to translate this shader."
        return pickle.dumps(Error("out-of-memory", message))
    except Exception as error:  # a fault of ours in one shader must not end the run
        message = f"{error!r}. Please report this with the shader."
        return pickle.dumps(Error("internal-error", message))


def _identify(validator: Validator | None) -> bytes:
    return digest_of(TRANSLATOR, validator and deferred.identify(validator))


def count_cores() -> int:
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
        self.count = count or count_cores()
        self.validator = validator
        self.are_local = executor is None  # the caller's may not see this machine's files
        self._executor = executor or ProcessPool(self.count)

    def start(self) -> None:
        """Ahead of the first job, so that no worker is forked with a large input in its memory."""
        if self.are_local:
            self.submit([])

    def identity(self) -> bytes | None:
        """Of the translator and the validator that they have. None if the validator fails."""
        if self.are_local and not self.validator:
            return TRANSLATOR
        answer = pickle.loads(self.run_alone(Call(partial(_identify, self.validator))))
        return None if isinstance(answer, Error) else digest_of(TRANSLATOR, answer)

    def submit(self, jobs: Sequence[Job]) -> Future[list[bytes]]:
        try:
            return self._executor.submit(run_jobs, jobs, self.validator)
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
        return pickle.dumps(Error("worker-died", message))

    def recover(self) -> None:
        """Gets working again after a failure, or raises."""
        if isinstance(self._executor, ProcessPool):
            self._executor.close()
            self._executor = ProcessPool(self.count)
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
