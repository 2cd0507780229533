"""A serialized file: a list of types and of objects, and then the objects' data."""

import re
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any, Final

from dxbc2wgsl.diagnostics import UnsupportedError
from dxbc2wgsl.engines.unity import layouts, releases, type_trees
from dxbc2wgsl.engines.unity.fields import Rows
from dxbc2wgsl.engines.unity.releases import Version, engine_version
from dxbc2wgsl.files import refusals
from dxbc2wgsl.files.unpacking import Budget

_SHADER, _COMPUTE_SHADER, _PLAYER_SETTINGS = 48, 72, 129
_COLOR_SPACE: Final = "m_ActiveColorSpace"
STRIPPED: Final = "0.0.0"
_NEWEST_FORMAT: Final = 23
_NEWEST_READ: Final = (6000, 2)  # the newest release whose real files have been read
_MOST_TREES, _MOST_FOR_A_RELEASE = 12, 3  # how many type trees are tried on one object
_LAST_FIELD: Final = "compressedBlob"  # the last field of a shader that we need


@cache
def _layouts(format: int) -> tuple[Any, Rows, Rows]:
    nodes, objects = layouts.tree_node(format), layouts.listed_object(format)
    return layouts.listing(format), Rows(*nodes), Rows(*objects)


class SerializedFile:
    def __init__(self, data: bytes, budget: Budget, hint: Callable[[], str]) -> None:
        """`hint` gives the version of a build that hides its own, or nothing."""
        header = layouts.FILE_HEADER.parse(data)
        if header.format < layouts.OLDEST_FORMAT:
            raise refusals.other_version("a file of Unity 4 or older", "those of 5.3 to Unity 6")
        if header.format > _NEWEST_FORMAT:
            what = f"a Unity file in the format {header.format}"
            raise refusals.other_version(what, f"those up to {_NEWEST_FORMAT}, of Unity 6")
        if header.is_big_endian:
            raise refusals.other_platform("a Unity file for a console")
        sizes = header.wide or header
        if sizes.size > len(data):
            raise ValueError(f"its header promises {sizes.size:,} bytes")
        self._data = data
        self._budget = budget
        self._format: int = header.format
        self._data_offset: int = sizes.data_offset
        listing, self._nodes, self._objects = _layouts(header.format)
        self._listing = budget.parse(listing, data, len(layouts.FILE_HEADER.build(header)))
        self._is_stripped = self._listing.version == STRIPPED
        self.stamp: str = hint() if self._is_stripped else self._listing.version
        # With type trees, the version decides only whether channels are numbered as since 2018.
        self.version = engine_version(self.stamp or ("2018.1.0" if header.format > 16 else "5.4.0"))
        self._readers: dict[tuple[int, Version, bool], type_trees.Read] = {}
        self._fitting: dict[int, list[Version]] = {}  # versions by class, the likeliest first

    def is_unfamiliar(self) -> bool:
        """Whether an undamaged object of this file may have a layout that we do not know."""
        is_preview = re.search(r"\d[ab]\d", self.stamp) is not None
        is_guessed = (is_preview or self._is_stripped) and not self._listing.has_type_trees
        return is_guessed or (self.version.major, self.version.minor) > _NEWEST_READ

    def _listed(self, *classes: int) -> Iterator[tuple[Any, Any]]:
        """The row and the type of each object of these classes."""
        listing = self._listing
        types = {
            place if self._format >= 16 else each.class_id: each
            for place, each in enumerate(listing.types)
            if each.class_id in classes
        }
        rows = self._objects.bare(self._data, listing.end + -listing.end % 4, listing.count)
        for row in rows if types else ():
            self._budget.work(32 if row.type in types else 1)
            if row.type in types:
                yield row, types[row.type]

    def shaders(self) -> list["ShaderObject"]:
        listed = list(self._listed(_SHADER, _COMPUTE_SHADER))
        if listed and not (self.stamp or self._listing.has_type_trees):
            raise UnsupportedError(
                "unknown-unity-version",
                "this Unity file has neither a version nor type trees, and no file near it has a "
                "version. Give it, as in --unity-version 2022.3.20f1: the properties of the "
                "game's UnityPlayer.dll show it",
            )
        return [ShaderObject(self, row, type) for row, type in listed]

    def color_space(self) -> str:
        """The color space in the player's settings, or "" if this file does not hold them."""
        for row, type in self._listed(_PLAYER_SETTINGS):
            fields = self._tree(type, self.version).m_Children
            count = [each.m_Name for each in fields].index(_COLOR_SPACE) + 1
            read = type_trees.reader(type_trees.Node("", "", 0, fields[:count]), self._budget)
            return {0: "gamma", 1: "linear"}[read(self._stored(row), 0)[0][_COLOR_SPACE]]
        return ""

    def _stored(self, row: Any) -> bytes:
        start = self._data_offset + row.offset
        if not 0 <= start <= len(self._data) - row.size:
            raise ValueError("it lies outside its file")
        self._budget.spend(row.size, row.size)  # false offsets could make objects overlap
        return self._data[start : start + row.size]

    def read(self, row: Any, type: Any) -> dict[str, Any]:
        """Reads an object's fields, by the file's type tree or else by a release's built-in one.

        A player's files have no type trees, and may not have the layout of their version: Unity
        stamps its default resources with some earlier one, often a beta. So the trees of the
        nearest versions are tried until one ends where the object does, and failing that, until one
        gets as far as the code.
        """
        data = self._stored(row)
        if type.tree:
            return dict(self._reader(row, type, self.version, False)(data, 0)[0])
        versions = self._fitting.setdefault(type.class_id, [self.version])
        for is_cut in (False, True):
            for version in self._candidates(versions, type.class_id):
                self._budget.work(len(data) // 256)
                with suppress(ValueError, LookupError, struct.error):
                    fields, end = self._reader(row, type, version, is_cut)(data, 0)
                    if _holds_its_code(fields) if is_cut else 0 <= len(data) - end < 4:
                        versions.insert(0, versions.pop(versions.index(version)))
                        return dict(fields)
        raise ValueError("it does not have the fields of its version")

    def _candidates(self, versions: list[Version], class_id: int) -> Iterator[Version]:
        """Yields versions to try: the likeliest, then the nearest at which the class changed."""
        yield versions[0]
        if len(versions) == 1:
            changes = releases.changes(class_id)
            own = sum(each <= self.version for each in changes) - 1
            nearest = sorted(range(len(changes)), key=lambda at: abs(at - own - 0.25))
            count = _MOST_TREES if self.is_unfamiliar() else _MOST_FOR_A_RELEASE
            versions += [changes[at] for at in nearest[:count] if at != own]
        yield from versions[1:]

    def _reader(self, row: Any, type: Any, version: Version, is_cut: bool) -> type_trees.Read:
        if (key := (row.type, version, is_cut)) not in self._readers:
            fields = self._tree(type, version).m_Children
            names = [each.m_Name for each in fields]
            count = names.index(_LAST_FIELD) + 1 if is_cut and _LAST_FIELD in names else None
            root = type_trees.Node("", "", 0, fields[:count])
            self._readers[key] = type_trees.reader(root, self._budget)
        return self._readers[key]

    def _tree(self, type: Any, version: Version) -> type_trees.Node:
        if not type.tree:
            return releases.tree(type.class_id, version)
        self._budget.work(type.tree.count)
        rows = self._nodes.bare(type.tree.nodes, 0, type.tree.count)
        return type_trees.from_rows(rows, type.tree.names, releases.common_names())


def _holds_its_code(fields: dict[str, Any]) -> bool:
    """Whether a partial read of a shader looks right as far as the fields that hold its code."""
    if "m_ParsedForm" not in fields:
        return bool(fields["m_Name"] or fields.get("m_Script"))
    columns = (fields[key] for key in ("offsets", "compressedLengths", "decompressedLengths"))
    return all(len(each) == len(fields["platforms"]) > 0 for each in columns)


class ShaderObject:
    def __init__(self, file: SerializedFile, row: Any, type: Any) -> None:
        self.file = file
        self.read = partial(file.read, row, type)
        self.number: int = row.number
        self.is_compute = type.class_id == _COMPUTE_SHADER
