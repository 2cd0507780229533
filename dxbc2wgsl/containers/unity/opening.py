"""Opens Unity's files with UnityPy, which is optional and slow to import."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final

from UnityPy.enums import ClassIDType
from UnityPy.files import BundleFile, SerializedFile
from UnityPy.helpers.UnityVersion import UnityVersion
from UnityPy.streams import EndianBinaryReader

from dxbc2wgsl.containers import refusals, unpacking
from dxbc2wgsl.containers.unity import files
from dxbc2wgsl.errors import Error

_STRIPPED: Final = "0.0.0"
# A build can hide its version, and has been able to since this one. Its files then carry their own
# type trees, so the version decides only what the flags in a bundle's header mean.
_ANY_RECENT: Final = "2022.3.0f1"
_NONE, _LZMA, _LZ4, _LZ4HC = range(4)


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

    def __init__(self, data: bytes, budget: unpacking.Budget) -> None:
        self._budget = budget
        self._room = self._limit = unpacking.piece_limit(len(data))
        self.parts: list[bytes] = []
        super().__init__(EndianBinaryReader(data), None)

    def parse_version(self) -> Any:
        is_stripped = self.version_engine == _STRIPPED
        return UnityVersion.from_str(_ANY_RECENT if is_stripped else self.version_engine)

    def decompress_data(
        self, compressed_data: bytes, uncompressed_size: int, flags: Any, index: int = 0
    ) -> bytes:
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
            if node.offset + node.size > reader.Length:
                raise ValueError("a file lies past the end of the bundle")
            reader.Position = node.offset
            if files.is_serialized(bytes(reader.read(min(node.size, 64)))):
                self._budget.spend(node.size, node.size)  # false nodes could overlap
                reader.Position = node.offset
                self.parts.append(reader.read(node.size))


class _Serialized(SerializedFile):
    def set_version(self, string_version: str) -> None:
        super().set_version(_ANY_RECENT if string_version == _STRIPPED else string_version)


class ShaderObject:
    def __init__(self, reader: Any) -> None:
        self._reader = reader
        self.number: int = reader.path_id
        self.year: int = reader.version.major
        self.is_compute = reader.type == ClassIDType.ComputeShader

    def read(self) -> dict[str, Any]:
        version = self._reader.assets_file.unity_version
        # A player's files have no type trees. Those that UnityPy lends them are slightly off for
        # some betas, often only in fields after the ones that we need.
        with _through_unitypy(f"a shader of Unity {version!a:.40}"):
            fields: dict[str, Any] = self._reader.read_typetree(check_read=False)
        return fields


def shader_objects(data: bytes, budget: unpacking.Budget) -> Iterator[ShaderObject]:
    parts = [data]
    if data.startswith(files.BUNDLE_MAGICS):
        with _through_unitypy("a Unity bundle"):
            parts = _Bundle(data, budget).parts
    for part in parts:
        with _through_unitypy(files.WHAT):
            file = _Serialized(EndianBinaryReader(part))
            if file.header.file_size > len(part):
                raise ValueError(f"its header promises {file.header.file_size:,} bytes")
        for reader in file.objects.values():
            if reader.type in (ClassIDType.Shader, ClassIDType.ComputeShader):
                yield ShaderObject(reader)
