"""Unreal 4's GlobalShaderCache-*.bin in the form that holds code, and names each shader's type."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Final, NoReturn

from construct import Const, Int32ul, Struct, Tell

from dxbc2wgsl.diagnostics import UnsupportedError
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container.chunks import MAGIC
from dxbc2wgsl.engines.programs import Entry, loose
from dxbc2wgsl.engines.unreal import code as unreal_code
from dxbc2wgsl.files import refusals
from dxbc2wgsl.files.embedded import EmbeddedShader
from dxbc2wgsl.files.unpacking import Budget

WHAT: Final = "an Unreal global shader cache"
NAME: Final = re.compile(r"GlobalShaderCache-(\w+)\.bin$", re.IGNORECASE)

HEADER = Struct("magic" / Const(b"BMSG"), "count" / Int32ul)
# A record's "end" is an offset from the start of the file.
RECORD = Struct("type" / unreal_code.STRING, "end" / Int32ul, "start" / Tell)

# A length below 16 MiB, and then a zlib header.
_PACKED_CODE: Final = re.compile(rb"(?=(...\0)\x78[\x01\x5e\x9c\xda])", re.DOTALL)
_TRIES: Final = 8  # hashes and parameters come first, and may look like that by chance


def recognises(head: bytes) -> bool:
    return head.startswith(b"BMSG") and head[7:8] == b"\0"


def read(data: bytes, budget: Budget, name: str) -> Iterator[Entry]:
    found = False
    with refusals.reading(WHAT):
        count, at = HEADER.parse(data).count, HEADER.sizeof()
        for _ in range(count):
            record = budget.parse(RECORD, data, at)
            if not record.start <= record.end <= len(data):
                raise ValueError("a record ends outside the file")
            at = record.end
            if shader := _search(data[record.start : record.end], budget):
                found = True
                yield loose(unreal_code.text(record.type), shader)
    if count and not found:
        if "PCD3D" in name:
            refuse_later(b"", name)
        raise refusals.other_platform(WHAT, "or else give the game's ShaderArchive files")


def refuse_later(data: bytes, name: str) -> NoReturn:
    """Refuses a later Unreal's cache, which has no magic and usually keeps its code elsewhere."""
    if MAGIC in data:
        what = f"{WHAT} of Unreal 4.25 or later, with its code inside"
        raise refusals.other_version(what, "older caches and shader archives")
    platform = match[1] if (match := NAME.search(name)) else "PCD3D_SM5"
    raise UnsupportedError(
        "not-a-shader",
        f"this is {WHAT} that holds no code. That is in ShaderArchive-Global-{platform}*"
        ".ushaderbytecode, in the game's Content folder or in its package",
    )


def _search(record: bytes, budget: Budget) -> EmbeddedShader | None:
    """Searches a record for its code, which follows parameters whose size varies by shader type."""
    for match in islice(_PACKED_CODE.finditer(record), _TRIES):
        start, size = match.end(1), int.from_bytes(match[1], "little")
        budget.work(2)
        with suppress(ValueError):
            if MAGIC in (code := budget.zlib(record[start : start + size], limits.BLOB_BYTES)):
                return unreal_code.shader(code, budget)
    return unreal_code.shader(record, budget)
