"""The program's entry. A build may start it once for each shader, so starting has to be quick."""

import gc
import sys


def start() -> None:
    # Importing makes many objects and no garbage. Frozen, they are not searched at exit either.
    gc.disable()
    try:
        from .main import main
    except KeyboardInterrupt:
        sys.exit(130)
    gc.freeze()
    gc.enable()
    main()


if __name__ == "__main__":
    start()
