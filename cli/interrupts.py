"""Ctrl-C and SIGTERM end the program at once, from the handler.

A KeyboardInterrupt is lost if it is raised in a finalizer or a fork hook, and a second one breaks
the tidying that the first began. There is little to tidy, so it is all done here. This file is
loaded before the library, whose import is most of a short run.
"""

import os
import signal
import sys
from contextlib import suppress

INTERRUPTED = 130
ERASE_LINE = "\r\x1b[K"  # where progress is shown
# Ctrl-Break is also how a build tool cancels on Windows.
_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGBREAK")]
MESSAGE = "Interrupted. Every file written so far is complete."


def stop_on_signals() -> None:
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as in a shell's background job
            signal.signal(number, _stop)


def _stop(*_: object) -> None:
    try:
        for number in _SIGNALS:
            signal.signal(number, lambda *_: None)  # SIG_IGN complains of one that is pending
        with suppress(KeyError, AttributeError):  # there are no workers until that is imported
            workers = sys.modules["multiprocessing"].active_children()
            sys.modules["dxbc2wgsl.driver.signals"].stop(workers)
        with suppress(KeyError, AttributeError):
            sys.modules["dxbc2wgsl.driver.outputs"].remove_temporaries()
        os.write(2, f"{ERASE_LINE if os.isatty(2) else ''}{MESSAGE}\n".encode())
    finally:
        os._exit(INTERRUPTED)
