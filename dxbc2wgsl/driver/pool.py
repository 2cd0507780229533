"""Worker processes, each on a pipe of its own.

ProcessPoolExecutor's workers share one pipe, and it waits for ever if one is killed halfway
through an answer. Here a death at any moment is the end of that worker's pipe.
"""

import gc
import multiprocessing
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import wait
from queue import SimpleQueue
from typing import Any

from dxbc2wgsl.collector import without_collector
from dxbc2wgsl.driver import signals

if sys.platform == "win32":
    from multiprocessing.connection import PipeConnection as Connection
else:
    from multiprocessing.connection import Connection


def _serve(ours: Connection, parents: Connection) -> None:
    # A fork copies the parent's garbage, whose finalizers are not safe here: that of a wgpu device
    # waits for ever on threads that were not copied. So the collector never looks at any of it.
    gc.freeze()
    gc.enable()
    signals.set_up_worker()
    parents.close()  # or this process would outlive the parent, keeping its own pipe open
    with suppress(EOFError, OSError):
        ours.send(None)  # it has started
        while True:
            function, arguments = ours.recv()
            ours.send(function(*arguments))


class _Worker:
    def __init__(self, context: Any) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        with theirs, signals.ignored_by_children():
            self.process = context.Process(target=_serve, args=(theirs, self.pipe), daemon=True)
            without_collector(self.process.start)
        self._has_started = False

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        if not self._has_started:
            # On Windows the pipe does not close if the worker dies before it has opened its end.
            if self.pipe not in wait([self.pipe, self.process.sentinel]):
                raise EOFError("it died while starting")
            self.pipe.recv()
            self._has_started = True
        self.pipe.send((function, arguments))
        return self.pipe.recv()


class ProcessPool:
    def __init__(self, count: int) -> None:
        self._count = count
        self._workers: list[_Worker] = []
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        self._waiters = ThreadPoolExecutor(count)
        # A fork server's children would not inherit the signal mask that they are started under.
        self._forks = multiprocessing.get_start_method() == "fork"
        self._context: Any = multiprocessing.get_context("fork" if self._forks else "spawn")

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        # Forking is cheap, and safe only before there are threads. Spawning is neither.
        wanted = self._count if self._forks else 1
        if not (self._forks or self._workers or sys.platform == "win32"):
            # The first spawn would start this helper, which unblocks signals as it starts.
            with signals.postponed():
                resource_tracker.ensure_running()
        with signals.postponed():
            for _ in range(min(wanted, self._count - len(self._workers))):
                self._workers.append(_Worker(self._context))
                self._idle.put(self._workers[-1])
            return self._waiters.submit(self._call, function, arguments)

    def _call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        worker = self._idle.get()
        try:
            return worker.call(function, arguments)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        with signals.postponed():
            signals.stop([worker.process for worker in self._workers])
            self._waiters.shutdown(cancel_futures=True)
            for worker in self._workers:
                worker.process.join()
                worker.pipe.close()
