"""From the paths that a user gives to the files below them, and what each holds."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, TypeVar

from dxbc2wgsl import deferred
from dxbc2wgsl.containers.embedded import EmbeddedShader
from dxbc2wgsl.containers.extraction import find_shaders
from dxbc2wgsl.containers.sources import Source, opened
from dxbc2wgsl.errors import Error
from dxbc2wgsl.options.references import split_reference

if TYPE_CHECKING:
    from dxbc2wgsl.containers.programs import EmbeddedProgram

_Item = TypeVar("_Item")

# In a folder, other files that hold no shader are passed over. These are meant to hold one.
_SHADER_SUFFIXES = (".dxbc", ".cso", ".vso", ".pso", ".fxc", ".fxo", ".mgfxo")


class InputFile(NamedTuple):
    """What it holds comes after its name, which follows `#` in `FILE#NAME` and may be empty.

    A part that cannot be read comes as an `Error`, and the parts after it still come.
    """

    path: str  # as the user would write it; - is standard input
    mirrored: tuple[str, ...]  # its path below the folder that all the inputs share
    expected: bool  # holding no shader is a failure

    @staticmethod
    def parse(reference: str) -> tuple[InputFile, str]:
        """Splits `FILE#NAME`."""
        path, name = split_reference(reference)
        return InputFile(path, (os.path.basename(path),), True), name

    def reference(self, name: str) -> str:
        return f"{self.path}#{name}" if name else self.path

    def shaders(self) -> Iterator[tuple[str, EmbeddedShader | Error]]:
        """Each distinct blob, once for each table of names that the engine has for it."""
        return self._read(find_shaders)

    def programs(self) -> Iterator[tuple[str, EmbeddedProgram | Error]]:
        return self._read(deferred.catalog.find_programs)

    def program(self, name: str = "") -> EmbeddedProgram:
        """By any name that the other two give. A shader comes as a program of one stage."""
        with opened(self._readable()) as file:
            return deferred.catalog.Index(file, self.path).get(name)

    def _readable(self) -> Source:
        return sys.stdin.buffer if self.path == "-" else self.path

    def _read(
        self, find: Callable[[BinaryIO, str], Iterator[tuple[str, _Item | Error]]]
    ) -> Iterator[tuple[str, _Item | Error]]:
        try:
            with opened(self._readable()) as file:
                for name, item in find(file, self.path):
                    holds_none = isinstance(item, Error) and item.code == "not-a-shader"
                    if self.expected or name or not holds_none:
                        yield name, item
        except OSError as error:
            yield "", Error("unreadable-file", error.strerror or str(error))
        except MemoryError:
            yield "", Error("out-of-memory", "There is not enough memory to search this file.")
        except Error as error:
            yield "", error


def find_files(paths: Sequence[str], output: str | None = None) -> list[InputFile]:
    """Each file once, in an order that does not depend on the file system.

    Folders are searched to any depth, except for hidden entries and the folder `output`.
    """
    if len(paths) == 1 and paths[0] != "-" and os.path.isdir(paths[0]):
        return list(_walk(paths[0], (), output))  # which meets no file twice
    homes = [_folder_parts(path) for path in paths]
    shared = _shared_depth(list(dict.fromkeys(homes)))
    files: dict[str, InputFile] = {}
    spellings: dict[str, list[str]] = {}

    def key(path: str) -> str:
        """The spelling that this file was first met under."""
        path = os.path.abspath(path)
        known = spellings.setdefault(path.casefold(), [])
        for each in known:
            if _is_same(each, path):
                return each
        known.append(path)
        return path

    for path, home in zip(paths, homes, strict=True):
        below = home[shared:]
        if path == "-":
            files[path] = InputFile(path, ("stdin",), True)
        elif os.path.isdir(path):
            for file in _walk(path, below, output):
                files.setdefault(key(file.path), file)
        else:
            file = InputFile(path, (*below, os.path.basename(path)), True)
            first = files.setdefault(place := key(path), file)
            # Its output is named as the folder spells it, whichever case was typed.
            files[place] = file if place == os.path.abspath(path) else first._replace(expected=True)
    return list(files.values())


def _is_same(first: str, second: str) -> bool:
    """Whether case matters is up to the file system, so where it differs that is asked."""
    if first == second or first.casefold() != second.casefold():
        return first == second
    try:
        return os.path.samefile(first, second)
    except OSError:
        return False


def _shared_depth(homes: list[tuple[str, ...]]) -> int:
    most = min(map(len, homes), default=0)
    for depth in range(most):
        first, *others = {os.sep.join([*home[: depth + 1], ""]) for home in homes}
        if not all(_is_same(first, each) for each in others):
            return depth
    return most


def _folder_parts(path: str) -> tuple[str, ...]:
    """The drive, then each name on the way to this folder, or to the one that holds this file."""
    home = os.path.abspath(path)
    drive, rest = os.path.splitdrive(home if os.path.isdir(home) else os.path.dirname(home))
    return (drive, *filter(None, rest.split(os.sep)))


def real_place(path: str) -> str:
    """Equal for all the links to a place, and on Windows for all its spellings."""
    return os.path.normcase(os.path.realpath(path))


def _walk(top: str, below: tuple[str, ...], output: str | None) -> Iterator[InputFile]:
    visited = {real_place(output)} - {real_place(top)} if output else set()
    pending = [(os.path.normpath(top), below)]
    links: list[tuple[str, tuple[str, ...]]] = []  # last, so that a folder goes by its own name
    while pending or links:
        folder, mirrored = (pending or links).pop()
        if (real := real_place(folder)) in visited:
            continue
        visited.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            yield InputFile(folder, mirrored or ("folder",), True)  # reading it reports the cause
            continue
        folders: list[tuple[str, tuple[str, ...]]] = []
        for entry in entries:
            if entry.name.startswith("."):
                continue
            place = entry.path, (*mirrored, entry.name)
            expected = entry.name.lower().endswith(_SHADER_SUFFIXES)
            if not entry.is_symlink() and entry.is_file():  # known without asking again
                yield InputFile(*place, expected)
            elif os.path.isdir(entry):
                (links if entry.is_symlink() else folders).append(place)
            elif os.path.isfile(entry) or (expected and not os.path.exists(entry)):
                yield InputFile(*place, expected)
        pending += reversed(folders)
