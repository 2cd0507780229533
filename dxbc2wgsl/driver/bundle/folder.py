"""Puts a bundle in the place of the last one, so that at every moment one of the two is whole.

It replaces and removes only what a build wrote, and nothing that another manifest there uses.
"""

import json
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, Final

from dxbc2wgsl.collector import without_collector
from dxbc2wgsl.diagnostics import Error, ShaderWarning
from dxbc2wgsl.driver.batch import Batch
from dxbc2wgsl.driver.bundle import modules, runtime
from dxbc2wgsl.driver.bundle.manifest import FORMAT, NAME, Manifest
from dxbc2wgsl.driver.bundle.modules import ModuleFile
from dxbc2wgsl.driver.cache.last_run import Snapshot, snapshot
from dxbc2wgsl.driver.jobs import Job
from dxbc2wgsl.driver.outputs import TEMPORARY, holds, read, write_files
from dxbc2wgsl.wgsl.comments import comment

_LOCK: Final = f"{runtime.FOLDER}/.lock"
_FOLDERS: Final = (modules.FOLDER, modules.MAPS, runtime.FOLDER)
_OPENING: Final = f'{{"format":"{FORMAT}","version":'.encode()


def check(place: str) -> None:
    """Raises unless a bundle may be written here."""
    folder = Path(place)
    for path in (folder, *(folder / name for name in _FOLDERS)):
        if os.path.lexists(path) and not path.is_dir():
            raise Error("would-overwrite", f"{path} is not a folder. Name another output.")
    for path in (folder / name for name in (NAME, *runtime.paths())):
        is_ours = _is_manifest if path.name == NAME else runtime.is_ours
        if os.path.lexists(path) and not (path.is_file() and is_ours(read(str(path)))):
            message = f"{path} was not written by a build, so it was not overwritten."
            raise Error("would-overwrite", f"{message} Name another output.")


def _is_manifest(content: bytes) -> bool:
    """One that is cut short counts, since that is what a new build is for."""
    return _OPENING.startswith(content[: len(_OPENING)]) or bool(_programs(content))


def _programs(content: bytes) -> dict[str, Any]:
    """Nothing unless this is a manifest."""
    with suppress(ValueError, RecursionError, LookupError, TypeError):
        document = without_collector(json.loads, content)
        return dict(document["programs"]) if document["format"] == FORMAT else {}
    return {}


def _locked(path: Path) -> ExitStack:
    """Builds into one folder take turns, or each would find the other's modules stale.

    SQLite's lock on an empty file works on every system, and ends with the process that holds it.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    while True:
        with ExitStack() as on_exit:
            try:
                # It waits only briefly at a time, so that Ctrl-C is heeded.
                lock = on_exit.enter_context(closing(sqlite3.connect(path, timeout=0.2)))
                lock.executescript("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE")
            except sqlite3.Error as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise OSError(0, f"cannot write: {error}", str(path)) from None
            else:
                return on_exit.pop_all()


def replace(batch: Batch, place: str, manifest: Manifest, files: Iterable[ModuleFile]) -> Snapshot:
    folder, report = Path(place), batch.report
    with _locked(folder / _LOCK):
        check(place)
        found = {path.name: read(str(path)) for path in folder.glob("*.json") if path.is_file()}
        earlier = {name: _programs(content) for name, content in found.items()}
        titles = {*manifest.programs, *(title for each in earlier.values() for title in each)}
        comments = {comment(title) for title in titles}
        encoded, wanted = manifest.encoded(), {_LOCK}

        def jobs() -> Iterator[Job]:
            yield Job(without_collector, (runtime.files, encoded), len(encoded))
            for file in files:
                wanted.add(file.path)
                if file.source_map is not None:
                    wanted.add(modules.map_path(file.path))
                path, contents = os.path.join(place, file.path), file.contents()
                is_same = holds(path, contents[file.path])
                if is_same or not os.path.lexists(path) or modules.is_untouched(path, comments):
                    report.written += not is_same
                    yield Job(_write, (place, contents), len(file.wgsl))
                else:
                    report.warnings.append(_edited(path, "Delete it to have it written again"))

        beside, *failures = filter(None, batch.run_on_files(jobs()))
        for each in (beside, *failures):
            if isinstance(each, Exception):
                raise each
        *scripts, types = beside.items()  # the types describe the manifest, and so follow it
        for name, content in [*scripts, (NAME, encoded), types]:
            write_files({os.path.join(place, name): content})

        used_before = set(_used_by(earlier.pop(NAME, {})))
        wanted |= {*beside, *(path for each in earlier.values() for path in _used_by(each))}
        for path in sorted(each for name in _FOLDERS for each in (folder / name).glob("*")):
            name = f"{path.parent.name}/{path.name}"
            with suppress(OSError):  # one that is held open does no harm, and goes later
                if name in wanted:
                    continue
                if path.suffix == ".wgsl" and modules.is_untouched(str(path), comments):
                    path.unlink()
                    report.removed += 1
                    (folder / modules.map_path(name)).unlink(missing_ok=True)
                elif path.suffix == ".wgsl" and name in used_before:
                    report.warnings.append(_edited(str(path), "The bundle no longer uses it"))
                elif name in used_before or _is_left_over(path):
                    path.unlink()
        with suppress(OSError):
            os.rmdir(folder / modules.MAPS)  # if it is empty
        names = (NAME, "runtime.js", "runtime.d.ts", *_FOLDERS, *found)
        return snapshot([os.path.join(place, name) for name in names])


def _write(place: str, contents: dict[str, bytes]) -> OSError | None:
    try:
        write_files({os.path.join(place, name): data for name, data in contents.items()})
    except OSError as error:
        return error
    return None


def _edited(path: str, advice: str) -> ShaderWarning:
    return ShaderWarning("edited-module", f"{path} was edited, so it was left as it is. {advice}.")


def _used_by(programs: dict[str, Any]) -> Iterator[str]:
    for path in re.findall(rf'"({modules.FOLDER}/[^"]+\.wgsl)"', json.dumps(programs)):
        yield from (path, modules.map_path(path))


def _is_left_over(path: Path) -> bool:
    """From a build that was killed, or from the runtime of another release."""
    is_script = path.parent.name == runtime.FOLDER and runtime.is_ours(path.read_bytes())
    return is_script or re.fullmatch(TEMPORARY, path.name) is not None
