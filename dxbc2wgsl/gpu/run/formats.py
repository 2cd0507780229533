"""Texel and vertex formats, from an array's dtype and channel count."""

import re
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from dxbc2wgsl.diagnostics import RunError
from dxbc2wgsl.gpu.device.work import Capabilities
from dxbc2wgsl.webgpu.formats import find_format

Array = NDArray[Any]

# dtype -> how a shader reads it, for each of f32, u32 and i32 that can.
_READINGS: Final = {
    "float32": {"f32": "float"},
    "float16": {"f32": "float"},
    "uint32": {"u32": "uint"},
    "int32": {"i32": "sint"},
    "uint16": {"f32": "unorm", "u32": "uint"},
    "int16": {"f32": "snorm", "i32": "sint"},
    "uint8": {"f32": "unorm", "u32": "uint"},
    "int8": {"f32": "snorm", "i32": "sint"},
}
_SCALAR_NAMES: Final = {"f32": "floats", "u32": "unsigned integers", "i32": "signed integers"}
# Those that only a sampler decodes, and that can be copied texel by texel.
_OPAQUE_TEXEL_BYTES: Final = {"depth16unorm": 2, "stencil8": 1} | dict.fromkeys(
    ("depth32float", "rgba8unorm-srgb", "bgra8unorm-srgb", "rgb9e5ufloat"), 4
)
DEPTH_FORMATS: Final = {"float32": "depth32float", "uint16": "depth16unorm"}


def scalar_of(format_or_sample_type: str | None) -> str:
    """The WGSL type in which a shader sees its values."""
    return {"uint": "u32", "sint": "i32"}.get((format_or_sample_type or "")[-4:], "f32")


def _reading(key: str, array: Array, scalar: str) -> str:
    reading = _READINGS.get(array.dtype.name, {}).get(scalar)
    if reading is None:
        fitting = ", ".join(name for name, readings in _READINGS.items() if scalar in readings)
        message = f"{key} is {array.dtype}, but the shader takes {_SCALAR_NAMES[scalar]}"
        raise RunError("wrong-resource", f"{message}: use one of {fitting}")
    if not 1 <= array.shape[-1] <= 4:
        message = f"{key} has shape {array.shape}, whose last axis should hold 1 to 4 channels"
        raise RunError("wrong-resource", message)
    return reading


def scalar_for(array: Array, wanted: str) -> str:
    """The type that a shader wants, if this array can be read so, and else the array's own."""
    readings = _READINGS.get(array.dtype.name, {})
    return wanted if wanted in readings or not readings else list(readings)[-1]


def compared_format(key: str, array: Array) -> str:
    """Depth where that can hold the texels, since the hardware then compares them."""
    if array.dtype.name == "float32" and ((array >= 0) & (array <= 1)).all():
        return "depth32float"
    return texel_format(key, array, scalar_for(array, "f32"))


def texel_format(key: str, array: Array, scalar: str) -> str:
    """Spelled as WebGPU would, also where it has no such format (three channels)."""
    reading = _reading(key, array, scalar)
    return f"{'rgba'[: array.shape[-1]]}{8 * array.itemsize}{reading}"


def vertex_format(key: str, array: Array, scalar: str) -> str:
    return f"{_reading(key, array, scalar)}{8 * array.itemsize}x{array.shape[-1]}".removesuffix(
        "x1"
    )


def widen(key: str, array: Array, scalar: str) -> Array:
    """To four channels, with the (0, 0, 0, 1) that Direct3D reads for those missing."""
    normalized = _reading(key, array, scalar).endswith("norm")
    wide = np.zeros((*array.shape[:-1], 4), array.dtype)
    wide[..., 3] = np.iinfo(array.dtype).max if normalized else 1
    wide[..., : array.shape[-1]] = array
    return wide


def to_float32(array: Array) -> Array:
    """The values that a float texture of this array gives."""
    if array.dtype.kind == "f":
        return array.astype(np.float32)
    return np.maximum(array / np.iinfo(array.dtype).max, -1).astype(np.float32)


def is_filterable(array: Array, offered: Capabilities) -> bool:
    """False only for what is bound as float32, on an adapter that cannot filter it."""
    return (
        array.dtype.name not in ("float32", "uint16", "int16")
        or "float32-filterable" in offered.features
    )


def texel_bytes(format: str) -> int:
    found = find_format(format)
    size = _OPAQUE_TEXEL_BYTES.get(format) or (found.bytes if found else 0)
    if not size:
        raise RunError("wrong-resource", f"an array cannot hold the texels of {format}")
    return size


def check_texel_size(key: str, array: Array, format: str) -> None:
    given = array.shape[-1] * array.itemsize
    if given != texel_bytes(format):
        message = (
            f"{key} has {given} bytes in its last axis, and {format} has {texel_bytes(format)}"
        )
        raise RunError("wrong-resource", message)


def as_sampled(
    key: str, mips: list[Array], sample_type: str, format: str | None, depth: bool
) -> tuple[list[Array], str]:
    """The texels and format for a texture binding, converted without loss where WebGPU must."""
    top, scalar = mips[0], scalar_of(sample_type)
    if sample_type == "depth" or depth and sample_type == "unfilterable-float":
        if top.shape[-1] != 1 or top.dtype.name not in DEPTH_FORMATS:
            message = f"{key} is read as a depth texture, so it is one channel of float32 or uint16"
            raise RunError("wrong-resource", f"{message}, not {top.shape[-1]} of {top.dtype}")
        return mips, DEPTH_FORMATS[top.dtype.name]
    is_widened = top.dtype.name in ("uint16", "int16") and (format or "").endswith("32float")
    if format is None or format.startswith("depth") or is_widened:
        format = texel_format(key, top, scalar)
    if re.fullmatch(r"[rgba]+16[us]norm", format):  # these need a feature that few adapters have
        check_texel_size(key, top, format)
        stored = np.uint16 if format.endswith("unorm") else np.int16
        mips = [to_float32(mip.view(stored)) for mip in mips]
        format = texel_format(key, mips[0], scalar)
    if format == "stencil8" and top.ndim == 5:  # no pass can fill its samples with given values
        return mips, "r8uint"
    if re.fullmatch(r"rgb(8|16|32)[a-z]+", format):
        return [widen(key, mip, scalar) for mip in mips], format.replace("rgb", "rgba")
    return mips, format
