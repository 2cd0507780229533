"""Worker processes, each on a pipe of its own.

ProcessPoolExecutor's workers share one pipe, and it waits for ever if one is killed halfway
through an answer. Here a death at any moment is the end of that worker's pipe.
"""

import multiprocessing
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import resource_tracker
from queue import SimpleQueue
from typing import Any, Final

from dxbc2wgsl.batch import signals

if sys.platform == "win32":
    from multiprocessing.connection import PipeConnection as Connection
else:
    from multiprocessing.connection import Connection

_SECONDS_TO_STOP: Final = 0.2


def _serve(ours: Connection, parents: Connection) -> None:
    signals.set_up_worker()
    parents.close()  # or this process would outlive the parent, keeping its own pipe open
    with suppress(EOFError, OSError):
        while True:
            function, arguments = ours.recv()
            ours.send(function(*arguments))


class ProcessPool:
    def __init__(self, count: int) -> None:
        self._count = count
        self._workers: list[tuple[multiprocessing.Process, Connection]] = []
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        self._waiters = ThreadPoolExecutor(count)
        # A fork server's children would not inherit the signal mask that they are started under.
        self._forks = multiprocessing.get_start_method() == "fork"
        self._context: Any = multiprocessing.get_context("fork" if self._forks else "spawn")

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        # Forking is cheap, and safe only before there are threads. Spawning is neither.
        wanted = self._count if self._forks else 1
        if not (self._forks or self._workers or sys.platform == "win32"):
            with signals.postponed():
                resource_tracker.ensure_running()  # which lifts the mask, so not left to a spawn
        with signals.postponed():
            for _ in range(min(wanted, self._count - len(self._workers))):
                self._start_worker()
            return self._waiters.submit(self._call, function, arguments)

    def _start_worker(self) -> None:
        ours, theirs = multiprocessing.Pipe()
        with theirs, signals.ignored_by_children():
            process = self._context.Process(target=_serve, args=(theirs, ours), daemon=True)
            process.start()
        self._workers.append((process, ours))
        self._idle.put(ours)

    def _call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        pipe = self._idle.get()
        try:
            pipe.send((function, arguments))
            return pipe.recv()
        finally:
            self._idle.put(pipe)

    def close(self) -> None:
        """At once, but that a worker which is replacing a file may finish that."""
        with signals.postponed():
            for process, _ in self._workers:
                process.terminate()
            for process, _ in self._workers:
                process.join(_SECONDS_TO_STOP)
                process.kill()
            self._waiters.shutdown(cancel_futures=True)
            for process, pipe in self._workers:
                process.join()
                pipe.close()
