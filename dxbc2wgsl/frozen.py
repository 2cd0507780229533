"""The base of the frozen dataclasses that every start of the command creates.

`dataclass` compiles each method that it adds, and these three took 3 ms in all.
"""

from collections.abc import Callable
from dataclasses import Field, fields
from functools import cache
from operator import attrgetter
from typing import Any, ClassVar


class Frozen:
    """For `@dataclass(frozen=True, eq=False, repr=False)`, to which it gives the usual methods."""

    __slots__ = ()
    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        compared = _compared(type(self))
        return bool(compared(self) == compared(other))

    def __hash__(self) -> int:
        return hash(_compared(type(self))(self))

    def __repr__(self) -> str:
        shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
        return f"{type(self).__qualname__}({', '.join(shown)})"


def _getter(kind: Any) -> Callable[[object], Any]:
    return attrgetter(*(each.name for each in fields(kind) if each.compare))


_compared: Callable[[type], Callable[[object], Any]] = cache(_getter)
