"""Finds the serialized files in a Unity bundle, and the player's settings among or beside them."""

import re
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Final

from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.engines.unity import headers, project
from dxbc2wgsl.engines.unity.releases import engine_version
from dxbc2wgsl.engines.unity.serialized import STRIPPED, SerializedFile
from dxbc2wgsl.files import refusals, unpacking
from dxbc2wgsl.files.sources import Place

_WHAT: Final = "a Unity bundle"
_NONE, _LZMA, _LZ4, _LZ4HC = range(4)
_METHOD, _LISTING_IS_LAST = 0x3F, 0x80  # among a bundle's flags
# This flag meant encryption before the release that _PADDED_SINCE gives for each year, and has
# meant padding since.
_PADDED: Final = 0x200
_PADDED_SINCE: Final = {2020: (2020, 3, 34), 2021: (2021, 3, 2), 2022: (2022, 1, 1)}
_ENCRYPTED: Final = 0x1400
_FIRST_WITH_BLOCKS, _FIRST_ALIGNED, _NEWEST_BUNDLE = 6, 7, 8  # versions of the bundle format
# The version assumed for a bundle that hides its own, if nothing else gives one. In a bundle's
# header, the version decides only the meaning of the flags and the alignment.
_ANY_RECENT: Final = "2022.3.0f1"
_SETTINGS_BYTES: Final = 64 << 20
# A bundle's magic, its format, the oldest player that reads it, and the engine's version.
_HEADER: Final = re.compile(rb"(\w+)\0(.{4})[^\0]{0,256}\0([^\0]{0,256})\0", re.DOTALL)
_SIZES: Final = struct.Struct(">8xIII")  # the listing's packed and plain sizes, and the flags
_COUNT: Final = struct.Struct(">I")
_BLOCK: Final = struct.Struct(">IIH")  # its plain size, its packed size, and its flags
_HASH_BYTES: Final = 16
_NAME: Final = rb"[^\0]{0,%d}\0" % limits.NAME_BYTES
# The offset and the size of a file, in a bundle with blocks and in one without.
_NODE: Final = re.compile(rb"(.{8})(.{8}).{4}" + _NAME, re.DOTALL)
_RAW_NODE: Final = re.compile(_NAME + rb"(.{4})(.{4})", re.DOTALL)


