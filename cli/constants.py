"""`run --set`: writes values into constant buffers by their HLSL names."""

import struct
from collections.abc import Iterator
from typing import Any

import click

from dxbc2wgsl import RunError, ShaderWarning
from dxbc2wgsl.driver.bundle.members import SCALAR_CODES
from dxbc2wgsl.gpu.run.resources import as_words
from dxbc2wgsl.reflection.records import Member
from dxbc2wgsl.reflection.shapes import Scalar, places

from .run_keys import Resource, nearest


def set_constants(
    settings: list[tuple[str, str]], resources: list[Resource], values: dict[str, Any], is_old: bool
) -> Iterator[ShaderWarning]:
    """Changes `values`. A buffer that is there already keeps the bytes that are not set.

    For a shader that `is_old`, Direct3D 9's, the draw takes the names and knows the defaults.
    """
    buffers = [each for each in resources if each.binding.kind == "constant-buffer"]
    unused = {name for name, _ in settings}
    known: list[str] = []
    for buffer in buffers:
        paths = dict(places(_variables(buffer)))
        known += paths
        writes = []
        for name, text in settings:
            if (path := _path_in(buffer, name)) in paths:
                packed = _packed(name, text, paths[path])
                if is_old and not buffer.key_in(values):
                    code = SCALAR_CODES[paths[path][0][1]]
                    numbers = [struct.unpack(code, each)[0] for _, each in packed]
                    values[buffer.own_key[:3] + path] = numbers
                else:
                    writes += packed
                unused.discard(name)
        if writes:
            yield from _write(buffer, writes, paths, values)
    for name in sorted(unused):
        advice = nearest(name, known) or " The shader has no names for its constants: use -i."
        raise _wrong(f"There is no constant {name!r} in a buffer that is read.{advice}")


def _variables(buffer: Resource) -> tuple[Member, ...]:
    """A ConstantBuffer<T> has one variable, which is named as the buffer is."""
    members = buffer.binding.members
    name = (buffer.binding.name or "").partition("[")[0]
    is_template = len(members) == 1 and members[0].name == name and members[0].members
    return members[0].members if is_template else members


def _path_in(buffer: Resource, name: str) -> str:
    """Removes a leading stage or buffer, so that `ps:gain` and `Scene.gain` become `gain`."""
    starts = [*(f"{key}." for key in buffer.keys), buffer.own_key[:3]]
    return name.removeprefix(next(filter(name.startswith, starts), ""))


def _packed(name: str, text: str, scalars: list[Scalar]) -> list[tuple[int, bytes]]:
    words = text.replace(",", " ").split()
    if len(words) != len(scalars):
        raise _wrong(f"{name} takes {len(scalars)} values, not {len(words)}.")
    packed = []
    for word, (offset, type) in zip(words, scalars, strict=True):
        try:
            packed.append((offset, _bytes_of(word.lower(), type)))
        except (ValueError, KeyError, OverflowError, struct.error):
            raise _wrong(f"{word!r} does not fit {name}, which holds a {type} there.") from None
    return packed


def _bytes_of(word: str, type: str) -> bytes:
    code = SCALAR_CODES[type]
    if type == "bool":
        return struct.pack(code, {"false": 0, "0": 0, "true": 1, "1": 1}[word])
    if type.endswith("int"):
        return struct.pack(code, int(word, 16 if word.startswith("0x") else 10))
    return struct.pack(code, float(word))


def _write(
    buffer: Resource,
    writes: list[tuple[int, bytes]],
    paths: dict[str, list[Scalar]],
    values: dict[str, Any],
) -> Iterator[ShaderWarning]:
    key = buffer.key_in(values)
    given: Any = as_words(key, values[key], buffer.binding, False) if key else b""
    try:
        data = bytearray(memoryview(given).tobytes())
    except TypeError:
        raise RunError("wrong-resource", f"{key} should be one array, or bytes") from None
    for offset, packed in writes:
        data += bytes(max(offset - len(data), 0))
        data[offset : offset + len(packed)] = packed
    # A key with no stage may serve the other stage too, whose bytes must stay as they are.
    values[key if key and key[:3] == buffer.own_key[:3] else buffer.own_key] = bytes(data)

    written = {offset for offset, _ in writes}
    names = [member.name for member in _variables(buffer)]
    unset = [name for name in names if any(offset not in written for offset, _ in paths[name])]
    if unset and not key:
        message = f"in {buffer.binding.name}, what was not set of {', '.join(unset)} is 0"
        yield ShaderWarning("unset-constants", message)


def _wrong(message: str) -> click.BadParameter:
    return click.BadParameter(message, param_hint="--set")
