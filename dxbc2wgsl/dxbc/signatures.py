"""The input, output and patch constant signatures. `layouts.py` declares their rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.binary import Chunk, word
from dxbc2wgsl.dxbc.program import SignatureElement
from dxbc2wgsl.errors import MalformedError

if TYPE_CHECKING:
    from mypy_extensions import i64

NO_REGISTER: Final = 0xFFFFFFFF
_REGISTERS: Final = 32


def read_signature(chunk: Chunk, has_stream: bool, has_precision: bool) -> list[SignatureElement]:
    blob = chunk.blob
    header = chunk.span(0, 8, "the header", chunk.start)
    count = word(blob, header)
    stream_size: i64 = 4 if has_stream else 0
    row_size: i64 = stream_size + (28 if has_precision else 24)
    row = chunk.table(header + 4, count * row_size, "the elements")
    if count > limits.SIGNATURE_ELEMENTS:
        raise limits.exceeded("elements in a signature", limits.SIGNATURE_ELEMENTS, header)

    elements: list[SignatureElement] = []
    for _ in range(count):
        at = row + stream_size
        element = SignatureElement(
            chunk.name(at),
            word(blob, at + 4),
            word(blob, at + 8),
            word(blob, at + 12),
            word(blob, at + 16),
            blob[at + 20],
            blob[at + 21] & 15,
            word(blob, row) if has_stream else 0,
            word(blob, at + 24) if has_precision else 0,
        )
        if not 1 <= element.component_type <= 3:
            raise _impossible(element, f"component type {element.component_type}", at + 12)
        if element.register >= _REGISTERS and element.register != NO_REGISTER:
            raise _impossible(element, f"register {element.register}", at + 16)
        if not 1 <= element.mask <= 15:
            raise _impossible(element, f"component mask {element.mask}", at + 20)
        elements.append(element)
        row += row_size
    return elements


def _impossible(element: SignatureElement, what: str, offset: int) -> MalformedError:
    return MalformedError(
        "bad-chunk", f"the signature gives {element.name!a} the impossible {what}", offset
    )
