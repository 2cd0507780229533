"""Says what a file is when it is not one translatable shader, and what to do with it."""

from typing import Final

from dxbc2wgsl.errors import Error, MalformedError, UnsupportedError

_RECOMPILE: Final = "compile its HLSL with fxc for shader model 4.0 to 5.1"
_EXTRACT: Final = "take the shaders out first, with `dxbc2wgsl extract` or `dxbc2wgsl.extract`"
_HEAD: Final = 1 << 16


def foreign_format(head: bytes) -> Error | None:
    """The refusal for a shader format that holds no DXBC, known by its first bytes."""
    if head.startswith(b"\x01\x09\xff\xfe"):
        return UnsupportedError(
            "old-shader-model",
            "this is a Direct3D 9 effect (fx_2_0), whose shaders are shader model 1 to 3; "
            + _RECOMPILE,
            0,
        )
    if head[2:4] in (b"\xff\xff", b"\xfe\xff") and 1 <= head[1] <= 3:
        stage = "pixel" if head[2] == 0xFF else "vertex"
        return UnsupportedError(
            "old-shader-model",
            f"this is a Direct3D 9 {stage} shader (shader model {head[1]}); {_RECOMPILE}",
            0,
        )
    if head.startswith(b"\x03\x02\x23\x07"):
        return UnsupportedError(
            "not-a-shader", "this is SPIR-V, not DXBC; naga and Tint turn SPIR-V into WGSL", 0
        )
    return None


def wrapper_name(head: bytes) -> str | None:
    """The kind of file that holds shaders, known by its first bytes."""
    if head.startswith(b"\x01\x20\xff\xfe"):
        return "an fx_5_0 effect"
    if head.startswith(b"MGFX"):
        return "a MonoGame effect"
    if head[:3] in (b"VSH", b"FSH", b"CSH"):
        return "a bgfx shader file"
    return None


def not_a_container(data: bytes) -> Error:
    """The error for bytes that do not begin with the container's magic."""
    if not data:
        return MalformedError("truncated", "the file is empty", 0)
    if b"DXBC".startswith(data):
        return MalformedError("truncated", "the file ends inside the container's header", len(data))
    head = data[:_HEAD]
    error = foreign_format(head)
    if error is not None:
        return error
    name = wrapper_name(head)
    if name is not None:
        return UnsupportedError("wrapped-shader", f"this is {name}; {_EXTRACT}", 0)
    text = head.replace(b"\0", b"")  # so that UTF-16 matches too
    if text.lstrip(b"\xef\xbb\xbf\xff\xfe \r\n").startswith(b"#if 0") or b"[] =" in text:
        return UnsupportedError("wrapped-shader", f"this looks like a C header; {_EXTRACT}", 0)
    return MalformedError(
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
