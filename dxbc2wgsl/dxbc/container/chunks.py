"""The DXBC container: a header, then chunks that lie inside it and do not overlap."""

from __future__ import annotations

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.diagnostics import MalformedError
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container import row_formats
from dxbc2wgsl.dxbc.container.field_names import CHUNK_COUNT, NAME_OFFSET, SIZE, TAG, VERSION
from dxbc2wgsl.dxbc.container.identification import not_a_container
from dxbc2wgsl.dxbc.container.rows import Row, RowFormat, word

MAGIC: Final = b"DXBC"
HEADER: Final = row_formats.CONTAINER_HEADER
CHUNK_HEADER: Final = row_formats.CHUNK
_NAME_BYTES: Final = limits.NAME_BYTES


@mypyc_attr(acyclic=True)
class Chunk:
    """The payload of one chunk. The offsets stored in it count from `start`."""

    def __init__(self, blob: bytes, tag: str, start: i64, size: i64) -> None:
        self.blob = blob
        self.tag = tag
        self.start = start
        self.size = size

    def span(self, offset: i64, size: i64, what: str, blamed: i64) -> i64:
        """Where `size` bytes at `offset` lie in the blob. An error points at the byte `blamed`."""
        if offset + size > self.size:
            raise self._overrun(what, blamed)
        return self.start + offset

    def _overrun(self, what: str, blamed: i64) -> MalformedError:
        return MalformedError(
            "bad-chunk", f"{what} would run past the end of the {self.tag} chunk", blamed
        )

    def header(self, format: RowFormat, what: str = "the header") -> Row:
        return Row(format, self.blob, self.span(0, format.size, what, self.start))

    def follow(self, row: Row, field: i64, size: i64, what: str) -> i64:
        """Where the `size` bytes that a field points to lie in the blob."""
        if not size:
            return self.start
        offset = row.number(field)
        if offset + size > self.size:
            raise self._overrun(what, row.place(field))
        return self.start + offset

    def rows(self, row: Row, field: i64, format: RowFormat, count: i64, what: str) -> vec[Row]:
        """The table that a field points to."""
        first = self.follow(row, field, count * format.size, what)
        if count > limits.REFLECTION_ENTRIES:
            raise limits.exceeded("reflection entries", limits.REFLECTION_ENTRIES, first)
        rows = vec[Row](capacity=count)
        for at in range(count):
            rows = append(rows, Row(format, self.blob, first + at * format.size))
        return rows

    def name(self, row: Row) -> str:
        """The NUL-terminated text that a row's `name_offset` points to."""
        return self.text(self.follow(row, NAME_OFFSET, 1, "a name"))

    def text(self, first: i64) -> str:
        """The NUL-terminated text that starts at that byte of the blob."""
        blob, end = self.blob, first
        last = min(self.start + self.size - 1, first + _NAME_BYTES)
        while end < last and blob[end] != 0:
            end += 1
        if blob[end] == 0:
            return blob[first:end].decode("utf-8", "replace")
        if end == self.start + self.size - 1:
            raise MalformedError("bad-chunk", f"a name in the {self.tag} chunk has no end", first)
        raise limits.exceeded("bytes in a name", _NAME_BYTES, first)


def read_header(blob: bytes) -> Row:
    """Reads the header and checks the container's size. Bytes after that size are ignored."""
    if not blob.startswith(MAGIC):
        raise not_a_container(blob)
    if len(blob) < HEADER.size:
        raise MalformedError("truncated", "the file ends inside the container's header", len(blob))
    header = Row(HEADER, blob)
    if header.number(VERSION) != 1:
        raise _damaged("the container's version is not 1", header.place(VERSION))
    size = header.number(SIZE)
    if size > len(blob):
        raise MalformedError(
            "truncated", f"the header promises {size:,} bytes, and the file ends here", len(blob)
        )
    if size > limits.BLOB_BYTES:
        raise limits.exceeded("bytes in a blob", limits.BLOB_BYTES, header.place(SIZE))
    if size < HEADER.size:
        raise _damaged(f"a container cannot be {size} bytes long", header.place(SIZE))
    return header


def read_chunks(blob: bytes) -> list[Chunk]:
    header = read_header(blob)
    size, count = header.number(SIZE), header.number(CHUNK_COUNT)
    table_end = HEADER.size + 4 * count
    if table_end > size:
        problem = f"a table of {count:,} chunks does not fit the container"
        raise _damaged(problem, header.place(CHUNK_COUNT))
    if count > limits.CHUNKS:
        raise limits.exceeded("chunks", limits.CHUNKS, header.place(CHUNK_COUNT))

    chunks: list[Chunk] = []
    for pointer in range(HEADER.size, table_end, 4):
        at = word(blob, pointer)
        if at < table_end or at + CHUNK_HEADER.size > size:
            raise _damaged(f"a chunk is said to start at byte {at}, where none can", pointer)
        row = Row(CHUNK_HEADER, blob, at)
        tag = row.raw(TAG).decode("latin-1")
        chunk = Chunk(blob, tag, at + CHUNK_HEADER.size, row.number(SIZE))
        end = chunk.start + chunk.size
        if end > size:
            raise _damaged(f"chunk {tag!a} runs past the container's end", row.place(SIZE))
        for other in chunks:
            if at < other.start + other.size and other.start - CHUNK_HEADER.size < end:
                raise _damaged(f"chunks {other.tag!a} and {tag!a} overlap", at)
        chunks.append(chunk)
    return chunks


def _damaged(problem: str, offset: int) -> MalformedError:
    return MalformedError("bad-container", problem, offset)
