"""The sampler state that an engine stored: a shader emulates a part, and the host sets the rest."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, Final, NamedTuple

from dxbc2wgsl.compiler.steps import describe
from dxbc2wgsl.dxbc.container.identification import is_old_shader
from dxbc2wgsl.files.embedded import EmbeddedShader
from dxbc2wgsl.ir.address_spaces import SAMPLER
from dxbc2wgsl.options import Options, SamplerState
from dxbc2wgsl.options.keys import STAGES, is_listed, look_up, resource_keys
from dxbc2wgsl.reflection.records import Binding
from dxbc2wgsl.webgpu.samplers import fitted_sampler

_AXES: Final = ("addressModeU", "addressModeV", "addressModeW")
_SAMPLER_REGISTERS: Final = 16
_REGISTER: Final = re.compile(r"s\d+")
_EMULATED: Final = ("border", "mirror-once")
# Options check all of their values when they are made, and a pass's variants have the same ones.
_shared_state: Final = lru_cache(64)(SamplerState)


class StoredSampler(NamedTuple):
    state: Mapping[str, Any]
    keys: list[str]  # by which the user's options may name it


def defaults_of(binding: Binding, shader: EmbeddedShader, options: Options) -> dict[str, Any]:
    """The fields that a manifest adds to a binding, for what it holds until something is bound."""
    state: dict[str, Any] = {}
    # A Direct3D 9 device had another colour and another comparison than Direct3D 11's.
    if binding.kind == "texture" and is_old_shader(shader.blob):
        return {"defaultColor": [0.0, 0.0, 0.0, 1.0]}
    if binding.kind == "sampler":
        type, register = binding.layout["sampler"]["type"], binding.register or ""
        if shader.table:
            stored = stored_samplers(shader, options).get(register)
            given = stored.state if stored else shader.table.default_samplers.get(register)
            state = _descriptor(given, type) if given else {}
        if type == "comparison" and is_old_shader(shader.blob):
            state["compare"] = "less-equal"
    return {"samplerState": state} if state else {}


def _descriptor(state: Mapping[str, Any], binding_type: str) -> dict[str, Any]:
    """A GPUSamplerDescriptor that fits the binding. What WebGPU lacks is in the shader."""
    descriptor = {key: each for key, each in state.items() if key not in ("borderColor", "lodBias")}
    descriptor |= {axis: "clamp-to-edge" for axis in _AXES if state.get(axis) in _EMULATED}
    fitted = fitted_sampler(descriptor, binding_type)
    return {key: fitted[key] for key in descriptor if key in fitted}


@lru_cache(64)
def stored_samplers(shader: EmbeddedShader, options: Options) -> dict[str, StoredSampler]:
    """By register. An effect stores them by name, and only the blob says which register that is."""
    if not (shader.table and shader.table.samplers):
        return {}
    states, stored = shader.table.samplers, {}
    if not options.samplers and all(map(_REGISTER.fullmatch, states)):  # no name matters
        return {register: StoredSampler(state, []) for register, state in states.items() if state}
    description = describe(shader)
    for sampler in (each for each in description.resources() if each.address_space is SAMPLER):
        for number in range(sampler.first, sampler.last + 1)[:_SAMPLER_REGISTERS]:
            register, name = sampler.label(number), sampler.name_at(number)
            if name and (state := states.get(register) or states.get(name)):
                own = resource_keys(description.stage, register, 0, name)
                others = (name.partition("[")[0], look_up(options.names, own))
                keys = [
                    key
                    for each in others
                    for key in resource_keys(description.stage, register, 0, each)
                ]
                stored[register] = StoredSampler(state, own + keys)
    return stored


def emulating(options: Options, stages: Iterable[tuple[str, EmbeddedShader]]) -> Options:
    """Has each stage emulate the state that the engine stored, unless the user says otherwise."""
    added = {
        f"{STAGES[stage]}:{register}": _shared_state(
            address=tuple([state[e] if state[e] in _EMULATED else "native" for e in _AXES]),
            border_color=tuple(state.get("borderColor", (0, 0, 0, 0))),
            lod_bias=state.get("lodBias", 0),
            filter=state["magFilter"],
            compare=state.get("compare"),
        )
        for stage, shader in stages
        for register, (state, keys) in stored_samplers(shader, options).items()
        if not is_listed(options.samplers, keys)
    }
    return _with_samplers(options, tuple(added.items())) if added else options


@lru_cache(64)
def _with_samplers(options: Options, added: tuple[tuple[str, SamplerState], ...]) -> Options:
    return replace(options, samplers={**dict(added), **options.samplers})
