"""The table of file formats, with how to recognise each as a whole file or inside another."""

import io
import re
from collections.abc import Callable, Iterator
from typing import BinaryIO, Final, NamedTuple

from dxbc2wgsl.diagnostics import UnsupportedError
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container.identification import HEAD, OLD_EFFECT, XNA_EFFECT
from dxbc2wgsl.engines import bgfx, renderdoc
from dxbc2wgsl.engines.effects import files as effects
from dxbc2wgsl.engines.monogame import effects as monogame
from dxbc2wgsl.engines.monogame import xnb
from dxbc2wgsl.engines.programs import Entry
from dxbc2wgsl.engines.unity import files as unity
from dxbc2wgsl.engines.unity import headers as unity_headers
from dxbc2wgsl.engines.unreal import archive as unreal_archive
from dxbc2wgsl.engines.unreal import cache as unreal_cache
from dxbc2wgsl.engines.unreal import package as unreal_package
from dxbc2wgsl.files import archives, refusals, unpacking
from dxbc2wgsl.files.search import WINDOW
from dxbc2wgsl.files.sources import Place, read_at

_MOST_PIECES: Final = 200_000


class Opened(NamedTuple):
    """A file, or a piece of one that is read as if it were a file."""

    file: BinaryIO
    size: int
    place: Place
    budget: unpacking.Budget

    def data(self) -> bytes:
        if self.size > unpacking.FILE_BYTES:
            raise unpacking.too_large(unpacking.FILE_BYTES, "bytes")
        return read_at(self.file, 0, self.size)


class Format(NamedTuple):
    what: str
    read: Callable[[Opened], Iterator[Entry]] | None  # None for an archive, which holds any format
    recognises: Callable[[bytes, Opened], object]  # takes a file's first bytes
    compresses: bool = True  # if so, a search of the file's bytes may miss shaders
    # A pattern that finds the format inside another file. Each starts with literal bytes, which are
    # searched for ten times as fast as alternatives are.
    signature: bytes = b""
    # Takes the signature's offset, and returns the piece's start and end. The end is 0 if only
    # reading the piece finds it. It is None if the piece holds no other file, and may run to the
    # next piece of the same format.
    span: Callable[[BinaryIO, int], tuple[int, int | None]] = lambda file, at: (at, None)
    is_sure: bool = True  # the signature cannot occur by chance, so failures are reported


def _of_bytes(
    read: Callable[[bytes, unpacking.Budget], Iterator[Entry]],
) -> Callable[[Opened], Iterator[Entry]]:
    return lambda opened: read(opened.data(), opened.budget)


def _sized(skip: int, size_at: int) -> Callable[[BinaryIO, int], tuple[int, int]]:
    """Makes the `span` of a format whose header starts `skip` bytes before its signature, and holds
    the piece's size at the offset `size_at`.
    """

    def span(file: BinaryIO, at: int) -> tuple[int, int]:
        start = max(at - skip, 0)
        return start, start + int.from_bytes(read_at(file, start + size_at, 4), "little")

    return span


def _source_2(opened: Opened) -> Iterator[Entry]:
    raise UnsupportedError(
        "unsupported-compression",
        "this is a Source 2 shader file, whose code is packed with a dictionary that only the "
        f"engine has. Instead, {refusals.CAPTURE}",
    )


