"""What a draw's vertices and indices become when its vertex shader runs in compute."""

from collections.abc import Mapping
from typing import Any, Final

import numpy as np

from dxbc2wgsl.diagnostics import RunError
from dxbc2wgsl.gpu.run import formats
from dxbc2wgsl.gpu.run.drawing import vertex_key
from dxbc2wgsl.gpu.run.formats import Array
from dxbc2wgsl.gpu.run.resources import as_array, as_rows
from dxbc2wgsl.reflection.records import Reflection
from dxbc2wgsl.webgpu.vertex_formats import VERTEX_FORMATS

ALL_ONES: Final = 0xFFFFFFFF


def _wrong(message: str) -> RunError:
    return RunError("wrong-resource", message)


def _format_words(key: str, name: str, rows: Array) -> list[int]:
    format = VERTEX_FORMATS.get(str(name).removesuffix("x1"))
    if format is None:
        raise _wrong(f"{key} cannot be {name!r}: use one of {', '.join(VERTEX_FORMATS)}")
    if format["bytes"] > rows[0].nbytes:
        raise _wrong(f"{key} has {rows[0].nbytes} bytes in a row, too few for {name}")
    return list(format["words"])


def pack_vertices(
    vertex: Reflection,
    vertices: Mapping[str, Any],
    vertex_formats: Mapping[str, str],
    instance_steps: Mapping[str, int],
) -> tuple[bytes, Array]:
    """The plan's buffers "vertices" and "attributes"."""
    for key in {*vertex_formats, *instance_steps} - {*vertices}:
        raise _wrong(f"{key!r} has a format or a step, and is not among the vertices")
    table = np.zeros((65, 4), "<u4")
    table[0, 0] = ALL_ONES
    data = bytearray()
    for attribute in vertex.inputs:
        key = vertex_key(vertices, attribute)
        rows = as_rows(key, vertices[key])
        name = vertex_formats.get(key) or formats.vertex_format(key, rows, attribute.type)
        step = instance_steps.get(key)
        if step is not None and not (isinstance(step, int | np.integer) and 0 <= step <= ALL_ONES):
            raise _wrong(f"the instance step of {key} should be a whole number, not {step!r}")
        instances = 0 if step is None else step or ALL_ONES  # a step of 0 never moves on
        table[1 + 2 * attribute.location] = len(data), rows[0].nbytes, len(rows), instances
        table[2 + 2 * attribute.location, :3] = _format_words(key, name, rows)
        data += rows.tobytes()
        data += bytes(-len(data) % 4)
    return bytes(data or 4), table


def as_indices(value: object) -> Array:
    indices = as_array("indices", value)
    if indices.dtype.name not in ("uint16", "uint32") or indices.ndim != 1:
        given = f"{indices.dtype} {indices.shape}"
        raise _wrong(f"indices should be one row of uint16 or uint32, not {given}")
    return indices
