"""Opens Unity's bundles with UnityPy, which is optional and slow to import."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Final

from UnityPy.files import BundleFile
from UnityPy.streams import EndianBinaryReader

from dxbc2wgsl.diagnostics import Error, MalformedError
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.engines.unity import files, project
from dxbc2wgsl.engines.unity.serialized import STRIPPED, SerializedFile, engine_version
from dxbc2wgsl.files import refusals, unpacking
from dxbc2wgsl.files.sources import Place

_NONE, _LZMA, _LZ4, _LZ4HC = range(4)
_NEWEST_BUNDLE: Final = 8
# A build has been able to hide its version since this one. In a bundle's header, the version
# decides only what the flags mean.
_ANY_RECENT: Final = "2022.3.0f1"
_SETTINGS_BYTES: Final = 64 << 20
_ZERO_OR_ONE: Final = bytes([0, *[1] * 255])
_BUNDLE_HEADER: Final = re.compile(rb"\w+\0.{4}([^\0]{0,256}\0){2}", re.DOTALL)


def _check_listing(listing: bytes, budget: unpacking.Budget) -> None:
    """UnityPy reads a bundle's lists in one call, and a text with no end in quadratic time."""
    budget.work(len(listing) // 8)
    if b"\1" * limits.NAME_BYTES in listing.translate(_ZERO_OR_ONE):
        raise ValueError("a name has no end")


@contextmanager
def _through_unitypy(what: str) -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except Exception as error:  # UnityPy documents none, and raises every kind
        if isinstance(error, LookupError) and "encrypted" in str(error):
            raise refusals.encrypted(what) from None
        raise refusals.damaged(what, f"UnityPy says {str(error) or repr(error)!a:.200}") from None


class _Bundle(BundleFile):
    """Unpacks within our limits, and keeps only the serialized files."""

    def __init__(self, data: bytes, budget: unpacking.Budget, hint: Callable[[], str]) -> None:
        self._budget, self._hint = budget, hint
        self._room = self._limit = unpacking.piece_limit(len(data))
        self.parts: list[bytes] = []
        self._has_listing = False
        if not _BUNDLE_HEADER.match(data):
            raise ValueError("its header has no end")
        super().__init__(EndianBinaryReader(data), None)

    def parse_version(self) -> Any:
        return engine_version(self.stamp() or _ANY_RECENT)

    def stamp(self) -> str:
        return self._hint() if self.version_engine == STRIPPED else str(self.version_engine)

    def decompress_data(
        self, compressed_data: bytes, uncompressed_size: int, flags: Any, index: int = 0
    ) -> bytes:
        data = self._unpacked(compressed_data, uncompressed_size, flags)
        if not self._has_listing:  # of the blocks and the files, which comes first
            self._has_listing = True
            _check_listing(data, self._budget)
        return data

    def _unpacked(self, compressed_data: bytes, uncompressed_size: int, flags: Any) -> bytes:
        self._room -= uncompressed_size
        if self._room < 0:
            raise unpacking.too_large(self._limit)
        method = int(flags) & 0x3F
        if method == _NONE:
            return compressed_data
        if method not in (_LZMA, _LZ4, _LZ4HC):
            raise refusals.other_compression(
                "a Unity bundle", f"method {method}", "its game's tools"
            )
        unpack = self._budget.lzma if method == _LZMA else self._budget.lz4
        return unpack(bytes(compressed_data), uncompressed_size)

    def read_web_raw(self, reader: Any) -> Any:
        if self.signature == "UnityWeb":  # UnityPy would unpack it with no limit
            what = "a bundle in the web player's format"
            raise refusals.other_version(what, "the UnityFS bundles of 5.3 to Unity 6")
        return super().read_web_raw(reader)

    def read_files(self, reader: Any, files_: list[Any]) -> None:
        for node in files_:
            if not 0 <= node.offset <= node.offset + node.size <= reader.Length:
                raise ValueError("a file lies past the end of the bundle")
            reader.Position = node.offset
            if files.is_serialized(bytes(reader.read(min(node.size, 64)))):
                self._budget.spend(node.size, node.size)  # false nodes could overlap
                reader.Position = node.offset
                self._budget.work(32)
                self.parts.append(reader.read(node.size))


def serialized_files(data: bytes, budget: unpacking.Budget, place: Place) -> list[SerializedFile]:
    def hint() -> str:
        return place.unity_version or project.version_around("" if place.depth else place.name)

    if not data.startswith(files.BUNDLE_MAGICS):
        with refusals.reading(files.WHAT):
            return [SerializedFile(data, budget, hint)]
    try:
        with _through_unitypy("a Unity bundle"):
            bundle = _Bundle(data, budget, hint)
    except MalformedError:
        if _NEWEST_BUNDLE < (format := int.from_bytes(data[8:12], "big")) < 64:
            what = f"a Unity bundle in the format {format}"
            raise refusals.other_version(what, f"those up to {_NEWEST_BUNDLE}") from None
        raise
    with refusals.reading(files.WHAT):
        return [SerializedFile(part, budget, bundle.stamp) for part in bundle.parts]


def color_space(own: list[SerializedFile], place: Place) -> str:
    """Empty unless the player's settings are among these files or beside them, and are sound."""
    with suppress(Error, OSError), refusals.reading(files.WHAT):
        for each in own:
            if found := each.color_space():
                return found
        with open(project.settings_around("" if place.depth else place.name), "rb") as file:
            settings = file.read(_SETTINGS_BYTES)
        [each] = serialized_files(settings, unpacking.Budget(len(settings)), place)
        return each.color_space()
    return ""
