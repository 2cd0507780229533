"""Says what a file is when it is not one translatable shader, and what to do with it."""

from typing import Final

from dxbc2wgsl.diagnostics import Error, MalformedError, UnsupportedError
from dxbc2wgsl.dxbc import limits

HEAD: Final = 64  # how many of a file's first bytes are enough to tell its kind
OLD_EFFECT: Final = b"\x01\x09\xff\xfe"
XNA_EFFECT: Final = b"\xcf\x0b\xf0\xbc"  # XNA 4 puts this, and the offset of the effect, before it

_RECOMPILE: Final = "compile its HLSL with fxc for shader model 4.0 to 5.1"
_EXTRACT: Final = "take the shaders out first, with `dxbc2wgsl extract` or `dxbc2wgsl.extract`"
_UNPACK: Final = "unpack it first"
_SAMPLE: Final = 1 << 16

_FOREIGN: Final = {
    b"\x03\x02\x23\x07": "this is SPIR-V, which naga and Tint turn into WGSL",
    b"BC\xc0\xde": f"this is LLVM bitcode, as in DXIL; {_RECOMPILE}",
    b"7z\xbc\xaf": f"this is a 7z archive with no uncompressed shader; {_UNPACK}",
    b"\x28\xb5\x2f\xfd": f"this is compressed with Zstandard; {_UNPACK}",
    b"\x04\x22\x4d\x18": f"this is compressed with LZ4; {_UNPACK}",
}
_PACKED: Final = {
    b"PK\x03\x04": "a zip archive",
    b"\x1f\x8b": "compressed with gzip",
    b"UnityFS": "a Unity bundle",
    b"XNB": "XNA or MonoGame content",
}


def is_old_shader(head: bytes) -> bool:
    """Whether it starts with the version token of a Direct3D 9 shader."""
    if len(head) < 4 or head[3] != 0xFF or head[2] < 0xFE:
        return False
    return head[0] <= 4 if head[1] == 1 else head[1] in (2, 3) and head[0] in (0, 1, 0xFF)


def old_listing() -> Error:
    message = (
        "this is a listing of a Direct3D 9 shader, which is not read; give the compiled shader"
    )
    return UnsupportedError("old-shader-model", message, 0)


def wrapper_name(head: bytes) -> str | None:
    """The kind of file that holds shaders, known by its first bytes."""
    if head.startswith(b"DXBC") and head[36:40] == b"FX10":
        return "an fx_4 effect"
    if head.startswith(b"\x01\x20\xff\xfe"):
        return "an fx_5_0 effect"
    if head.startswith((OLD_EFFECT, XNA_EFFECT)):
        return "an fx_2_0 effect"
    if head.startswith(b"MGFX"):
        return "a MonoGame effect"
    if head[:3] in (b"VSH", b"FSH", b"CSH") and head[3:4] < b" ":
        return "a bgfx shader file"
    return None


def without_shaders(head: bytes, size: int) -> Error:
    """The error for a file in which a search found nothing."""
    if not size:
        return MalformedError("not-a-shader", "the file is empty", 0)
    return foreign(head) or MalformedError(
        "not-a-shader",
        "no DXBC was found in the file, whether bare, embedded, or as an array in a C header of up "
        f"to {limits.HEADER_BYTES >> 20} MiB. If it is HLSL, compile it with fxc. If it is "
        f"compressed, {_UNPACK}",
        0,
    )


def foreign(head: bytes) -> Error | None:
    """The refusal for a kind of file that is known, and is not read."""
    for magic, message in _FOREIGN.items():
        if head.startswith(magic):
            return UnsupportedError("not-a-shader", message, 0)
    return None


def not_a_container(data: bytes) -> Error:
    """The error for bytes that do not begin with the container's magic."""
    if not data:
        return MalformedError("truncated", "the file is empty", 0)
    if b"DXBC".startswith(data):
        return MalformedError("truncated", "the file ends inside the container's header", len(data))
    head = data[:_SAMPLE]
    if is_old_shader(head):
        return UnsupportedError("old-shader-model", "this is a Direct3D 9 shader, not DXBC", 0)
    packed = (name for magic, name in _PACKED.items() if head.startswith(magic))
    name = wrapper_name(head) or next(packed, None)
    if name is not None:
        return UnsupportedError("wrapped-shader", f"this is {name}; {_EXTRACT}", 0)
    text = head.replace(b"\0", b"")  # so that UTF-16 matches too
    if text.lstrip(b"\xef\xbb\xbf\xff\xfe \r\n").startswith(b"#if 0") or b"[] =" in text:
        return UnsupportedError("wrapped-shader", f"this looks like a C header; {_EXTRACT}", 0)
    if b"DXBC" in data:
        return UnsupportedError(
            "wrapped-shader", f"this is not a bare blob, but may hold some; {_EXTRACT}", 0
        )
    return foreign(head) or MalformedError(
        "not-a-shader",
        "this is not DXBC, which begins with the letters DXBC. If it is HLSL, compile it with "
        f"fxc. If it is an archive, {_EXTRACT}",
        0,
    )


def without_code(tags: list[str]) -> Error:
    """The error for a container with these chunks, none of which is a DXBC program."""
    if "DXIL" in tags or "ILDB" in tags:
        return UnsupportedError(
            "dxil",
            f"this is DXIL (shader model 6), not DXBC; {_RECOMPILE}, or with `dxc -spirv` and "
            "pass the result to naga or Tint",
            0,
        )
    if "FX10" in tags:
        return UnsupportedError("wrapped-shader", f"this is an fx_4 effect; {_EXTRACT}", 0)
    if "LIBF" in tags or "LIBH" in tags:
        return library(0)
    if "RTS0" in tags:
        return UnsupportedError(
            "not-a-shader", "this is a root signature with no shader; translate the shaders", 0
        )
    return MalformedError(
        "not-a-shader", "the container has no SHDR or SHEX chunk, so it holds no program", 28
    )


def library(offset: int) -> Error:
    return UnsupportedError(
        "shader-library",
        "this is a library of functions (lib_4_0 to lib_5_0), which has no entry point; link it "
        "into a shader with ID3D11Linker, or compile for a vs, ps or cs profile",
        offset,
    )
