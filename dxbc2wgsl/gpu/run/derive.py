"""Translates with the options that the caller's arrays imply. The caller's own options win."""

import functools
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Final

from dxbc2wgsl.compiler import translate
from dxbc2wgsl.errors import OptionsError, RunError
from dxbc2wgsl.gpu.device.plan import Capabilities
from dxbc2wgsl.gpu.run import declared, formats, samplers
from dxbc2wgsl.gpu.run.resources import (
    Resources,
    as_array,
    as_mips,
    as_rows,
    find,
    keys_of,
    own_key,
)
from dxbc2wgsl.gpu.validate.pipelines import shaders_of
from dxbc2wgsl.linker import LinkedPair, link
from dxbc2wgsl.options import Options, SamplerState
from dxbc2wgsl.options.keys import look_up
from dxbc2wgsl.reflection import Binding
from dxbc2wgsl.shader import Shader
from dxbc2wgsl.unmatched import unmatched_keys

LOG: Final = logging.getLogger("dxbc2wgsl.gpu")
LOG.addHandler(logging.NullHandler())

_LARGEST_CONSTANT_BUFFER: Final = 65536


def compile_for(
    blobs: dict[str, bytes], resources: Resources, options: Options, offered: Capabilities
) -> tuple[Shader | LinkedPair, Options]:
    """`blobs` is keyed by stage. Translates twice: the first reflection says what each array is."""
    for warning in unmatched_keys(blobs.values(), options):
        LOG.warning("%s", warning)
    sizes = dict(options.array_sizes)
    for stage, blob in blobs.items():
        sizes |= declared.array_sizes(stage, bytes(blob), resources, options)
    allowed = offered.features if options.features is None else options.features
    options = replace(options, array_sizes=sizes, features=sorted(offered.features & {*allowed}))
    implied = _Implied(resources, options, offered)
    for stage, shader in zip(blobs, shaders_of(_compile(blobs, options)), strict=True):
        if shader.stage != stage:
            message = f"this call takes a {stage} shader, and was given a {shader.stage} shader"
            raise RunError("wrong-resource", message)
        for binding in shader.reflection.bindings:
            implied.add(stage, binding)
    options = implied.merged()
    compiled = _compile(blobs, options)
    for shader in shaders_of(compiled):
        for warning in shader.warnings:
            LOG.warning("%s", warning)
    return compiled, options


@dataclass(frozen=True)
class _Job:
    blobs: tuple[bytes, ...]
    spelled_options: str  # Options holds dicts, so it has no hash
    options: Options = field(compare=False)


def _compile(blobs: dict[str, bytes], options: Options) -> Shader | LinkedPair:
    return _translate(_Job(tuple(map(bytes, blobs.values())), repr(options), options))


@functools.lru_cache(maxsize=64)
def _translate(job: _Job) -> Shader | LinkedPair:
    if len(job.blobs) == 2:
        return link(job.blobs[0], job.blobs[1], job.options)
    return translate(job.blobs[0], job.options)


def _shader_state(key: str, value: object) -> SamplerState:
    try:
        return samplers.shader_state(samplers.as_sampler(key, value))
    except OptionsError as error:
        raise RunError("wrong-resource", f"in the sampler {key}, {error.message}") from None


class _Implied:
    def __init__(self, resources: Resources, options: Options, offered: Capabilities) -> None:
        self.resources = resources
        self.options = options
        self.offered = offered
        self.tables: dict[str, dict[str, Any]] = {
            name: dict(getattr(options, name))
            for name in ("formats", "constant_buffer_sizes", "samplers")
        }
        self.bound: set[str] = set()
        self.unfilterable = list(options.unfilterable_textures)

    def merged(self) -> Options:
        for key, value in self.resources.items():
            # A sampler that only `lod` reads has no binding, and its bias still counts.
            if isinstance(value, Mapping) and value.get("lod_bias") and key not in self.bound:
                self._imply("samplers", [key], _shader_state(key, value))
        changes: dict[str, Any] = {**self.tables, "unfilterable_textures": self.unfilterable}
        return replace(self.options, **changes)

    def add(self, stage: str, binding: Binding) -> None:
        if binding.register is None:
            return
        key, keys = find(self.resources, stage, binding), keys_of(stage, binding)
        value = self.resources[key]
        self.bound.add(key)
        if binding.kind == "sampler":
            self._imply("samplers", keys, _shader_state(key, value))
        elif binding.kind == "constant-buffer":
            # Direct3D lets an index run past the declared rows, into the rest of the buffer.
            size = min(as_array(key, value).nbytes, _LARGEST_CONSTANT_BUFFER)
            if size > (binding.size or 0):
                self._imply("constant_buffer_sizes", keys, size + -size % 16)
        elif look_up(self.options.formats, keys) is None:
            self._imply_format(key, keys, binding)

    def _imply_format(self, key: str, keys: list[str], binding: Binding) -> None:
        if binding.kind == "typed-buffer":
            array = as_rows(key, self.resources[key])
        elif binding.dimension and "texture" in binding.kind:
            array = as_mips(key, self.resources[key], binding.dimension)[0]
        else:
            return
        sample_type = binding.layout.get("texture", {}).get("sampleType", "float")
        scalar = formats.scalar_of(sample_type if binding.kind == "texture" else binding.format)
        format = formats.texel_format(key, array, scalar)
        self._imply("formats", keys, format)
        if binding.kind == "texture" and not formats.is_filterable(array, self.offered):
            self.unfilterable.append(own_key(keys))

    def _imply(self, option: str, keys: list[str], value: object) -> None:
        if look_up(getattr(self.options, option), keys) is None:
            self.tables[option][own_key(keys)] = value
