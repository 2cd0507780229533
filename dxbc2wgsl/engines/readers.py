"""Chooses the reader for a file, and takes archives and C headers apart for the readers."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import BinaryIO, Final, NamedTuple

from dxbc2wgsl.diagnostics import Error, MalformedError
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container.chunks import MAGIC
from dxbc2wgsl.dxbc.container.identification import HEAD
from dxbc2wgsl.dxbc.limits import Work, unmetered
from dxbc2wgsl.engines import bgfx
from dxbc2wgsl.engines.admission import Admission
from dxbc2wgsl.engines.effects import files as effects
from dxbc2wgsl.engines.monogame import effects as monogame
from dxbc2wgsl.engines.monogame import xnb
from dxbc2wgsl.engines.programs import EmbeddedProgram, Entry, Unreadable, loose
from dxbc2wgsl.engines.unity import files as unity
from dxbc2wgsl.engines.unity.project import Project, project_around
from dxbc2wgsl.engines.unreal import archive as unreal_archive
from dxbc2wgsl.engines.unreal import cache as unreal_cache
from dxbc2wgsl.engines.unreal import package as unreal_package
from dxbc2wgsl.files import archives, c_headers, refusals, unpacking
from dxbc2wgsl.files.embedded import EmbeddedShader, Labelled
from dxbc2wgsl.files.search import search
from dxbc2wgsl.files.sources import read_at

_FOREIGN: Final = ("other-platform", "dxil")
_BY_HEAD: Final = (monogame, xnb, bgfx, effects, unreal_cache)
_PLAIN: Final = (monogame, bgfx, effects)
# The magic of a bgfx file, of an fx_5_0 effect and of an fx_4 one's chunk, as their tools write C.
# They are apart because a pattern that starts with plain text is searched for far faster.
_ENGINE_ARRAYS: Final = [
    re.compile(rb"0x53,\s*+0x48,\s*+0x[01]"),
    re.compile(rb"1,\s*+32,\s*+255,\s*+254,"),
    re.compile(rb"70,\s*+88,\s*+49,\s*+48,"),
]


class Reader(NamedTuple):
    what: str
    read: Callable[[], Iterator[Entry]]
    compresses: bool  # so a search of the file's bytes may miss shaders
    budget: unpacking.Budget

    def entries(self) -> Iterator[Entry]:
        try:
            yield from map(Admission(self.budget).admit, self.read())
        except Error as error:
            yield Unreadable("", error)


def choose(
    file: BinaryIO, name: str, budget: unpacking.Budget | None = None, depth: int = 0
) -> Reader | None:
    size = file.seek(0, io.SEEK_END)
    head = read_at(file, 0, HEAD)
    if head.startswith(MAGIC) and not effects.recognises(head):  # as most files do
        return None
    budget = budget or unpacking.Budget(size)

    def whole(read: Callable[[bytes, unpacking.Budget], Iterator[Entry]]) -> Iterator[Entry]:
        if size > unpacking.FILE_BYTES:
            raise unpacking.too_large(unpacking.FILE_BYTES, "bytes")
        return read(read_at(file, 0, size), budget)

    for module in _BY_HEAD:
        if module.recognises(head):
            return Reader(module.WHAT, partial(whole, module.read), module not in _PLAIN, budget)
    if unity.recognises(head):
        in_project = partial(unity.read, project=Project() if depth else project_around(name))
        return Reader(unity.WHAT, partial(whole, in_project), True, budget)
    if archives.recognises(head):
        read = partial(_in_archive, file, size, name, budget, depth)
        return Reader("an archive", read, True, budget)
    if unreal_archive.recognises(file, name):
        return Reader(unreal_archive.WHAT, partial(whole, unreal_archive.read), True, budget)
    if unreal_package.recognises(file, size):
        return Reader(unreal_package.WHAT, partial(unreal_package.read, file, budget), True, budget)
    text = read_at(file, 0, size) if b"\0" not in head and size <= limits.HEADER_BYTES else b""
    if any(pattern.search(text) for pattern in _ENGINE_ARRAYS):
        return Reader("a C header", partial(whole, _in_header), False, budget)
    return None


def may_compress(file: BinaryIO, name: str) -> bool:
    reader = choose(file, name)
    return reader is not None and reader.compresses


def entries(file: BinaryIO, reader: Reader | None, work: Work = unmetered) -> Iterator[Entry]:
    """What the reader gives, and then any shader that only a search of the bytes finds."""
    if reader is None:
        yield from (each for found in search(file, work) for each in _loose(*found))
        return
    known: set[int] = set()  # a blob keeps its hash, and most are used by many programs
    is_empty = True
    for entry in reader.entries():
        is_empty = False
        yield entry
        if isinstance(entry, EmbeddedProgram):
            known.update(hash(each.blob) for each in entry.stages.values())
        elif not (entry.name or entry.member):
            return
    for label, shader in search_beside(file, reader, work):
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
    """Compressed shaders look damaged to a search, so there only the reader may complain."""
    for label, found in search(file, work):
        if isinstance(found, EmbeddedShader):
            yield label, replace(found, warnings=()) if reader.compresses else found
        elif not reader.compresses and found.code != "not-a-shader":
            yield label, found


def without_shaders(reader: Reader) -> Error:
    return MalformedError("not-a-shader", f"this is {reader.what} with no shader in it", 0)


def _in_archive(
    file: BinaryIO, size: int, outer_name: str, budget: unpacking.Budget, depth: int
) -> Iterator[Entry]:
    if depth == unpacking.NESTING:
        raise unpacking.too_large(unpacking.NESTING, "levels of archives within archives")
    for name, unpack in archives.members(file, size, budget):
        is_refused = False
        try:
            with unpack() as member:
                reader = choose(member, name or outer_name.removesuffix(".gz"), budget, depth + 1)
                for entry in entries(member, reader, budget.work):
                    if isinstance(entry, EmbeddedProgram) or entry.error.code != "not-a-shader":
                        is_refused = _is_over_limit(entry)
                        yield _within(name, entry)
        except Error as error:
            is_refused = True
            yield Unreadable("", error, name)
        if budget.is_spent():
            if not is_refused:  # a search beside a reader keeps its errors to itself
                budget.work(0)
            return


def _is_over_limit(entry: Entry) -> bool:
    return isinstance(entry, Unreadable) and entry.error.code == "limit-exceeded"


def _in_header(source: bytes, budget: unpacking.Budget) -> Iterator[Entry]:
    """bgfx writes an array for each of its backends, and only Direct3D 11's is wanted."""
    is_foreign = found = False
    for name, content in c_headers.arrays(source.decode(errors="replace"), budget.work):
        if isinstance(content, Error):
            yield Unreadable("", content, name)
        elif bgfx.recognises(content[:HEAD]) or effects.recognises(content[:HEAD]):
            file = io.BytesIO(content)
            for entry in entries(file, choose(file, name, budget), budget.work):
                if isinstance(entry, Unreadable) and entry.error.code in _FOREIGN:
                    is_foreign = True
                else:
                    found = True
                    yield _within(name, entry)
            if budget.is_spent():
                return
    if is_foreign and not found:
        raise refusals.other_platform("a C header of bgfx shaders")


def _within(member: str, entry: Entry) -> Entry:
    return replace(entry, member="#".join(filter(None, (member, entry.member))))
