"""The DXBC container: a header, then chunks that lie inside it and do not overlap."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.binary import Chunk, word
from dxbc2wgsl.dxbc.formats import not_a_container
from dxbc2wgsl.errors import MalformedError

if TYPE_CHECKING:
    from mypy_extensions import i64

MAGIC: Final = b"DXBC"
HEADER_SIZE: Final = 32
_VERSION_FIELD: Final = 20
_SIZE_FIELD: Final = 24
_COUNT_FIELD: Final = 28


def stated_size(blob: bytes) -> i64:
    """The container's length by its own header. Bytes after that are no part of it."""
    if not blob.startswith(MAGIC):
        raise not_a_container(blob)
    if len(blob) < HEADER_SIZE:
        raise MalformedError("truncated", "the file ends inside the container's header", len(blob))
    if word(blob, _VERSION_FIELD) != 1:
        raise MalformedError("bad-container", "the container's version is not 1", _VERSION_FIELD)
    size = word(blob, _SIZE_FIELD)
    if size > len(blob):
        raise MalformedError(
            "truncated", f"the header promises {size:,} bytes, and the file ends here", len(blob)
        )
    if size > limits.BLOB_BYTES:
        raise limits.exceeded("bytes in a blob", limits.BLOB_BYTES, _SIZE_FIELD)
    if size < HEADER_SIZE:
        raise MalformedError(
            "bad-container", f"a container cannot be {size} bytes long", _SIZE_FIELD
        )
    return size


def read_chunks(blob: bytes) -> list[Chunk]:
    size = stated_size(blob)
    count = word(blob, _COUNT_FIELD)
    table_end = HEADER_SIZE + 4 * count
    if table_end > size:
        raise MalformedError(
            "bad-container", f"a table of {count:,} chunks does not fit the container", _COUNT_FIELD
        )
    if count > limits.CHUNKS:
        raise limits.exceeded("chunks", limits.CHUNKS, _COUNT_FIELD)

    chunks: list[Chunk] = []
    pointer: i64 = HEADER_SIZE
    while pointer < table_end:
        at = word(blob, pointer)
        if at < table_end or at + 8 > size:
            raise MalformedError(
                "bad-container", f"a chunk is said to start at byte {at}, where none can", pointer
            )
        chunk = Chunk(blob, blob[at : at + 4].decode("latin-1"), at + 8, word(blob, at + 4))
        end = chunk.start + chunk.size
        if end > size:
            raise MalformedError(
                "bad-container", f"chunk {chunk.tag!a} runs past the container's end", at + 4
            )
        for other in chunks:
            if at < other.start + other.size and other.start - 8 < end:
                raise MalformedError(
                    "bad-container", f"chunks {other.tag!a} and {chunk.tag!a} overlap", at
                )
        chunks.append(chunk)
        pointer += 4
    return chunks
