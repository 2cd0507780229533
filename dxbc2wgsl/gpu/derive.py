"""Translates with the options that the caller's arrays imply. The caller's own options win."""

import functools
import itertools
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Final

from dxbc2wgsl.compiler import link, translate
from dxbc2wgsl.dxbc.program import BOUND_LETTERS
from dxbc2wgsl.dxbc.reader import read_program
from dxbc2wgsl.errors import RunError
from dxbc2wgsl.gpu import formats, samplers
from dxbc2wgsl.gpu.pipelines import shaders_of
from dxbc2wgsl.gpu.plan import Capabilities
from dxbc2wgsl.gpu.resources import Resources, as_array, as_mips, as_rows, find, keys_of
from dxbc2wgsl.keys import is_listed, look_up, resource_keys
from dxbc2wgsl.options import Options
from dxbc2wgsl.reflection import Binding
from dxbc2wgsl.shader import LinkedPair, Shader

LOG: Final = logging.getLogger("dxbc2wgsl.gpu")
LOG.addHandler(logging.NullHandler())

_LARGEST_CONSTANT_BUFFER: Final = 65536
_UNBOUNDED: Final = 0xFFFFFFFF
_MULTISAMPLED_ARRAY: Final = 9


def compile_for(
    blobs: dict[str, bytes], resources: Resources, options: Options, offered: Capabilities
) -> tuple[Shader | LinkedPair, Options]:
    """`blobs` is keyed by stage. Translates twice: the first reflection says what each array is."""
    sizes = dict(options.array_sizes)
    for stage, blob in blobs.items():
        sizes |= _array_sizes(stage, bytes(blob), resources, options)
    allowed = offered.features if options.features is None else options.features
    options = replace(options, array_sizes=sizes, features=sorted(offered.features & {*allowed}))
    implied = _Implied(resources, options, offered)
    for stage, shader in zip(blobs, shaders_of(_compile(blobs, options)), strict=True):
        if shader.stage != stage:
            message = f"this call takes a {stage} shader, and was given a {shader.stage} shader"
            raise RunError("wrong-resource", message)
        for binding in shader.reflection.bindings:
            implied.add(shader.stage, binding)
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


@dataclass(frozen=True)
class _Unsized:
    """An unbounded range, or a multisampled array: neither translates without a size."""

    letter: str
    first: int
    space: int
    name: str | None
    layered: bool


@functools.lru_cache(maxsize=64)
def _unsized(blob: bytes) -> list[_Unsized]:
    program = read_program(blob)
    names = {(each.letter, each.register, each.space): each.name for each in program.resources}
    found = []
    for instruction in program.instructions:
        opcode = instruction.opcode.name
        if not opcode.startswith(("dcl_resource", "dcl_uav", "dcl_sampler", "dcl_constantbuffer")):
            continue
        operand = instruction.operands[0]
        ranged = len(operand.indices) == 3 and bool(instruction.words)
        layered = opcode == "dcl_resource" and instruction.token >> 11 & 31 == _MULTISAMPLED_ARRAY
        letter = BOUND_LETTERS.get(operand.kind)
        if letter and operand.indices and (layered or ranged and operand.indices[2] == _UNBOUNDED):
            first, space = operand.indices[ranged], instruction.words[-1] if ranged else 0
            found.append(_Unsized(letter, first, space, names.get((letter, first, space)), layered))
    return found


def _array_sizes(
    stage: str, blob: bytes, resources: Resources, options: Options
) -> Iterator[tuple[str, int]]:
    for each in _unsized(blob):
        keys = resource_keys(stage, f"{each.letter}{each.first}", each.space, each.name)
        if look_up(options.array_sizes, keys) is not None:
            continue
        size = 0
        if not each.layered:
            size = next(n for n in itertools.count() if not _has_element(stage, each, n, resources))
        elif key := next((key for key in keys if key in resources), None):
            size = len(as_mips(key, resources[key], "2d-multisampled-array")[0])
        yield keys[0], size or 1  # with none given, binding the first reports it missing


def _has_element(stage: str, array: _Unsized, index: int, resources: Resources) -> bool:
    name = array.name and f"{array.name}[{index}]"
    register = f"{array.letter}{array.first + index}"
    return is_listed(resources, resource_keys(stage, register, array.space, name))


class _Implied:
    def __init__(self, resources: Resources, options: Options, offered: Capabilities) -> None:
        self.resources = resources
        self.options = options
        self.offered = offered
        self.tables: dict[str, dict[str, Any]] = {
            name: dict(getattr(options, name))
            for name in ("formats", "constant_buffer_sizes", "samplers")
        }
        self.unfilterable = list(options.unfilterable_textures)

    def merged(self) -> Options:
        changes: dict[str, Any] = {**self.tables, "unfilterable_textures": self.unfilterable}
        return replace(self.options, **changes)

    def add(self, stage: str, binding: Binding) -> None:
        if binding.register is None:
            return
        key, keys = find(self.resources, stage, binding), keys_of(stage, binding)
        value = self.resources[key]
        if binding.kind == "sampler":
            self._imply("samplers", keys, samplers.shader_state(samplers.as_sampler(key, value)))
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
            self.unfilterable.append(keys[0])

    def _imply(self, option: str, keys: list[str], value: object) -> None:
        if look_up(getattr(self.options, option), keys) is None:
            self.tables[option][keys[0]] = value
