"""The input, output and patch constant signatures."""

from typing import Final

from mypy_extensions import i64

from dxbc2wgsl.datatypes import F32, I32, U32, SignatureElement
from dxbc2wgsl.diagnostics import MalformedError
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container import row_formats
from dxbc2wgsl.dxbc.container.chunks import Chunk
from dxbc2wgsl.dxbc.container.field_names import (
    COMPONENT_TYPE,
    COUNT,
    ELEMENTS_OFFSET,
    INDEX,
    MASK,
    REGISTER,
    STREAM,
    SYSTEM_VALUE,
)
from dxbc2wgsl.dxbc.container.rows import Row

NO_REGISTER: Final = 0xFFFFFFFF
_REGISTERS: Final = 32
_COMPONENT_TYPES: Final = [0, U32, I32, F32]  # by D3D_REGISTER_COMPONENT_TYPE


def read_signature(chunk: Chunk) -> list[SignatureElement]:
    header = chunk.header(row_formats.SIGNATURE_HEADER)
    count = header.number(COUNT)
    rows = chunk.rows(
        header, ELEMENTS_OFFSET, row_formats.SIGNATURE_ELEMENT[chunk.tag], count, "the elements"
    )
    if count > limits.SIGNATURE_ELEMENTS:
        raise limits.exceeded("elements in a signature", limits.SIGNATURE_ELEMENTS, header.start)
    return [_element(chunk.name(row), row) for row in rows]


def _element(name: str, row: Row) -> SignatureElement:
    type = row.number(COMPONENT_TYPE)
    register, mask = row.number(REGISTER), row.number(MASK)
    if not 0 < type < len(_COMPONENT_TYPES):
        raise _impossible(name, row, COMPONENT_TYPE, "component type")
    if register >= _REGISTERS and register != NO_REGISTER:
        raise _impossible(name, row, REGISTER, "register")
    if not 1 <= mask <= 15:
        raise _impossible(name, row, MASK, "component mask")
    index, system_value = row.number(INDEX), row.number(SYSTEM_VALUE)
    element = SignatureElement(name, index, system_value, _COMPONENT_TYPES[type], register, mask)
    element.stream = row.number(STREAM)
    return element


def _impossible(name: str, row: Row, field: i64, what: str) -> MalformedError:
    message = f"the signature gives {name!a} the impossible {what} {row.number(field)}"
    return MalformedError("bad-chunk", message, row.place(field))
