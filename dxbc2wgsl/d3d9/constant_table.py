"""The CTAB comment, which says in which registers each of the HLSL's variables lies."""

import struct
from collections.abc import Iterator
from typing import Final

from librt.strings import read_u16_le, read_u32_le
from mypy_extensions import mypyc_attr

from dxbc2wgsl.datatypes import (
    F32,
    I32,
    SCALAR_NAMES,
    Array,
    DataType,
    Matrix,
    Member,
    Numeric,
    Struct,
    scalar_type,
    vector_of,
)
from dxbc2wgsl.diagnostics import MalformedError
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container.chunks import Chunk

ROW: Final = 16  # bytes. Each register is one row of a constant buffer
_FILES: Final = "bics"  # by D3DXREGISTER_SET
_BOOL: Final = scalar_type("bool")
# By D3DXPARAMETER_CLASS.
_ROW_MAJOR: Final = 2
_COLUMN_MAJOR: Final = 3
_OBJECT: Final = 4
_STRUCT: Final = 5
_SHAPES: Final = {11: "2d", 12: "2d", 13: "3d", 14: "cube"}  # by D3DXPARAMETER_TYPE
_MOST_ROWS: Final = 1 << 16

_matrices: Final[dict[int, Matrix]] = {}  # made once, since spelling their names is slow

Comments = dict[bytes, tuple[int, int]]


@mypyc_attr(acyclic=True)
class Constant:
    """One HLSL variable. Its scalar type is its register file's, so an `int` in `c#` is a float."""

    def __init__(self, name: str, file: str, register: int, rows: int, type: DataType) -> None:
        self.name = name
        self.file = file  # "c", "i", "b" or "s"
        self.register = register
        self.rows = rows  # its registers: fewer than its type needs if the last are unread
        self.type = type
        self.shape = ""  # of a sampler's texture, where the HLSL says
        self.image = b""  # the initial bytes of its registers, if the HLSL gives a default

    def default(self) -> tuple[float, ...]:
        """The default value's numbers, in the order of its registers and without padding."""
        code = "f" if self.file == "c" else "i"
        words = struct.unpack(f"<{len(self.image) // 4}{code}", self.image)
        if self.file == "b" or not any(words):
            return words
        places = sorted(words_of(self.type, self.rows))
        return tuple(words[each] for each in places if each < len(words))


def read_constants(blob: bytes, comments: Comments) -> list[Constant]:
    if b"CTAB" not in comments:
        return []
    start, end = comments[b"CTAB"]
    try:
        return _Reader(Chunk(blob, "CTAB", start, end - start)).constants()
    except (ValueError, LookupError):
        message = "the table of constants (CTAB) is damaged"
        raise MalformedError("bad-chunk", message, start) from None


def _matrix(scalar: int, rows: int, columns: int, is_row_major: bool) -> Matrix:
    key = scalar << 5 | rows - 1 << 3 | columns - 1 << 1 | is_row_major
    if key not in _matrices:
        _matrices[key] = Matrix(SCALAR_NAMES[scalar], rows, columns, is_row_major)
    return _matrices[key]


def rows_in(type: DataType) -> int:
    if isinstance(type, Array):
        return type.count * rows_in(type.element)
    if isinstance(type, Struct):
        return type.size // ROW
    assert isinstance(type, Numeric)
    return type.vectors


def words_of(type: DataType, rows: int, row: int = 0) -> Iterator[int]:
    """The word index of each number in a type, in HLSL's order. It stops soon after `rows`."""
    if isinstance(type, Array):
        stride = rows_in(type.element)
        for start in range(row, min(row + type.count * stride, rows), stride or 1):
            yield from words_of(type.element, rows, start)
    elif isinstance(type, Struct):
        for member in type.members:
            yield from words_of(member.type, rows, row + member.offset // ROW)
    elif isinstance(type, Matrix) and not type.is_row_major:
        yield from (4 * (row + x) + y for y in range(type.words) for x in range(type.vectors))
    elif isinstance(type, Numeric):
        yield from (4 * (row + y) + x for y in range(type.vectors) for x in range(type.words))


@mypyc_attr(acyclic=True)
class _Reader:
    def __init__(self, chunk: Chunk) -> None:
        self._chunk = chunk
        self._data = chunk.blob[chunk.start : chunk.start + chunk.size]
        self._entries = 0

    def constants(self) -> list[Constant]:
        count, table = self._word(12), self._word(16)
        return [self._constant(table + 20 * at) for at in range(count)]

    def _constant(self, at: int) -> Constant:
        name, file = self._name(at), _FILES[self._half(at + 4)]
        register, rows = self._half(at + 6), self._half(at + 8)
        type_at, default = self._word(at + 12), self._word(at + 16)
        type = self._type(type_at, file, 0)
        constant = Constant(name, file, register, min(rows, rows_in(type)), type)
        self._spend(constant.rows // 4)
        if file == "s":
            constant.shape = _SHAPES.get(self._half(type_at + 2), "")
        elif default:
            size = constant.rows * (4 if file == "b" else ROW)
            constant.image = self._data[default : default + size]
            if len(constant.image) < size:
                raise ValueError
        return constant

    def _word(self, at: int) -> int:
        return int(read_u32_le(self._data, at))

    def _half(self, at: int) -> int:
        return int(read_u16_le(self._data, at))

    def _name(self, at: int) -> str:
        """The name that a word points to, without the `$` of a parameter of the entry point."""
        chunk = self._chunk
        first = chunk.span(self._word(at), 1, "a name", chunk.start + at)
        return chunk.text(first).removeprefix("$")

    def _spend(self, entries: int) -> None:
        self._entries += entries
        if self._entries > limits.REFLECTION_ENTRIES:
            raise limits.exceeded(
                "reflection entries", limits.REFLECTION_ENTRIES, self._chunk.start
            )

    def _type(self, at: int, file: str, depth: int) -> DataType:
        self._spend(1)
        if depth > limits.TYPE_DEPTH:
            raise limits.exceeded("levels of structure", limits.TYPE_DEPTH, self._chunk.start)
        kind, rows, columns = self._half(at), self._half(at + 4), self._half(at + 6)
        elements, count, fields = self._half(at + 8), self._half(at + 10), self._word(at + 12)
        scalar = I32 if file == "i" else F32
        type: DataType
        if kind == _STRUCT:
            type = self._struct(fields, count, file, depth)
        elif kind == _OBJECT:
            type = _BOOL if file == "b" else vector_of(scalar, 1)
        elif not (1 <= rows <= 4 and 1 <= columns <= 4):
            raise ValueError
        elif file == "b":  # a boolean register holds only one value
            type, elements = _BOOL, max(elements, 1) * rows * columns
        elif kind in (_ROW_MAJOR, _COLUMN_MAJOR):
            type = _matrix(scalar, rows, columns, kind == _ROW_MAJOR)
        else:
            type = vector_of(scalar, columns)
        type = Array(type, elements) if elements > 1 else type
        if not 0 < rows_in(type) <= _MOST_ROWS:
            raise ValueError
        return type

    def _struct(self, at: int, count: int, file: str, depth: int) -> Struct:
        members, size = [], 0
        for field in range(at, at + 8 * count, 8):
            name, type = self._name(field), self._type(self._word(field + 4), file, depth + 1)
            members.append(Member(name, type, size))
            size += ROW * rows_in(members[-1].type)
        return Struct("struct", members, size)
