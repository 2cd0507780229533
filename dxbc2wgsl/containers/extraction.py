"""Takes shaders out of the files that hold them: with an engine's reader, or else by a search."""

import os
from collections.abc import Iterator
from typing import BinaryIO, Final

from dxbc2wgsl import deferred
from dxbc2wgsl.containers import identification
from dxbc2wgsl.containers.container import MAGIC, read_chunks, read_header
from dxbc2wgsl.containers.embedded import EmbeddedShader as EmbeddedShader
from dxbc2wgsl.containers.embedded import Labelled
from dxbc2wgsl.containers.sources import Source, file_name, opened, read_at
from dxbc2wgsl.errors import Error

# Of a file that compresses nothing, these say only that its names could not be read.
_OF_NAMES: Final = ("bad-engine-file", "engine-version", "other-platform")
_LONE_BYTES: Final = 1 << 20  # a larger file is searched, which holds less of it in memory


def extract(source: Source) -> Iterator[EmbeddedShader]:
    """Yields each distinct blob in a file, given as its contents, its path or a binary stream.

    The file may be a bare blob, a C header, an engine's, an archive, or anything that stores
    containers uncompressed. DXIL is yielded too, for `translate` to refuse. Raises an `Error` that
    says what the file is if it holds no shader, or, after the sound ones, if one is unreadable.
    """
    seen: set[bytes] = set()
    failures = []
    with opened(source) as file:
        for _, shader in find_shaders(file, file_name(source)):
            if isinstance(shader, Error):
                failures.append(shader)
            elif (digest := deferred.hashlib.sha256(shader.blob).digest()) not in seen:
                seen.add(digest)
                yield shader
        if seen and failures and not deferred.readers.may_compress(file, file_name(source)):
            failures = [each for each in failures if each.code not in _OF_NAMES]
    if failures:
        raise failures[0]


def find_shaders(file: BinaryIO, name: str) -> Iterator[Labelled]:
    """Each blob once for each table that it has, and then what could not be read."""
    head = read_at(file, 0, identification.HEAD)
    is_bare = head.startswith(MAGIC) and identification.wrapper_name(head) is None
    if is_bare and (blob := _lone_shader(file)):
        return iter([("", EmbeddedShader(blob, "", 0))])
    if not is_bare and (reader := deferred.readers.choose(file, name)):
        return deferred.catalog.engine_shaders(file, reader)
    return deferred.searching.search(file)


def _lone_shader(file: BinaryIO) -> bytes | None:
    """Most files are one sound shader and nothing else, and need no search."""
    size = file.seek(0, os.SEEK_END)
    if size > _LONE_BYTES:
        return None
    blob = read_at(file, 0, size)
    try:
        has_code = any(chunk.tag in ("SHDR", "SHEX") for chunk in read_chunks(blob))
    except Error:
        return None
    is_alone = read_header(blob).number("size") == size and blob.find(MAGIC, 1) < 0
    return blob if has_code and is_alone else None
