"""Puts the caller's resources into work, as a shader's reflection asks."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from dxbc2wgsl.diagnostics import RunError
from dxbc2wgsl.gpu.device.work import (
    BUFFER_STORAGE,
    BUFFER_UNIFORM,
    TEXTURE_SAMPLED,
    TEXTURE_STORAGE,
    Descriptor,
    Work,
)
from dxbc2wgsl.gpu.run import formats, samplers, textures
from dxbc2wgsl.gpu.run.formats import Array
from dxbc2wgsl.gpu.run.resources import (
    OUR_BUFFERS,
    Resources,
    as_array,
    as_mips,
    as_rows,
    find,
    given_bindings,
    keys_of,
    stage_of,
)
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.keys import is_listed, look_up, resource_keys
from dxbc2wgsl.reflection.records import Binding, HostValue, Reflection

_LARGEST_BINDING: Final = 128 << 20  # WebGPU's default maxStorageBufferBindingSize
_UAV_KEY: Final = re.compile(r"([vhdgpc]s:)?u\d+(\.space\d+)?(\.counter)?")


@dataclass
class Output:
    """Where one result is, and the array whose shape it takes."""

    source: tuple[str, int]  # as in Work.reads
    given: Any
    stored_channels: int | None = None  # where the texture has more than the array
    first_byte: int = 0

    def decode(self, data: bytes) -> Any:
        mips = isinstance(self.given, list | tuple)
        like = as_array("", self.given[0] if mips else self.given)
        values = np.frombuffer(data, like.dtype, offset=self.first_byte)
        if self.stored_channels:
            values = values.reshape(-1, self.stored_channels)[:, : like.shape[-1]].ravel()
        result = values[: like.size].reshape(like.shape).copy()
        return [result, *map(np.array, self.given[1:])] if mips else result


def _padded(array: Array, multiple: int, least: int = 0) -> bytes:
    data = array.tobytes().ljust(least, b"\0")
    return data + bytes(-len(data) % multiple)


def _layout_values(reflection: Reflection, binding: Binding, kind: str, name: str) -> set[str]:
    """One field of the layout, over all the bindings of this one's register."""
    return {
        other.layout[kind][name]
        for other in reflection.bindings
        if (other.register, other.space) == (binding.register, binding.space)
    }


def is_compared(reflection: Reflection, binding: Binding) -> bool:
    is_texture = binding.kind == "texture"
    return is_texture and "depth" in _layout_values(reflection, binding, "texture", "sampleType")


