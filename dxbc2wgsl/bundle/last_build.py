"""A record of all that a build read and wrote. While that stays so, there is nothing to do."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from dxbc2wgsl.batch.cache import content_digest, dump, is_lasting, load, reader_versions
from dxbc2wgsl.batch.keys import OptionDigests, digest_of, file_status
from dxbc2wgsl.batch.store import Store
from dxbc2wgsl.bundle.report import BuildReport
from dxbc2wgsl.bundle.settings import Settings
from dxbc2wgsl.containers.folders import InputFile


class Dependencies(NamedTuple):
    inputs: Mapping[str, bytes | None]  # the digest of each file that was read
    options: Mapping[str, bytes]  # the digest of the options for each `FILE#NAME`
    outputs: Sequence[str]  # the files and folders that make up a bundle


class LastBuild:
    """`arguments` are whatever else the build depends on."""

    def __init__(
        self,
        store: Store,
        arguments: object,
        files: Sequence[InputFile],
        settings: Settings,
        output: Path,
    ) -> None:
        self._store = store
        self._settings = settings
        self._output = output
        listed = {name: dict(stages) for name, stages in settings.programs.items()}
        # A config's programs may name files that are not among the inputs.
        paths = {InputFile.parse(e)[0].path for stages in listed.values() for e in stages.values()}
        others = [(os.path.realpath(path), content_digest(path, store)) for path in sorted(paths)]
        places = os.getcwd(), os.path.abspath(output), [tuple(file) for file in files]
        self._key = digest_of(arguments, reader_versions(), places, listed, others)

    def report(self) -> BuildReport | None:
        """What building again would report, if it would write nothing."""
        if (record := load(self._store.get(self._key))) is None:
            return None
        fields, (inputs, options, outputs), state = record
        digest = OptionDigests()
        if not (
            state == self._state(outputs)
            and all(content_digest(path, self._store) == each for path, each in inputs.items())
            and all(digest(self._settings.options_for(name)) == e for name, e in options.items())
        ):
            return None
        manifest = fields["manifest"] and self._output / fields["manifest"]
        return BuildReport(**fields | {"manifest": manifest})

    def keep(self, report: BuildReport, dependencies: Dependencies) -> None:
        is_sure = all(dependencies.inputs.values())
        if is_sure and all(is_lasting(error) for _, error in report.failures):
            name = report.manifest.name if report.manifest else None
            fields = vars(report) | {"manifest": name, "written": 0, "removed": 0}
            record = fields, tuple(dependencies), self._state(dependencies.outputs)
            self._store.put(self._key, dump(record))

    def _state(self, outputs: Sequence[str]) -> dict[str, object]:
        """Changes whenever a file of the bundle is written, added or removed."""
        state: dict[str, object] = {}
        for name in outputs:
            try:
                with os.scandir(self._output / name) as entries:
                    state[name] = {each.name: file_status(each) for each in entries}
            except OSError:
                state[name] = file_status(str(self._output / name))
        return state
