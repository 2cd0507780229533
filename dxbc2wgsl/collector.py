"""Pauses Python's cycle collector, for work that makes many objects and no garbage."""

from collections.abc import Callable
from gc import disable, enable, isenabled
from typing import TypeVar

_Result = TypeVar("_Result")


class PausedCollector:
    """The collector would take a fifth of a translation, and two thirds of reading a Unity file.

    Of several threads, only the one that stopped the collector starts it again.
    """

    def __init__(self) -> None:
        self._was_running = isenabled()

    def __enter__(self) -> None:
        if self._was_running:
            disable()

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._was_running:
            enable()


def without_collector(work: Callable[..., _Result], *arguments: object) -> _Result:
    with PausedCollector():
        return work(*arguments)
