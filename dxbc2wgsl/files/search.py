"""Finds the blobs that lie uncompressed in any file, as arrays in a C header, or as listings.

A binary file takes linear time, with one window of it in memory.
"""

import io
import itertools
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import sha256
from typing import BinaryIO, Final, NamedTuple

from dxbc2wgsl.diagnostics import Error, MalformedError, ShaderWarning
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container import identification
from dxbc2wgsl.dxbc.container.chunks import CHUNK_HEADER, HEADER, MAGIC, read_chunks
from dxbc2wgsl.dxbc.container.field_names import CHUNK_COUNT, SIZE, TAG
from dxbc2wgsl.dxbc.container.identification import HEAD
from dxbc2wgsl.dxbc.container.rows import Row, word
from dxbc2wgsl.dxbc.limits import Work, unmetered
from dxbc2wgsl.files import c_headers
from dxbc2wgsl.files.embedded import EmbeddedShader, Labelled
from dxbc2wgsl.files.sources import read_at

WINDOW = 1 << 20

# A filter that rejects most chance occurrences of the magic without a step in Python. It asks for
# version 1, a chunk count from 1 to 65,535, and a first chunk that starts before 16 MiB.
_CANDIDATE = re.compile(rb"DXBC(?=.{16}\x01\0\0\0.{4}(?!\0\0)..\0\0...\0)", re.DOTALL)
# The last byte of a Direct3D 9 version token, and the start of a comment.
_OLD_CANDIDATE = re.compile(rb"\xff\xfe\xff..(?:CTAB|DBUG|PRES)", re.DOTALL)
_HEADER_BYTES = HEADER.size + 4
_PROGRAMS = {b"SHDR", b"SHEX", b"DXIL"}
_WHOLE = _PROGRAMS | {b"LIBF"}  # what is inside any other container is searched too
_CONTROL: Final = re.compile("[\x01-\x08]")
_MODEL: Final = re.compile(r"_[1-5]_[0-4xX](?<=[sS]_._.)")  # as in ps_5_0


def search(file: BinaryIO, work: Work = unmetered, takes_old: bool = True) -> Iterator[Labelled]:
    """Yields each distinct blob under its array's name or its number, then at most one error.

    Direct3D 9 shaders are looked for only if `takes_old`, and in a binary file only if it has no
    DXBC.
    """
    found = _labelled(file, work, takes_old)
    first, second = next(found), next(found, None)
    if second is None:
        yield ("", first[1]) if first[0] == "0" else first
    else:
        yield from (first, second)
        yield from found


def _labelled(file: BinaryIO, work: Work, takes_old: bool) -> Iterator[Labelled]:
    labels: set[str] = set()
    try:
        for index, shader in enumerate(_distinct(_in_file(file, work, takes_old))):
            label = shader.name or str(index)
            while label in labels:
                label = f"{label}.{index}"
            labels.add(label)
            yield label, shader
    except Error as error:
        yield "", error


def _distinct(shaders: Iterable[EmbeddedShader]) -> Iterator[EmbeddedShader]:
    """Drops repeated blobs, keeping their names as aliases and their warnings on a kept shader.

    Named shaders are held back to the end, to collect their aliases. An unnamed one is held only
    until the next, since an archive may have more of them than fit in memory.
    """
    seen: set[bytes] = set()
    held: dict[bytes, _Held] = {}
    failure = None
    try:
        for shader in shaders:
            digest = sha256(shader.blob).digest()
            if digest not in seen:
                seen.add(digest)
                if not shader.name:
                    yield from (each.merged() for each in held.values())
                    held.clear()
                held[digest] = _Held(shader)
            if digest in held and shader.name:
                held[digest].names[shader.name] = None
            (held.get(digest) or next(reversed(held.values()))).warnings += shader.warnings
    except Error as error:
        failure = error
    yield from (each.merged() for each in held.values())
    if failure is not None:
        raise failure


