"""Has workers read small files and write their outputs, which one process could not keep up with.

They write under temporary names. The command renames, in order, so that names and failures are
just as if it had done everything itself.
"""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import Final, NamedTuple

import dxbc2wgsl
from dxbc2wgsl import EmbeddedShader, InputFile, Options, ShaderWarning

from .files import Staged, stage, temporary_beside
from .flags import has_keys
from .naming import OutputNames
from .outputs import by_suffix

_BLOB_SUFFIXES: Final = (".dxbc", ".cso", ".vso", ".pso", ".fxc")
_SMALL_FILE: Final = 1 << 18
_REMEMBERED: Final = 2048

# Each worker's own, for repeats: by the digest of a blob, its options and what they gave.
_recent: dict[bytes, tuple[Options, tuple[ShaderWarning, ...], dict[str, bytes]]] = {}


class Prepared(NamedTuple):
    """The outputs of a file that is one shader."""

    wgsl: str  # the path that they were made for
    warnings: tuple[ShaderWarning, ...]
    staged: list[Staged]


class Task(NamedTuple):
    run: Callable[[], Prepared | None]  # None leaves the file to the command
    temporaries: list[str]


class Delegation:
    def __init__(self, names: OutputNames, reflect: bool, source_map: bool) -> None:
        self._names = names
        self._wanted = reflect, source_map
        self._latest: tuple[Options | None, bool] = None, False

    def task(self, file: InputFile, options_for: Callable[[str], Options]) -> Task | None:
        """None for a file that the command should read itself."""
        if not (file.path.lower().endswith(_BLOB_SUFFIXES) and _is_small(file.path)):
            return None
        options = options_for(file.path)
        if options is not self._latest[0]:
            self._latest = options, has_keys(options)
        if self._latest[1]:  # keys are held against every shader of the run, in one place
            return None
        wgsl = self._names.unless_taken(file, ".wgsl")
        temporaries = [temporary_beside(wgsl) for _ in range(1 + sum(self._wanted))]
        return Task(
            partial(_prepare, file.path, options, self._wanted, wgsl, temporaries), temporaries
        )


def _is_small(path: str) -> bool:
    with suppress(OSError):
        status = os.stat(path)
        return stat.S_ISREG(status.st_mode) and status.st_size <= _SMALL_FILE
    return False


def _prepare(
    path: str, options: Options, wanted: tuple[bool, bool], wgsl: str, temporaries: list[str]
) -> Prepared | None:
    match list(InputFile(path, (), True).shaders()):
        case [("", EmbeddedShader(aliases=(), warnings=(), programs=(), table=None) as shader)]:
            warnings, contents = _translated(shader, options, wanted)
        case _:
            return None
    staged = []
    for (suffix, data), temporary in zip(contents.items(), temporaries, strict=True):
        output = wgsl.removesuffix(".wgsl") + suffix
        try:
            if os.path.lexists(output) and not stat.S_ISREG(os.lstat(output).st_mode):
                return None
            staged += stage(output, data, temporary)
        except OSError:
            return None
    return Prepared(wgsl, warnings, staged)


def _translated(
    source: EmbeddedShader, options: Options, wanted: tuple[bool, bool]
) -> tuple[tuple[ShaderWarning, ...], dict[str, bytes]]:
    key = sha256(source.blob).digest() + bytes(wanted)
    if key not in _recent or _recent[key][0] != options:
        if len(_recent) == _REMEMBERED:
            del _recent[next(iter(_recent))]
        shader = dxbc2wgsl.translate(source, options)
        _recent[key] = options, shader.warnings, by_suffix(shader, *wanted)
    return _recent[key][1:]
