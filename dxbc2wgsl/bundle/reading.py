"""Reads the input files. Workers take the small ones, if there are many."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Final, NamedTuple

from dxbc2wgsl.batch.cache import Reading
from dxbc2wgsl.batch.keys import file_status
from dxbc2wgsl.batch.store import Store
from dxbc2wgsl.batch.window import run_calls
from dxbc2wgsl.batch.workers import Call, Workers
from dxbc2wgsl.bundle.candidates import Candidate, Origin
from dxbc2wgsl.bundle.pairing import Loose
from dxbc2wgsl.containers.folders import InputFile
from dxbc2wgsl.containers.programs import EmbeddedProgram
from dxbc2wgsl.errors import Error

# A large file is read here, so that its first programs are built while the rest is read.
_SMALL_FILE: Final = 1 << 16
_MANY_FILES: Final = 64


class Failure(NamedTuple):
    origin: Origin
    error: Error


Found = Candidate | Loose | Failure


class Reader:
    def __init__(self, workers: Workers, store: Store | None) -> None:
        self._workers = workers
        self._store = store
        # If there is a store: by path, of what was read. None where a second read may differ.
        self.digests: dict[str, bytes | None] = {}

    def contents(self, files: Sequence[InputFile]) -> Iterator[Iterable[Found]]:
        """Of each file. Take all of one before the next."""
        is_shared = self._workers.are_local and len(files) >= _MANY_FILES
        are_small = [is_shared and _is_small(file) for file in files]
        small = (file for file, is_small in zip(files, are_small, strict=True) if is_small)
        calls = (Call(partial(_read_whole, file, bool(self._store))) for file in small)
        results = run_calls(calls, self._workers)
        for file, is_small in zip(files, are_small, strict=True):
            if not is_small:
                yield self._read_here(file)
            elif isinstance(result := next(results), Error):
                yield [Failure(Origin(file, ""), result)]
            else:
                found, self.digests[file.path] = result
                yield found

    def _read_here(self, file: InputFile) -> Iterator[Found]:
        if not self._store:
            yield from _found(file, file.programs())
            return
        reading = Reading(self._store, file)
        yield from _found(file, reading.items(file.programs))
        self.digests[file.path] = reading.digest()


def _is_small(file: InputFile) -> bool:
    status = file_status(file.path)
    return file.path != "-" and status is not None and status[0] <= _SMALL_FILE


def _read_whole(file: InputFile, wants_digest: bool) -> tuple[list[Found], bytes | None]:
    reading = Reading(None, file) if wants_digest else None
    return list(_found(file, file.programs())), reading.digest() if reading else None


def _found(
    file: InputFile, programs: Iterable[tuple[str, EmbeddedProgram | Error]]
) -> Iterator[Found]:
    for name, program in programs:
        origin = Origin(file, name)
        if isinstance(program, Error):
            yield Failure(origin, program)
        elif program.is_loose and "compute" not in program.stages:
            yield Loose(Candidate.of(origin, program))
        else:
            yield Candidate.of(origin, program)
