"""Turns what a caller gives a Direct3D 9 shader into the resources that its reflection lists.

Constants come as whole files of registers, or one by one under their names.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Final

import numpy as np

from dxbc2wgsl.diagnostics import RunError
from dxbc2wgsl.gpu.run.formats import Array
from dxbc2wgsl.gpu.run.resources import Resources, keys_of, own_key, stage_of
from dxbc2wgsl.ir.description import Description
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.keys import is_listed, look_up, resource_keys
from dxbc2wgsl.reflection.records import Binding, Member, Reflection
from dxbc2wgsl.reflection.shapes import Scalar, places

_FILES: Final = {"b0": ("c", "<f4", 4), "b1": ("i", "<i4", 4), "b2": ("b", "<u4", 1)}
_BUMP: Final = {"D3DTSS_BUMPENVMAT": slice(0, 4), "D3DTSS_BUMPENVL": slice(4, 6)}
_UNBOUND: Final = {"2d": (1, 1, 1), "3d": (1, 1, 1, 1), "cube": (6, 1, 1, 1)}


def texture_shapes(
    description: Description, resources: Resources, options: Options
) -> Iterator[tuple[str, str]]:
    """ps_1_x declares none, so each is that of the array which is bound."""
    for each in description.resources() if description.model.startswith("1") else ():
        keys = resource_keys(description.stage, each.label(each.first), 0, each.name)
        given = look_up(resources, keys)
        if each.dimension and given is not None and not is_listed(options.texture_shapes, keys):
            shape = np.shape(given[0] if isinstance(given, list | tuple) and given else given)
            yield own_key(keys), "2d" if len(shape) < 4 else "cube" if shape[0] == 6 else "3d"


def supply(
    resources: dict[str, Any],
    reflection: Reflection,
    defaults: Mapping[str, Sequence[float]],
    targets: Mapping[str, Any],
) -> Iterator[str]:
    """Adds what each binding needs. Gives a warning for each texture that is left unbound."""
    stage = stage_of(reflection)
    for binding in reflection.bindings:
        if binding.register is None:
            continue
        keys = keys_of(stage, binding)
        given = look_up(resources, keys)
        if binding.kind == "constant-buffer" and given is None:
            values = _device_values(resources, stage, targets) | resources
            resources[own_key(keys)] = _constants(binding, stage, values, defaults)
        elif binding.kind == "sampler" and isinstance(given, Mapping | None):
            is_shadow = binding.layout["sampler"]["type"] == "comparison"
            state = {"compare": "less-equal"} if is_shadow else {}
            key = next((each for each in keys if each in resources), own_key(keys))
            resources[key] = state | dict(given or {})
        elif binding.kind == "texture" and given is None and binding.dimension:
            black = np.array([0, 0, 0, 255], np.uint8)
            resources[own_key(keys)] = np.tile(black, _UNBOUND[binding.dimension])
            yield f"{binding.name or binding.register} was not given, so it reads (0, 0, 0, 1)"


def _given(values: Resources, stage: str, name: str) -> Array | None:
    keys = resource_keys(stage, name, 0, None)[1::2]
    value = look_up(values, keys)
    if value is None:
        return None
    try:
        return np.asarray(value).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError):
        raise RunError("wrong-resource", f"{name} should be numbers") from None


def _device_values(resources: Resources, stage: str, targets: Mapping[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for target in targets.values():
        shape = np.shape(target)
        values["InverseTargetSize"] = 1 / shape[1], 1 / shape[0]
    if (bump := _given(resources, stage, "bump")) is not None:
        if bump.shape[1:] != (6,):
            message = f"bump should have shape (stages, 6), and has {bump.shape}"
            raise RunError("wrong-resource", message)
        values |= {name: bump[:6, columns] for name, columns in _BUMP.items()}
    return values


def _constants(
    binding: Binding, stage: str, values: Resources, defaults: Mapping[str, Sequence[float]]
) -> Array:
    """A name wins over a register, and that over the shader's default."""
    file, dtype, width = _FILES.get(binding.register or "", ("", "<f4", 4))
    rows = np.zeros((max(binding.full_size or 0, binding.size or 0) // 16, 4))
    words = rows.reshape(-1)
    paths = [dict(places([member])) for member in binding.members]
    for member, own in zip(binding.members, paths, strict=True):
        numbers = defaults.get(member.name, ())
        kept = sorted(own[member.name])[: len(numbers)]
        _write(words, member, kept, np.array(numbers[: len(kept)]))
    if file and (registers := _given(values, stage, file)) is not None:
        if registers.size % width or (registers.ndim > 1 and registers.shape[1:] != (width,)):
            message = f"{file} should have {width} numbers a register, not shape {registers.shape}"
            raise RunError("wrong-resource", message)
        registers = registers.reshape(-1, width)[: len(rows)]
        rows[: len(registers), :width] = registers
    for member, own in zip(binding.members, paths, strict=True):
        for path, at in reversed(own.items()):  # so that a part wins over its whole
            if (given := _given(values, stage, path)) is not None:
                _write(words, member, at, _fitted(path, member, given, len(at)))
    with np.errstate(all="ignore"):
        return (rows != 0 if file == "b" else rows).astype(dtype)


def _fitted(path: str, member: Member, given: Array, count: int) -> Array:
    """An array may be given in part."""
    step = count // member.elements if path == member.name and member.elements else count
    if given.size > count or given.size % step:
        raise RunError("wrong-resource", f"{path} takes {count} numbers, not {given.size}")
    return given.reshape(-1)


def _write(words: Array, member: Member, scalars: list[Scalar], numbers: Array) -> None:
    """The compiler gives a variable's last registers to another, if the shader never reads them."""
    at = np.array([offset for offset, _ in scalars[: len(numbers)]], int)
    is_kept = at < member.offset + member.size
    words[at[is_kept] // 4] = numbers[is_kept]
