"""Puts a bundle in the place of the last one, so that at every moment one of the two is whole."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Final

from dxbc2wgsl.batch.signals import postponed
from dxbc2wgsl.bundle import manifest, modules, runtime
from dxbc2wgsl.errors import Error

_TEMPORARY: Final = re.compile(r"\.dxbc2wgsl-bundle-[0-9a-f]{16}\.tmp")
_FOLDERS: Final = (modules.FOLDER, modules.MAPS, runtime.FOLDER)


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


def replace(folder: Path, files: Iterable[tuple[str, bytes]], encoded: bytes) -> tuple[int, int]:
    """Returns how many modules were written, and how many stale ones were removed."""
    for name in _FOLDERS:
        (folder / name).mkdir(parents=True, exist_ok=True)
    current = set()
    written = 0
    for path, content in files:
        current.add(folder / path)
        written += _write(folder / path, content) and path.startswith(modules.FOLDER)
    for path, content in runtime.files(encoded):
        _write(folder / path, content)
    _write(folder / manifest.NAME, encoded)
    removed = 0
    for each in [path for name in ("", *_FOLDERS) for path in (folder / name).iterdir()]:
        with suppress(OSError):  # one that is held open does no harm, and goes the next time
            if _TEMPORARY.fullmatch(each.name):
                each.unlink()
            elif (
                each not in current and each.parent == folder / modules.FOLDER and _is_module(each)
            ):
                each.unlink()
                removed += 1
                (folder / modules.map_path(each.name)).unlink()
    return written, removed


def _is_module(path: Path) -> bool:
    is_plain_file = modules.may_be_ours(path.name) and path.is_file() and not path.is_symlink()
    return is_plain_file and modules.is_ours(path.name, path.read_bytes())


def _write(path: Path, content: bytes) -> bool:
    """A file that would not change keeps its time."""
    if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
        return False
    temporary = path.with_name(f".dxbc2wgsl-bundle-{os.urandom(8).hex()}.tmp")
    try:
        with postponed():  # Ctrl-C may end the process at once, with no tidying
            temporary.write_bytes(content)
            temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, f"cannot write: {error.strerror}", str(path)) from None
    finally:
        with suppress(OSError):
            temporary.unlink()
    return True
