"""Finds containers inside any file, in linear time and with one window of it in memory."""

import re
import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from dxbc2wgsl.dxbc import limits

WINDOW = 1 << 20

# The magic, a checksum, version 1, a size, a chunk count below 65,536 and not zero, and a first
# chunk that starts before 16 MiB. Most false marks fail here, without a step in Python.
_HEADER = re.compile(rb"DXBC(?=.{16}\x01\0\0\0(.{4}(?!\0\0)..\0\0...\0))", re.DOTALL)
_HEADER_BYTES = 36
_FIELDS = struct.Struct("<3I")
_CHUNK_HEADER = struct.Struct("<4sI")
_PROGRAMS = {b"SHDR", b"SHEX", b"DXIL"}
_WHOLE = _PROGRAMS | {b"LIBF"}  # what is inside any other container is searched too


class Mark(NamedTuple):
    """Something with a container's header. `tags` is None if the rest does not bear it out."""

    offset: int
    size: int
    tags: list[bytes] | None

    def is_shader(self) -> bool:
        return self.tags is not None and not _PROGRAMS.isdisjoint(self.tags)


def read_at(file: BinaryIO, offset: int, size: int) -> bytes:
    file.seek(offset)
    return file.read(size)


def scan(file: BinaryIO, file_size: int) -> Iterator[Mark]:
    resume = 0
    for start in range(0, file_size, WINDOW):
        if resume >= start + WINDOW:
            continue
        # The overlap completes exactly those headers that begin in this window.
        window = read_at(file, start, WINDOW + _HEADER_BYTES - 1)
        for match in _HEADER.finditer(window, max(resume - start, 0)):
            offset = start + match.start()
            if offset < resume:
                continue
            size, count, first = _FIELDS.unpack(match[1])
            tags = None
            if first + 8 <= size <= min(file_size - offset, limits.BLOB_BYTES):
                tags = _chunk_tags(file, offset, size, count)
            if tags is not None and not _WHOLE.isdisjoint(tags):
                resume = offset + size
            yield Mark(offset, size, tags)


def _chunk_tags(file: BinaryIO, offset: int, size: int, count: int) -> list[bytes] | None:
    """Stops at the first lie. No table can run through a later mark, which keeps scans linear."""
    table_end = 32 + 4 * count
    if count > limits.CHUNKS or table_end > size:
        return None
    tags = []
    for pointer in range(offset + 32, offset + table_end, 4):
        at = int.from_bytes(read_at(file, pointer, 4), "little")
        if not table_end <= at <= size - 8:
            return None
        header = read_at(file, offset + at, 8)
        if len(header) < 8:  # the file has shrunk
            return None
        tag, length = _CHUNK_HEADER.unpack(header)
        if at + 8 + length > size:
            return None
        tags.append(tag)
    return tags
