"""The keys of `dxbc2wgsl run`. A resource has several, and each flag may use a different one."""

import difflib
from collections.abc import Collection, Iterable
from typing import NamedTuple

from dxbc2wgsl import Binding, Reflection

from .references import STAGE_LETTERS


class Resource(NamedTuple):
    binding: Binding
    own_key: str  # means no other resource, in any stage
    keys: list[str]  # in the order in which `dxbc2wgsl.gpu` looks for them

    def key_in(self, given: Collection[str]) -> str | None:
        return next((key for key in self.keys if key in given), None)


def resources_of(reflections: Iterable[Reflection]) -> list[Resource]:
    return [
        _resource(f"{STAGE_LETTERS[reflection.source_stage or reflection.stage]}:", binding)
        for reflection in reflections
        for whole in reflection.bindings
        for binding in whole.parts or [whole]
        if binding.register and binding.register[1:].isdecimal()  # the rest are not the user's
    ]


def _resource(prefix: str, binding: Binding) -> Resource:
    name, register = binding.name or "", f"{binding.register}.space{binding.space}"
    is_name = name and not (name[0] in "btsu" and name[1:].isdecimal())  # or it means a register
    plain = [name] if is_name else []
    plain += dict.fromkeys([register, register.removesuffix(".space0")])
    suffix = ".counter" if binding.kind == "counter" else ""
    keys = [start + key + suffix for start in (prefix, "") for key in plain]
    return Resource(binding, prefix + register + suffix, keys)


def synonym(key: str, given: Collection[str], resources: list[Resource]) -> str:
    """The given key that is used for all that `key` names, and for nothing else; or `key`."""

    def named_by(key: str) -> list[Resource]:
        return [each for each in resources if key in each.keys]

    other = next((each.key_in(given) for each in named_by(key)), None)
    return other if other and named_by(other) == named_by(key) else key


def result_key(key: str, results: Collection[str], resources: list[Resource]) -> str:
    """The key under which the UAV or counter that `key` names came back."""
    return next((each.key_in(results) for each in resources if key in each.keys), None) or key


def semantic(key: str) -> str:
    """Semantics ignore case, and an index of 0 may be left out."""
    return key.upper() if key[-1].isdecimal() else f"{key.upper()}0"


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence, after a space, or nothing if there is nothing to suggest."""
    by_lowercase = {name.lower(): name for name in known}
    near = difflib.get_close_matches(word.lower(), by_lowercase, n=1, cutoff=0)
    return f" The nearest is {by_lowercase[near[0]]!r}." if near else ""
