"""Writes a blob: tokens, and the chunks that hold what a Program says of names and signatures."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Final

from dxbc2wgsl import datatypes
from dxbc2wgsl.datatypes import DataType, Matrix, SignatureElement, Struct
from dxbc2wgsl.dxbc.container import row_formats
from dxbc2wgsl.dxbc.container.checksum import checksum
from dxbc2wgsl.dxbc.container.chunks import MAGIC
from dxbc2wgsl.dxbc.container.rows import RowFormat
from dxbc2wgsl.dxbc.instructions import GEOMETRY
from dxbc2wgsl.dxbc.listing.operands import pack
from dxbc2wgsl.dxbc.program import Program

Chunks = list[tuple[bytes, bytes]]  # each tag, and its payload

_COMPONENT_TYPES: Final = {datatypes.U32: 1, datatypes.I32: 2, datatypes.F32: 3}
# D3D_SHADER_VARIABLE_TYPE
_SCALARS: Final = {"bool": 1, "int": 2, "float": 3, "uint": 19, "interface": 37, "double": 39} | {
    name: 52 + at
    for at, name in enumerate("min8float min10float min16float min12int min16int min16uint".split())
}


def container(chunks: Chunks) -> bytes:
    parts = [tag + pack([len(payload)]) + payload for tag, payload in chunks]
    start = row_formats.CONTAINER_HEADER.size + 4 * len(parts)
    *offsets, size = accumulate(map(len, parts), initial=start)
    body = pack([1, size, len(parts), *offsets]) + b"".join(parts)
    return MAGIC + checksum(MAGIC + bytes(16) + body) + body


def chunks_of(program: Program, code: bytes) -> Chunks:
    """The chunks of a program's blob. The code chunk is last."""
    has_streams = program.stage == GEOMETRY and any(each.stream for each in program.outputs)
    signatures = {"ISGN": program.inputs, "OSG5" if has_streams else "OSGN": program.outputs}
    signatures |= {"PCSG": program.patch_constants} if program.patch_constants else {}
    chunks = [(b"RDEF", _reflection(program))] if program.resources or program.buffers else []
    chunks += [(tag.encode(), _signature(tag, each)) for tag, each in signatures.items()]
    chunks += [(b"IFCE", _classes(program.table_classes))] if program.table_classes else []
    header = pack([program.stage << 16 | program.major << 4 | program.minor, 2 + len(code) // 4])
    return [*chunks, (b"SHDR" if program.major == 4 else b"SHEX", header + code)]


def _row(format: RowFormat, **values: int) -> bytes:
    """Packs a row. Fields that are not given are 0, and those of size 0 are left out."""
    bits = 0
    for name, value in values.items():
        offset, size = format.fields[name]
        if size and value >> 8 * size:
            raise ValueError(f"{value} is too large for the {name} of a variable or a resource")
        bits |= value << 8 * offset if size else 0
    return bits.to_bytes(format.size, "little")


class _Payload:
    """A chunk whose header is written last, once all that it points to has a place."""

    def __init__(self, header_size: int) -> None:
        self._data = bytearray(header_size)
        self._places: dict[bytes, int] = {}

    def place(self, rows: Sequence[bytes]) -> int:
        data = b"".join(rows)
        if data not in self._places:
            self._places[data] = len(self._data)
            self._data += data + bytes(-len(data) % 4)
        return self._places[data]

    def name(self, text: str) -> int:
        return self.place([text.encode(), b"\0"])

    def finish(self, header: bytes) -> bytes:
        return header + self._data[len(header) :]


def _signature(tag: str, elements: list[SignatureElement]) -> bytes:
    format, header = row_formats.SIGNATURE_ELEMENT[tag], row_formats.SIGNATURE_HEADER
    payload = _Payload(header.size + format.size * len(elements))
    rows = [
        _row(
            format,
            stream=each.stream,
            name_offset=payload.name(each.name),
            index=each.index,
            system_value=each.system_value,
            component_type=_COMPONENT_TYPES[each.type],
            register=each.register,
            mask=each.mask,
            used_mask=each.mask if tag == "ISGN" else 15 & ~each.mask,  # an output's is inverted
        )
        for each in elements
    ]
    first = _row(header, count=len(elements), elements_offset=header.size)
    return payload.finish(first + b"".join(rows))


def _reflection(program: Program) -> bytes:
    model = 0x501 if program.has_ranges() else 0x500  # rows of shader model 4 cannot name a struct
    resource, variable = row_formats.RESOURCE[model], row_formats.VARIABLE[model]
    sizes = [row_formats.BUFFER, resource, variable, row_formats.TYPE[model], row_formats.FIELD]
    more = b"RD11" + pack([60, *(each.size for each in sizes), 0])
    payload = _Payload(row_formats.REFLECTION_HEADER.size + len(more))
    resources = [
        _row(
            resource,
            name_offset=payload.name(each.name),
            kind=each.kind,
            register=each.register,
            count=each.count,
            flags=each.channels - 1 << 2,
            space=each.space,
        )
        for each in program.resources
    ]
    buffers = []
    for buffer in program.buffers:
        variables = [
            _row(
                variable,
                name_offset=payload.name(each.name),
                offset=each.offset,
                size=each.size,
                type_offset=_type(each.type, payload),
            )
            for each in buffer.variables
        ]
        row = _row(
            row_formats.BUFFER,
            name_offset=payload.name(buffer.name),
            variable_count=len(variables),
            variables_offset=payload.place(variables),
            size=buffer.size,
            kind=buffer.kind,
        )
        buffers.append(row)
    header = _row(
        row_formats.REFLECTION_HEADER,
        buffer_count=len(buffers),
        buffers_offset=payload.place(buffers),
        resource_count=len(resources),
        resources_offset=payload.place(resources),
        model=model,
        creator_offset=payload.name("dxbc2wgsl"),
    )
    return payload.finish(header + more)


def _type(declared: DataType, payload: _Payload) -> int:
    """Writes the type, and returns its offset. `shape` is a D3D_SHADER_VARIABLE_CLASS."""
    type, count = datatypes.split_array(declared)
    values = {"elements": count, "name_offset": payload.name(type.alias) if type.alias else 0}
    if isinstance(type, Struct):
        fields = [
            _row(
                row_formats.FIELD,
                name_offset=payload.name(each.name),
                type_offset=_type(each.type, payload),
                offset=each.offset,
            )
            for each in type.members
        ]
        values |= {"shape": 5, "field_count": len(fields), "fields_offset": payload.place(fields)}
    else:
        scalar = type.name.rstrip("1234x")
        if scalar not in _SCALARS:
            raise ValueError(f"there is no type {type.name}")
        *_, rows, columns = 1, 1, *map(int, re.findall(r"\d", type.name[len(scalar) :]))
        shape = 3 - type.is_row_major if isinstance(type, Matrix) else int(type.name != scalar)
        values |= {"shape": shape, "scalar": _SCALARS[scalar], "rows": rows, "columns": columns}
    return payload.place([_row(row_formats.TYPE[0x500], **values)])


def _classes(by_table: dict[int, str]) -> bytes:
    """The IFCE chunk. One slot stands for all, since only each function table's class is read."""
    payload = _Payload(row_formats.INTERFACE_HEADER.size)
    classes = [_row(row_formats.CLASS, name_offset=payload.name(e)) for e in by_table.values()]
    slot = _row(
        row_formats.SLOT,
        span=1,
        count=len(classes),
        class_ids_offset=payload.place([pack([at])[:2] for at in range(len(classes))]),
        table_ids_offset=payload.place([pack(list(by_table))]),
    )
    header = _row(
        row_formats.INTERFACE_HEADER,
        class_count=len(classes),
        slot_row_count=1,
        slot_count=1,
        classes_offset=payload.place(classes),
        slots_offset=payload.place([slot]),
    )
    return payload.finish(header)