class _Held:
    def __init__(self, shader: EmbeddedShader) -> None:
        self.shader = shader
        self.names = {shader.name: None}  # a set that keeps its order
        self.warnings: list[ShaderWarning] = []

    def merged(self) -> EmbeddedShader:
        return replace(self.shader, aliases=tuple(self.names)[1:], warnings=tuple(self.warnings))


def _in_file(file: BinaryIO, work: Work, takes_old: bool) -> Iterator[EmbeddedShader]:
    size = file.seek(0, os.SEEK_END)
    found = False
    for shader in _in_binary(file, size, "", work, takes_old):
        found = True
        yield shader
    if not found and size <= limits.HEADER_BYTES:
        source = read_at(file, 0, size)
        text = source.decode(json.detect_encoding(source), "replace")
        # Only text is worth a slow search, and a header from `fxc /Fh` has a listing too.
        for find in () if _CONTROL.search(text, 0, 4096) else (_in_source, _in_listings):
            for shader in () if found else find(text, work):
                found = True
                yield shader
    if not found:
        raise identification.without_shaders(read_at(file, 0, HEAD), size)


def _in_listings(text: str, work: Work) -> Iterator[EmbeddedShader]:
    if not _MODEL.search(text):
        return
    from dxbc2wgsl.dxbc.listing.assembler import assemble, find_listings

    failure: Error | None = None
    work(len(text) // 64)
    for listing in find_listings(text):
        try:
            blob, lines, warnings = assemble(listing, work)
            yield EmbeddedShader(blob, "", -1, warnings=tuple(warnings), lines=lines)
        except MalformedError as error:
            failure = failure or error
    if failure is not None:
        raise failure


def _in_source(text: str, work: Work) -> Iterator[EmbeddedShader]:
    failure: Error | None = None
    for name, content in c_headers.arrays(text, work):
        if isinstance(content, Error):
            failure = failure or content
            continue
        if MAGIC not in content and not identification.is_old_shader(content):
            continue
        try:
            yield from _in_binary(io.BytesIO(content), len(content), name, work, True)
        except Error as error:
            message = f"in the array {name!a}: {error.message}"
            failure = failure or type(error)(error.code, message, error.offset)
    if failure is not None:
        raise failure


def _in_binary(
    file: BinaryIO, size: int, name: str, work: Work, takes_old: bool
) -> Iterator[EmbeddedShader]:
    """Yields a binary file's shaders. Raises if it looks like a shader file but is unreadable."""
    head = read_at(file, 0, HEAD)
    wrapper = identification.wrapper_name(head)
    last: EmbeddedShader | None = None
    damaged: int | None = None  # where the first container is that cannot be read
    for mark in _with_remnants(file, scan(file, size, work)):
        if mark.is_shader():
            if last is not None:
                yield last
            last = EmbeddedShader(read_at(file, mark.offset, mark.size), name, mark.offset)
        elif mark.tags is None and damaged is None and (wrapper or mark.is_credible):
            damaged = mark.offset

    if last is not None:
        warnings = () if damaged is None or wrapper else (_unread(damaged, name),)
        yield replace(last, warnings=warnings)
    if wrapper is not None and damaged is not None:
        raise MalformedError(
            "bad-container", f"this is {wrapper}, cut short or damaged here", damaged
        )
    if last is not None:
        return
    if wrapper is None and head.startswith(MAGIC):
        if size > limits.BLOB_BYTES:
            raise limits.exceeded("bytes in a blob", limits.BLOB_BYTES, 0)
        raise identification.without_code(
            [chunk.tag for chunk in read_chunks(read_at(file, 0, size))]
        )
    if takes_old and damaged is None:
        yield from _old_shaders(file, size, name, work)
    if damaged is not None and identification.foreign(head) is None:
        message = "the only shader in this file is cut short, damaged or compressed"
        raise MalformedError("bad-container", message, damaged)


def _old_shaders(file: BinaryIO, size: int, name: str, work: Work) -> Iterator[EmbeddedShader]:
    """Yields Direct3D 9 shaders. Past offset 0, only those that open with a compiler's comment."""
    marks = (
        start + match.start() - 3
        for start in range(0, size, WINDOW)
        for match in _OLD_CANDIDATE.finditer(read_at(file, start, WINDOW + 8))
        if start + match.start() > 3
    )
    first, starts = next(marks, None), identification.is_old_shader(read_at(file, 0, 4))
    if starts or first is not None:
        from dxbc2wgsl.files import old_shaders

        if blob := old_shaders.at_start(file, size, work):
            yield EmbeddedShader(blob, name, 0)
        later = itertools.chain([] if first is None else [first], marks)
        for offset, blob in old_shaders.at_marks(file, later, work):
            yield EmbeddedShader(blob, name, offset)


def _unread(offset: int, name: str) -> ShaderWarning:
    holder = f"the array {name!a}" if name else "the file"
    message = f"another shader starts at byte {offset:,} of {holder}, but is cut short or damaged"
    return ShaderWarning("unread-shader", f"{message}, so it was left out")


class Mark(NamedTuple):
    """A container's header. `tags` is None if the chunks that it promises are not there."""

    offset: int
    size: int
    tags: list[bytes] | None
    is_credible: bool  # its first chunk follows its table, as compilers write it

    def is_shader(self) -> bool:
        return self.tags is not None and not _PROGRAMS.isdisjoint(self.tags)


def scan(file: BinaryIO, file_size: int, work: Work = unmetered) -> Iterator[Mark]:
    resume = 0
    for start in range(0, file_size, WINDOW):
        # The overlap completes exactly those headers that begin in this window.
        window = read_at(file, start, WINDOW + _HEADER_BYTES - 1)
        for match in _CANDIDATE.finditer(window):
            offset = start + match.start()
            header = Row(HEADER, window, match.start())
            size, first = header.number(SIZE), word(window, match.start() + HEADER.size)
            count = header.number(CHUNK_COUNT)
            work(6 + 2 * min(count, limits.CHUNKS))
            if offset + size <= resume:
                continue
            # A container that starts inside a shader and ends outside it shows that the shader was
            # cut short.
            room = min(file_size - offset, limits.BLOB_BYTES) if offset >= resume else 0
            tags = None
            if first + CHUNK_HEADER.size <= size <= room:
                tags = _chunk_tags(file, offset, size, count)
            if tags is not None and not _WHOLE.isdisjoint(tags):
                resume = offset + size
            yield Mark(offset, size, tags, first == HEADER.size + 4 * count)


def _with_remnants(file: BinaryIO, marks: Iterable[Mark]) -> Iterator[Mark]:
    """Adds a mark where the magic follows a shader, with a header too short or wrong to scan."""
    remnant = None
    for mark in marks:
        if remnant and (mark.offset != remnant.offset or mark.tags is None):
            yield remnant
        yield mark
        remnant = None
        if mark.is_shader():
            end = mark.offset + mark.size
            after = read_at(file, end, len(MAGIC))
            if len(after) > 1 and MAGIC.startswith(after):
                remnant = Mark(end, 0, None, True)
    if remnant:
        yield remnant


def _chunk_tags(file: BinaryIO, offset: int, size: int, count: int) -> list[bytes] | None:
    """Returns a container's chunk tags, or None at the first impossible entry of its table.

    A later container's magic is such an entry, so no byte is read for two tables.
    """
    table_end = HEADER.size + 4 * count
    if count > limits.CHUNKS or table_end > size:
        return None
    tags = []
    for pointer in range(offset + HEADER.size, offset + table_end, 4):
        at = int.from_bytes(read_at(file, pointer, 4), "little")
        if not table_end <= at <= size - CHUNK_HEADER.size:
            return None
        header = read_at(file, offset + at, CHUNK_HEADER.size)
        if len(header) < CHUNK_HEADER.size:  # the file has shrunk
            return None
        row = Row(CHUNK_HEADER, header)
        if at + CHUNK_HEADER.size + row.number(SIZE) > size:
            return None
        tags.append(row.raw(TAG))
    return tags
