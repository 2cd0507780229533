"""Gives everything in a file a name of its own, and finds it again by `FILE#NAME`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from typing import BinaryIO, Final

from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.engines import readers
from dxbc2wgsl.engines.programs import EmbeddedProgram, Entry, loose
from dxbc2wgsl.files.embedded import EmbeddedShader, Labelled
from dxbc2wgsl.files.search import search
from dxbc2wgsl.files.sources import Place
from dxbc2wgsl.options.checks import nearest
from dxbc2wgsl.options.keys import STAGES

Named = tuple[str, EmbeddedProgram | Error]

_MOST_COMPARED: Final = 2000  # how many names are compared to suggest the nearest


def find_programs(file: BinaryIO, place: Place) -> Iterator[Named]:
    """Yields a unique name with each program, and with the error of each unreadable part."""
    return _named(readers.entries(file, readers.choose(file, place)))


class UniqueNames:
    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def claim(self, wish: str) -> str:
        """A name that is taken gets `~2`, then `~3`, before any keywords."""
        name = wish
        while name in self._counts:
            self._counts[wish] += 1
            start, plus, keywords = wish.partition("+")
            name = f"{start}~{self._counts[wish]}{plus}{keywords}"
        self._counts[name] = 1
        return name


def _named(entries: Iterable[Entry]) -> Iterator[Named]:
    names = UniqueNames()
    for entry in entries:
        wish = _typable("#".join(filter(None, (entry.member, entry.name))))
        if isinstance(entry, EmbeddedProgram):
            yield names.claim(wish), entry
        else:
            yield wish and names.claim(wish), entry.error


def _typable(name: str) -> str:
    """Shortens a name and replaces what would print as an escape, so a user can type it back."""
    name = name[: limits.NAME_BYTES].replace("##[", "#_[")
    return name if name.isprintable() else "".join(c if c.isprintable() else "_" for c in name)


def _stage_label(name: str, program: EmbeddedProgram, stage: str) -> str:
    return f"{name}:{STAGES[stage]}" if len(program.stages) > 1 else name


class _Uses:
    """One blob with one table, and the programs and symbols under which the file uses it."""

    def __init__(self, label: str, shader: EmbeddedShader) -> None:
        self.label = label
        self.shader = shader
        self.programs: dict[str, None] = {}
        self.symbols: dict[str, None] = {}

    def given_to(self, shader: EmbeddedShader) -> EmbeddedShader:
        programs = tuple(filter(None, self.programs))
        symbols = tuple(map(_typable, self.symbols))
        label, table = self.label if programs else "", self.shader.table
        return replace(shader, programs=programs, symbols=symbols, label=label, table=table)


def find_shaders(file: BinaryIO, place: Place) -> Iterator[Labelled]:
    return _shaders(file, readers.choose(file, place))


def _shaders(file: BinaryIO, reader: readers.Reader | None) -> Iterator[Labelled]:
    return _engine_shaders(file, reader) if reader else search(file)


def _engine_shaders(file: BinaryIO, reader: readers.Reader) -> Iterator[Labelled]:
    """Yields each blob once for each table of names that it has, and then any errors.

    Shaders that a search of the bytes finds come first, under the search's labels, which are the
    same whether or not the rest of the file can be read.
    """
    blobs: dict[bytes, dict[bytes, _Uses]] = {}  # by the blob, then by its table's digest
    failures: list[tuple[str, Error]] = []
    for name, program in _named(reader.entries):
        if isinstance(program, Error):
            failures.append((name, program))
            continue
        for stage, shader in program.stages.items():
            key = shader.table.digest if shader.table else b""
            tables = blobs.setdefault(shader.blob, {})
            uses = tables.setdefault(key, _Uses(_stage_label(name, program, stage), shader))
            uses.programs[name] = None
            uses.symbols |= dict.fromkeys(shader.symbols)

    labels: set[str] = set()
    for label, found in readers.search_beside(file, reader):
        if isinstance(found, Error):
            failures = [(label, found)]  # the search's error says where the damage is
            continue
        labels.add(label)
        tables = blobs.get(found.blob, {})
        yield label, tables.pop(next(iter(tables))).given_to(found) if tables else found
    if labels:  # the search has yielded any DXIL, which translation will refuse
        failures = [(name, error) for name, error in failures if name or error.code != "dxil"]
    for uses in (each for tables in blobs.values() for each in tables.values()):
        label = uses.label
        while label in labels:
            label += "~"
        labels.add(label)
        yield label, uses.given_to(replace(uses.shader, name=label, offset=-1))
    yield from failures if labels or failures else [("", readers.without_shaders(reader))]


class Index:
    """Looks up a file's programs and shaders by any name printed for them. Keep the file open."""

    def __init__(self, file: BinaryIO, place: Place) -> None:
        self._file = file
        self._reader = reader = readers.choose(file, place)
        if reader:  # its entries are kept, so that naming the shaders does not unpack them again
            entries, kept = tee(reader.entries)
            reader, self._reader = reader._replace(entries=entries), reader._replace(entries=kept)
        self._programs = dict(_named(readers.entries(file, reader)))
        self._stages: dict[str, EmbeddedProgram | Error] | None = None

    def get(self, name: str) -> EmbeddedProgram:
        if not name and self._holds_one():
            name = next(iter(self._programs))
        found = self._programs.get(name)
        if isinstance(found, EmbeddedProgram):
            return _as_named(name, found)
        if self._stages is None:
            self._stages = dict(self._single_shaders())
        found = self._stages.get(name) or found or self._programs.get("")
        if isinstance(found, Error):
            raise found
        if name not in self._stages or found is None:
            raise self._unknown(name)
        return found

    def _holds_one(self) -> bool:
        """Whether the file holds one program. A blob in several C arrays counts once."""
        programs = self._programs.values()
        blobs = {
            shader.blob if each.is_loose else None
            for each in programs
            if isinstance(each, EmbeddedProgram)
            for shader in each.stages.values()
        }
        is_sound = not any(isinstance(each, Error) for each in programs)
        return len(programs) == 1 or (is_sound and len(blobs) == 1 and None not in blobs)

    def _single_shaders(self) -> Iterator[Named]:
        """Yields each shader as a one-stage program, under each of its names. Later ones win."""
        for name, program in self._programs.items():
            if isinstance(program, EmbeddedProgram):
                for stage, shader in _as_named(name, program).stages.items():
                    alone = replace(
                        program, stages={stage: shader}, stream_output=(), drawn_stream=0
                    )
                    labels = (*map(_typable, shader.symbols), f"{name}:{STAGES[stage]}")
                    yield from ((label, alone) for label in labels)
        for label, found in _shaders(self._file, self._reader):
            if isinstance(found, EmbeddedShader):
                entry = loose(label, found)
                outcome = entry if isinstance(entry, EmbeddedProgram) else entry.error
                yield from ((each, outcome) for each in (label, *found.aliases))

    def _unknown(self, name: str) -> Error:
        listing = "`dxbc2wgsl list` shows what it holds."
        if not name:
            return Error("unknown-name", f"It holds several shaders, so add #NAME. {listing}")
        near = nearest(name, list(self._programs)[:_MOST_COMPARED])
        hint = f"Did you mean {near!r}? " if near else ""
        return Error("unknown-name", f"It holds nothing called {name!r}. {hint}{listing}")


def _as_named(name: str, program: EmbeddedProgram) -> EmbeddedProgram:
    """Records the program's name in its shaders, for the headers of their modules.

    A shader with no table is left alone, since no engine named it.
    """
    stages = {
        stage: replace(shader, programs=(name,)) if name and shader.table else shader
        for stage, shader in program.stages.items()
    }
    return replace(program, stages=stages)
