"""Pauses Python's cycle collector, for work that makes many objects and no garbage."""

from collections.abc import Callable
from gc import disable, enable, isenabled
from typing import TypeVar

_Result = TypeVar("_Result")


def without_collector(work: Callable[..., _Result], *arguments: object) -> _Result:
    """The collector would take a fifth of a translation, and two thirds of reading a Unity file.

    Of several threads, only the one that stopped the collector starts it again.
    """
    was_running = isenabled()
    if was_running:
        disable()
    try:
        return work(*arguments)
    finally:
        if was_running:
            enable()
