"""Ctrl-C and SIGTERM end the program at once, from the handler.

A KeyboardInterrupt is lost if it is raised in a finalizer or a fork hook, and a second one breaks
the tidying that the first began. There is little to tidy, so it is all done here.
"""

import os
import signal
import sys
from contextlib import suppress

INTERRUPTED = 130
MESSAGE = "Interrupted. Every file written so far is complete."
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_RESTORE_TERMINAL = "\r\x1b[K\x1b[?25h"  # a progress bar fills the line and hides the cursor

temporary_files: set[str] = set()


def stop_on_signals() -> None:
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as in a shell's background job
            signal.signal(number, _stop)


def _stop(_number: int, _frame: object) -> None:
    try:
        for number in _SIGNALS:
            signal.signal(number, lambda *_: None)  # SIG_IGN complains of one that is pending
        for path in list(temporary_files):
            with suppress(OSError):
                os.remove(path)
        os.write(2, f"{_RESTORE_TERMINAL if os.isatty(2) else ''}{MESSAGE}\n".encode())
    finally:
        with suppress(KeyError, AttributeError):  # not imported, or not yet wholly: no workers
            for worker in sys.modules["multiprocessing"].active_children():
                worker.kill()
        os._exit(INTERRUPTED)
