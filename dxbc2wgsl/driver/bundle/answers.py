"""Adds to a stage's reflection what every host would otherwise have to work out for itself."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Final

from dxbc2wgsl.datatypes import CONSTANT_ALIGNMENT, STRUCTURED_ALIGNMENT
from dxbc2wgsl.driver.bundle import keys
from dxbc2wgsl.driver.bundle.keys import Claim, Keys
from dxbc2wgsl.driver.bundle.members import Json, default_words, with_shape
from dxbc2wgsl.engines.programs import Default
from dxbc2wgsl.engines.unity.defaults import TEXTURES
from dxbc2wgsl.webgpu.samplers import FILTERS, fitted_sampler

_KEPT: Final = 1024
# Direct3D's, for a slot with no sampler.
_SAMPLER: Final = {
    **dict.fromkeys(("addressModeU", "addressModeV", "addressModeW"), "clamp-to-edge"),
    **dict.fromkeys(FILTERS, "linear"),
    "compare": "never",
}


class SharedBinding:
    """A binding as many programs have it. Each then adds its own keys and defaults."""

    def __init__(self, fields: Json) -> None:
        is_structured = fields["kind"] == "structured-buffer"
        alignment = STRUCTURED_ALIGNMENT if is_structured else CONSTANT_ALIGNMENT
        self._fields = {**fields, "members": [with_shape(e, alignment) for e in fields["members"]]}
        if fields["kind"] == "sampler":
            state = _SAMPLER | fields.get("samplerState", {})
            type = fields["layout"]["sampler"]["type"]
            self._fields["defaultSampler"] = fitted_sampler(state, type)
        self._parts = [SharedBinding(each) for each in fields["parts"]]
        own = keys.claim_of_binding(fields)
        self.claims: list[Claim] = [own, *(each.claims[0] for each in self._parts)]

    def answered(self, won: tuple[Keys, ...], defaults: Mapping[str, Default]) -> dict[str, Any]:
        """`won` has the keys of each of `claims`."""
        fields: dict[str, Any] = self._fields | {"keys": won[0]}
        parts = zip(self._parts, won[1:], strict=True)
        fields["parts"] = [each.answered((its,), defaults) for each, its in parts]
        if fields["kind"] == "constant-buffer":
            fields["members"] = [_with_default(each, defaults) for each in fields["members"]]
        elif fields["kind"] == "texture" and isinstance(name := defaults.get(fields["name"]), str):
            fields["defaultColor"] = TEXTURES.get(name, TEXTURES["gray"])
        return fields


class SharedInterface:
    def __init__(self, fields: Json) -> None:
        self._fields = fields
        self.claims = [keys.claim_of_host_value(each) for each in fields["hostValues"]]

    def answered(self, won: tuple[Keys, ...], prefix: str) -> dict[str, Any]:
        values = [
            each | {"keys": its} if each["kind"] == "class-instance" else each
            for each, its in zip(self._fields["hostValues"], won, strict=True)
        ]
        return {**self._fields, "hostValues": values, "prefix": prefix}


def _with_default(member: Json, defaults: Mapping[str, Default]) -> Json:
    numbers = defaults.get(member["name"], "")
    words = not isinstance(numbers, str) and default_words(member, numbers)
    return {**member, "defaultWords": words} if words else member


@lru_cache(_KEPT)
def shared_binding(text: str) -> SharedBinding:
    return SharedBinding(json.loads(text))


@lru_cache(_KEPT)
def shared_interface(text: str) -> SharedInterface:
    return SharedInterface(json.loads(text))


@lru_cache(_KEPT)
def stage_claims(prefix: str, interface: str, *bindings: str) -> keys.StageClaims:
    """The first group is of its host values, and then there is one for each binding."""
    groups = [shared_binding(each).claims for each in bindings]
    return keys.StageClaims(prefix, [shared_interface(interface).claims, *groups])
