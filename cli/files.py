"""Writes outputs so that each is whole or absent, and an unchanged one keeps its time.

Paths are strings here and in the rest of `translate`, since pathlib is slow to import.
"""

import os
import stat
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from . import interrupts

_Result = TypeVar("_Result")
Staged = tuple[str, str, bool]  # a temporary file, its place, and whether a file is there now

_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)  # seconds
_HINT = "It may be read-only, or open in another program"


def write_files(contents: Mapping[str, bytes]) -> bool:
    """Replaces all of the files or none. Returns whether any changed."""
    staged: list[Staged] = []
    temporaries = []
    streamed = False
    try:
        for path, data in contents.items():
            try:
                if os.path.exists(path) and not os.path.isfile(path):
                    with open(path, "wb") as stream:  # a file must not replace a device or a pipe
                        stream.write(data)
                    streamed = True
                else:
                    target = os.path.realpath(path) if os.path.islink(path) else path
                    temporaries.append(temporary_beside(target))
                    staged += stage(target, data, temporaries[-1])
            except OSError as error:
                raise _unwritable(path, error) from None
        commit(staged)
    finally:
        interrupts.remove_temporaries(temporaries)
    return streamed or bool(staged)


def temporary_beside(path: str) -> str:
    """A new name, which Ctrl-C will remove."""
    name = os.path.basename(path)
    temporary = f"{path.removesuffix(name)}.dxbc2wgsl-{os.urandom(8).hex()}.tmp"
    interrupts.temporary_files.add(temporary)
    return temporary


def stage(path: str, data: bytes, temporary: str) -> list[Staged]:
    """Nothing if the file already holds the data."""
    try:
        old = os.stat(path)
    except FileNotFoundError:
        old = None
    if old and holds(path, data):
        return []
    _create(temporary, data)
    if old:
        os.chmod(temporary, stat.S_IMODE(old.st_mode))
    return [(temporary, path, old is not None)]


def commit(staged: Sequence[Staged]) -> None:
    """If one file cannot be replaced, the others are put back.

    The first, which is the WGSL, is replaced last, so it is never newer than its reflection.
    """
    backups: dict[str, str | None] = {}
    replaced = []
    with interrupts.postponed:
        try:
            for _, path, exists in staged[1:]:
                backups[path] = _backup(path) if exists else None
            for temporary, path, _ in reversed(staged):
                _patiently(path, os.replace, temporary, path)
                replaced.append(path)
        except OSError as error:
            for each in replaced:
                with suppress(OSError):
                    if backup := backups[each]:
                        _patiently(each, os.replace, backup, each)
                    else:
                        _patiently(each, os.remove, each)
            raise _unwritable(path, error) from None
        finally:
            interrupts.remove_temporaries(filter(None, backups.values()))
    interrupts.temporary_files.difference_update(temporary for temporary, _, _ in staged)


def _backup(path: str) -> str:
    old, backup = os.stat(path), temporary_beside(path)
    _create(backup, _patiently(path, _read, path))
    os.utime(backup, ns=(old.st_atime_ns, old.st_mtime_ns))
    os.chmod(backup, stat.S_IMODE(old.st_mode))
    return backup


def holds(path: str, data: bytes) -> bool:
    return os.path.getsize(path) == len(data) and _patiently(path, _read, path) == data


def first_bytes(path: str, count: int) -> bytes:
    return _patiently(path, _read, path, count)


def _read(path: str, count: int = -1) -> bytes:
    with open(path, "rb") as file:
        return file.read(count)


def _patiently(path: str, action: Callable[..., _Result], *arguments: Any) -> _Result:
    """Windows refuses while a file is open elsewhere, as it is for a moment in a virus scanner."""
    for pause in _PAUSES:
        try:
            return action(*arguments)
        except PermissionError:
            time.sleep(pause)
    try:
        return action(*arguments)
    except PermissionError as error:
        raise OSError(
            error.errno, f"{(error.strerror or '').rstrip('.')}. {_HINT}.", path
        ) from None


def _unwritable(path: str, error: OSError) -> OSError:
    return OSError(error.errno, f"cannot write: {error.strerror}", path)


def _create(path: str, data: bytes) -> None:
    folder = os.path.dirname(path)
    if folder and not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    with open(path, "xb") as file:
        file.write(data)
