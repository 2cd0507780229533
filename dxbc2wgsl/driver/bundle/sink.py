"""Gathers a bundle. Modules wait on disk until the end, when all their users' names are known."""

import hashlib
import json
import os
import pickle
import tempfile
from collections.abc import Iterator, Sequence
from functools import lru_cache

from dxbc2wgsl.collector import without_collector
from dxbc2wgsl.diagnostics import Error, ShaderWarning
from dxbc2wgsl.driver.batch import Batch
from dxbc2wgsl.driver.bundle import folder
from dxbc2wgsl.driver.bundle.manifest import Code, Manifest
from dxbc2wgsl.driver.bundle.modules import ModuleFile, module_path
from dxbc2wgsl.driver.cache.last_run import Snapshot, snapshot
from dxbc2wgsl.driver.header import file as header_file
from dxbc2wgsl.driver.header.guesses import with_guesses
from dxbc2wgsl.driver.linked import Linked
from dxbc2wgsl.driver.linking import Built, Module
from dxbc2wgsl.driver.outputs import write_files
from dxbc2wgsl.driver.units import Report, Unit
from dxbc2wgsl.options.keys import STAGES

Kept = tuple[Code, dict[str, ModuleFile]]  # the files are by label


class Bundle(Linked):
    warns_of_lone = True

    def __init__(
        self, batch: Batch, place: str | None, has_maps: bool, header: str | None = None
    ) -> None:
        """It is written into the folder `place`, as the C header `header`, or both."""
        super().__init__(batch, has_maps)
        self._place, self._header = place, header
        self._manifest = Manifest()
        self._spool = batch.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._files: dict[bytes, ModuleFile] = {}
        # Python's own hash is free on a text that it has seen, as it has the passes of a plan.
        self._digest = lru_cache(256)(lambda wgsl: hashlib.sha256(wgsl.encode()).digest())

    def write(self) -> tuple[Report, Snapshot]:
        if self._place is not None:
            folder.check(self._place)
        if self._header is not None:
            header_file.check(self._header)
        report = self.run()
        written: Snapshot = {}
        if report.programs and self._place is not None:
            written |= folder.replace(self.batch, self._place, self._manifest, self._finished())
        if report.programs and self._header is not None:
            without_collector(self._write_header, self._header)
            written |= snapshot([self._header])
        return report, written

    def _write_header(self, path: str) -> None:
        from dxbc2wgsl.driver.header.programs import header_text

        name = os.path.splitext(os.path.basename(path))[0]
        modules = ((each.path, each.wgsl) for each in self._finished())
        text = header_text(name, json.loads(self._manifest.encoded()), modules)
        header_file.check(path)  # again, as it may be one of the bundle's own files
        write_files({path: text.encode()})

    def take(self, unit: Unit, result: Built | Error | None) -> Error | Sequence[ShaderWarning]:
        if self._header is not None and isinstance(result, Built):
            result = with_guesses(result, unit.options)
        return super().take(unit, result)

    def keep(self, unit: Unit, built: Built) -> Kept:
        files = {each.label: self._file(each, unit.title) for each in built.modules}
        return self._manifest.code_of(built, [each.path for each in files.values()]), files

    def _file(self, module: Module, title: str) -> ModuleFile:
        """It is named after the first program that uses it."""
        key = self._digest(module.wgsl)
        if key not in self._files:
            self._files[key] = ModuleFile(module_path(title, module.label, module.wgsl), [], {})
            pickle.dump((module.wgsl, module.source_map), self._spool)
        return self._files[key]

    def enter(self, unit: Unit, kept: Kept) -> None:
        if unit.title in self._manifest.programs:  # from another copy of its file
            return
        code, files = kept
        self._manifest.add(unit, code)
        symbols = {STAGES[stage]: each.symbols for stage, each in unit.shaders.items()}
        for label, file in files.items():
            file.programs.append(unit.title)
            file.symbols.update(dict.fromkeys(symbols.get(label, ())))
        report = self.batch.report
        report.programs, report.modules = len(self._manifest.programs), len(self._files)

    def _finished(self) -> Iterator[ModuleFile]:
        self._spool.seek(0)
        for file in self._files.values():
            yield ModuleFile(*file[:3], *pickle.load(self._spool))
