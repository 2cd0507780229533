"""DXBC to SPIR-V with the system's libvkd3d-shader. The structures are those of vkd3d_shader.h."""

import ctypes
import functools
import os

LIBRARY = "libvkd3d-shader.so.1"


class _Bytes(ctypes.Structure):
    _fields_ = [("address", ctypes.c_void_p), ("length", ctypes.c_size_t)]


class _Request(ctypes.Structure):
    _fields_ = [
        ("structure_type", ctypes.c_int),
        ("chain", ctypes.c_void_p),
        ("source", _Bytes),
        ("source_language", ctypes.c_int),
        ("target_language", ctypes.c_int),
        ("options", ctypes.c_void_p),
        ("option_count", ctypes.c_uint),
        ("log_level", ctypes.c_int),
        ("file_name", ctypes.c_char_p),
    ]


@functools.cache
def load() -> ctypes.CDLL:
    os.environ["VKD3D_SHADER_DEBUG"] = "none"  # writing its log would count as its time
    return ctypes.CDLL(LIBRARY)


def to_spirv(blob: bytes) -> bytes | None:
    """None if it refuses the shader. On a few it aborts the process."""
    library = load()
    source = _Bytes(ctypes.cast(ctypes.c_char_p(blob), ctypes.c_void_p), len(blob))
    request = _Request(source=source, source_language=1, target_language=1)  # DXBC, binary SPIR-V
    result = _Bytes()
    if library.vkd3d_shader_compile(ctypes.byref(request), ctypes.byref(result), None) != 0:
        return None
    spirv = ctypes.string_at(result.address, result.length)
    library.vkd3d_shader_free_shader_code(ctypes.byref(result))
    return spirv
