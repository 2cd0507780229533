"""Takes shaders out of the files that hold them.

Effects, MonoGame and bgfx files, and archives all store a container whole, so one search serves
every version of every one of them.
"""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from typing import BinaryIO

from dxbc2wgsl import deferred
from dxbc2wgsl.containers import identification, limits
from dxbc2wgsl.containers.container import MAGIC, read_chunks
from dxbc2wgsl.containers.scanning import Mark, read_at, scan
from dxbc2wgsl.errors import Error, MalformedError

_HEAD = 64


@dataclass(frozen=True, slots=True)
class EmbeddedShader:
    """`name` is that of the C array which held it, or empty. `offset` counts bytes from the start
    of that array, or else of the file."""

    blob: bytes = field(repr=False)
    name: str
    offset: int


def extract(
    source: bytes | bytearray | memoryview | str | os.PathLike[str],
) -> Iterator[EmbeddedShader]:
    """Yields each distinct shader in a file, given as its contents or its path.

    The file may be a bare blob, a C header, an effect, or anything else that stores containers
    uncompressed. DXIL is yielded too, for `translate` to refuse. Raises an `Error` that says what
    the file is if it holds no shader, or, after the sound ones, if one is damaged.
    """
    with _open(source) as file:
        seen: set[bytes] = set()
        for shader in _in_file(file):
            digest = sha256(shader.blob).digest()
            if digest not in seen:
                seen.add(digest)
                yield shader


def _open(source: bytes | bytearray | memoryview | str | os.PathLike[str]) -> BinaryIO:
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(source)
    file = open(os.fspath(source), "rb")  # noqa: SIM115 - the caller closes it
    if file.seekable():
        return file
    with file:  # a pipe
        return io.BytesIO(file.read())


def _in_file(file: BinaryIO) -> Iterator[EmbeddedShader]:
    size = file.seek(0, os.SEEK_END)
    found = False
    for shader in _in_binary(file, size, ""):
        found = True
        yield shader
    if not found and size <= limits.HEADER_BYTES:
        for shader in _in_source(read_at(file, 0, size)):
            found = True
            yield shader
    if not found:
        raise identification.without_shaders(read_at(file, 0, _HEAD), size)


def _in_source(source: bytes) -> Iterator[EmbeddedShader]:
    failure = None
    for name, content in deferred.headers.arrays(source):
        try:
            yield from _in_binary(io.BytesIO(content), len(content), name)
        except Error as error:
            message = f"in the array {name!a}: {error.message}"
            failure = failure or type(error)(error.code, message, error.offset)
    if failure is not None:
        raise failure


def _in_binary(file: BinaryIO, size: int, name: str) -> Iterator[EmbeddedShader]:
    """Raises for a file whose first bytes promise shaders that it does not deliver."""
    found = False
    damaged: Mark | None = None
    for mark in scan(file, size):
        if mark.is_shader():
            found = True
            yield EmbeddedShader(read_at(file, mark.offset, mark.size), name, mark.offset)
        elif mark.tags is None and damaged is None:
            damaged = mark

    head = read_at(file, 0, _HEAD)
    wrapper = identification.wrapper_name(head)
    # In an archive, a header with no container behind it may be any data, and is passed over.
    if wrapper is not None and damaged is not None:
        raise MalformedError(
            "bad-container", f"this is {wrapper}, cut short or damaged here", damaged.offset
        )
    if found:
        return
    if wrapper is None and head.startswith(MAGIC):
        if size > limits.BLOB_BYTES:
            raise limits.exceeded("bytes in a blob", limits.BLOB_BYTES, 0)
        raise identification.without_code(
            [chunk.tag for chunk in read_chunks(read_at(file, 0, size))]
        )
    old_model = identification.old_model(head, read_at(file, max(size - 4, 0), 4))
    if old_model is not None:
        raise old_model