FORMATS: Final = [
    Format(
        monogame.WHAT,
        _of_bytes(monogame.read),
        lambda head, _: head.startswith(b"MGFX") and head[4:5] != b" ",
        False,
        rb"MGFX[\x04-\x1f]\x01",
    ),
    Format(
        monogame.WHAT_KNI,
        _of_bytes(monogame.read_kni),
        lambda head, _: head.startswith(b"KNIF") and head[5:6] == b"\0",
        False,
        rb"KNIF[\x0b-\x3f]\x00..[\x01-\x10]\x00",
    ),
    Format(
        xnb.WHAT,
        _of_bytes(xnb.read),
        lambda head, _: head.startswith(b"XNB") and b"\0" < head[4:5] < b"\t",
        True,
        rb"XNB[A-Za-z][\x03-\x05][\x00\x01\x40\x41\x80\x81\xc0\xc1]...[\x00-\x0f]",
        _sized(0, 6),
    ),
    Format(
        bgfx.WHAT,
        _of_bytes(bgfx.read),
        lambda head, _: bgfx.recognises(head),
        False,
        rb"SH[\x04-\x0b](?<=[VFC]...)",
        lambda file, at: (at - 1, None),
        False,
    ),
    Format(
        effects.WHAT,
        _of_bytes(effects.read),
        lambda head, _: head.startswith(b"DXBC") and effects.recognises(head),
        False,
        rb"FX10(?<=DXBC.{36})",
        _sized(36, 24),
    ),
    Format(
        effects.WHAT,
        _of_bytes(effects.read),
        lambda head, _: effects.recognises(head),
        False,
        rb"\x01\x20\xff\xfe",
        is_sure=False,
    ),
    Format(
        "an fx_2_0 effect",
        _of_bytes(xnb.read_old_effect),
        lambda head, _: head.startswith((OLD_EFFECT, XNA_EFFECT)),
        True,  # a search for DXBC finds none of its shaders
        re.escape(OLD_EFFECT),
        lambda file, at: (at, None if at else file.seek(0, io.SEEK_END)),
        False,
    ),
    Format(
        unreal_cache.WHAT,
        lambda opened: unreal_cache.read(opened.data(), opened.budget, opened.place.name),
        lambda head, _: unreal_cache.recognises(head),
        True,
        rb"BMSG..\x00\x00.\x00\x00\x00[FT]",
        is_sure=False,
    ),
    Format(
        unity_headers.WHAT,
        lambda opened: unity.read(opened.data(), opened.budget, opened.place),
        lambda head, _: head.startswith(unity_headers.BUNDLE_MAGICS),
        True,
        rb"Unity(?:FS|Web|Raw)\x00{4}[\x01-\x3f][0-9][.\w]{1,12}\x00[0-9]",
        unity_headers.bundle_span,
    ),
    Format(
        unity_headers.WHAT,
        lambda opened: unity.read(opened.data(), opened.budget, opened.place),
        lambda head, _: unity_headers.is_serialized(head),
    ),
    Format(
        renderdoc.WHAT,
        lambda opened: renderdoc.read(opened.file, opened.size, opened.budget),
        lambda head, _: head.startswith(renderdoc.MAGIC),
        True,
        rb"RDOC\x00{4}.\x01\x00\x00",
        lambda file, at: (at, 0),
    ),
    Format(
        "an archive",
        None,
        lambda head, _: head.startswith(b"PK\x03\x04"),
        True,
        rb"PK\x05\x06\x00{4}",
        archives.zip_span,
        False,
    ),
    Format(
        "an archive",
        None,
        lambda head, _: head.startswith(archives.GZIP),
        True,
        rb"\x1f\x8b\x08[\x00-\x1f]....[\x00\x02\x04][\x00-\x13\xff]",
        lambda file, at: (at, 0),
        False,
    ),
    Format(
        unreal_archive.WHAT,
        _of_bytes(unreal_archive.read),
        lambda _, opened: unreal_archive.recognises(opened.file, opened.place.name),
    ),
    Format(
        unreal_cache.WHAT,
        lambda opened: unreal_cache.refuse_later(opened.data(), opened.place.name),
        lambda head, opened: b"\0" in head and unreal_cache.NAME.search(opened.place.name),
    ),
    Format(
        unreal_package.WHAT,
        lambda opened: unreal_package.read(opened.file, opened.budget),
        lambda _, opened: unreal_package.recognises(opened.file, opened.size),
    ),
    Format(
        "a Source 2 shader file",
        _source_2,
        lambda head, opened: (
            re.match(rb"vcs2.\0\0\0", head, re.DOTALL)
            or re.search(r"_(pc|pcgl|vulkan)_\d\d_\w+\.vcs$", opened.place.name)
        ),
    ),
]
_SIGNED: Final = [(re.compile(e.signature, re.DOTALL), e) for e in FORMATS if e.signature]
_COMPRESSING: Final = [each for each in _SIGNED if each[1].compresses]
_PLAIN: Final = [each for each in _SIGNED if not each[1].compresses]
_CODE: Final = re.compile(b"DXBC")


class Piece(NamedTuple):
    format: Format
    start: int
    end: int  # an upper bound
    is_opaque: bool  # its reader reads all that is inside it, so pieces there are skipped
    is_open: bool = False  # its end is the file's position once its reader has finished


def pieces(opened: Opened) -> list[Piece]:
    """Lists where each format starts, in order. A piece may lie in another, or be a false match."""
    file, size = opened.file, opened.size
    head = read_at(file, 0, HEAD)
    first = next((each for each in FORMATS if each.recognises(head, opened)), None)
    spans: dict[int, tuple[Format, int | None]] = {}  # by their start
    if first:
        start, end = (0, size) if head.startswith(b"PK") else first.span(file, 0)
        spans[0] = first, end
    # Most bundles and content files are one piece, and need no search.
    if not (first and first.read and spans[0][1] == size):
        for format, at in _signatures(opened):
            start, end = format.span(file, at)
            if start > 0 or (start == 0 and format.read is None and first in (None, format)):
                spans[start] = format, end
    found, following = [], dict.fromkeys(FORMATS, size)
    for start in sorted(spans, reverse=True):
        format, end = spans[start]
        if end is None:
            stop = min(following[format], start + limits.BLOB_BYTES if start else size)
        else:
            stop = end if start < end <= size else size
        found.append(Piece(format, start, stop, end is not None, end == 0))
        following[format] = start
    return found[::-1]


def _signatures(opened: Opened) -> Iterator[tuple[Format, int]]:
    """Yields the format and the offset of each signature in the file.

    A format that compresses nothing is looked for only in a window that holds DXBC's magic, and in
    the window before that.
    """
    count, waiting = 0, None
    for start in range(0, opened.size, WINDOW):
        before = min(start, HEAD)  # some signatures look behind them
        window = (
            start - before,
            before,
            read_at(opened.file, start - before, before + WINDOW + HEAD),
        )
        searches = [(window, _COMPRESSING)]
        if _CODE.search(window[2]):
            searches += [(each, _PLAIN) for each in (waiting, window) if each]
        waiting = window if len(searches) == 1 else None
        for (base, first, data), patterns in searches:
            for pattern, format in patterns:
                for match in pattern.finditer(data, first):
                    if match.start() < first + WINDOW:
                        opened.budget.work(16)
                        if (count := count + 1) > _MOST_PIECES:
                            raise unpacking.too_large(_MOST_PIECES, "files within a file")
                        yield format, base + match.start()


def open_file(file: BinaryIO, place: Place, budget: unpacking.Budget | None = None) -> Opened:
    size = file.seek(0, io.SEEK_END)
    return Opened(file, size, place, budget or unpacking.Budget(size))
