"""Worker processes, each on a pipe of its own.

ProcessPoolExecutor's workers share one pipe, and it waits for ever if one is killed halfway
through an answer. Here a death at any moment is the end of that worker's pipe.
"""

import multiprocessing
import signal
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any


def _serve(ours: Connection, parents: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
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

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        # Forking is cheap, and safe only before there are threads. Spawning is neither.
        wanted = self._count if multiprocessing.get_start_method() == "fork" else 1
        for _ in range(min(wanted, self._count - len(self._workers))):
            self._start_worker()
        return self._waiters.submit(self._call, function, arguments)

    def _start_worker(self) -> None:
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            process = multiprocessing.Process(target=_serve, args=(theirs, ours), daemon=True)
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
        """At once: workers write no files, so there is nothing for them to finish."""
        for process, _ in self._workers:
            process.kill()
        self._waiters.shutdown(cancel_futures=True)
        for process, pipe in self._workers:
            process.join()
            pipe.close()
