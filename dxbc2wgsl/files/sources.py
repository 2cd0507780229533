"""Opens whatever the caller gave as a file that can be read in any order."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO, NamedTuple, cast

from dxbc2wgsl.diagnostics import UnsupportedError
from dxbc2wgsl.dxbc import limits

Source = bytes | bytearray | memoryview | str | os.PathLike[str] | BinaryIO

_BLOCK = 1 << 20


class Place(NamedTuple):
    """What is known of a file besides its bytes."""

    name: str  # its path, or its name in an archive. Some formats are known by that
    unity_version: str = ""
    depth: int = 0  # how many archives it is nested in


def file_name(source: Source) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else ""


def read_at(file: BinaryIO, offset: int, size: int) -> bytes:
    file.seek(offset)
    return file.read(size)


@contextmanager
def opened(source: Source) -> Iterator[BinaryIO]:
    """Opens a source as a seekable file. A stream is read from its position, and left open."""
    with ExitStack() as stack:
        file: BinaryIO
        if isinstance(source, bytes | bytearray | memoryview):
            file = io.BytesIO(source)
        elif isinstance(source, str | os.PathLike):
            file = stack.enter_context(open(source, "rb"))
        else:
            file = source
        if not file.seekable() or file.tell():
            file = stack.enter_context(spooled(_blocks(file)))
        yield file


def _blocks(pipe: BinaryIO) -> Iterator[bytes]:
    size = 0
    while block := pipe.read(_BLOCK):
        if (size := size + len(block)) > limits.PIPE_BYTES:
            message = f"a pipe may bring {limits.PIPE_BYTES:,} bytes; save this input as a file"
            raise UnsupportedError("limit-exceeded", message)
        yield block


def spooled(blocks: Iterable[bytes]) -> BinaryIO:
    """Writes blocks to a temporary file, which the caller closes. A small one stays in memory."""
    from tempfile import SpooledTemporaryFile

    with ExitStack() as on_failure:
        file = on_failure.enter_context(SpooledTemporaryFile(16 * _BLOCK))
        for block in blocks:
            file.write(block)
        on_failure.pop_all()
    return cast(BinaryIO, file)


class Slice(io.BufferedIOBase):
    """A part of a file, as a file. Several may be read by turns."""

    def __init__(self, file: BinaryIO, start: int, end: int) -> None:
        self._file, self._start, self._size, self._at = file, start, end - start, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._at = max(offset + (0, self._at, self._size)[whence], 0)
        return self._at

    def read(self, size: int | None = -1) -> bytes:
        rest = self._size - self._at
        count = rest if size is None or size < 0 else min(size, rest)
        data = read_at(self._file, self._start + self._at, count) if count > 0 else b""
        self._at += len(data)
        return data
