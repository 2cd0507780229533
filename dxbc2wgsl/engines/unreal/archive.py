"""Unreal's ShaderArchive-*.ushaderbytecode, in which hashes are the only names.

A shader map is the shaders of one material. A shader is listed under each map that uses it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, BinaryIO, Final

from construct import (
    Bytes,
    Const,
    Int8ul,
    Int32ul,
    Int64ul,
    Padding,
    PrefixedArray,
    Struct,
    Tell,
)

from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.engines.programs import Entry, Unreadable, loose
from dxbc2wgsl.engines.unreal import code as unreal_code
from dxbc2wgsl.engines.unreal import oodle
from dxbc2wgsl.files import refusals
from dxbc2wgsl.files.sources import read_at
from dxbc2wgsl.files.unpacking import Budget

WHAT: Final = "an Unreal shader archive"
SUFFIX: Final = ".ushaderbytecode"
VERSION: Final = 2

SHADER = Struct("offset" / Int64ul, "packed_size" / Int32ul, "size" / Int32ul, "stage" / Int8ul)
_LISTS: Final[dict[str, Any]] = {
    "map_hashes": Bytes(20),
    "hashes": Bytes(20),
    "maps": Struct("first" / Int32ul, "count" / Int32ul, Padding(8)),
    "shaders": SHADER,
    "preloads": Bytes(16),
    "indices": Int32ul,
}
ARCHIVE = Struct(
    "version" / Const(VERSION, Int32ul),
    *(name / PrefixedArray(Int32ul, item) for name, item in _LISTS.items()),
    "data_start" / Tell,
)
# The archive does not say how it is packed, so Oodle and zlib are recognised by how most of its
# streams start.
_OODLE: Final = re.compile(rb"[\x8c\xcc][\x05-\x0c]")
_ZLIB: Final = re.compile(rb"\x78[\x01\x5e\x9c\xda]")
_NAME_DIGITS: Final = 16


def recognises(file: BinaryIO, name: str) -> bool:
    """An archive has no magic, so it is recognised by its suffix or by counts that must agree."""
    if name.lower().endswith(SUFFIX):
        return True
    if read_at(file, 0, 4) != VERSION.to_bytes(4, "little"):
        return False
    at, counts = 4, {}
    for field, item in _LISTS.items():
        counts[field] = int.from_bytes(read_at(file, at, 4), "little")
        at += 4 + counts[field] * item.sizeof()
    agree = counts["map_hashes"] == counts["maps"] and counts["hashes"] == counts["shaders"]
    return agree and counts["shaders"] > 0 and bool(read_at(file, at, 1))


def read(data: bytes, budget: Budget) -> Iterator[Entry]:
    with refusals.reading(WHAT):
        version = Int32ul.parse(data)
        if version != VERSION:
            known = "those of version 2 (Unreal 4.25 on)"
            raise refusals.other_version(f"{WHAT} of version {version}", known)
        archive = budget.parse(ARCHIVE, data)
        entries = list(zip(archive.hashes, archive.shaders, strict=True))
        room = len(data) - archive.data_start
        if any(each.offset + each.packed_size > room for _, each in entries):
            raise ValueError("a shader lies past its end")
        maps = _maps_by_shader(archive, budget)
    streams = []
    for _, entry in entries:
        budget.spend(entry.packed_size, entry.packed_size)  # false entries could overlap
        start = archive.data_start + entry.offset
        streams.append((memoryview(data)[start : start + entry.packed_size], entry.size))
    found = False
    with refusals.reading(WHAT):
        for number, plain in enumerate(_unpacked(streams, budget)):
            name = archive.hashes[number].hex()[:_NAME_DIGITS]
            try:
                with refusals.reading(WHAT):
                    if plain is None:
                        raise ValueError("a shader does not unpack")
                    shader = unreal_code.shader(plain, budget)
            except Error as error:
                if error.code == "limit-exceeded":
                    raise
                found = True
                yield Unreadable(name, error)
                continue
            if shader:
                found = True
                first = loose(name, replace(shader, symbols=(name,)))
                names = [f"{each}/{name}" for each in maps[number]] or [name]
                for each in [name] if isinstance(first, Unreadable) else names:
                    yield replace(first, name=each)
    if entries and not found:
        raise refusals.other_platform(WHAT)


def _maps_by_shader(archive: Any, budget: Budget) -> dict[int, dict[str, None]]:
    maps: dict[int, dict[str, None]] = defaultdict(dict)
    for digest, each in zip(archive.map_hashes, archive.maps, strict=True):
        numbers = archive.indices[each.first : each.first + each.count]
        budget.work(len(numbers))
        for number in numbers:
            maps[number][digest.hex()[:_NAME_DIGITS]] = None
    return maps


def _unpacked(streams: list[tuple[memoryview, int]], budget: Budget) -> Iterator[bytes | None]:
    """Unpacks each stream, and gives None for one that is damaged."""
    packed = [(code, size) for code, size in streams if len(code) != size]

    def are_most(start: re.Pattern[bytes]) -> bool:
        return 2 * sum(start.match(code) is not None for code, _ in packed) > len(packed)

    if is_oodle := are_most(_OODLE):
        if not oodle.is_installed():
            raise refusals.missing_extra(f"{WHAT} packed with Oodle", "pyooz (GPL)", "oodle")
        for code, size in packed:
            if size > limits.BLOB_BYTES:
                raise limits.exceeded("bytes in a blob", limits.BLOB_BYTES, None)
            budget.spend(size, len(code))
    from_oodle = oodle.unpack(packed)
    unpack = budget.zlib if are_most(_ZLIB) else budget.lz4
    for code, size in streams:
        if len(code) == size:
            yield bytes(code)
        elif is_oodle:
            yield next(from_oodle)
        else:
            try:
                yield unpack(bytes(code), size)
            except ValueError:
                yield None
