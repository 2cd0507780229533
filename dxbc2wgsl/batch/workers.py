"""Runs jobs on an executor, and keeps the death of a worker from costing more than one of them."""

import logging
import os
import pickle
import sys
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Literal, Protocol

from dxbc2wgsl.batch.pool import ProcessPool
from dxbc2wgsl.errors import Error
from dxbc2wgsl.options import Options

Validator = Literal["wgpu", "dawn", "both"]


class Job(Protocol):
    """Work that is sent to a worker, and so can be pickled."""

    @property
    def options(self) -> Options | None: ...

    def size(self) -> int:
        """In bytes of DXBC."""

    def key(self) -> bytes:
        """Jobs with equal options and an equal key have the same result."""

    def run(self, validator: Validator | None) -> object: ...


def run_jobs(jobs: Sequence[Job], validator: Validator | None) -> list[bytes]:
    """What a worker does. Results travel pickled, which is also how the cache holds them."""
    return [_run_job(job, validator) for job in jobs]


def _run_job(job: Job, validator: Validator | None) -> bytes:
    try:
        return pickle.dumps(job.run(validator))
    except Error as error:
        return pickle.dumps(error)
    except MemoryError:
        message = "There is not enough memory to translate this shader."
        return pickle.dumps(Error("out-of-memory", message))
    except Exception as error:  # a fault of ours in one shader must not end the run
        message = f"{error!r}. Please report this with the shader."
        return pickle.dumps(Error("internal-error", message))


def count_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))  # a container may be allowed fewer than exist
    return os.cpu_count() or 1


class Workers:
    """The caller's executor, or else a pool of processes that is replaced when it breaks."""

    def __init__(self, executor: Executor | None, count: int, validator: Validator | None) -> None:
        self._count = count
        self._validator = validator
        self._executor = executor or ProcessPool(count)

    def start(self) -> None:
        """Ahead of the first job, so that no worker is forked with a large input in its memory."""
        if isinstance(self._executor, ProcessPool):
            self.submit([])

    def submit(self, jobs: Sequence[Job]) -> Future[list[bytes]]:
        try:
            return self._executor.submit(run_jobs, jobs, self._validator)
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
