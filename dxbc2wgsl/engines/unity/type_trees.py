"""Reads an object by its type tree, which says what fields it has.

UnityPy does this in native code, which trusts the file: one damaged name aborts the process, and a
false count takes seconds and gigabytes.
"""

import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Final, NamedTuple

from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.files.unpacking import Budget

# Takes the data and an offset, and gives a value and the offset after it.
Read = Callable[[bytes, int], tuple[Any, int]]

_NUMBERS: Final = {
    name: code
    for code, names in {
        "?": "bool",
        "b": "SInt8",
        "B": "UInt8,char",
        "h": "SInt16,short",
        "H": "UInt16,unsigned short",
        "i": "SInt32,int",
        "I": "UInt32,unsigned int,Type*",
        "q": "SInt64,long long",
        "Q": "UInt64,unsigned long long,FileSize",
        "f": "float",
        "d": "double",
    }.items()
    for name in names.split(",")
}
_ALIGNS: Final = 0x4000  # the flag of a field that is padded to a whole word
_IS_COMMON: Final = 1 << 31  # in the offset of a name that the engine knows, and no file stores
_VALUES_IN_A_STEP: Final = 4
_COUNT: Final = struct.Struct("<I").unpack_from


class Node(NamedTuple):
    """A node of a type tree, with the field names that Unity uses."""

    m_Type: str
    m_Name: str
    m_MetaFlag: int
    m_Children: list["Node"]


def from_rows(rows: Iterable[Any], names: bytes, common: Mapping[int, str]) -> Node:
    """Builds a tree from a file's nodes, which are listed depth first, each with its level."""

    def name(offset: int) -> str:
        if offset & _IS_COMMON:
            return common.get(offset - _IS_COMMON, "")
        return names[offset : names.index(0, offset, offset + limits.NAME_BYTES)].decode()

    path = [Node("", "", 0, [])]
    for row in rows:
        node = Node(name(row.type), name(row.name), row.flags, [])
        path[row.level].m_Children.append(node)
        path[row.level + 1 :] = [node]
    return path[0].m_Children[0]


def reader(node: Node, budget: Budget, depth: int = 0) -> Read:
    """Makes the function that reads a value of this type.

    Structs become dicts, pairs tuples, arrays of bytes `bytes`, and other arrays sequences.
    """
    if depth > limits.TYPE_DEPTH:
        raise ValueError("its type tree is nested too deeply")
    budget.work(2)
    flags, children = node.m_MetaFlag, node.m_Children
    if node.m_Type in _NUMBERS:
        read = _number(_NUMBERS[node.m_Type])
    elif node.m_Type == "string":
        read, flags = _string, _ALIGNS
    elif node.m_Type == "TypelessData":
        read = _bytes
    elif not children:
        raise ValueError("its type tree has a field of no size")
    elif children[0].m_Type == "Array":
        _, element = children[0].m_Children
        flags |= children[0].m_MetaFlag | element.m_MetaFlag
        return _array(element, 3 if flags & _ALIGNS else 0, budget, depth + 1)
    else:
        read = _struct([(each.m_Name, reader(each, budget, depth + 1)) for each in children])
        read = _pair(read) if node.m_Type == "pair" else read
    return _aligned(read) if flags & _ALIGNS else read


def _aligned(inner: Read) -> Read:
    def read(data: bytes, at: int) -> tuple[Any, int]:
        value, at = inner(data, at)
        return value, at + (-at & 3)

    return read


def _number(code: str) -> Read:
    number = struct.Struct(f"<{code}")
    unpack, size = number.unpack_from, number.size
    return lambda data, at: (unpack(data, at)[0], at + size)


def _bytes(data: bytes, at: int) -> tuple[bytes, int]:
    end = at + 4 + _COUNT(data, at)[0]
    if end > len(data):
        raise ValueError("a field runs past the end of the object")
    return data[at + 4 : end], end


def _string(data: bytes, at: int) -> tuple[str, int]:
    text, end = _bytes(data, at)
    return text.decode("utf-8", "replace"), end


def _struct(fields: list[tuple[str, Read]]) -> Read:
    def read(data: bytes, at: int) -> tuple[Any, int]:
        values = {}
        for name, field in fields:
            values[name], at = field(data, at)
        return values, at

    return read


def _pair(inner: Read) -> Read:
    def read(data: bytes, at: int) -> tuple[Any, int]:
        values, at = inner(data, at)
        return (values["first"], values["second"]), at

    return read


def _array(element: Node, padding: int, budget: Budget, depth: int) -> Read:
    if _NUMBERS.get(element.m_Type) == "B":
        return _aligned(_bytes) if padding else _bytes
    is_number = element.m_Type in _NUMBERS  # numbers are padded only after the last one
    each = _number(_NUMBERS[element.m_Type]) if is_number else reader(element, budget, depth)
    values, record = _values_in(element), _record(element)
    least = _leaves_in(element)  # a lower bound on the bytes in an element
    names = [child.m_Name for child in element.m_Children]

    def read(data: bytes, at: int) -> tuple[Any, int]:
        [count] = _COUNT(data, at)
        at += 4
        items: list[Any] = []
        if count:
            if count * least > len(data) - at:
                raise ValueError("a list runs past the end of the object")
            budget.work(count * values // _VALUES_IN_A_STEP)
            if record and (end := at + count * record.size) <= len(data):
                return _Records(data[at:end], record, names), end
            for _ in range(count):
                item, at = each(data, at)
                items.append(item)
        return items, at + (-at & padding)

    return read


def _record(node: Node) -> struct.Struct | None:
    """The layout of a struct that has only numbers and fills whole words, or else None."""
    codes, size = [], 0
    for child in node.m_Children:
        if child.m_Type not in _NUMBERS:
            return None
        size += struct.calcsize(f"<{_NUMBERS[child.m_Type]}")
        padding = -size & 3 if child.m_MetaFlag & _ALIGNS else 0
        size += padding
        codes.append(_NUMBERS[child.m_Type] + "x" * padding)
    is_whole = size and size % 4 == 0 and node.m_Type != "pair"
    return struct.Struct("<" + "".join(codes)) if is_whole else None


class _Records(Sequence[Any]):
    """A list of structs of numbers, decoded on demand since a shader has many and few are used."""

    def __init__(self, data: bytes, record: struct.Struct, names: list[str]) -> None:
        self._data = data
        self._record = record
        self._names = names

    def __len__(self) -> int:
        return len(self._data) // self._record.size

    def __getitem__(self, index: Any) -> Any:
        numbers = self._record.unpack_from(self._data, range(len(self))[index] * self._record.size)
        return dict(zip(self._names, numbers, strict=True))


def _leaves_in(node: Node) -> int:
    return 1 if node.m_Type == "Array" else sum(map(_leaves_in, node.m_Children)) or 1


def _values_in(node: Node) -> int:
    """Counts the values in a node, taking its arrays to be empty."""
    return 1 + sum(_values_in(each) for each in node.m_Children if each.m_Type != "Array")
