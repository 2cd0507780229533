"""The formats of vertex data. Those that WebGPU lacks are spelled in its manner.

web/vertexformats.js holds the same table, which a test keeps equal to this one.
"""

from typing import Any, Final

_READINGS: Final = ("uint", "sint", "unorm", "snorm", "float")
_SCALARS: Final = {8: _READINGS[:4], 16: _READINGS, 32: ("uint", "sint", "float")}


def _format(reading: str, bits: list[int], is_native: bool, is_bgr: bool = False) -> dict[str, Any]:
    return {
        "bytes": sum(bits) // 8,
        "channels": len(bits),
        "type": {"uint": "u32", "sint": "i32"}.get(reading, "f32"),
        "isNative": is_native,
        "words": [int.from_bytes(bytes(bits), "little"), _READINGS.index(reading), int(is_bgr)],
    }


# As VertexFormat in bundle.schema.json describes them.
VERTEX_FORMATS: Final = {
    f"{reading}{bits}{suffix}": _format(reading, [bits] * count, count != 3 or bits == 32)
    for bits, readings in _SCALARS.items()
    for reading in readings
    for count, suffix in enumerate(("", "x2", "x3", "x4"), 1)
} | {
    "unorm8x4-bgra": _format("unorm", [8, 8, 8, 8], True, is_bgr=True),
    "unorm10-10-10-2": _format("unorm", [10, 10, 10, 2], True),
    "uint10-10-10-2": _format("uint", [10, 10, 10, 2], False),
    "float11-11-10": _format("float", [11, 11, 10], False),
    "unorm5-6-5-bgr": _format("unorm", [5, 6, 5], False, is_bgr=True),
    "unorm5-5-5-1-bgra": _format("unorm", [5, 5, 5, 1], False, is_bgr=True),
    "unorm4x4-bgra": _format("unorm", [4, 4, 4, 4], False, is_bgr=True),
}
