"""The program's entry. A build may start it once for each shader, so starting has to be quick."""

import gc

from .interrupts import stop_on_signals


def start() -> None:
    stop_on_signals()
    # Importing makes many objects and no garbage. Frozen, they are not searched at exit either.
    gc.disable()
    from .main import main

    gc.freeze()
    gc.enable()
    main()


if __name__ == "__main__":
    start()
