"""The reflection chunk (RDEF) and the interface chunk (IFCE). `layouts.py` declares their rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.binary import Chunk, word
from dxbc2wgsl.dxbc.program import (
    BufferDefinition,
    Program,
    ResourceDefinition,
    Variable,
    VariableType,
)
from dxbc2wgsl.errors import MalformedError

if TYPE_CHECKING:
    from mypy_extensions import i64

_BUFFER_SIZE: Final = 24
_FIELD_SIZE: Final = 12
_NO_FIELDS: Final[list[Variable]] = []


def read_reflection(chunk: Chunk, program: Program) -> None:
    """Fills in `program.resources` and `program.buffers`."""
    reader = _ReflectionReader(chunk)
    program.resources = reader.resources()
    program.buffers = reader.buffers()


class _ReflectionReader:
    def __init__(self, chunk: Chunk) -> None:
        self.chunk = chunk
        self.blob = chunk.blob
        self.header = chunk.span(0, 28, "the header", chunk.start)
        version = word(self.blob, self.header + 16) & 0xFFFF
        self.has_type_names = version >= 0x500
        self.has_spaces = version >= 0x501
        self.entries: i64 = 0
        self.open_types: list[int] = []
        self.plain_types: dict[int, VariableType] = {}

    def count(self, entries: i64, pointer: i64) -> None:
        self.entries += entries
        if self.entries > limits.REFLECTION_ENTRIES:
            raise limits.exceeded("reflection entries", limits.REFLECTION_ENTRIES, pointer)

    def rows(self, count: i64, pointer: i64, row_size: i64, what: str) -> i64:
        first = self.chunk.table(pointer, count * row_size, what)
        self.count(count, pointer)
        return first

    def resources(self) -> list[ResourceDefinition]:
        blob = self.blob
        count = word(blob, self.header + 8)
        row_size: i64 = 40 if self.has_spaces else 32
        at = self.rows(count, self.header + 12, row_size, "the resources")
        resources: list[ResourceDefinition] = []
        for _ in range(count):
            resources.append(
                ResourceDefinition(
                    self.chunk.name(at),
                    word(blob, at + 4),
                    word(blob, at + 20),
                    word(blob, at + 24),
                    word(blob, at + 32) if self.has_spaces else 0,
                    word(blob, at + 28),
                )
            )
            at += row_size
        return resources

    def buffers(self) -> list[BufferDefinition]:
        blob = self.blob
        count = word(blob, self.header)
        at = self.rows(count, self.header + 4, _BUFFER_SIZE, "the constant buffers")
        buffers: list[BufferDefinition] = []
        for _ in range(count):
            buffers.append(
                BufferDefinition(
                    self.chunk.name(at),
                    word(blob, at + 20),
                    word(blob, at + 12),
                    self.variables(word(blob, at + 4), at + 8),
                )
            )
            at += _BUFFER_SIZE
        return buffers

    def variables(self, count: i64, pointer: i64) -> list[Variable]:
        blob = self.blob
        row_size: i64 = 40 if self.has_type_names else 24
        at = self.rows(count, pointer, row_size, "the variables")
        variables: list[Variable] = []
        for _ in range(count):
            name = self.chunk.name(at)
            variables.append(
                Variable(name, word(blob, at + 4), word(blob, at + 8), self.type(at + 16))
            )
            at += row_size
        return variables

    def type(self, pointer: i64) -> VariableType:
        """A structure is read again at each use, so that its fields count each time."""
        blob = self.blob
        at = self.chunk.table(pointer, 36 if self.has_type_names else 16, "a type")
        known = self.plain_types.get(at)
        if known is not None:
            return known
        classes, sides, counts = word(blob, at), word(blob, at + 4), word(blob, at + 8)
        named = self.has_type_names and word(blob, at + 32) != 0
        field_count = counts >> 16
        result = VariableType(
            self.chunk.name(at + 32) if named else "",
            classes & 0xFFFF,
            classes >> 16,
            sides & 0xFFFF,
            sides >> 16,
            counts & 0xFFFF,
            self.fields(field_count, at + 12) if field_count else _NO_FIELDS,
        )
        if not field_count:
            self.plain_types[at] = result
        return result

    def fields(self, count: i64, pointer: i64) -> list[Variable]:
        if pointer in self.open_types:
            raise MalformedError("bad-chunk", "a type in the RDEF chunk contains itself", pointer)
        if len(self.open_types) == limits.TYPE_DEPTH:
            raise limits.exceeded("levels of structure", limits.TYPE_DEPTH, pointer)
        at = self.rows(count, pointer, _FIELD_SIZE, "a structure's fields")
        self.open_types.append(pointer)
        fields: list[Variable] = []
        for _ in range(count):
            name = self.chunk.name(at)
            fields.append(Variable(name, word(self.blob, at + 8), 0, self.type(at + 4)))
            at += _FIELD_SIZE
        self.open_types.pop()
        return fields


def read_table_classes(chunk: Chunk) -> dict[int, str]:
    """The class that each function table belongs to."""
    blob = chunk.blob
    header = chunk.span(0, 28, "the header", chunk.start)
    class_count, slot_count = word(blob, header + 4), word(blob, header + 8)
    classes = chunk.table(header + 20, 12 * class_count, "the classes")
    slot = chunk.table(header + 24, 16 * slot_count, "the interface slots")

    names: dict[int, str] = {}
    entries: i64 = 0
    for _ in range(slot_count):
        count = word(blob, slot + 4)
        class_id = chunk.table(slot + 8, 2 * count, "a slot's classes")
        table_id = chunk.table(slot + 12, 4 * count, "a slot's function tables")
        entries += count + 1
        if entries > limits.REFLECTION_ENTRIES:
            raise limits.exceeded("reflection entries", limits.REFLECTION_ENTRIES, slot)
        for _ in range(count):
            number: i64 = blob[class_id] | blob[class_id + 1] << 8
            if number >= class_count:
                raise MalformedError("bad-chunk", f"the IFCE chunk has no class {number}", class_id)
            names[word(blob, table_id)] = chunk.name(classes + 12 * number)
            class_id += 2
            table_id += 4
        slot += 16
    return names
