"""The reflection chunk (RDEF) and the interface chunk (IFCE)."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import Array, DataType, Matrix, Member, Struct, scalar_type, vector_type
from dxbc2wgsl.diagnostics import MalformedError
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container import row_formats
from dxbc2wgsl.dxbc.container.chunks import Chunk
from dxbc2wgsl.dxbc.container.field_names import (
    BUFFER_COUNT,
    BUFFERS_OFFSET,
    CLASS_COUNT,
    CLASS_IDS_OFFSET,
    CLASSES_OFFSET,
    COLUMNS,
    COUNT,
    ELEMENTS,
    FIELD_COUNT,
    FIELDS_OFFSET,
    FLAGS,
    KIND,
    MODEL,
    NAME_OFFSET,
    OFFSET,
    REGISTER,
    RESOURCE_COUNT,
    RESOURCES_OFFSET,
    ROWS,
    SCALAR,
    SHAPE,
    SIZE,
    SLOT_ROW_COUNT,
    SLOTS_OFFSET,
    SPACE,
    TABLE_IDS_OFFSET,
    TYPE_OFFSET,
    VARIABLE_COUNT,
    VARIABLES_OFFSET,
)
from dxbc2wgsl.dxbc.container.rows import Row, RowFormat, word
from dxbc2wgsl.dxbc.program import BufferDefinition, Program, ResourceDefinition

# D3D_SHADER_VARIABLE_CLASS
_VECTOR: Final = 1
_ROW_MAJOR: Final = 2
_COLUMN_MAJOR: Final = 3
_STRUCT: Final = 5
# By D3D_SHADER_VARIABLE_TYPE.
_SCALARS: Final = {1: "bool", 2: "int", 3: "float", 19: "uint", 37: "interface", 39: "double"}
_SCALARS.update(
    enumerate("min8float min10float min16float min12int min16int min16uint".split(), 52)
)

_ROWS_BY_MODEL: Final = {
    model: [row_formats.RESOURCE[model], row_formats.VARIABLE[model], row_formats.TYPE[model]]
    for model in row_formats.RESOURCE
}


def read_reflection(chunk: Chunk, program: Program) -> None:
    """Fills in `program.resources` and `program.buffers`."""
    reader = _ReflectionReader(chunk)
    header = reader.header
    for row in reader.table(
        header, RESOURCE_COUNT, RESOURCES_OFFSET, reader.resource_format, "the resources"
    ):
        program.resources.append(
            ResourceDefinition(
                chunk.name(row),
                row.number(KIND),
                row.number(REGISTER),
                row.number(COUNT),
                row.number(SPACE),
                (row.number(FLAGS) >> 2 & 3) + 1,
            )
        )
    for row in reader.table(
        header, BUFFER_COUNT, BUFFERS_OFFSET, row_formats.BUFFER, "the constant buffers"
    ):
        name, kind, size = chunk.name(row), row.number(KIND), row.number(SIZE)
        program.buffers.append(BufferDefinition(name, kind, size, reader.variables(row)))


@mypyc_attr(acyclic=True)
class _ReflectionReader:
    def __init__(self, chunk: Chunk) -> None:
        self.chunk = chunk
        self.header = chunk.header(row_formats.REFLECTION_HEADER)
        model = self.header.number(MODEL)
        formats = _ROWS_BY_MODEL[0x400 if model < 0x500 else min(model, 0x501)]
        self.resource_format, self.variable_format, self.type_format = formats
        self.entries: i64 = 0
        self.open_structs: list[int] = []
        self.plain_types: dict[int, DataType] = {}  # by offset

    def table(self, owner: Row, count: i64, field: i64, format: RowFormat, what: str) -> vec[Row]:
        """The rows whose count and offset are in those fields of the owner."""
        rows = self.chunk.rows(owner, field, format, owner.number(count), what)
        self.entries += len(rows)
        if self.entries > limits.REFLECTION_ENTRIES:
            raise limits.exceeded(
                "reflection entries", limits.REFLECTION_ENTRIES, owner.place(field)
            )
        return rows

    def variables(self, buffer: Row) -> list[Member]:
        return [
            Member(self.chunk.name(row), self.type(row), row.number(OFFSET), row.number(SIZE))
            for row in self.table(
                buffer, VARIABLE_COUNT, VARIABLES_OFFSET, self.variable_format, "the variables"
            )
        ]

    def type(self, owner: Row) -> DataType:
        """Reads the type that a row points to. Structs are never cached, so each use is counted."""
        at = self.chunk.follow(owner, TYPE_OFFSET, self.type_format.size, "a type")
        known = self.plain_types.get(at)
        if known is not None:
            return known
        row = Row(self.type_format, self.chunk.blob, at)
        alias = self.chunk.name(row) if row.number(NAME_OFFSET) else ""
        shape, scalar = row.number(SHAPE), _SCALARS.get(row.number(SCALAR))
        type: DataType
        if shape == _STRUCT or row.number(FIELD_COUNT):
            type = Struct(alias or "struct", self.fields(row))
        elif scalar is None:  # a texture or a sampler, which takes no room in a buffer
            type = Struct(alias or "object", [])
        elif shape in (_ROW_MAJOR, _COLUMN_MAJOR):
            type = Matrix(scalar, row.number(ROWS), row.number(COLUMNS), shape == _ROW_MAJOR)
        else:
            type = (
                vector_type(scalar, row.number(COLUMNS))
                if shape == _VECTOR
                else scalar_type(scalar)
            )
        type.alias = alias
        if row.number(ELEMENTS):
            type = Array(type, row.number(ELEMENTS))
        if not row.number(FIELD_COUNT):
            self.plain_types[at] = type
        return type

    def fields(self, struct: Row) -> list[Member]:
        pointer = struct.place(FIELDS_OFFSET)
        if pointer in self.open_structs:
            raise MalformedError("bad-chunk", "a type in the RDEF chunk contains itself", pointer)
        if len(self.open_structs) == limits.TYPE_DEPTH:
            raise limits.exceeded("levels of structure", limits.TYPE_DEPTH, pointer)
        self.open_structs.append(pointer)
        rows = self.table(
            struct, FIELD_COUNT, FIELDS_OFFSET, row_formats.FIELD, "a structure's fields"
        )
        fields = [Member(self.chunk.name(row), self.type(row), row.number(OFFSET)) for row in rows]
        self.open_structs.pop()
        return fields


def read_table_classes(chunk: Chunk) -> dict[int, str]:
    """The class that each function table belongs to."""
    blob = chunk.blob
    header = chunk.header(row_formats.INTERFACE_HEADER)
    class_count, slot_count = header.number(CLASS_COUNT), header.number(SLOT_ROW_COUNT)
    classes = chunk.rows(header, CLASSES_OFFSET, row_formats.CLASS, class_count, "the classes")
    names: dict[int, str] = {}
    entries = 0
    for slot in chunk.rows(
        header, SLOTS_OFFSET, row_formats.SLOT, slot_count, "the interface slots"
    ):
        count: int = slot.number(COUNT)
        class_ids = chunk.follow(slot, CLASS_IDS_OFFSET, 2 * count, "a slot's classes")
        table_ids = chunk.follow(slot, TABLE_IDS_OFFSET, 4 * count, "a slot's function tables")
        entries += count + 1
        if entries > limits.REFLECTION_ENTRIES:
            raise limits.exceeded("reflection entries", limits.REFLECTION_ENTRIES, slot.start)
        for index in range(count):
            at = class_ids + 2 * index
            number = int.from_bytes(blob[at : at + 2], "little")
            if number >= len(classes):
                raise MalformedError("bad-chunk", f"the IFCE chunk has no class {number}", at)
            names[word(blob, table_ids + 4 * index)] = chunk.name(classes[number])
    return names
