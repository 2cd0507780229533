"""Digests of all that a result depends on. Each is the same in every process."""

import hashlib
import os
import sys
from collections.abc import Iterator
from functools import lru_cache
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Final

from dxbc2wgsl.driver.jobs import Job
from dxbc2wgsl.files.embedded import EmbeddedShader, digest
from dxbc2wgsl.options import Options


def digest_of(*values: object) -> bytes:
    return hashlib.sha256(ascii(values).encode()).digest()


def _files(folder: Traversable) -> Iterator[tuple[str, bytes]]:
    for each in sorted(folder.iterdir(), key=lambda each: each.name):
        if each.name == "__pycache__" or each.name.endswith((".so", ".pyd")):
            continue  # made from the source that is beside it
        if each.is_dir():
            yield from _files(each)
        elif each.is_file():
            yield each.name, hashlib.sha256(each.read_bytes()).digest()


# The version number does not change with every change, so this goes by the files themselves.
TRANSLATOR: Final = digest_of(sys.version_info[:2], *_files(resources.files("dxbc2wgsl")))


def key_of(*values: object) -> bytes:
    """A digest of values that may hold options and shaders, whose `repr` would not do."""
    return digest_of(_plain(values))


def job_key(job: Job) -> bytes:
    return key_of(job.function.__name__, job.arguments)


def _plain(value: object) -> object:
    if isinstance(value, EmbeddedShader):
        return digest(value), value.programs, value.symbols
    if isinstance(value, Options):
        return _options_digest(value)
    return [_plain(each) for each in value] if isinstance(value, tuple) else value


@lru_cache(64)  # thousands of shaders in a row have the same options
def _options_digest(options: Options) -> bytes:
    return digest_of(options)


def file_digest(path: str) -> bytes | None:
    """None if the file cannot be read."""
    try:
        with open(path, "rb", buffering=0) as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError:
        return None


def file_status(path: str | os.DirEntry[str]) -> tuple[int, int, int] | None:
    """It changes whenever the file is written."""
    try:
        status = os.stat(path) if isinstance(path, str) else path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
