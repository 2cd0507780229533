"""Translates with the options that the caller's arrays imply. The caller's own options win."""

import functools
import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Final

from dxbc2wgsl.compiler.linker import LinkedPair, link
from dxbc2wgsl.compiler.steps import describe
from dxbc2wgsl.compiler.translation import translate
from dxbc2wgsl.compiler.unmatched import unmatched_keys
from dxbc2wgsl.diagnostics import OptionsError, RunError
from dxbc2wgsl.files.embedded import Blob, EmbeddedShader, as_shader
from dxbc2wgsl.gpu.device.work import Capabilities
from dxbc2wgsl.gpu.run import declared, formats, registers, samplers
from dxbc2wgsl.gpu.run.binder import is_compared
from dxbc2wgsl.gpu.run.drawing import vertex_key
from dxbc2wgsl.gpu.run.resources import (
    Resources,
    as_array,
    as_mips,
    as_rows,
    as_words,
    find,
    given_bindings,
    keys_of,
    own_key,
    stage_of,
)
from dxbc2wgsl.gpu.validate.pipelines import shaders_of
from dxbc2wgsl.ir.resources import DEPTH_BUFFER
from dxbc2wgsl.options import Options, SamplerState, frozen
from dxbc2wgsl.options.keys import look_up
from dxbc2wgsl.reflection.records import Binding, Reflection
from dxbc2wgsl.reflection.shader import Shader

LOG: Final = logging.getLogger("dxbc2wgsl.gpu")
LOG.addHandler(logging.NullHandler())

_LARGEST_CONSTANT_BUFFER: Final = 65536
_IMPLIED_TABLES: Final = (
    "formats constant_buffer_sizes samplers attribute_types target_types".split()
)


@dataclass(frozen=True)
class DrawData:
    """The arrays of a draw that are not resources."""

    vertices: Mapping[str, Any] = field(default_factory=dict)
    targets: Mapping[str, Any] = field(default_factory=dict)
    linking: Mapping[str, Any] = field(default_factory=dict)  # `capture` and `stream`, for `link`


def compile_for(
    blobs: Mapping[str, Blob],
    resources: dict[str, Any],
    options: Options,
    offered: Capabilities,
    draw: DrawData,
) -> tuple[Shader | LinkedPair, Options]:
    """`blobs` is keyed by stage. Translates twice: the first reflection says what each array is.

    Arrays in `resources` that need another dtype are replaced.
    """
    for warning in unmatched_keys(blobs.values(), options):
        LOG.warning("%s", warning)
    sizes = dict(options.array_sizes)
    has_doubles = False
    shapes = dict(options.texture_shapes)
    defaults = {}  # of each Direct3D 9 shader, by its stage
    for stage, blob in blobs.items():
        description = _describe(as_shader(blob), options)
        sizes |= declared.array_sizes(stage, description, resources, options)
        has_doubles |= description.has_doubles()
        if description.has_register_files:
            shapes |= registers.texture_shapes(description, resources, options)
            defaults[stage] = description.defaults()
    allowed = offered.features if options.features is None else options.features
    features = sorted(offered.features & {*allowed})
    options = replace(options, array_sizes=sizes, texture_shapes=shapes, features=features)
    implied = _Implied(resources, options, offered)
    compiled = _compile(blobs, options, draw)
    if isinstance(compiled, Shader) and (given := stage_of(compiled.reflection)) not in blobs:
        message = f"this call takes a {next(iter(blobs))} shader, and was given a {given} shader"
        raise RunError("wrong-resource", message)
    for shader in shaders_of(compiled):
        if (own := defaults.get(stage_of(shader.reflection))) is not None:
            for note in registers.supply(resources, shader.reflection, own, draw.targets):
                LOG.warning("%s", note)
        for binding in given_bindings(shader.reflection):
            if binding.register:
                key = find(resources, stage_of(shader.reflection), binding)
                resources[key] = as_words(key, resources[key], binding, has_doubles)
            implied.add(shader.reflection, binding)
        implied.add_types(shader.reflection, draw)
    options = implied.merged()
    compiled = _compile(blobs, options, draw)
    for shader in shaders_of(compiled):
        for warning in shader.warnings:
            LOG.warning("%s", warning)
    return compiled, options


