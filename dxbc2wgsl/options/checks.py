"""Takes in the values of options: checks each, and copies it so that it cannot change.

A check raises an OptionsError that names the option as `where`.
"""

import re
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, Final, Literal, NoReturn

from dxbc2wgsl.diagnostics import OptionsError
from dxbc2wgsl.options.keys import STAGES

Comparison = Literal[
    "never", "less", "equal", "less-equal", "greater", "not-equal", "greater-equal", "always"
]
_SLIP: Final = 0.935  # how like a known name another must be to count as a misspelling of it
_LARGEST_F32: Final = 3.4028234663852886e38


def nearest(word: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """The known word that this one is most like, whatever its case. A likeness of 0 takes any."""
    from difflib import get_close_matches

    by_lowercase = {name.lower(): name for name in known}
    near = get_close_matches(word.lower(), by_lowercase, n=1, cutoff=likeness)
    return by_lowercase[near[0]] if near else None


def suggestion(word: object, known: Collection[str]) -> str:
    """The sentence that follows an unknown word: the nearest known one, or all of them."""
    near = nearest(str(word), known)
    return f"Did you mean {near!r}?" if near else f"Choose from {', '.join(known)}."


def _wrong(where: str, value: object, wanted: str) -> OptionsError:
    return OptionsError("bad-option", f"{where} must be {wanted}, not {value!r}.")


def instance(where: str, value: object, kind: type, wanted: str) -> None:
    if not isinstance(value, kind):
        raise _wrong(where, value, wanted)


def one_of(where: str, value: object, known: Sequence[str]) -> None:
    if value not in known:
        raise OptionsError("bad-option", f"{where} has no {value!r}. {suggestion(value, known)}")


def capability(where: str, name: object, known: Sequence[str], form: str) -> None:
    """Adapters have names that we do not know, so only a slip in one that we do is an error."""
    if name in known:
        return
    if isinstance(name, str) and re.fullmatch(form, name):
        near = nearest(name, known, _SLIP)
        if not near or re.sub(r"\d+$", "", near) == re.sub(r"\d+$", "", name):  # a new tier
            return
    one_of(where, name, known)


def integer(where: str, value: object, least: int, most: int = 2**31 - 1) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= most:
        raise _wrong(where, value, f"a whole number from {least} to {most}")


def number(where: str, value: object) -> None:
    if isinstance(value, bool) or not (
        isinstance(value, int | float) and abs(value) <= _LARGEST_F32
    ):
        raise _wrong(where, value, "a finite 32-bit float")


def identifier(where: str, value: object) -> None:
    is_name = isinstance(value, str) and value.isascii() and value.isidentifier()
    if not is_name or str(value)[:2] in ("_", "__"):
        raise _wrong(where, value, "a WGSL identifier of ASCII letters, digits and underscores")


def row(where: str, value: object, length: int, of: str) -> Sequence[Any]:
    if isinstance(value, str) or not isinstance(value, Sequence) or len(value) != length:
        raise _wrong(where, value, f"a list of {length} {of}")
    return value


def names(where: str, value: object) -> Collection[Any]:
    if isinstance(value, str | Mapping) or not isinstance(value, Collection):
        raise _wrong(where, value, "a list of names")
    return value


def table(where: str, value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise _wrong(where, value, "a table")
    return value


def resource_key(where: str, key: object) -> None:
    if not isinstance(key, str) or not key or key != key.strip():
        raise _wrong(f"A key of {where}", key, "a register or an HLSL name")
    if prefix := re.match(r"(\w+):(?!:)", key):  # two colons are HLSL's namespaces
        one_of(f"The stage prefix in {where}", prefix[1], [*STAGES.values()])


def by_resource(where: str, value: object) -> Iterator[tuple[str, Any]]:
    """The values of a table keyed by resource, each after the name to report it by."""
    for key, item in table(where, value).items():
        resource_key(where, key)
        yield f"{where}.{key}", item


class _FrozenDict(dict[str, object]):
    """A table that cannot change, so that options can be hashed and shared between jobs."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items())) if self else 0

    def __reduce__(self) -> tuple[Any, ...]:
        return _FrozenDict, (dict(self),)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("Options cannot be changed. Make new ones with dataclasses.replace.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


def frozen(value: object) -> Hashable:
    """A copy in which every table and list is immutable."""
    if isinstance(value, Mapping):
        return _FrozenDict({key: frozen(item) for key, item in value.items()})
    if isinstance(value, Set):  # whose order would differ from one process to the next
        return tuple(sorted(value))
    if isinstance(value, Collection) and not isinstance(value, str | bytes):
        return tuple(map(frozen, value))
    return value


def own_contents(options: object) -> None:
    """Copies every table and list, since the caller may go on to change or reuse them."""
    for name, value in list(vars(options).items()):
        if not (value is None or isinstance(value, int | str | _FrozenDict)):
            object.__setattr__(options, name, frozen(value))
