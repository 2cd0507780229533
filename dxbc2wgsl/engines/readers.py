"""Reads each piece of a file with its format's reader, and takes archives and C headers apart."""

import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO, Final, NamedTuple, cast

from dxbc2wgsl.diagnostics import Error, MalformedError
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container.chunks import MAGIC
from dxbc2wgsl.dxbc.container.identification import HEAD, OLD_EFFECT
from dxbc2wgsl.dxbc.limits import Work, unmetered
from dxbc2wgsl.engines import bgfx, formats
from dxbc2wgsl.engines.admission import Admission
from dxbc2wgsl.engines.effects import files as effects
from dxbc2wgsl.engines.formats import Opened, Piece
from dxbc2wgsl.engines.programs import EmbeddedProgram, Entry, Unreadable, loose
from dxbc2wgsl.files import archives, c_headers, refusals, unpacking
from dxbc2wgsl.files.embedded import EmbeddedShader, Labelled
from dxbc2wgsl.files.search import search
from dxbc2wgsl.files.sources import Place, Slice, read_at

_FOREIGN: Final = ("other-platform", "dxil")
# The magic of a bgfx file, of an effect and of an fx_4 effect's chunk, as their tools spell it in a
# C array. The patterns are separate because one that starts with literal text is searched for far
# faster.
_ENGINE_ARRAYS: Final = [
    re.compile(rb"0x53,\s*+0x48,\s*+0x[01]"),
    re.compile(rb"1,\s*+(?:9|32),\s*+255,\s*+254,"),
    re.compile(rb"0x(?:01,\s*+0x09,\s*+0x[fF]{2},|(?i:feff0901))"),
    re.compile(rb"70,\s*+88,\s*+49,\s*+48,"),
]


class Reader(NamedTuple):
    what: str
    entries: Iterator[Entry]
    compresses: bool  # if so, a search of the file's bytes may miss shaders
    is_whole: bool = False  # the format starts at the file's first byte, and is not embedded


def choose(file: BinaryIO, place: Place, budget: unpacking.Budget | None = None) -> Reader | None:
    """Returns the file's reader, or None if the file can only be searched for blobs."""
    opened = formats.open_file(file, place, budget)
    pieces = formats.pieces(opened)
    if not pieces:
        is_text = b"\0" not in read_at(file, 0, HEAD) and opened.size <= limits.HEADER_BYTES
        text = opened.data() if is_text else b""
        if any(pattern.search(text) for pattern in _ENGINE_ARRAYS):
            return Reader("a C header", _admitted(_in_header(text, opened), opened), False)
        return None
    found = _admitted(_in_pieces(opened, pieces), opened)
    if pieces[0].start:
        if (first := next(found, None)) is None:
            return None
        found = itertools.chain([first], found)
    compresses = any(each.format.compresses for each in pieces)
    return Reader(pieces[0].format.what, found, compresses, not pieces[0].start)


def _admitted(found: Iterator[Entry], opened: Opened) -> Iterator[Entry]:
    try:
        yield from map(Admission(opened.budget).admit, found)
    except Error as error:
        yield Unreadable("", error)


def _in_pieces(opened: Opened, pieces: list[Piece]) -> Iterator[Entry]:
    """Reads each piece. An entry with no name is named after its piece's offset, as in `at64`."""
    resume = damaged_until = 0
    for format, start, end, is_opaque, is_open in pieces:
        if start < resume:
            continue
        file, label = cast(BinaryIO, Slice(opened.file, start, end)), f"at{start}" if start else ""
        if start and not is_open:
            opened.budget.spend(end - start, end - start)  # false pieces could overlap
        try:
            for entry in (format.read or _in_archive)(opened._replace(file=file, size=end - start)):
                if not start or isinstance(entry, EmbeddedProgram) or _is_told(entry.error, format):
                    yield entry if entry.name or entry.member else replace(entry, name=label)
            resume = start + file.tell() if is_open else end if is_opaque else resume
        except Error as error:
            if error.code == "limit-exceeded":
                raise
            # Pieces inside a damaged one are still tried, but their errors are not reported.
            if not start or (start >= damaged_until and _is_told(error, format)):
                yield Unreadable(label, error)
                damaged_until = end if is_opaque and not is_open else 0
        if opened.budget.is_spent():
            return


def _is_told(error: Error, format: formats.Format) -> bool:
    """Whether to report the error of a piece that is embedded in a larger file.

    Shaders for other platforms are not reported, since a portable executable holds those too.
    """
    is_damage = error.code in ("bad-engine-file", "engine-version")
    return format.is_sure if is_damage else error.code not in (*_FOREIGN, "not-a-shader")


