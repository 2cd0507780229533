"""A serialized file: a list of types and of objects, and then the objects' data."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any, Final

from UnityPy.helpers.Tpk import get_common_strings, get_typetree_node
from UnityPy.helpers.UnityVersion import UnityVersion

from dxbc2wgsl.engines.unity import layouts, type_trees
from dxbc2wgsl.engines.unity.fields import Rows
from dxbc2wgsl.files import refusals
from dxbc2wgsl.files.unpacking import Budget

_SHADER, _COMPUTE_SHADER, _PLAYER_SETTINGS = 48, 72, 129
_COLOR_SPACE: Final = "m_ActiveColorSpace"
_STRIPPED: Final = "0.0.0"
# A build can hide its version, and has been able to since this one. Its files then carry their own
# type trees, so the version decides only what the flags in a bundle's header mean.
_ANY_RECENT: Final = "2022.3.0f1"


def engine_version(text: str) -> Any:
    return UnityVersion.from_str(_ANY_RECENT if text == _STRIPPED else text)


@cache
def _layouts(format: int) -> tuple[Any, Rows, Rows]:
    nodes, objects = layouts.tree_node(format), layouts.listed_object(format)
    return layouts.listing(format), Rows(*nodes), Rows(*objects)


class SerializedFile:
    def __init__(self, data: bytes, budget: Budget) -> None:
        header = layouts.FILE_HEADER.parse(data)
        if header.format < layouts.OLDEST_FORMAT:
            raise refusals.other_version("a file of Unity 4 or older", "those of 5.3 to Unity 6")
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
        self._version = engine_version(self._listing.version)
        self._readers: dict[int, type_trees.Read] = {}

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
        listed = self._listed(_SHADER, _COMPUTE_SHADER)
        return [ShaderObject(self, row, type, self._version.major) for row, type in listed]

    def color_space(self) -> str:
        """From the player's settings, if this file holds them. Later fields are left unread."""
        for row, type in self._listed(_PLAYER_SETTINGS):
            fields = self._tree(type).m_Children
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
        """Bytes may be left over: the trees that UnityPy lends are slightly off for some betas."""
        if row.type not in self._readers:
            self._readers[row.type] = type_trees.reader(self._tree(type), self._budget)
        return dict(self._readers[row.type](self._stored(row), 0)[0])

    def _tree(self, type: Any) -> Any:
        if not type.tree:  # a player's files have none
            return get_typetree_node(type.class_id, self._version)
        self._budget.work(type.tree.count)
        rows = self._nodes.bare(type.tree.nodes, 0, type.tree.count)
        return type_trees.from_rows(rows, type.tree.names, get_common_strings())


class ShaderObject:
    def __init__(self, file: SerializedFile, row: Any, type: Any, year: int) -> None:
        self.read = partial(file.read, row, type)
        self.number: int = row.number
        self.year = year
        self.is_compute = type.class_id == _COMPUTE_SHADER
