"""What is kept on disk from one run to the next."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, Final, Self, TypeVar

import platformdirs

from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.diagnostics.codes import TRANSIENT
from dxbc2wgsl.driver.cache.keys import TRANSLATOR, digest_of, file_digest, file_status
from dxbc2wgsl.driver.cache.store import Store
from dxbc2wgsl.engines.inputs import InputFile
from dxbc2wgsl.engines.programs import EmbeddedProgram
from dxbc2wgsl.engines.unity.project import settings_around
from dxbc2wgsl.files.embedded import EmbeddedShader
from dxbc2wgsl.files.pickles import DataUnpickler, dump
from dxbc2wgsl.options import checks as check

_Item = TypeVar("_Item")

FOLDER_VARIABLE: Final = "DXBC2WGSL_CACHE_DIR"
_FILE: Final = ".results-1.sqlite"  # hidden, so that no search for shaders finds those in it
_READERS: Final = ("construct", "lz4", "UnityPy")
_SMALL_FILE: Final = 1 << 16  # hashing it and loading its entry would save next to nothing
_LARGE_FILE: Final = 8 << 20
_COARSEST_TICK_NS: Final = 2 * 10**9  # FAT's
_MOST_READ_BYTES: Final = 128 << 20  # of one file's blobs, which are held until its end
# All that an entry may name. They only hold data or translate, so it can make us run nothing else.
_DATA: Final = {
    "dxbc2wgsl.compiler.translation": "traced",
    "dxbc2wgsl.options": "Options",
    "dxbc2wgsl.options.checks": "_FrozenDict",
    "dxbc2wgsl.options.samplers": "SamplerState",
    "dxbc2wgsl.diagnostics": "Setting ShaderWarning Error MalformedError OptionsError "
    "UnsupportedError ValidationError",
    "dxbc2wgsl.driver.linking": "Built Module _unpacked",
    "dxbc2wgsl.driver.loose": "Translated",
    "dxbc2wgsl.driver.units": "Origin Report Verdict",
    "dxbc2wgsl.engines.inputs": "InputFile",
    "dxbc2wgsl.engines.programs": "EmbeddedProgram",
    "dxbc2wgsl.files.embedded": "EmbeddedShader _unpickled",
    "dxbc2wgsl.reflection.shader": "Shader",
    "dxbc2wgsl.reflection.source_map": "SourceLocation",
}


def load(entry: bytes | None) -> Any:
    """None if there is no entry, or if it is not one that we could have written."""
    with suppress(Exception):  # unpickling may raise anything
        return entry and DataUnpickler(entry, _DATA).load()
    return None


def is_lasting(result: object) -> bool:
    """Whether the same work would end this way again."""
    return not (isinstance(result, Error) and result.code in TRANSIENT)


@cache
def reader_versions() -> list[list[str]]:
    """Of each library that reads engines' files. One may be absent."""
    from importlib.metadata import distributions  # which is slow to import

    return [[each.version for each in distributions(name=n)] for n in _READERS]


class Cache:
    """Results on disk, for one thread. Any number of these may share a folder.

    `folder` defaults to the variable DXBC2WGSL_CACHE_DIR, and then to the user's cache folder.
    The oldest results make way once there are `max_bytes`.
    """

    def __init__(
        self, folder: str | os.PathLike[str] | None = None, max_bytes: int = 1 << 30
    ) -> None:
        check.integer("max_bytes", max_bytes, 0, 1 << 62)
        folder = folder or os.environ.get(FOLDER_VARIABLE)
        folder = folder or platformdirs.user_cache_dir("dxbc2wgsl", appauthor=False)
        with suppress(OSError):  # the store then fails to open, and keeps nothing
            os.makedirs(folder, exist_ok=True)
        self.store = Store(os.path.abspath(os.path.join(folder, _FILE)), max_bytes)

    def shaders(self, file: InputFile) -> Iterator[tuple[str, EmbeddedShader | Error]]:
        """As `file.shaders()`, without reading a file that has been read before."""
        size = os.path.getsize(file.path) if os.path.isfile(file.path) else 0
        if file.path == "-" or (size <= _SMALL_FILE and file.path.endswith((".dxbc", ".cso"))):
            return file.shaders()
        return Reading(self.store, file).items(file.shaders)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def content_digest(path: str, store: Store | None) -> bytes | None:
    """Of the file, and of whatever its reader would take from the files around it."""
    own = _own_digest(path, store)
    if own is None or not (settings := settings_around(path)):
        return own
    return digest_of(own, file_status(settings))


def _own_digest(path: str, store: Store | None) -> bytes | None:
    """A game has gigabytes, so a large file is hashed again only once it has been written to."""
    status = store and file_status(path)
    if not (store and status and status[0] >= _LARGE_FILE):
        return file_digest(path)
    key = digest_of(os.path.abspath(path), status)
    if known := store.get(key):
        return known
    # A second write within one tick of the file system's clock would not show.
    is_settled = time.time_ns() - max(status[1:]) > _COARSEST_TICK_NS
    digest = file_digest(path)
    if digest and is_settled and status == file_status(path):
        store.put(key, digest)
    return digest


def _blobs(item: object) -> list[bytes]:
    if isinstance(item, EmbeddedProgram):
        return [shader.blob for shader in item.stages.values()]
    return [item.blob] if isinstance(item, EmbeddedShader) else []


class Reading:
    """One read of a file, which is looked for in the store and then left there."""

    def __init__(self, store: Store | None, file: InputFile) -> None:
        self._store = store
        self._file = file
        self._status = file_status(file.path)
        self._digest = content_digest(file.path, store) if os.path.isfile(file.path) else None

    def digest(self) -> bytes | None:
        """Of what was read. None if the file cannot be read twice, or has changed meanwhile."""
        return self._digest if self._status == file_status(self._file.path) else None

    def items(
        self, read: Callable[[], Iterator[tuple[str, _Item | Error]]]
    ) -> Iterator[tuple[str, _Item | Error]]:
        """`read` is the file's `shaders` or `programs`."""
        if not (self._store and self._digest):
            yield from read()
            return
        # Some formats are known by the file's name.
        name = os.path.basename(self._file.path), self._file.expected, self._file.unity_version
        key = digest_of(TRANSLATOR, reader_versions(), read.__name__, name, self._digest)
        if (known := load(self._store.get(key))) is not None:
            yield from known
            return
        held: list[tuple[str, _Item | Error]] | None = []
        sizes: dict[int, int] = {}  # by id, as programs share their blobs
        room = _MOST_READ_BYTES
        for label, item in read():
            for blob in _blobs(item) if held is not None else ():
                room -= 0 if id(blob) in sizes else sizes.setdefault(id(blob), len(blob))
            if held is not None and room >= 0 and is_lasting(item):
                held.append((label, item))
            else:
                held = None
            yield label, item
        if held is not None and self.digest():
            self._store.put(key, dump(held))
