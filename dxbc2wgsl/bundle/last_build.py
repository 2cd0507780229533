"""A record of all that a build read and wrote. While that stays so, there is nothing to do."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from dxbc2wgsl.batch.cache import content_digest, dump, is_lasting, load, reader_versions
from dxbc2wgsl.batch.keys import OptionDigests, digest_of
from dxbc2wgsl.batch.store import Store
from dxbc2wgsl.bundle import folder, manifest
from dxbc2wgsl.bundle.report import BuildReport
from dxbc2wgsl.bundle.settings import Settings
from dxbc2wgsl.containers.folders import InputFile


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
        fields, inputs, options, state = record
        digest = OptionDigests()
        if not (
            state == folder.state(self._output)
            and all(content_digest(path, self._store) == each for path, each in inputs.items())
            and all(digest(self._settings.options_for(name)) == e for name, e in options.items())
        ):
            return None
        report = BuildReport(**fields)
        report.manifest = self._output / manifest.NAME if report.programs else None
        return report

    def keep(
        self, report: BuildReport, inputs: Mapping[str, bytes | None], options: Mapping[str, bytes]
    ) -> None:
        """Takes the digests of each file that was read, and of the options of each `FILE#NAME`."""
        if all(inputs.values()) and all(is_lasting(error) for _, error in report.failures):
            fields = vars(report) | {"manifest": None, "written": 0, "removed": 0}
            record = fields, inputs, options, folder.state(self._output)
            self._store.put(self._key, dump(record))
