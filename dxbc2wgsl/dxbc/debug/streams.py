"""The streams of a PDB file, and the records in a stream."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from dxbc2wgsl.dxbc.container.chunks import Chunk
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
    """The directory has the count of the streams, the size of each, and the blocks of each."""

    def __init__(self, chunk: Chunk, most_bytes: int) -> None:
        """No stream that is read may have more than `most_bytes`."""
        self._chunk = chunk
        self._most_bytes = min(most_bytes, chunk.size)
        header = chunk.header(row_formats.SUPERBLOCK)
        self._block_size: int = header.number("block_size")
        if header.raw("magic") != _MAGIC or self._block_size not in (512, 1024, 2048, 4096):
            raise DamagedError
        listed = self._block(header.number("directory_map"))
        self._directory = self._gather(listed, 0, header.number("directory_size"))

    def read(self, stream: int) -> bytes:
        directory = self._directory
        count: int = word(directory, 0) if len(directory) >= 4 else 0
        blocks = 4 + 4 * count
        if not stream < count < _MOST_STREAMS or blocks > len(directory):
            raise DamagedError
        for earlier in range(stream):
            blocks += 4 * self._count_blocks(self._size_of(earlier))
        return self._gather(directory, blocks, self._size_of(stream))

    def _size_of(self, stream: int) -> int:
        size: int = word(self._directory, 4 + 4 * stream)
        return 0 if size & _ABSENT else size

    def _gather(self, block_list: bytes, start: int, size: int) -> bytes:
        end = start + 4 * self._count_blocks(size)
        if size > self._most_bytes or end > len(block_list):
            raise DamagedError
        return b"".join([self._block(word(block_list, at)) for at in range(start, end, 4)])[:size]

    def _count_blocks(self, size: int) -> int:
        return -(-size // self._block_size)

    def _block(self, number: int) -> bytes:
        start: int = self._chunk.span(number * self._block_size, self._block_size, "a block", 0)
        return self._chunk.blob[start : start + self._block_size]


class Record:
    """A part of a stream, which is read from its start onwards."""

    def __init__(self, stream: bytes, kind: i64, start: i64, end: i64) -> None:
        self.stream = stream
        self.kind = kind
        self.at = start
        self.end = end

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


def whole(stream: bytes) -> Record:
    return Record(stream, 0, 0, len(stream))


def records(stream: bytes, start: i64) -> list[Record]:
    found: list[Record] = []
    rest = Record(stream, 0, start, len(stream))
    while rest.at < rest.end:
        header = rest.take(row_formats.RECORD)
        end = rest.at + header.number("size") - _KIND_BYTES
        if not rest.at <= end <= rest.end:
            raise DamagedError
        found.append(Record(stream, header.number("kind"), rest.at, end))
        rest.at = end
    return found