class Binder:
    def __init__(
        self, resources: Resources, options: Options, draw_values: Mapping[str, Sequence[int]]
    ) -> None:
        self.work = Work()
        self.outputs: dict[str, Output] = {}
        self.dtypes: dict[str, Any] = {}  # that arrays were given in, where they were converted
        self._resources = resources
        self._options = options
        self._draw_values = draw_values  # by HostValue.kind
        self._made: dict[tuple[object, ...], int] = {}

    def groups(self, reflections: list[Reflection], count: int) -> list[list[Descriptor]]:
        groups: list[dict[int, Descriptor]] = [{} for _ in range(count)]
        for reflection in reflections:
            for binding in reflection.bindings:
                if binding.kind == "plan":  # each step of the plan binds its own
                    continue
                entry = {"binding": binding.binding} | self._resource(reflection, binding)
                if groups[binding.group].setdefault(binding.binding, entry) != entry:
                    message = (
                        f"the options put {binding.register} of both stages at one binding, "
                        "but the stages were given different resources"
                    )
                    raise RunError("wrong-resource", message)
        return [list(group.values()) for group in groups]

    def untouched(self) -> dict[str, Any]:
        """Copies of the UAVs that were given and that no shader uses."""
        return {
            key: [*map(np.array, value)] if isinstance(value, list) else as_array(key, value).copy()
            for key, value in self._resources.items()
            if _UAV_KEY.fullmatch(key) and key not in self.outputs
        }

    def _resource(self, reflection: Reflection, binding: Binding) -> Descriptor:
        if binding.register is None:
            return {"buffer": self._host_values(reflection, binding)}
        if binding.kind in OUR_BUFFERS:
            data = self._our_contents(reflection, binding)
            return {"buffer": self.work.add_buffer(binding.kind, BUFFER_STORAGE, data)}
        key = find(self._resources, stage_of(reflection), binding)
        keys = keys_of(stage_of(reflection), binding)
        if binding.kind == "sampler":
            return {"sampler": self._sampler(key, keys, binding, reflection)}
        if binding.kind in ("texture", "storage-texture"):
            layout = binding.layout.get("texture") or binding.layout["storageTexture"]
            view = {"texture": self._texture(key, keys, binding, reflection)}
            mips = {"mipLevelCount": 1} if binding.kind == "storage-texture" else {}
            return {"view": view | mips | {"dimension": layout.get("viewDimension", "2d")}}
        data = self._buffer_contents(key, binding)
        is_uniform = binding.layout["buffer"]["type"] == "uniform"
        usage = BUFFER_UNIFORM if is_uniform else BUFFER_STORAGE
        writable = binding.register.startswith("u")
        identity = (key, usage, writable, len(data))
        if identity not in self._made:
            self._made[identity] = self.work.add_buffer(key, usage, data)
        if writable:
            self.outputs[key] = Output(("buffer", self._made[identity]), self._resources[key])
        return {"buffer": self._made[identity]}

    def _our_contents(self, reflection: Reflection, binding: Binding) -> bytes:
        if binding.kind == "table":
            return np.array(binding.data, "<u4").tobytes()
        if binding.kind == "shared-buffer":
            return b"".join(self._parts(reflection).values())
        groups, stride = math.prod(self._draw_values["groups"]), binding.stride or 0
        if groups * stride > _LARGEST_BINDING:
            raise RunError(
                "wrong-resource",
                f"the groupshared memory of {groups:,} groups does not fit one storage buffer: "
                f"dispatch at most {_LARGEST_BINDING // stride:,}, or raise its limit in `limits`",
            )
        return bytes(max(groups, 1) * stride)

    def _parts(self, reflection: Reflection) -> dict[tuple[str | None, int], bytes]:
        """The contents of the shared buffer, in order, by register and space."""
        return {
            (part.register, part.space): self._buffer_contents(
                find(self._resources, stage_of(reflection), part), part
            )
            for binding in reflection.bindings
            for part in binding.parts
        }

    def _buffer_contents(self, key: str, binding: Binding) -> bytes:
        value = self._resources[key]
        if binding.kind == "constant-buffer":
            return _padded(as_array(key, value), 16, binding.size or 0)[:65536]
        if binding.kind in ("typed-buffer", "buffer-texture"):
            assert binding.format
            typed = binding.kind == "typed-buffer"
            array = as_rows(key, value) if typed else self._mips(key, binding)[0]
            formats.check_texel_size(key, array, binding.format)
            return _padded(array, 4, binding.size or 0)
        array = as_array(key, value)
        if binding.kind == "counter" and (array.dtype.kind not in "ui" or array.nbytes != 4):
            message = f"{key} should be one uint32, and is {array.dtype} {array.shape}"
            raise RunError("wrong-resource", message)
        unit = binding.stride or 4
        if array.nbytes % unit:
            message = f"{key} has {array.nbytes} bytes, which is no whole number of its"
            raise RunError("wrong-resource", f"{message} {unit}-byte elements")
        return _padded(array, 4, binding.size or 0)

    def _mips(self, key: str, binding: Binding) -> list[Array]:
        assert binding.dimension
        return as_mips(key, self._resources[key], binding.dimension)

    def _texture(self, key: str, keys: list[str], binding: Binding, reflection: Reflection) -> int:
        mips = self._mips(key, binding)
        if binding.layer is not None:
            if binding.layer >= len(mips[0]):
                message = f"{key} has {len(mips[0])} layers, fewer than array_sizes gives it"
                raise RunError("wrong-resource", message)
            mips = [mips[0][binding.layer : binding.layer + 1]]
        if binding.kind == "texture":
            usage = TEXTURE_SAMPLED
            depth = is_compared(reflection, binding) or is_listed(
                self._options.depth_textures, keys
            )
            sample_type = binding.layout["texture"].get("sampleType", "float")
            mips, format = formats.as_sampled(key, mips, sample_type, binding.format, depth)
        else:
            usage, format = TEXTURE_STORAGE, binding.layout["storageTexture"]["format"]
        dimension = "3d" if binding.dimension == "3d" else "2d"
        identity = (key, usage, format, dimension, binding.layer)
        if identity not in self._made:
            self._made[identity] = textures.upload(self.work, key, mips, format, usage, dimension)
        if binding.kind == "storage-texture":
            self.outputs[key] = Output(("texture", self._made[identity]), self._resources[key])
        return self._made[identity]

    def _sampler(
        self, key: str, keys: list[str], binding: Binding, reflection: Reflection
    ) -> Descriptor:
        given = samplers.as_sampler(key, self._resources[key])
        samplers.check_compare(key, given, _layout_values(reflection, binding, "sampler", "type"))
        state, type = look_up(self._options.samplers, keys), binding.layout["sampler"]["type"]
        return {"label": key} | samplers.descriptor(given, state, type)

    def _host_values(self, reflection: Reflection, binding: Binding) -> int:
        end = max((value.offset + 4 * value.words for value in reflection.host_values), default=4)
        words = np.zeros(end // 4, "<u4")
        for value in reflection.host_values:
            found = self._host_value(reflection, value)[: value.words]
            words[value.offset // 4 :][: len(found)] = found
        data = _padded(words, 16, binding.size or 0)
        return self.work.add_buffer("host values", BUFFER_UNIFORM, data)

    def _host_value(self, reflection: Reflection, value: HostValue) -> list[int]:
        if value.register is None:
            return list(self._draw_values[value.kind])
        if value.kind == "class-instance":
            return self._class_instance(stage_of(reflection), value.register, value.words)
        if value.kind == "buffer-range":
            parts = self._parts(reflection)
            sizes, at = [*map(len, parts.values())], [*parts].index((value.register, value.space))
            return [sum(sizes[:at]), sizes[at]]
        binding = next(
            binding
            for binding in given_bindings(reflection)
            if (binding.register, binding.space) == (value.register, value.space)
        )
        key = find(self._resources, stage_of(reflection), binding)
        if value.kind == "element-count":
            return [len(as_rows(key, self._resources[key]))]
        return list(self._mips(key, binding)[0].shape[2::-1])

    def _class_instance(self, stage: str, register: str, most: int) -> list[int]:
        for key in resource_keys(stage, register, 0, None):
            if key in self._resources:
                words = as_array(key, self._resources[key])
                if words.dtype.kind not in "ui" or words.size > most or words.min() < 0:
                    message = f"{key} should be an array of at most {most} unsigned integers"
                    raise RunError("wrong-resource", message)
                return [int(word) for word in words.flat]
        message = f"the {stage} shader needs a class instance for {register}"
        raise RunError("missing-resource", f"{message}: give its words, or set class_instances")
