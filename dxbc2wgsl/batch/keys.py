"""Digests of all that a result depends on. Each is the same in every process."""

import os
import sys
from collections.abc import Iterator
from hashlib import sha256
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Final

from dxbc2wgsl.options import Options

_BLOCK: Final = 1 << 16


def digest_of(*values: object) -> bytes:
    return sha256(ascii(values).encode()).digest()


def _files(folder: Traversable) -> Iterator[tuple[str, bytes]]:
    for each in sorted(folder.iterdir(), key=lambda each: each.name):
        if each.name == "__pycache__" or each.name.endswith((".so", ".pyd")):
            continue  # made from the source that is beside it
        if each.is_dir():
            yield from _files(each)
        elif each.is_file():
            yield each.name, sha256(each.read_bytes()).digest()


# The version number does not change with every change, so this goes by the files themselves.
TRANSLATOR: Final = digest_of(sys.version_info[:2], *_files(resources.files("dxbc2wgsl")))


class OptionDigests:
    """Remembers the last few, since thousands of shaders in a row have the same options."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[Options | None, bytes]] = {}  # held, so that ids stay theirs

    def __call__(self, options: Options | None) -> bytes:
        if id(options) not in self._known:
            if len(self._known) == 64:
                self._known.clear()
            values = vars(options).values() if options else ()
            ordered = (sorted(each) if isinstance(each, frozenset) else each for each in values)
            self._known[id(options)] = options, digest_of(*ordered)
        return self._known[id(options)][1]


def file_digest(path: str) -> bytes | None:
    """None if the file cannot be read."""
    try:
        with open(path, "rb", buffering=0) as file:
            digest = sha256()
            while block := file.read(_BLOCK):
                digest.update(block)
    except OSError:
        return None
    return digest.digest()


def file_status(path: str | os.DirEntry[str]) -> tuple[int, int, int] | None:
    """It changes whenever the file is written."""
    try:
        status = os.stat(path) if isinstance(path, str) else path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
