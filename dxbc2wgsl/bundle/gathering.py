"""From input files to the programs to build: the engines', the config's, and loose pairs."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from dxbc2wgsl.bundle import pairing
from dxbc2wgsl.bundle.candidates import Candidate, Origin
from dxbc2wgsl.containers import catalog
from dxbc2wgsl.containers.embedded import digest
from dxbc2wgsl.containers.folders import InputFile
from dxbc2wgsl.containers.selection import Selection
from dxbc2wgsl.errors import Error, OptionsError


class Gathering:
    """Reads one file at a time. Only loose shaders are kept, until their partners are known."""

    def __init__(
        self,
        files: Sequence[InputFile],
        listed: Mapping[str, Mapping[str, str]],
        selection: Selection,
    ) -> None:
        self._files = files
        self._by_path = {os.path.realpath(file.path): file for file in files}
        self._listed = listed
        self._selection = selection
        self._indices: dict[str, catalog.Index] = {}
        self._titles = catalog.UniqueNames()
        self._seen: set[bytes] = set()
        self.failures: list[tuple[str, Error]] = []
        self.files_read = self.skipped = self.excluded = 0

    def candidates(self) -> Iterator[Candidate]:
        # Named before they are selected, so that selecting some does not rename others.
        for candidate in filter(None, map(self._entitled, self._all())):
            origins = candidate.origins.values()
            names = [(each.file, each.name, candidate.title) for each in origins]
            is_excluded = any(self._selection.excludes(*each) for each in names)
            if not is_excluded and any(self._selection.takes(*each) for each in names):
                yield candidate
            else:
                self.excluded += 1

    def _all(self) -> Iterator[Candidate]:
        claimed: set[tuple[str, bytes]] = set()
        for candidate in self._from_config():
            for stage, shader in candidate.program.stages.items():
                claimed.add((candidate.origins[stage].file.path, digest(shader)))
            yield candidate
        self._indices.clear()
        loose = []
        for candidate in (each for file in self._files for each in self._in_file(file)):
            program = candidate.program
            if not program.is_loose:
                yield candidate
                continue
            [(stage, shader)], [origin] = program.stages.items(), candidate.origins.values()
            if (origin.file.path, digest(shader)) in claimed:
                continue
            if stage == "compute":
                yield candidate
            elif self._selection.excludes(origin.file, origin.name):
                self.excluded += 1
            else:
                loose.append(candidate)
        yield from pairing.pair(loose)

    def _in_file(self, file: InputFile) -> Iterator[Candidate]:
        if self._selection.excludes(file):
            self.excluded += 1
        else:
            is_empty = True
            for name, program in file.programs():
                is_empty = False
                if not isinstance(program, Error):
                    yield Candidate.of(Origin(file, name), program)
                elif self._selection.excludes(file, name):
                    self.excluded += 1
                else:  # even under `only`, as it may be just what was asked for
                    self.failures.append((str(Origin(file, name)), program))
            self.skipped += is_empty
        self.files_read += 1

    def _from_config(self) -> Iterator[Candidate]:
        """A program is built if one of its files is among the inputs, or is missing."""
        for title, references in self._listed.items():
            origins = {stage: self._origin(each) for stage, each in references.items()}
            paths = [each.file.path for each in origins.values()]
            is_input = any(os.path.realpath(path) in self._by_path for path in paths)
            if not is_input and all(map(os.path.exists, paths)):
                continue
            parts = []
            for stage, origin in origins.items():
                try:
                    parts.append(self._stage(title, stage, origin))
                except Error as error:
                    if self._selection.takes(origin.file, origin.name, title):
                        self.failures.append((str(origin), error))
                    break
            else:
                yield pairing.together(title, parts)

    def _origin(self, reference: str) -> Origin:
        file, name = InputFile.parse(reference)
        return Origin(self._by_path.get(os.path.realpath(file.path), file), name)

    def _stage(self, title: str, stage: str, origin: Origin) -> Candidate:
        path = origin.file.path
        try:
            if not origin.name:
                program = origin.file.program()
            else:  # many programs may name one large file, which is then read once
                if path not in self._indices:
                    self._indices[path] = catalog.Index(io.BytesIO(Path(path).read_bytes()), path)
                program = self._indices[path].get(origin.name)
        except OSError as error:
            raise Error("unreadable-file", f"{error.strerror}, for the program {title!r}") from None
        if stage not in program.stages:
            held = " and a ".join(program.stages)
            message = (
                f"the program {title!r} takes this as its {stage} shader, and it is a {held} one"
            )
            raise OptionsError("cannot-link", message)
        return Candidate.of(origin, replace(program, stages={stage: program.stages[stage]}))

    def _entitled(self, candidate: Candidate) -> Candidate | None:
        """None for a repeat: a game ships one shader in each of the bundles that use it."""
        program = candidate.program
        wish = candidate.title
        content = [wish, program.render_state, *map(digest, program.stages.values())]
        key = sha256(ascii(content).encode()).digest()
        if key in self._seen:
            return None
        self._seen.add(key)
        return replace(candidate, title=self._titles.claim(wish))
