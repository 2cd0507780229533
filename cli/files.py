"""Writes outputs so that each is whole or absent, and an unchanged one keeps its time.

Paths are strings here and in the rest of `translate`, since pathlib is slow to import.
"""

import os
import stat
from collections.abc import Mapping
from contextlib import suppress

from .interrupts import temporary_files


def write_files(contents: Mapping[str, bytes]) -> bool:
    """Replaces none of the files until all are on disk. Returns whether any changed."""
    staged: dict[str, tuple[str, str]] = {}
    streamed = False
    try:
        for path, data in contents.items():
            old = _status(path)
            if old and not stat.S_ISREG(old.st_mode):
                with open(path, "wb") as stream:  # a file must not replace a device or a pipe
                    stream.write(data)
                streamed = True
            elif not (old and holds(path, data)):
                target = os.path.realpath(path) if os.path.islink(path) else path
                name = f".dxbc2wgsl-{os.urandom(8).hex()}.tmp"
                temporary = os.path.join(os.path.dirname(target), name)
                staged[path] = temporary, target
                temporary_files.add(temporary)
                _create(temporary, data)
                if old:
                    os.chmod(temporary, stat.S_IMODE(old.st_mode))
        for path in staged:
            os.replace(*staged[path])
    except BaseException as error:
        for temporary, _ in staged.values():
            with suppress(OSError):
                os.remove(temporary)
        if isinstance(error, OSError):
            raise OSError(error.errno, f"cannot write: {error.strerror}", path) from None
        raise
    finally:
        temporary_files.clear()
    return streamed or bool(staged)


def holds(path: str, data: bytes) -> bool:
    if os.path.getsize(path) != len(data):
        return False
    with open(path, "rb") as file:
        return file.read() == data


def _status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except FileNotFoundError:
        return None


def _create(path: str, data: bytes) -> None:
    folder = os.path.dirname(path)
    if folder and not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    with open(path, "xb") as file:
        file.write(data)
