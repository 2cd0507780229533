"""Puts a bundle in the place of the last one, so that at every moment one of the two is whole."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Final

from dxbc2wgsl.batch import signals
from dxbc2wgsl.batch.window import run_calls
from dxbc2wgsl.batch.workers import Call, Workers
from dxbc2wgsl.bundle import manifest, modules, runtime
from dxbc2wgsl.errors import Error

_TEMPORARY: Final = re.compile(r"\.dxbc2wgsl-bundle-[0-9a-f]{16}\.tmp")
_FOLDERS: Final = (modules.FOLDER, modules.MAPS, runtime.FOLDER)
CONTENTS: Final = (manifest.NAME, "runtime.js", "runtime.d.ts", *_FOLDERS)
_PAUSES: Final = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)  # seconds


def check(folder: Path) -> None:
    """Raises unless a bundle may be written here."""
    for path in (folder, *(folder / name for name in _FOLDERS)):
        if os.path.lexists(path) and not path.is_dir():
            raise Error("would-overwrite", f"{path} is not a folder. Name another output.")
    path = folder / manifest.NAME
    if os.path.lexists(path) and not (path.is_file() and _is_manifest(path.read_bytes())):
        message = f"{path} is not a bundle of ours, so it was not overwritten. Name another output."
        raise Error("would-overwrite", message)
    for path in (folder / name for name in runtime.paths()):
        if os.path.lexists(path) and not (path.is_file() and runtime.MARK in path.read_bytes()):
            message = f"{path} is not our runtime, so it was not overwritten. Name another output."
            raise Error("would-overwrite", message)


def _is_manifest(content: bytes) -> bool:
    """It need not be valid: a damaged one is what a new build is for."""
    return not content or f'"{manifest.FORMAT}"'.encode() in content


def replace(
    folder: Path, finished: Iterable[modules.Finished], encoded: bytes, workers: Workers
) -> tuple[int, int]:
    """Returns how many modules were written, and how many stale ones were removed."""
    for name in _FOLDERS:
        (folder / name).mkdir(parents=True, exist_ok=True)
    place = str(folder)
    current = set()

    def calls() -> Iterator[Call]:
        yield Call(partial(_runtime_files, encoded), len(encoded))
        for each in finished:
            current.add(each.path)
            yield Call(partial(_write_module, place, each), len(each.code))

    results = run_calls(calls(), workers)
    beside, written = next(results), 0
    for result in results:
        if isinstance(result, Exception):
            raise result
        written += result
    if isinstance(beside, Error):
        raise beside
    *scripts, types = beside  # the types describe the manifest, and so follow it
    for path, content in [*scripts, (manifest.NAME, encoded), types]:
        with signals.postponed():
            _write(os.path.join(place, path), content)
    return written, _remove_stale(folder, current)


def _runtime_files(encoded: bytes) -> list[tuple[str, bytes]]:
    return list(runtime.files(encoded))


def _write_module(folder: str, module: modules.Finished) -> bool | OSError:
    try:
        with signals.postponed():  # Ctrl-C may end the process at once, with no tidying
            return [_write(os.path.join(folder, path), data) for path, data in module.files()][0]
    except OSError as error:
        return error


def _remove_stale(folder: Path, current: set[str]) -> int:
    removed = 0
    for inner in ("", *_FOLDERS):
        for name in os.listdir(folder / inner):
            is_stale = inner == modules.FOLDER and f"{inner}/{name}" not in current
            if is_stale or _TEMPORARY.fullmatch(name):
                path = folder / inner / name
                with suppress(OSError):  # one that is held open does no harm, and goes later
                    if _TEMPORARY.fullmatch(name):
                        path.unlink()
                    elif _is_module(path):
                        path.unlink()
                        removed += 1
                        (folder / modules.map_path(name)).unlink()
    return removed


def _is_module(path: Path) -> bool:
    is_plain_file = modules.may_be_ours(path.name) and path.is_file() and not path.is_symlink()
    return is_plain_file and modules.is_ours(path.name, path.read_bytes())


def _write(path: str, content: bytes) -> bool:
    """A file that would not change keeps its time."""
    with suppress(OSError):
        if os.path.getsize(path) == len(content) and Path(path).read_bytes() == content:
            return False
    temporary = os.path.join(os.path.dirname(path), f".dxbc2wgsl-bundle-{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "wb") as file:
            file.write(content)
        _rename(temporary, path)
    except BaseException as error:
        with suppress(OSError):
            os.remove(temporary)
        if isinstance(error, OSError):
            raise OSError(error.errno, f"cannot write: {error.strerror}", path) from None
        raise
    return True


def _rename(temporary: str, path: str) -> None:
    """Windows refuses while either file is open, as it is for a moment in a virus scanner."""
    for pause in (*_PAUSES, None):
        try:
            return os.replace(temporary, path)
        except PermissionError as error:
            if pause is None:
                hint = "It may be read-only, or open in another program."
                raise OSError(
                    error.errno, f"{(error.strerror or '').rstrip('.')}. {hint}"
                ) from None
            time.sleep(pause)
