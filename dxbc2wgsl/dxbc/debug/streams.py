"""The streams of a PDB file, and the records in a stream."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.dxbc.container.chunks import Chunk
from dxbc2wgsl.dxbc.container.field_names import (
    BLOCK_SIZE,
    DIRECTORY_MAP,
    DIRECTORY_SIZE,
    KIND,
    MAGIC,
    SIZE,
)
from dxbc2wgsl.dxbc.container.rows import Row, RowFormat, word
from dxbc2wgsl.dxbc.debug import row_formats

LONGEST_NAME: Final = 128  # the rest is cut off
_MAGIC: Final = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0"
_MOST_STREAMS: Final = 4096  # FXC writes about 16, and one for each included file
_ABSENT: Final = 1 << 31  # set in the size of a stream that the file does not have
_KIND_BYTES: Final = 2


class DamagedError(Exception):
    """The debug chunk contradicts itself, or is out of all proportion to its shader."""


class Streams:
    """Reads a PDB's streams by its directory, which has their count, sizes and lists of blocks."""

    def __init__(self, chunk: Chunk, most_bytes: int) -> None:
        """No stream that is read may have more than `most_bytes`."""
        self._chunk = chunk
        self._most_bytes = min(most_bytes, chunk.size)
        header = chunk.header(row_formats.SUPERBLOCK)
        self._block_size = header.number(BLOCK_SIZE)
        if header.raw(MAGIC) != _MAGIC or self._block_size not in (512, 1024, 2048, 4096):
            raise DamagedError
        listed = self._blocks(header.number(DIRECTORY_MAP), 1)
        self._directory = self._gather(listed, 0, header.number(DIRECTORY_SIZE))

    def read(self, stream: i64) -> bytes:
        directory = self._directory
        if len(directory) < 4:
            raise DamagedError
        count = word(directory, 0)
        blocks = 4 + 4 * count
        if not stream < count < _MOST_STREAMS or blocks > len(directory):
            raise DamagedError
        for earlier in range(stream):
            blocks += 4 * self._count_blocks(self._size_of(earlier))
        return self._gather(directory, blocks, self._size_of(stream))

    def _size_of(self, stream: i64) -> i64:
        size = word(self._directory, 4 + 4 * stream)
        if size & _ABSENT:
            return 0
        return size

    def _gather(self, block_list: bytes, start: i64, size: i64) -> bytes:
        count = self._count_blocks(size)
        if size > self._most_bytes or start + 4 * count > len(block_list):
            raise DamagedError
        parts: list[bytes] = []
        first: i64 = 0
        for at in range(count):  # neighbouring blocks, which most are, are copied together
            number = word(block_list, start + 4 * at)
            if at + 1 == count or word(block_list, start + 4 * at + 4) != number + 1:
                parts.append(self._blocks(number - (at - first), at + 1 - first))
                first = at + 1
        return b"".join(parts)[:size]

    def _count_blocks(self, size: i64) -> i64:
        return (size + self._block_size - 1) // self._block_size

    def _blocks(self, first: i64, count: i64) -> bytes:
        size = count * self._block_size
        start = self._chunk.span(first * self._block_size, size, "a block", 0)
        return self._chunk.blob[start : start + size]


@mypyc_attr(acyclic=True)
class Record:
    """A part of a stream, which is read from its start onwards. At first it is the whole stream."""

    def __init__(self, stream: bytes) -> None:
        self.stream = stream
        self.kind: i64 = 0
        self.at: i64 = 0
        self.end: i64 = len(stream)

    def open(self, start: i64) -> None:
        """Becomes the record that starts there. The next one starts at this one's `end`."""
        self.at, self.end = start, len(self.stream)
        header = self.take(row_formats.RECORD)
        end = self.at + header.number(SIZE) - _KIND_BYTES
        if not self.at <= end <= self.end:
            raise DamagedError
        self.kind, self.end = header.number(KIND), end

    def take(self, format: RowFormat) -> Row:
        self.at += format.size
        if self.at > self.end:
            raise DamagedError
        return Row(format, self.stream, self.at - format.size)

    def take_name(self) -> str:
        start = self.at
        while self.at < self.end and self.stream[self.at]:
            self.at += 1
        name = self.stream[start : min(self.at, start + LONGEST_NAME)]
        self.at += 1
        return name.decode("utf-8", "replace")
