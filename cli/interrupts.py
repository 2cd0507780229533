"""Ctrl-C and SIGTERM end the program at once, from the handler.

A KeyboardInterrupt is lost if it is raised in a finalizer or a fork hook, and a second one breaks
the tidying that the first began. There is little to tidy, so it is all done here.
"""

import os
import signal
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

INTERRUPTED = 130
MESSAGE = "Interrupted. Every file written so far is complete."
_SIGNALS = [signal.SIGINT, signal.SIGTERM]
if sys.platform == "win32":
    _SIGNALS.append(signal.SIGBREAK)  # Ctrl-Break, which is also how a build tool cancels
_RESTORE_TERMINAL = "\r\x1b[K\x1b[?25h"  # a progress bar fills the line and hides the cursor
_SECONDS_TO_STOP = 0.2

temporary_files: set[str] = set()


class _Postponed:
    """A block that a signal must not cut in two."""

    is_entered = is_due = False

    def __enter__(self) -> None:
        self.is_entered = True

    def __exit__(self, *_: object) -> None:
        self.is_entered = False
        if self.is_due:
            _stop()


postponed = _Postponed()


def stop_on_signals() -> None:
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as in a shell's background job
            signal.signal(number, _stop)


def remove_temporaries(paths: Iterable[str]) -> None:
    for path in temporary_files.intersection(paths):
        with suppress(OSError):
            os.chmod(path, stat.S_IWRITE)  # Windows does not remove a read-only file
            os.remove(path)
        temporary_files.discard(path)


def _stop(*_: object) -> None:
    if postponed.is_entered:
        postponed.is_due = True
        return
    try:
        for number in _SIGNALS:
            signal.signal(number, lambda *_: None)  # SIG_IGN complains of one that is pending
        with suppress(KeyError, AttributeError):  # not imported, or not yet wholly: no workers
            _stop_workers(sys.modules["multiprocessing"].active_children())
        remove_temporaries(temporary_files)
        os.write(2, f"{_RESTORE_TERMINAL if os.isatty(2) else ''}{MESSAGE}\n".encode())
    finally:
        os._exit(INTERRUPTED)


def _stop_workers(workers: list[Any]) -> None:
    """One that is replacing a file may finish that."""
    for worker in workers:
        with suppress(OSError):  # Windows refuses to end a process that is ending
            worker.terminate()
    for worker in workers:
        worker.join(_SECONDS_TO_STOP)
        with suppress(OSError):
            worker.kill()
