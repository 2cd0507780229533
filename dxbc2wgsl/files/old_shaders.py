"""Finds Direct3D 9's shaders, which have no container. Only decoding one says where it ends."""

import re
from collections.abc import Iterator
from typing import BinaryIO, Final

from dxbc2wgsl.d3d9.tokens import decode
from dxbc2wgsl.diagnostics import Error, MalformedError
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container.identification import is_old_shader
from dxbc2wgsl.dxbc.limits import Work
from dxbc2wgsl.files.sources import read_at

_FIRST_READ: Final = 1 << 14
_END: Final = b"\xff\xff\0\0"


def at_start(file: BinaryIO, size: int, work: Work) -> bytes | None:
    """Returns the shader at the start of a file, or None.

    Other files may start like a shader by chance, so damage is an error only if the file also has a
    compiler's comment or a final end token.
    """
    head = read_at(file, 0, 12)
    try:
        return shader_at(file, 0, work) if is_old_shader(head) else None
    except MalformedError:
        if re.match(b"CTAB|DBUG|PRES", head[8:]) or read_at(file, max(size - 4, 0), 4) == _END:
            raise
        return None


def at_marks(file: BinaryIO, marks: Iterator[int], work: Work) -> Iterator[tuple[int, bytes]]:
    """Yields the offset and bytes of each shader that starts at a mark and not inside another."""
    resume = 0
    for offset in marks:
        if offset >= resume and is_old_shader(read_at(file, offset, 4)):
            try:
                blob = shader_at(file, offset, work)
            except MalformedError:
                continue
            resume = offset + len(blob)
            yield offset, blob


def shader_at(file: BinaryIO, offset: int, work: Work) -> bytes:
    size = _FIRST_READ
    while True:
        data = read_at(file, offset, size)
        try:
            shader = decode(data)
        except Error as error:
            work((error.offset or 0) // 16)
            if error.code != "truncated" or len(data) < size or size >= limits.BLOB_BYTES:
                raise
            size *= 8
        else:
            work(len(shader.statements))
            return data[: shader.end + len(_END)]
