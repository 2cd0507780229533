"""The keys of `dxbc2wgsl run`. A resource has several, and each flag may use a different one."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from dxbc2wgsl import Binding, Reflection
from dxbc2wgsl.gpu.run.resources import given_bindings, keys_of, own_key, stage_of
from dxbc2wgsl.options import checks


class Resource(NamedTuple):
    binding: Binding
    own_key: str  # means no other resource, in any stage
    keys: list[str]  # in the order in which `dxbc2wgsl.gpu` looks for them

    def key_in(self, given: Collection[str]) -> str | None:
        return next((key for key in self.keys if key in given), None)


def resources_of(reflections: Iterable[Reflection]) -> list[Resource]:
    found = []
    for reflection in reflections:
        for binding in given_bindings(reflection):
            if binding.register and binding.register[1:].isdecimal():  # the rest are our own
                suffix = ".counter" if binding.kind == "counter" else ""
                keys = keys_of(stage_of(reflection), binding)
                found.append(Resource(binding, own_key(keys) + suffix, [e + suffix for e in keys]))
    return found


def synonym(key: str, given: Collection[str], resources: list[Resource]) -> str:
    """Finds a key in `given` that names exactly the same resources, or else returns `key`."""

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
    """A sentence to append to a message, which suggests the nearest known word if there is one."""
    near = checks.nearest(word, known, 0)
    return f" The nearest is {near!r}." if near else ""
