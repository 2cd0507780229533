"""From input files to the programs to build: the engines', the config's, and loose pairs."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from dxbc2wgsl.batch.keys import digest_of
from dxbc2wgsl.bundle import pairing
from dxbc2wgsl.bundle.candidates import Candidate, Origin
from dxbc2wgsl.bundle.reading import Failure, Reader
from dxbc2wgsl.containers import catalog
from dxbc2wgsl.containers.folders import InputFile, real_place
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
        self._by_path = {real_place(file.path): file for file in files if listed}
        self._listed = listed
        self._selection = selection
        self._indices: dict[str, catalog.Index] = {}
        self._titles = catalog.UniqueNames()
        self._seen: set[bytes] = set()
        self.failures: list[tuple[str, Error]] = []
        self.files_read = self.skipped = self.excluded = 0

    def candidates(self, reader: Reader) -> Iterator[Candidate]:
        # Named before they are selected, so that selecting some does not rename others.
        for candidate in filter(None, map(self._entitled, self._all(reader))):
            origins = candidate.origins.values()
            names = [(each.file, each.name, candidate.title) for each in origins]
            is_excluded = any(self._selection.excludes(*each) for each in names)
            if not is_excluded and any(self._selection.takes(*each) for each in names):
                yield candidate
            else:
                self.excluded += 1

    def _all(self, reader: Reader) -> Iterator[Candidate]:
        claimed: set[tuple[str, bytes]] = set()
        for candidate in self._from_config():
            claimed.update(_shaders_of(candidate))
            yield candidate
        self._indices.clear()
        loose = []
        for found in self._in_files(reader):
            candidate = found if isinstance(found, Candidate) else found.candidate
            if (
                claimed
                and candidate.program.is_loose
                and claimed.issuperset(_shaders_of(candidate))
            ):
                continue
            if isinstance(found, Candidate):
                yield found
            elif self._selection.excludes(*candidate.origins[found.stage]):
                self.excluded += 1
            else:
                loose.append(found)
        yield from pairing.pair(loose)

    def _in_files(self, reader: Reader) -> Iterator[Candidate | pairing.Loose]:
        files = [file for file in self._files if not self._selection.excludes(file)]
        self.files_read = len(self._files) - len(files)
        self.excluded += self.files_read
        for contents in reader.contents(files):
            is_empty = True
            for found in contents:
                is_empty = False
                if not isinstance(found, Failure):
                    yield found
                elif self._selection.excludes(*found.origin):
                    self.excluded += 1
                else:  # even under `only`, as it may be just what was asked for
                    self.failures.append((str(found.origin), found.error))
            self.skipped += is_empty
            self.files_read += 1

    def _from_config(self) -> Iterator[Candidate]:
        """A program is built if one of its files is among the inputs, or is missing."""
        for title, references in self._listed.items():
            origins = {stage: self._origin(each) for stage, each in references.items()}
            paths = [each.file.path for each in origins.values()]
            is_input = any(real_place(path) in self._by_path for path in paths)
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
        return Origin(self._by_path.get(real_place(file.path), file), name)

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
        wish = candidate.title
        key = digest_of(wish, candidate.program.render_state, *candidate.digests.values())
        if key in self._seen:
            return None
        self._seen.add(key)
        title = self._titles.claim(wish)
        return candidate if title == wish else candidate._replace(title=title)


def _shaders_of(candidate: Candidate) -> list[tuple[str, bytes]]:
    """Each of its shaders, after the file that holds it."""
    return [(candidate.origins[stage].file.path, each) for stage, each in candidate.digests.items()]
