"""Arrays to and from the files of `dxbc2wgsl run`. The suffix gives the format."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, UnidentifiedImageError

from dxbc2wgsl import RunError


def load(path: Path) -> Any:
    """An array from .npy or .png, a sampler's dict from .json, and otherwise the bytes."""
    data = path.read_bytes()
    suffix = path.suffix.lower()
    try:
        if suffix == ".npy":
            return np.lib.format.read_array(io.BytesIO(data))
        if suffix == ".png":
            return _pixels(Image.open(io.BytesIO(data), formats=["PNG"]))
        return json.loads(data) if suffix == ".json" else data
    except UnidentifiedImageError:
        raise RunError("bad-array-file", f"{path} is not a PNG") from None
    except Exception as error:  # these three parsers raise a dozen kinds between them
        raise RunError("bad-array-file", f"cannot read {path} as {suffix}: {error}") from None


def _pixels(image: Image.Image) -> Any:
    if image.mode in ("I", "I;16"):
        return np.asarray(image, np.uint16)[..., np.newaxis]
    return np.asarray(image.convert("RGBA"))


def shaped(key: str, value: Any, dtype: str, shape: tuple[int, ...]) -> Any:
    """The bytes of `value` as an array of this kind; zeros if there is no value."""
    try:
        if value is None:
            return np.zeros(shape, dtype)
        return np.frombuffer(value, np.dtype(dtype).newbyteorder("<")).reshape(shape)
    except (ValueError, TypeError, MemoryError) as error:
        raise RunError("wrong-resource", f"{key} cannot be {dtype} {shape}: {error}") from None


def encode(key: str, array: Any, path: Path) -> bytes:
    file = io.BytesIO()
    match path.suffix.lower():
        case ".npy":
            np.save(file, array)
        case ".png":
            _image(key, array).save(file, "PNG")
        case _:
            file.write(array.tobytes())
    return file.getvalue()


def _image(key: str, array: Any) -> Image.Image:
    if array.dtype.kind == "f":
        array = np.rint(np.nan_to_num(array.astype(float)).clip(0, 1) * 255).astype(np.uint8)
    channels = {"uint8": (1, 2, 3, 4), "uint16": (1,)}.get(array.dtype.name, ())
    if array.ndim != 3 or array.shape[2] not in channels:
        message = f"{key} is {array.dtype} {array.shape}, which is no picture: write it to .npy"
        raise RunError("bad-array-file", message)
    if array.shape[2] == 2:  # red and green, where PNG would take grey and alpha
        array = np.dstack([array, np.zeros_like(array[..., :1])])
    return Image.fromarray(array[..., 0] if array.shape[2] == 1 else array)
