"""Writes outputs so that each is whole or absent, and an unchanged one keeps its time.

Paths are strings here and in the rest of `translate`, since pathlib is slow to import.
"""

import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, Final, TypeVar

from dxbc2wgsl.driver import signals

_Result = TypeVar("_Result")

TEMPORARY: Final = r"\.dxbc2wgsl-[0-9a-f]{16}\.tmp"
_PAUSES: Final = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)  # seconds
_HINT: Final = "It may be read-only, or open in another program"

_temporaries: Final[set[str]] = set()


def json_bytes(document: object) -> bytes:
    import json  # here, so that a plain `translate` starts faster

    return f"{json.dumps(document, indent=2)}\n".encode()


def write_files(contents: Mapping[str, bytes]) -> bool:
    """Replaces all of the files or none. Returns whether any changed."""
    changes, is_streamed = {}, False
    for path, data in contents.items():
        with _blaming(path):
            if not os.path.lexists(path):
                changes[path] = data
            elif os.path.exists(path) and not os.path.isfile(path):
                with open(path, "wb") as stream:  # a file must not replace a device or a pipe
                    stream.write(data)
                is_streamed = True
            elif not holds(path, data):
                changes[os.path.realpath(path) if os.path.islink(path) else path] = data
    if changes:
        temporaries = {path: temporary_beside(path) for path in changes}
        with signals.postponed():  # a worker may be stopped at once, with no tidying
            try:
                for path, data in changes.items():
                    stage(path, data, temporaries[path])
                commit(temporaries)
            finally:
                remove_temporaries(temporaries.values())
    return is_streamed or bool(changes)


def temporary_beside(path: str) -> str:
    """Makes up a temporary file's name, and remembers it so that Ctrl-C can remove the file."""
    temporary = os.path.join(os.path.dirname(path), f".dxbc2wgsl-{os.urandom(8).hex()}.tmp")
    _temporaries.add(temporary)
    return temporary


def remove_temporaries(names: Iterable[str] = _temporaries) -> None:
    for path in _temporaries.intersection(names):
        with suppress(OSError):
            os.chmod(path, stat.S_IWRITE)  # Windows does not remove a read-only file
            os.remove(path)
        _temporaries.discard(path)


def stage(path: str, data: bytes, temporary: str) -> str:
    """Makes `temporary` a file that can take the place of `path`."""
    with _blaming(path):
        _create(temporary, data)
        with suppress(FileNotFoundError):
            os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
    return temporary


def commit(staged: Mapping[str, str]) -> None:
    """Puts each temporary file in its place, or else puts back those that were there.

    The first, which is the WGSL, is replaced last, so it is never newer than its reflection.
    """
    backups = {path: temporary_beside(path) for path in list(staged)[1:] if os.path.exists(path)}
    replaced = []
    with signals.postponed() if len(staged) > 1 else nullcontext():
        try:
            for path, backup in backups.items():
                with _blaming(path):
                    old = os.stat(path)
                    os.utime(stage(path, read(path), backup), ns=(old.st_atime_ns, old.st_mtime_ns))
            for path in reversed(list(staged)):
                with _blaming(path):
                    _patiently(os.replace, staged[path], path)
                replaced.append(path)
                _temporaries.discard(staged[path])
        except OSError:
            for path in replaced:
                with suppress(OSError):
                    if path in backups:
                        _patiently(os.replace, backups[path], path)
                    else:
                        _patiently(os.remove, path)
            raise
        finally:
            remove_temporaries(backups.values())


def _create(path: str, data: bytes) -> None:
    folder = os.path.dirname(path)
    if folder and not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    with open(path, "wb") as file:  # a worker that died may have begun it
        file.write(data)


def holds(path: str, data: bytes) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) == len(data) and read(path) == data


def read(path: str, count: int = -1) -> bytes:
    with _patiently(lambda: open(path, "rb")) as file:  # noqa: SIM115
        return file.read(count)


def _patiently(action: Callable[..., _Result], *arguments: Any) -> _Result:
    """Windows refuses while a file is open elsewhere, as it is for a moment in a virus scanner."""
    for pause in _PAUSES:
        try:
            return action(*arguments)
        except PermissionError:
            time.sleep(pause)
    try:
        return action(*arguments)
    except PermissionError as error:
        reason = f"{(error.strerror or '').rstrip('.')}. {_HINT}."
        raise OSError(error.errno, reason, error.filename) from None


@contextmanager
def _blaming(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, f"cannot write: {error.strerror}", path) from None
