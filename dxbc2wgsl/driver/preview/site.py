"""Writes the preview's folder: a bundle, the page, and what the page shows beyond the manifest.

index.html
shaders/              the bundle
preview/*.js, *.css   the page
preview/index.json    each program's warnings and listings, and the programs that failed
preview/listings/     the disassembly of each distinct blob
preview/maps/         the instructions behind each line of each module
"""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any, Final

from dxbc2wgsl.compiler.inspection.page import listed, viewer_file
from dxbc2wgsl.compiler.steps import describe
from dxbc2wgsl.diagnostics import Error, ShaderWarning
from dxbc2wgsl.driver.batch import Batch
from dxbc2wgsl.driver.bundle.sink import Bundle, Kept
from dxbc2wgsl.driver.jobs import Job
from dxbc2wgsl.driver.linked import linking_job
from dxbc2wgsl.driver.linking import Built
from dxbc2wgsl.driver.outputs import read, write_files
from dxbc2wgsl.driver.units import Report, Unit

_PAGE: Final = "index.html"
_MARK: Final = b"Written by dxbc2wgsl preview, which will overwrite it."
_VIEW: Final = r"[0-9a-f]{12,16}\.json"
# A loop that counts from one number up to another ends, whatever the constants hold.
_COUNTED: Final = r"for \(var (\w+) = \d+[iu]?; \1 <=? \d+[iu]?; \1(\+\+| \+= [1-9]\d*[iu]?)\)"
_LOOP: Final = re.compile(rf"^ +(?!{_COUNTED})(loop|for|while) ", re.MULTILINE)


class _Recorded(Bundle):
    """A bundle that notes each program's listings and warnings."""

    def __init__(self, batch: Batch, place: str) -> None:
        super().__init__(batch, place, False)
        self.views: dict[str, Job] = {}  # what makes each listing and each map, by its path
        self.warnings: dict[ShaderWarning, int] = {}
        self.programs: dict[str, dict[str, Any]] = {}
        self.failures: list[dict[str, str]] = []
        self.looping: set[str] = set()  # the names of listings
        self._raised_by: dict[str, set[ShaderWarning]] = {}  # by the name of the listing

    def keep(self, unit: Unit, built: Built) -> Kept:
        code, files = super().keep(unit, built)
        linking = linking_job(unit, None, True)
        for label, file in files.items():
            path = f"preview/maps/{file.path.split('.')[-2]}.json"  # after the hash in its name
            self.views.setdefault(path, Job(_map, (linking, label), linking.size))
        return code, files

    def take(self, unit: Unit, result: Built | Error | None) -> Error | Sequence[ShaderWarning]:
        outcome = super().take(unit, result)
        if isinstance(outcome, Error):
            name = unit.title or " ".join(each.shown() for each in unit.origins.values())
            self.failures.append({"name": name, "message": str(outcome)})
            return outcome
        listings = {stage: _listing_name(each.blob) for stage, each in unit.shaders.items()}
        for stage, each in unit.shaders.items():
            job = Job(_listing, (each.blob,), len(each.blob))
            self.views[f"preview/listings/{listings[stage]}"] = job
        for module in result.modules if isinstance(result, Built) else ():
            name = listings[module.source_stage]
            self._raised_by.setdefault(name, set()).update(module.warnings)
            if _LOOP.search(module.wgsl):
                self.looping.add(name)
        of_program = unit.program.warnings if unit.program else ()
        stages = {}
        for stage, name in listings.items():
            raised = [each for each in outcome if each in self._raised_by.get(name, ())]
            warnings = dict.fromkeys((*of_program, *unit.shaders[stage].warnings, *raised))
            numbers = [self.warnings.setdefault(each, len(self.warnings)) for each in warnings]
            stages[stage] = {"listing": name, "warnings": numbers}
        self.programs[unit.title] = stages
        return outcome


def _listing_name(blob: bytes) -> str:
    return f"{hashlib.sha256(blob).hexdigest()[:16]}.json"


def _json(document: object) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode()


def _listing(blob: bytes) -> bytes:
    return _json(describe(blob).listing())


def _map(linking: Job, label: str) -> bytes:
    """The offsets of the instructions behind each line, counted from after the module's header."""
    if isinstance(built := linking.run(), Error):
        raise built
    lines = next(each for each in built.modules if each.label == label).source_map or {}
    return _json({line: [each.offset for each in at.instructions] for line, at in lines.items()})


def _write(path: str, job: Job) -> Exception | None:
    if isinstance(content := job.run(), Error):
        return content
    try:
        write_files({path: content})
    except OSError as error:
        return error
    return None


def _check(folder: Path) -> None:
    """The page's folder is ours if the page beside it is."""
    page = folder / _PAGE
    if page.is_file() and _MARK in read(str(page), 256):
        return
    for path in filter(os.path.lexists, (page, folder / "preview")):
        message = f"{path} was not written by a preview, so it was not overwritten."
        raise Error("would-overwrite", f"{message} Name another output.")


def write_site(batch: Batch, place: str, title: str, left: dict[str, Job] | None = None) -> Report:
    """Writes nothing if no program was built.

    The listings and maps take longer than the bundle, and few are ever opened. So a server gives
    `left`, which gets the job that makes each of them, by its path, and they are not written.
    """
    folder = Path(place)
    _check(folder)
    bundle = _Recorded(batch, str(folder / "shaders"))
    report, _ = bundle.write()
    if not report.programs:
        return report
    own = {
        each.name: each.read_bytes() for each in (resources.files(__package__) / "web").iterdir()
    }
    write_files({str(folder / _PAGE): own.pop(_PAGE)})

    if left is None:
        jobs = (Job(_write, (str(folder / p), job), job.size) for p, job in bundle.views.items())
        for failure in filter(None, batch.run_on_files(jobs)):
            raise failure
    else:
        left |= bundle.views
    index = {
        "title": title,
        "programs": bundle.programs,
        "warnings": [listed(each) for each in bundle.warnings],
        "looping": sorted(bundle.looping),
        "failures": bundle.failures,
    }
    own |= {name: viewer_file(name).encode() for name in ("viewer.js", "viewer.css")}
    own["index.json"] = _json(index)
    write_files({str(folder / "preview" / name): content for name, content in own.items()})
    for path in (*folder.glob("preview/listings/*"), *folder.glob("preview/maps/*")):
        is_wanted = path.relative_to(folder).as_posix() in bundle.views
        if not is_wanted and re.fullmatch(_VIEW, path.name):
            path.unlink()
    return report
