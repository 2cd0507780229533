"""Keeps Ctrl-C from landing while a worker is half started or stopped, or a file half written.

In the parent, Python drops an exception that is raised in a fork hook. In the worker, the signal
would print a traceback until the worker has said to ignore it.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Final

SIGNALS: Final = [signal.SIGINT, signal.SIGTERM]
if sys.platform == "win32":
    SIGNALS.append(signal.SIGBREAK)  # Ctrl-Break, which is also how a build tool cancels
_SECONDS_TO_STOP: Final = 0.2


@contextmanager
def postponed() -> Iterator[None]:
    """The handlers run when the block ends. Threads and processes started in it are masked."""
    with ExitStack() as on_exit:
        # A mask is not enough: another thread may take the signal, and Windows has no masks.
        if threading.current_thread() is threading.main_thread():
            due = on_exit.enter_context(ExitStack())
            for number in SIGNALS:
                if callable(handler := signal.getsignal(number)):
                    on_exit.callback(signal.signal, number, handler)
                    signal.signal(
                        number, lambda *signalled, run=handler: due.callback(run, *signalled)
                    )
        if sys.platform != "win32":
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
            on_exit.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


@contextmanager
def ignored_by_children() -> Iterator[None]:
    """Windows has no masks, but a new process inherits that Ctrl-C is ignored."""
    with ExitStack() as on_exit:
        if sys.platform == "win32":
            from ctypes import windll

            windll.kernel32.SetConsoleCtrlHandler(None, True)
            on_exit.callback(windll.kernel32.SetConsoleCtrlHandler, None, False)
        yield


def stop(processes: list[Any]) -> None:
    """Ends the workers at once, but gives one that is replacing a file a moment to finish."""
    for process in processes:
        with suppress(OSError):  # Windows refuses to end a process that is ending
            process.terminate()
    for process in processes:
        process.join(_SECONDS_TO_STOP)
        with suppress(OSError):
            process.kill()


def set_up_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, signal.SIG_IGN)
    else:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)