def may_compress(file: BinaryIO, place: Place) -> bool:
    return any(each.format.compresses for each in formats.pieces(formats.open_file(file, place)))


def entries(file: BinaryIO, reader: Reader | None, work: Work = unmetered) -> Iterator[Entry]:
    """What the reader gives, and then any shader that only a search of the bytes finds."""
    if reader is None:
        yield from (each for found in search(file, work) for each in _loose(*found))
        return
    known: set[int] = set()  # hashes of blobs, which Python computes only once for each
    is_empty, is_refused = True, False
    for entry in reader.entries:
        is_empty = False
        yield entry
        if isinstance(entry, EmbeddedProgram):
            known.update(hash(each.blob) for each in entry.stages.values())
        elif not (entry.name or entry.member):
            is_refused = True
    for label, shader in () if is_refused else search_beside(file, reader, work):
        if isinstance(shader, EmbeddedShader) and hash(shader.blob) not in known:
            for entry in _loose(label, shader):
                # DXIL beside an engine's DXBC is the same shader for another backend.
                if is_empty or isinstance(entry, EmbeddedProgram):
                    is_empty = False
                    yield entry
    if is_empty:
        yield Unreadable("", without_shaders(reader))


def _loose(label: str, found: EmbeddedShader | Error) -> list[Entry]:
    if isinstance(found, Error):
        return [Unreadable(label, found)]
    return [loose(name, found) for name in (label, *found.aliases)]


def search_beside(file: BinaryIO, reader: Reader, work: Work = unmetered) -> Iterator[Labelled]:
    """Searches the bytes of a file that also has a reader.

    Compressed shaders look damaged to a search, so its errors and warnings are dropped if the
    format compresses.
    """
    for label, found in search(file, work, takes_old=not reader.is_whole):
        if isinstance(found, EmbeddedShader):
            yield label, replace(found, warnings=()) if reader.compresses else found
        elif not reader.compresses and found.code != "not-a-shader":
            yield label, found


def without_shaders(reader: Reader) -> Error:
    return MalformedError("not-a-shader", f"this is {reader.what} with no shader in it", 0)


def _in_archive(opened: Opened) -> Iterator[Entry]:
    file, size, outer, budget = opened
    if outer.depth == unpacking.NESTING:
        raise unpacking.too_large(unpacking.NESTING, "levels of archives within archives")
    for name, unpack in archives.members(file, size, budget):
        is_refused = False
        try:
            with unpack() as member:
                inner = name or outer.name.removesuffix(".gz")
                place = outer._replace(name=inner, depth=outer.depth + 1)
                for entry in entries(member, choose(member, place, budget), budget.work):
                    if isinstance(entry, EmbeddedProgram) or entry.error.code != "not-a-shader":
                        is_refused = _is_over_limit(entry)
                        yield _within(name, entry)
        except Error as error:
            is_refused = True
            yield Unreadable("", error, name)
        if budget.is_spent():
            if not is_refused:  # `entries` drops a search's errors, so raise the limit's error here
                budget.work(0)
            return


def _is_over_limit(entry: Entry) -> bool:
    return isinstance(entry, Unreadable) and entry.error.code == "limit-exceeded"


def _in_header(source: bytes, opened: Opened) -> Iterator[Entry]:
    """Reads the bgfx shaders and the effects in a C header's arrays.

    bgfx writes an array for each backend. Its Direct3D 9 shaders are used only if nothing else is
    found.
    """
    budget, is_foreign, found = opened.budget, False, False
    old: list[Entry] = []
    for name, content in c_headers.arrays(source.decode(errors="replace"), budget.work):
        if isinstance(content, Error):
            yield Unreadable("", content, name)
        elif (
            bgfx.recognises(content[:HEAD])
            or effects.recognises(content[:HEAD])
            or content.startswith(OLD_EFFECT)
        ):
            file = io.BytesIO(content)
            for entry in entries(file, choose(file, Place(name, depth=1), budget), budget.work):
                if isinstance(entry, Unreadable) and entry.error.code in _FOREIGN:
                    is_foreign = True
                elif bgfx.recognises(content[:HEAD]) and MAGIC not in content:
                    old.append(_within(name, entry))
                else:
                    found = True
                    yield _within(name, entry)
            if budget.is_spent():
                return
    yield from () if found else old
    if is_foreign and not (found or old):
        raise refusals.other_platform("a C header of bgfx shaders")


def _within(member: str, entry: Entry) -> Entry:
    return replace(entry, member="#".join(filter(None, (member, entry.member))))
