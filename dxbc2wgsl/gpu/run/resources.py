"""Finds, among what the caller gave, the value for a binding, and checks its shape."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Final

import numpy as np

from dxbc2wgsl.diagnostics import RunError
from dxbc2wgsl.gpu.run.formats import Array
from dxbc2wgsl.options.keys import resource_keys
from dxbc2wgsl.reflection.records import Binding, Member, Reflection
from dxbc2wgsl.reflection.shapes import shape_of

Resources = Mapping[str, Any]

OUR_BUFFERS: Final = ("shared-buffer", "groupshared", "table")
_UNTYPED_BUFFERS: Final = ("constant-buffer", "structured-buffer", "raw-buffer")
_DEFAULT_DTYPES: Final = ("float64", "int64", "bool")
_DTYPES: Final = {"double": "float64", "float": "float32", "int": "int32"}  # any other is uint32
_AXES: Final = {
    "1d": ("width",),
    "1d-array": ("layers", "width"),
    "2d": ("height", "width"),
    "2d-array": ("layers", "height", "width"),
    "3d": ("depth", "height", "width"),
    "cube": ("6", "height", "width"),
    "cube-array": ("6 * cubes", "height", "width"),
    "2d-multisampled": ("height", "width", "samples"),
    "2d-multisampled-array": ("layers", "height", "width", "samples"),
}


def given_bindings(reflection: Reflection) -> list[Binding]:
    """Without the buffers that we fill ourselves, and with the parts of a shared one."""
    bindings = [part for each in reflection.bindings for part in each.parts or [each]]
    return [binding for binding in bindings if binding.kind not in OUR_BUFFERS]


def stage_of(reflection: Reflection) -> str:
    """That by which the caller names its resources."""
    return reflection.source_stage or reflection.stage


def keys_of(stage: str, binding: Binding) -> list[str]:
    assert binding.register is not None
    return resource_keys(stage, binding.register, binding.space, binding.name)


def own_key(keys: list[str]) -> str:
    """Of a resource's keys, one that means no other. HLSL lets two buffers share a name."""
    return next((key for key in keys if re.search(r"\.space\d+$", key)), keys[0])


def find(resources: Resources, stage: str, binding: Binding) -> str:
    """The key that the caller used."""
    suffix = ".counter" if binding.kind == "counter" else ""
    for key in keys_of(stage, binding):
        if key + suffix in resources:
            return key + suffix
    register = f"{binding.register}.space{binding.space}" if binding.space else binding.register
    name = f" ({binding.name}{suffix})" if binding.name else ""
    kind = "texture" if "texture" in binding.kind else binding.kind.replace("-", " ")
    given = ", ".join(map(str, resources)) or "nothing"
    message = f"the {stage} shader needs the {kind} {register}{suffix}{name}. Given: {given}"
    raise RunError("missing-resource", message)


def as_array(key: str, value: object) -> Array:
    if isinstance(value, bytes | bytearray | memoryview):
        value = np.frombuffer(value, np.uint8)
    if not isinstance(value, np.ndarray) or value.dtype.hasobject:
        message = f"{key} should be a NumPy array of numbers, and is a {type(value).__name__}"
        raise RunError("wrong-resource", message)
    if value.size == 0:
        raise RunError("wrong-resource", f"{key} is empty, and WebGPU cannot bind nothing")
    return np.asarray(value, value.dtype.newbyteorder("<"))


def as_words(key: str, value: object, binding: Binding, has_doubles: bool) -> object:
    """NumPy's default dtypes are not 32 bits wide, so their numbers become the buffer's own type.

    An array of any other dtype is the buffer's bytes.
    """
    if not isinstance(value, np.ndarray) or binding.kind not in _UNTYPED_BUFFERS:
        return value
    given = {each[0].base.name for each in (value.dtype.fields or {"": [value.dtype]}).values()}
    types = set(_scalar_types(binding.members))
    if "float64" in types or (has_doubles and not types) or given.isdisjoint(_DEFAULT_DTYPES):
        return value
    problem = "holds numbers of several types" if types else "does not say what type it holds"
    if len(types) == 1 and not value.dtype.fields:
        with np.errstate(all="ignore"):
            words = value.astype(min(types))
        if words.dtype.kind == "f" or (words == value).all():
            return words
        problem = f"holds {words.dtype}, which not all of its numbers fit"
    advice = "Give it as float32, int32 or uint32, or as bytes"
    raise RunError("wrong-resource", f"{key} is {value.dtype}, and the buffer {problem}. {advice}")


def _scalar_types(members: Iterable[Member]) -> Iterator[str]:
    for member in members:
        yield from _scalar_types(member.members)
        if not member.members:
            yield _DTYPES.get(shape_of(member.type, member.row_major).scalar or "", "uint32")


def _as_typed(key: str, value: object) -> Array:
    if isinstance(value, bytes | bytearray | memoryview):
        message = f"{key} is bare bytes, and needs a dtype and a shape to give it a format"
        raise RunError("wrong-resource", message)
    return as_array(key, value)


def as_rows(key: str, value: object) -> Array:
    """A typed buffer or a vertex attribute, as (elements, channels)."""
    array = _as_typed(key, value)
    if array.ndim not in (1, 2):
        message = f"{key} should have shape (elements, channels), and has {array.shape}"
        raise RunError("wrong-resource", message)
    return array.reshape(len(array), -1)


def as_mips(key: str, value: object, dimension: str) -> list[Array]:
    """Each mip as (layers or depth, height, width, [samples,] channels)."""
    given = value if isinstance(value, list | tuple) and value else [value]
    arrays = [_as_typed(key, mip) for mip in given]
    axes, top = _AXES[dimension], arrays[0]
    if top.ndim != len(axes) + 1 or not _fits(top, dimension):
        shape = ", ".join((*axes, "channels")).replace("samples", "4 samples")
        square = " with square faces" if "cube" in dimension else ""
        message = f"{key} is a {dimension} texture, of shape ({shape}){square}, not {top.shape}"
        raise RunError("wrong-resource", message)
    shrinks = [axis in ("width", "height", "depth") for axis in (*axes, "channels")]
    largest = max(size for size, shrinking in zip(top.shape, shrinks, strict=True) if shrinking)
    most = 1 if "samples" in axes else largest.bit_length()
    if len(arrays) > most:
        raise RunError("wrong-resource", f"{key} has {len(arrays)} mips, and can have {most}")
    for level, mip in enumerate(arrays):
        sizes = zip(top.shape, shrinks, strict=True)
        expected = tuple(max(size >> level, 1) if shrinking else size for size, shrinking in sizes)
        if (mip.shape, mip.dtype) != (expected, top.dtype):
            message = f"mip {level} of {key} should be {top.dtype} {expected}"
            raise RunError("wrong-resource", f"{message}, and is {mip.dtype} {mip.shape}")
    if axes[0] in ("width", "height"):
        arrays = [mip[np.newaxis] for mip in arrays]
    return arrays if "height" in axes else [mip[:, np.newaxis] for mip in arrays]


def _fits(top: Array, dimension: str) -> bool:
    if "cube" in dimension:
        faces, height, width = top.shape[:3]
        return bool(height == width and (faces == 6 if dimension == "cube" else faces % 6 == 0))
    return "multisampled" not in dimension or top.shape[-2] == 4
