"""The types in a PDB file, as far as they name the parts of a variable."""

from bisect import bisect_right
from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container.field_names import (
    FIELDS,
    FIRST_INDEX,
    KIND,
    SIZE,
    SMALL,
    STRIDE,
    TYPE,
)
from dxbc2wgsl.dxbc.debug import row_formats
from dxbc2wgsl.dxbc.debug.streams import DamagedError, Record
from dxbc2wgsl.dxbc.debug.symbols import Variable

# The kinds of record and of field, under the names of Microsoft's cvinfo.h.
_LF_FIELDLIST: Final = 0x1203
_LF_BCLASS: Final = 0x1400
_LF_CLASS: Final = 0x1504
_LF_STRUCTURE: Final = 0x1505
_LF_ALIAS: Final = 0x150A
_LF_MEMBER: Final = 0x150D
_LF_STRIDED_ARRAY: Final = 0x1516
_LF_MODIFIER_EX: Final = 0x1518
_METHODS_AND_STATICS: Final = (0x150E, 0x150F, 0x1511)  # LF_STMEMBER, LF_METHOD and LF_ONEMETHOD
_LF_NUMERIC: Final = 0x8000
_LF_USHORT: Final = 0x8002
_LF_ULONG: Final = 0x8004

_MOST_MEMBERS: Final = 4096  # of all the types that local variables have


class _Member:
    def __init__(self, name: str, type: int, offset: int) -> None:
        self.name = name  # a base class has none
        self.type = type
        self.offset = offset


class Types:
    """A PDB's types. Each is parsed only when needed, since most belong to constant buffers."""

    def __init__(self, stream: bytes) -> None:
        self._stream = stream
        record = Record(stream)
        header = record.take(row_formats.TYPES_HEADER)
        self._first = header.number(FIRST_INDEX)
        self._starts = vec[i64]()  # of each type's record
        record.end = header.number(SIZE)
        while record.end < len(stream):
            self._starts = append(self._starts, record.end)
            record.open(record.end)
        self._members: dict[int, list[_Member]] = {}
        self._member_count = 0

    def path_to(self, variable: Variable, offset: int) -> list[str]:
        """The names from a variable down to the scalar, vector or matrix at that byte offset."""
        path, type = [variable.name], variable.type
        for _ in range(limits.TYPE_DEPTH):
            record = self._record(type)
            if record.kind == _LF_ALIAS or record.kind == _LF_MODIFIER_EX:
                type = record.take(row_formats.SYNONYM).number(TYPE)
            elif record.kind == _LF_STRIDED_ARRAY:
                array = record.take(row_formats.ARRAY)
                stride: int = array.number(STRIDE)
                if not (_take_number(record) and stride):  # with /Od, some arrays have no layout
                    break
                path.append(str(offset // stride))
                type, offset = array.number(TYPE), offset % stride
            elif record.kind == _LF_CLASS or record.kind == _LF_STRUCTURE:
                fields = record.take(row_formats.STRUCTURE).number(FIELDS)
                members = self._members_in(fields)
                after = bisect_right(members, offset, key=_offset_of)
                if not after:
                    break
                member = members[after - 1]
                type, offset = member.type, offset - member.offset
                if member.name:
                    path.append(member.name)
            else:
                break
        return path

    def _record(self, type: i64) -> Record:
        """A type's record, ready to be read. A scalar type gets a placeholder of kind 0."""
        record = Record(self._stream)
        if 0 <= type - self._first < len(self._starts):
            record.open(self._starts[type - self._first])
        return record

    def _members_in(self, field_list: int) -> list[_Member]:
        if field_list not in self._members:
            self._members[field_list] = sorted(self._read_members(field_list), key=_offset_of)
        return self._members[field_list]

    def _read_members(self, field_list: int) -> list[_Member]:
        """The members before the first field of an unknown kind. A forward declaration has none."""
        members: list[_Member] = []
        record = self._record(field_list)
        while record.kind == _LF_FIELDLIST and record.at + row_formats.FIELD.size <= record.end:
            start, field = record.at, record.take(row_formats.FIELD)
            kind: int = field.number(KIND)
            if kind in (_LF_MEMBER, _LF_BCLASS):
                offset = _take_number(record)
                name = record.take_name() if kind == _LF_MEMBER else ""
                members.append(_Member(name, field.number(TYPE), offset))
            elif kind in _METHODS_AND_STATICS:
                record.take_name()
            else:
                break
            record.at += start - record.at & 3
            self._member_count += 1
            if self._member_count > _MOST_MEMBERS:
                raise DamagedError
        return members


def _offset_of(member: _Member) -> int:
    return member.offset


def _take_number(record: Record) -> int:
    number: int = record.take(row_formats.NUMBER).number(SMALL)
    if number < _LF_NUMERIC:
        return number
    if number != _LF_USHORT and number != _LF_ULONG:
        raise DamagedError
    low: int = record.take(row_formats.NUMBER).number(SMALL)
    high: int = record.take(row_formats.NUMBER).number(SMALL) if number == _LF_ULONG else 0
    return high << 16 | low
