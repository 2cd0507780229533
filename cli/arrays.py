"""Arrays to and from the files of `dxbc2wgsl run`. The suffix gives the format."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, UnidentifiedImageError

from dxbc2wgsl import RunError

# Listed here because Pillow also claims suffixes, such as .rgba, that are given to raw bytes.
PICTURES = {
    **{
        f".{name.lower()}": name
        for name in ("PNG", "JPEG", "BMP", "TGA", "GIF", "TIFF", "WEBP", "DDS")
    },
    ".jpg": "JPEG",
    ".tif": "TIFF",
}


def load(path: Path) -> Any:
    """An array from .npy or a picture, a sampler's dict from .json, and otherwise the bytes."""
    data = path.read_bytes()
    suffix = path.suffix.lower()
    try:
        if suffix == ".npy":
            return np.lib.format.read_array(io.BytesIO(data))
        if suffix in PICTURES:
            return _pixels(Image.open(io.BytesIO(data), formats=[*PICTURES.values()]))
        return json.loads(data) if suffix == ".json" else data
    except UnidentifiedImageError:
        raise RunError("bad-array-file", f"{path} is not a {PICTURES[suffix]}") from None
    except Exception as error:  # these three parsers raise a dozen kinds between them
        raise RunError("bad-array-file", f"cannot read {path} as {suffix}: {error}") from None


def _pixels(image: Image.Image) -> Any:
    # Converting any of these would clip it to 8 bits. Older Pillow calls a 16-bit PNG "I".
    if image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PNG"):
        return np.asarray(image).astype(np.uint16)[..., np.newaxis]
    if image.mode in ("I", "F"):
        return np.asarray(image)[..., np.newaxis]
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
        case suffix if suffix in PICTURES:
            _save(_image(key, array), file, path)
        case _:
            file.write(array.tobytes())
    return file.getvalue()


def _save(image: Image.Image, file: io.BytesIO, path: Path) -> None:
    format = PICTURES[path.suffix.lower()]
    if image.mode == "I;16" and format not in ("PNG", "TIFF"):
        raise RunError("bad-array-file", f"{path} cannot hold 16 bits: write a .png or .npy")
    if (format, image.mode) == ("JPEG", "RGBA"):
        image = image.convert("RGB")
    image.save(file, format, lossless=True, exact=True)  # both for WebP; the others ignore them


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
