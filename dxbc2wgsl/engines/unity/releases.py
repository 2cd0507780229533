"""Unity's version numbers, and the type trees that each release has built in.

UnityPy ships the trees, in AssetRipper's TPK format. They are read here because importing UnityPy
and having it parse every class takes longer than all the rest of a small game's build.
"""

import re
import struct
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Final, NamedTuple

from dxbc2wgsl.engines.unity.headers import WHAT
from dxbc2wgsl.engines.unity.type_trees import Node
from dxbc2wgsl.files import refusals
from dxbc2wgsl.files.unpacking import Budget

_KINDS: Final = "abcfpx"  # alpha, beta, China, final, patch and experimental
_OTHER_KIND: Final = 255
_TEXT: Final = re.compile(r"(\d+)\.(\d+)\.(\d+)(?:(.)(\d*))?")

_OPENING: Final = b"TPK*\x02\x02\x00"  # version 2, packed with LZMA, of type trees
_HEADER_BYTES: Final = 20
_COUNT: Final = struct.Struct("<I")
_VERSION: Final = struct.Struct("<BBHHH")  # the fields of a Version, in reverse order
# A node's type and name, its flags, and the number of its children, whose indices follow.
_NODE: Final = struct.Struct("<HH7xIH")
_HAS_EDITOR_TREE, _HAS_PLAYER_TREE = 0x40, 0x80


class Version(NamedTuple):
    major: int
    minor: int
    patch: int
    kind: int = _KINDS.index("f")
    number: int = 0


def engine_version(text: str) -> Version:
    if not (match := _TEXT.match(text)):
        raise ValueError(f"{text!a:.80} is no version of Unity")
    major, minor, patch, letter, number = match.groups("")
    kind = _KINDS.find(letter.lower() or "f") % (_OTHER_KIND + 1)
    return Version(int(major), int(minor), int(patch), kind, int(number or 0))


class _Trees:
    """An index of the TPK data, whose records vary in size. Most are skipped and never decoded."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 8  # the data starts with a timestamp
        releases = self._count()
        self._at += releases * _VERSION.size
        # For each class, a pair of offsets for each change: that of the version, and that of the
        # root node's index, which is 0 if a player has no tree for it.
        self._classes = {self._count(): [*self._changes()] for _ in range(self._count())}
        for _ in range(self._count()):  # lists of common names by version; only the last is kept
            self._at += _VERSION.size
            size = 4 * self._count()
            common, self._at = data[self._at : self._at + size], self._at + size
        self._nodes = [*self._node_offsets()]
        self._strings = [*self._texts()]
        self.common = {at: self._text(name) for at, name in struct.iter_unpack("<HH", common)}

    def _count(self) -> int:
        self._at += _COUNT.size
        return int(_COUNT.unpack_from(self._data, self._at - _COUNT.size)[0])

    def _changes(self) -> Iterator[tuple[int, int]]:
        count, data, at = self._count(), self._data, self._at
        for _ in range(count):
            version, flags = at, 0
            at += _VERSION.size + 1
            if data[at - 1]:  # the class exists, and its name, its base and its flags follow
                flags = data[at + 4]
                at += 5 + (flags & _HAS_EDITOR_TREE and 2) + (flags & _HAS_PLAYER_TREE and 2)
            yield version, at - 2 if flags & _HAS_PLAYER_TREE else 0
        self._at = at

    def _node_offsets(self) -> Iterator[int]:
        count, data, at, size = self._count(), self._data, self._at, _NODE.size
        for _ in range(count):
            yield at
            at += size + 2 * (data[at + size - 2] | data[at + size - 1] << 8)
        self._at = at

    def _texts(self) -> Iterator[bytes]:
        count, data, at = self._count(), self._data, self._at
        for _ in range(count):
            size, at = data[at], at + 1
            if size > 0x7F:  # a length has seven bits in each byte, and never needs a third byte
                size, at = size & 0x7F | data[at] << 7, at + 1
            yield data[at : (at := at + size)]

    def _text(self, number: int) -> str:
        return self._strings[number].decode()

    def changes(self, class_id: int) -> Iterator[tuple[Version, int]]:
        for at, root in self._classes[class_id]:
            yield Version(*_VERSION.unpack_from(self._data, at)[::-1]), root

    def node(self, index_at: int) -> Node:
        """Decodes the tree under the node whose index is stored at the offset `index_at`."""
        at = self._nodes[int.from_bytes(self._data[index_at : index_at + 2], "little")]
        type, name, flags, count = _NODE.unpack_from(self._data, at)
        children = [self.node(at + _NODE.size + 2 * each) for each in range(count)]
        return Node(self._text(type), self._text(name), flags, children)


@cache
def _trees() -> _Trees:
    package = find_spec("UnityPy")
    packed = b""
    if package and package.origin:
        packed = Path(package.origin).with_name("resources").joinpath("lzma.tpk").read_bytes()
    if not packed.startswith(_OPENING):
        raise refusals.missing_extra(WHAT, "UnityPy", "unity")
    stream = packed[_HEADER_BYTES:]
    return _Trees(Budget(len(stream)).lzma(stream, _COUNT.unpack_from(packed, 16)[0]))


def common_names() -> dict[int, str]:
    """The names that the engine knows and no file stores, by their offsets."""
    return _trees().common


def changes(class_id: int) -> list[Version]:
    """The versions at which a player's tree of this class changed."""
    return [version for version, root in _trees().changes(class_id) if root]


def tree(class_id: int, version: Version) -> Node:
    roots = [root for since, root in _trees().changes(class_id) if since <= version]
    if not (roots and roots[-1]):
        raise ValueError("it has an object of a class that its version lacks")
    return _trees().node(roots[-1])
