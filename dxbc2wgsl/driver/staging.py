"""The sink of `translate` for a folder. Workers write too, or the parent would fall behind.

Workers write each shader's files under temporary names. The parent renames them in the order of the
inputs, so a run that stops early has written just what it would have written alone.
"""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from dxbc2wgsl.diagnostics import Error, ShaderWarning
from dxbc2wgsl.driver import outputs
from dxbc2wgsl.driver.batch import Batch
from dxbc2wgsl.driver.jobs import Job
from dxbc2wgsl.driver.loose import Files, Loose, Translated
from dxbc2wgsl.driver.protection import Protection
from dxbc2wgsl.driver.units import ALONE, Unit
from dxbc2wgsl.files.embedded import digest

_Outcome = Error | Sequence[ShaderWarning]


class _Staged(NamedTuple):
    translated: Translated  # with its files only if the parent has to write them itself
    temporaries: dict[str, str]  # by the path that each is for. An unchanged file has none
    replaced: list[str]  # those of the paths that hold a file now


def _translate_and_stage(job: Job, stem: str, temporaries: list[str]) -> _Staged | Error:
    if isinstance(result := job.run(), Error):
        return result
    contents = {stem + suffix: data for suffix, data in result.files.items()}
    existing = [path for path in contents if os.path.lexists(path)]
    if any(os.path.islink(path) or not os.path.isfile(path) for path in existing):
        return _Staged(result, {}, [])
    staged = {}
    try:
        for (path, data), temporary in zip(contents.items(), temporaries, strict=True):
            if not (path in existing and outputs.holds(path, data)):
                staged[path] = outputs.stage(path, data, temporary)
    except OSError:  # the parent tries again, and reports the error in the inputs' order
        return _Staged(result, {}, [])
    return _Staged(result._replace(files={}), staged, [each for each in existing if each in staged])


class Staging(Loose):
    """A shader that repeats is translated once, and its files are then copied."""

    keeps_results = True

    def __init__(self, batch: Batch, protection: Protection, *wanted: Any) -> None:
        def deliver(stem: str, files: Files) -> bool:
            return protection.write({stem + suffix: data for suffix, data in files.items()})

        super().__init__(batch, deliver, *wanted)
        self._protection = protection
        self._firsts: dict[object, str] = {}  # the title of each distinct shader's first unit
        self._originals: dict[str, str] = {}  # that title, by the title of a repeat
        self._temporaries: dict[str, list[str]] = {}
        self._done: dict[str, tuple[_Outcome, Files]] = {}
        self._batch.callback(outputs.remove_temporaries)  # after the workers have stopped

    def job(self, unit: Unit) -> Job | None:
        shader = unit.shaders[ALONE]
        # A config gives the same options as the same object, and hashing those is slow.
        kind = digest(shader), shader.programs, shader.symbols, id(unit.options)
        if (first := self._firsts.setdefault(kind, unit.title)) != unit.title:
            self._originals[unit.title] = first
            return None
        job = super().job(unit)
        assert job
        names = [outputs.temporary_beside(unit.title) for _ in self.suffixes]
        self._temporaries[unit.title] = names
        return Job(_translate_and_stage, (job, unit.title, names), job.size)

    def take(self, unit: Unit, result: Any) -> _Outcome:
        if result is None:
            return self._repeat(unit, self._originals.pop(unit.title))
        if isinstance(result, Error):
            outcome, files = super().take(unit, result), {}
        else:
            for path in result.replaced:
                self._protection.check(path)
            outputs.commit(result.temporaries)
            self._batch.report.written += bool(result.temporaries)
            outcome, files = super().take(unit, result.translated), result.translated.files
        outputs.remove_temporaries(self._temporaries.pop(unit.title, []))
        self._done[unit.title] = outcome, files
        return outcome

    def _repeat(self, unit: Unit, original: str) -> _Outcome:
        outcome, files = self._done[original]
        if isinstance(outcome, Error):
            return outcome
        files = files or {suffix: outputs.read(original + suffix) for suffix in self.suffixes}
        return super().take(unit, Translated(outcome, files, None))
