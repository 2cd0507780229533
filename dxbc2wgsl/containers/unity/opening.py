"""Opens Unity's files with UnityPy, which is optional and slow to import."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final

from UnityPy.enums import ClassIDType
from UnityPy.files import BundleFile, SerializedFile
from UnityPy.helpers.Tpk import get_typetree_node
from UnityPy.helpers.TypeTreeHelper import read_typetree
from UnityPy.helpers.UnityVersion import UnityVersion
from UnityPy.streams import EndianBinaryReader

from dxbc2wgsl.containers import limits, refusals, unpacking
from dxbc2wgsl.containers.unity import files, layouts, type_trees
from dxbc2wgsl.errors import Error

_STRIPPED: Final = "0.0.0"
# A build can hide its version, and has been able to since this one. Its files then carry their own
# type trees, so the version decides only what the flags in a bundle's header mean.
_ANY_RECENT: Final = "2022.3.0f1"
_NONE, _LZMA, _LZ4, _LZ4HC = range(4)
_OLDEST_FORMAT: Final = 12  # of a serialized file, as Unity 5.0 wrote them
_SHADER_TYPES: Final = (ClassIDType.Shader, ClassIDType.ComputeShader)
_ZERO_OR_ONE: Final = bytes([0, *[1] * 255])
_BUNDLE_HEADER: Final = re.compile(rb"\w+\0.{4}([^\0]{0,256}\0){2}", re.DOTALL)
_STEPS_A_SECOND: Final = 300_000

_Trees = dict[tuple[int, int], type_trees.Tree]  # by a type's number in its file, and its class


def _check_listing(listing: bytes, budget: unpacking.Budget) -> None:
    """UnityPy reads a file's lists in one call, and a text with no end in quadratic time."""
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

    def __init__(self, data: bytes, budget: unpacking.Budget) -> None:
        self._budget = budget
        self._room = self._limit = unpacking.piece_limit(len(data))
        self.parts: list[bytes] = []
        self._has_listing = False
        if not _BUNDLE_HEADER.match(data):
            raise ValueError("its header has no end")
        super().__init__(EndianBinaryReader(data), None)

    def parse_version(self) -> Any:
        is_stripped = self.version_engine == _STRIPPED
        return UnityVersion.from_str(_ANY_RECENT if is_stripped else self.version_engine)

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


class _Shaders(dict[int, Any]):
    """A file's objects, of which UnityPy would read an AssetBundle by an unchecked type tree."""

    def __setitem__(self, number: int, listed: Any) -> None:
        if listed.type in _SHADER_TYPES:
            super().__setitem__(number, listed)


class _Listing(SerializedFile):
    """The types and the shader objects that a serialized file lists ahead of its data."""

    def __init__(self, data: bytes, budget: unpacking.Budget) -> None:
        header = layouts.FILE_HEADER.parse(data)
        if header.format < _OLDEST_FORMAT:
            raise refusals.other_version("a file of Unity 4 or older", "those of 5.3 to Unity 6")
        sizes = header.wide or header
        if sizes.size > len(data):
            raise ValueError(f"its header promises {sizes.size:,} bytes")
        listing = data[: sizes.data_offset]
        _check_listing(listing, budget)
        self._shaders = _Shaders()
        super().__init__(EndianBinaryReader(listing))

    @property
    def objects(self) -> dict[int, Any]:
        return self._shaders

    @objects.setter
    def objects(self, _: object) -> None:
        """UnityPy starts with an empty table of its own."""

    def set_version(self, string_version: str) -> None:
        super().set_version(_ANY_RECENT if string_version == _STRIPPED else string_version)


class ShaderObject:
    def __init__(self, listed: Any, file: bytes, trees: _Trees, budget: unpacking.Budget) -> None:
        self._listed = listed
        self._file = file
        self._trees = trees  # shared among a file's objects
        self._budget = budget
        self.number: int = listed.path_id
        self.year: int = listed.version.major
        self.is_compute = listed.type == ClassIDType.ComputeShader

    def read(self) -> dict[str, Any]:
        listed = self._listed
        # A player's files have no type trees. Those that UnityPy lends them are slightly off for
        # some betas, often only in fields after the ones that we need.
        with _through_unitypy(f"a shader of Unity {listed.assets_file.unity_version!a:.40}"):
            tree = self._tree()
            data = self._file[listed.byte_start : listed.byte_start + listed.byte_size]
            if listed.byte_start < 0 or not data:
                raise ValueError("it has no data")
            self._budget.work(32 + tree.values + int(len(data) * tree.density) // 32)
            reader = EndianBinaryReader(data, listed.assets_file.header.endian)
            start = time.thread_time()
            try:
                fields: Any = read_typetree(tree.root, reader, True, len(data), check_read=False)
            except Exception:
                # UnityPy makes a list as long as a false count says, which can take seconds.
                self._budget.work(int((time.thread_time() - start) * _STEPS_A_SECOND))
                raise
        return dict(fields)

    def _tree(self) -> type_trees.Tree:
        listed = self._listed
        key = listed.type_id, listed.class_id
        if key not in self._trees:
            own = listed.serialized_type and listed.serialized_type.node
            node = own or get_typetree_node(listed.class_id, listed.version)
            self._budget.work(sum(1 for _ in node.traverse()))
            self._trees[key] = type_trees.checked(node)
        return self._trees[key]


def shader_objects(data: bytes, budget: unpacking.Budget) -> Iterator[ShaderObject]:
    parts = [data]
    if data.startswith(files.BUNDLE_MAGICS):
        with _through_unitypy("a Unity bundle"):
            parts = _Bundle(data, budget).parts
    for part in parts:
        with _through_unitypy(files.WHAT):
            listing = _Listing(part, budget)
        trees: _Trees = {}
        for listed in listing.objects.values():
            yield ShaderObject(listed, part, trees, budget)
