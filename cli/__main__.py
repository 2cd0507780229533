"""The program's entry. A build may start it once for each shader, so starting has to be quick."""

import atexit
import gc
import gettext
import os
import sys
from contextlib import suppress

from .interrupts import stop_on_signals


def start() -> None:
    stop_on_signals()
    statuses: list[object] = []
    atexit.register(_leave, statuses)  # first, so that it runs after all other tidying
    # Importing makes many objects and no garbage. Freezing them skips them at exit too.
    gc.disable()
    # Our messages are English, and looking for translations of click's few would take 2 ms.
    gettext.gettext = str  # type: ignore[assignment]
    from .main import main

    gc.freeze()
    gc.set_threshold(20_000)  # collect rarely, since a run keeps most of what it makes
    gc.enable()
    try:
        main()
    except SystemExit as exit:
        statuses.append(exit.code)
        raise


def _leave(statuses: list[object]) -> None:
    """Tearing the modules down would add 3 ms. `main` has flushed standard output."""
    if statuses and isinstance(statuses[0], int):
        with suppress(OSError):
            sys.stderr.flush()
        os._exit(statuses[0])


if __name__ == "__main__":
    start()
