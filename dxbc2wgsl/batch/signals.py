"""Keeps Ctrl-C from landing while a worker is half started or half stopped.

In the parent, Python drops an exception that is raised in a fork hook. In the worker, the signal
would print a traceback until the worker has said to ignore it.
"""

import ctypes
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Final

_SIGNALS: Final = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def postponed() -> Iterator[None]:
    """The handlers run when the block ends. Threads and processes started in it are masked."""
    with ExitStack() as on_exit:
        # A mask is not enough: another thread may take the signal, and Windows has no masks.
        if threading.current_thread() is threading.main_thread():
            due = on_exit.enter_context(ExitStack())
            for number in _SIGNALS:
                if callable(handler := signal.getsignal(number)):
                    on_exit.callback(signal.signal, number, handler)
                    signal.signal(
                        number, lambda *signalled, run=handler: due.callback(run, *signalled)
                    )
        if sys.platform != "win32":
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
            on_exit.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


@contextmanager
def ignored_by_children() -> Iterator[None]:
    """Windows has no masks, but a new process inherits that Ctrl-C is ignored."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)
    try:
        yield
    finally:
        if sys.platform == "win32":
            ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)


def set_up_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, signal.SIG_IGN)
    else:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