class _Bundle:
    """An asset bundle, unpacked within our limits. `parts` keeps only its serialized files."""

    def __init__(self, data: bytes, budget: unpacking.Budget, hint: Callable[[], str]) -> None:
        self._budget, self._hint = budget, hint
        self._room = self._limit = unpacking.piece_limit(len(data))
        if not (header := _HEADER.match(data)):
            raise ValueError("its header has no end")
        magic, format = header[1], int.from_bytes(header[2], "big")
        self._version = header[3].decode(errors="replace")
        if magic == b"UnityFS" or format == _FIRST_WITH_BLOCKS:
            contents, nodes = self._from_blocks(data, header.end(), format, magic != b"UnityFS")
        elif magic == b"UnityRaw":
            [start] = _COUNT.unpack_from(data, header.end() + (24 if format >= 4 else 4))
            contents = data[start:]
            nodes = self._nodes(contents, 0, _RAW_NODE)
        else:
            what = "a bundle in the web player's format"
            raise refusals.other_version(what, "the UnityFS bundles of 5.3 to Unity 6")
        self.parts: list[bytes] = []
        for offset, size in nodes:
            if offset + size > len(contents):
                raise ValueError("a file lies past the end of the bundle")
            if headers.is_serialized(contents[offset : offset + min(size, 64)]):
                budget.spend(size, size)  # false nodes could overlap
                budget.work(32)
                self.parts.append(contents[offset : offset + size])

    def stamp(self) -> str:
        return self._hint() if self._version == STRIPPED else self._version

    def _from_blocks(
        self, data: bytes, at: int, format: int, has_spare_byte: bool
    ) -> tuple[bytes, Iterator[tuple[int, int]]]:
        packed, plain, flags = _SIZES.unpack_from(data, at)
        at += _SIZES.size + has_spare_byte
        version = engine_version(self.stamp() or _ANY_RECENT)
        may_pad = version >= _PADDED_SINCE.get(version.major, (2023,))
        if flags & (_ENCRYPTED if may_pad else _PADDED):
            raise refusals.encrypted(_WHAT)
        # Bundles from 2019.4.15 to the end of 2019 are aligned although they give an earlier
        # format.
        if format >= _FIRST_ALIGNED or (2019, 4, 15) <= version < (2020,):
            at += -at % 16
        start = max(len(data) - packed, 0) if flags & _LISTING_IS_LAST else at
        listing = self._unpacked(data[start : start + packed], plain, flags)
        at += 0 if flags & _LISTING_IS_LAST else packed
        at += -at % 16 if flags & _PADDED else 0
        [count] = _COUNT.unpack_from(listing, _HASH_BYTES)
        first = _HASH_BYTES + _COUNT.size
        end = first + count * _BLOCK.size
        if end > len(listing):
            raise ValueError("its list of blocks is cut short")
        self._budget.work(count)
        blocks = []
        for plain, packed, flags in _BLOCK.iter_unpack(listing[first:end]):
            blocks.append(self._unpacked(data[at : at + packed], plain, flags))
            at += packed
        return b"".join(blocks), self._nodes(listing, end, _NODE)

    def _nodes(self, listing: bytes, at: int, node: re.Pattern[bytes]) -> Iterator[tuple[int, int]]:
        [count] = _COUNT.unpack_from(listing, at)
        at += _COUNT.size
        for _ in range(count):
            if not (match := node.match(listing, at)):
                raise ValueError("its list of files is cut short, or a name has no end")
            self._budget.work(8 + len(match[0]) // 8)
            at = match.end()
            yield int.from_bytes(match[1], "big"), int.from_bytes(match[2], "big")

    def _unpacked(self, packed: bytes, size: int, flags: int) -> bytes:
        self._room -= size
        if self._room < 0:
            raise unpacking.too_large(self._limit)
        method = flags & _METHOD
        if method == _NONE:
            return packed
        if method not in (_LZMA, _LZ4, _LZ4HC):
            raise refusals.other_compression(_WHAT, f"method {method}", "its game's tools")
        return (self._budget.lzma if method == _LZMA else self._budget.lz4)(packed, size)


def serialized_files(data: bytes, budget: unpacking.Budget, place: Place) -> list[SerializedFile]:
    def hint() -> str:
        return place.unity_version or project.version_around("" if place.depth else place.name)

    if not data.startswith(headers.BUNDLE_MAGICS):
        with refusals.reading(headers.WHAT):
            return [SerializedFile(data, budget, hint)]
    try:
        with refusals.reading(_WHAT):
            bundle = _Bundle(data, budget, hint)
    except Error:
        format = int.from_bytes(data[8:12], "big")
        if _NEWEST_BUNDLE < format < 64:
            what = f"a Unity bundle in the format {format}"
            raise refusals.other_version(what, f"those up to {_NEWEST_BUNDLE}") from None
        raise
    with refusals.reading(headers.WHAT):
        return [SerializedFile(part, budget, bundle.stamp) for part in bundle.parts]


def color_space(own: list[SerializedFile], place: Place) -> str:
    """The project's color space, or "" if no readable player settings are in or beside `own`."""
    with suppress(Error, OSError), refusals.reading(headers.WHAT):
        for each in own:
            if found := each.color_space():
                return found
        with open(project.settings_around("" if place.depth else place.name), "rb") as file:
            settings = file.read(_SETTINGS_BYTES)
        [each] = serialized_files(settings, unpacking.Budget(len(settings)), place)
        return each.color_space()
    return ""