_describe: Final = functools.lru_cache(maxsize=64)(describe)


def _compile(blobs: Mapping[str, Blob], options: Options, draw: DrawData) -> Shader | LinkedPair:
    shaders = tuple((stage, as_shader(blob)) for stage, blob in blobs.items())
    return _translate(shaders, options, frozen(draw.linking))


@functools.lru_cache(maxsize=64)
def _translate(
    shaders: tuple[tuple[str, EmbeddedShader], ...], options: Options, linking: Any
) -> Shader | LinkedPair:
    blobs: dict[str, Any] = dict(shaders)
    if "vertex" not in blobs:
        return translate(shaders[0][1], options)
    return link(blobs.pop("vertex"), blobs.pop("fragment", None), options, **blobs, **linking)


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
            name: dict(getattr(options, name)) for name in _IMPLIED_TABLES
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

    def add_types(self, reflection: Reflection, draw: DrawData) -> None:
        for attribute in reflection.inputs if reflection.stage == "vertex" else ():
            key = vertex_key(draw.vertices, attribute)
            rows = as_rows(key, draw.vertices[key])
            converts = reflection.shader_model < "4"  # Direct3D 9 turns integers into floats
            is_index = converts and attribute.semantic == "BLENDINDICES"
            scalar = formats.scalar_for(rows, "u32" if is_index else attribute.type)
            if scalar != attribute.type:
                self.tables["attribute_types"].setdefault(key, scalar)
                if "f32" in (scalar, attribute.type) and not converts:
                    LOG.warning(
                        "%s holds %s, whose bits are read as %s", key, scalar, attribute.type
                    )
        for output in reflection.outputs if reflection.stage == "fragment" else ():
            key = f"o{output.location}"
            if key in draw.targets:
                array = as_array(key, draw.targets[key])
                # Direct3D defines an integer of the other sign, but not a float for an integer.
                scalar = formats.scalar_for(array, output.type)
                scalar = output.type if "f32" in (scalar, output.type) else scalar
                self.tables["target_types"].setdefault(
                    key, formats.texel_format(key, array, scalar)
                )

    def add(self, reflection: Reflection, binding: Binding) -> None:
        stage = stage_of(reflection)
        if binding.register is None:
            return
        if binding.register == DEPTH_BUFFER:
            depth = as_array("depth", self.resources[DEPTH_BUFFER])
            self._imply(
                "formats",
                [DEPTH_BUFFER],
                formats.DEPTH_FORMATS.get(depth.dtype.name, "depth32float"),
            )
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
            self._imply_format(key, keys, binding, is_compared(reflection, binding))

    def _imply_format(self, key: str, keys: list[str], binding: Binding, compared: bool) -> None:
        if binding.kind == "typed-buffer":
            array = as_rows(key, self.resources[key])
        elif binding.dimension and "texture" in binding.kind:
            array = as_mips(key, self.resources[key], binding.dimension)[0]
        else:
            return
        sample_type = binding.layout.get("texture", {}).get("sampleType", "float")
        scalar = formats.scalar_of(sample_type if binding.kind == "texture" else binding.format)
        if compared:
            format = formats.compared_format(key, array)
        else:
            format = formats.texel_format(key, array, scalar)
            if binding.kind == "texture" and not self._has_border():
                # It will be converted to floats, which the hardware can filter.
                format = re.sub("16[us]norm$", "32float", format)
        self._imply("formats", keys, format)
        if binding.kind == "texture" and not formats.is_filterable(array, self.offered):
            self.unfilterable.append(own_key(keys))

    def _has_border(self) -> bool:
        """A border's colour is clamped to the range of the format."""
        samplers = [each for each in self.resources.values() if isinstance(each, Mapping)]
        states = self.options.samplers.values()
        return any("border_color" in each for each in samplers) or any(
            "border" in each.address for each in states
        )

    def _imply(self, option: str, keys: list[str], value: object) -> None:
        if look_up(getattr(self.options, option), keys) is None:
            self.tables[option][own_key(keys)] = value
