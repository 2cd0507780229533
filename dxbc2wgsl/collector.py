"""Pauses Python's cycle collector, for work that makes many objects and no garbage."""

import gc
from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")


def without_collector(work: Callable[..., _Result], *arguments: object) -> _Result:
    """The collector would take a fifth of a translation, and two thirds of reading a Unity file.

    Of several threads, only the one that stopped the collector starts it again.
    """
    was_running = gc.isenabled()
    if was_running:
        gc.disable()
    try:
        return work(*arguments)
    finally:
        if was_running:
            gc.enable()
