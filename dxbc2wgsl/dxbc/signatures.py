"""The input, output and patch constant signatures."""

from typing import Final

from dxbc2wgsl.datatypes import F32, I32, U32, SignatureElement
from dxbc2wgsl.diagnostics import MalformedError
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container import row_formats
from dxbc2wgsl.dxbc.container.chunks import Chunk
from dxbc2wgsl.dxbc.container.rows import Row

NO_REGISTER: Final = 0xFFFFFFFF
_REGISTERS: Final = 32
_COMPONENT_TYPES: Final = [0, U32, I32, F32]  # by D3D_REGISTER_COMPONENT_TYPE


def read_signature(chunk: Chunk) -> list[SignatureElement]:
    header = chunk.header(row_formats.SIGNATURE_HEADER)
    count = header.number("count")
    rows = chunk.rows(
        header, "elements_offset", row_formats.SIGNATURE_ELEMENT[chunk.tag], count, "the elements"
    )
    if count > limits.SIGNATURE_ELEMENTS:
        raise limits.exceeded("elements in a signature", limits.SIGNATURE_ELEMENTS, header.start)
    return [_element(chunk.name(row), row) for row in rows]


def _element(name: str, row: Row) -> SignatureElement:
    type = row.number("component_type")
    register, mask = row.number("register"), row.number("mask")
    if not 0 < type < len(_COMPONENT_TYPES):
        raise _impossible(name, row, "component_type", "component type")
    if register >= _REGISTERS and register != NO_REGISTER:
        raise _impossible(name, row, "register", "register")
    if not 1 <= mask <= 15:
        raise _impossible(name, row, "mask", "component mask")
    index, system_value = row.number("index"), row.number("system_value")
    element = SignatureElement(name, index, system_value, _COMPONENT_TYPES[type], register, mask)
    element.stream = row.number("stream")
    return element


def _impossible(name: str, row: Row, field: str, what: str) -> MalformedError:
    message = f"the signature gives {name!a} the impossible {what} {row.number(field)}"
    return MalformedError("bad-chunk", message, row.place(field))
