"""Reading numbers and names out of a blob."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.errors import MalformedError

if TYPE_CHECKING:
    from mypy_extensions import i64


def word(data: bytes, at: i64) -> i64:
    """Compiled, this allocates nothing, which makes it several times as fast as `struct`."""
    first: i64 = data[at]
    second: i64 = data[at + 1]
    third: i64 = data[at + 2]
    fourth: i64 = data[at + 3]
    return first | second << 8 | third << 16 | fourth << 24


class Chunk:
    """The payload of one chunk. Offsets given to its methods count from `start`."""

    def __init__(self, blob: bytes, tag: str, start: i64, size: i64) -> None:
        self.blob = blob
        self.tag = tag
        self.start = start
        self.size = size

    def span(self, offset: i64, size: i64, what: str, pointer: i64) -> i64:
        """Where `size` bytes at `offset` lie in the blob. `pointer` is the byte to blame."""
        if offset + size > self.size:
            raise MalformedError(
                "bad-chunk", f"{what} would run past the end of the {self.tag} chunk", pointer
            )
        return self.start + offset

    def table(self, pointer: i64, size: i64, what: str) -> i64:
        """Follows the offset stored at byte `pointer` of the blob."""
        return self.span(word(self.blob, pointer) if size else 0, size, what, pointer)

    def name(self, pointer: i64) -> str:
        """Follows the offset stored at byte `pointer` of the blob to a NUL-terminated name."""
        blob = self.blob
        first = self.table(pointer, 1, "a name")
        end = first
        stop = self.start + self.size
        while blob[end] != 0:
            end += 1
            if end == stop:
                raise MalformedError(
                    "bad-chunk", f"a name in the {self.tag} chunk has no end", first
                )
            if end - first > limits.NAME_BYTES:
                raise limits.exceeded("bytes in a name", limits.NAME_BYTES, first)
        return blob[first:end].decode("utf-8", "replace")
