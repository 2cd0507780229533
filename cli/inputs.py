"""From the paths on a command line to the shaders inside them."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import dxbc2wgsl

from .common import open_source

# In a folder, other files that hold no shader are passed over. These are meant to hold one.
_SHADER_SUFFIXES = {".dxbc", ".cso", ".vso", ".pso", ".fxc", ".fxo", ".mgfxo"}


class InputFile(NamedTuple):
    path: str  # as the user would write it
    mirrored: tuple[str, ...]  # its path below the folder that all the inputs share
    expected: bool  # holding no shader is a failure


class Found(NamedTuple):
    """A shader, or the reason why a file gave none."""

    file: InputFile
    label: str | None  # tells apart the shaders of a file that holds several
    content: bytes | dxbc2wgsl.Error
    aliases: tuple[str, ...] = ()  # further labels; all of them, for a file's only shader
    warnings: tuple[dxbc2wgsl.ShaderWarning, ...] = ()

    @property
    def name(self) -> str:
        path = "<stdin>" if self.file.path == "-" else self.file.path
        return path if self.label is None else f"{path}#{self.label}"

    @property
    def is_named(self) -> bool:
        """Whether its label is from the file, and not just its place there."""
        return self.label is not None and not self.label.isdecimal()

    def under_aliases(self) -> list["Found"]:
        return [self._replace(label=alias, aliases=()) for alias in self.aliases]

    def by_name(self) -> list["Found"]:
        """Once for each name that the file gives it."""
        return (
            self.under_aliases()
            if self.label is None and self.aliases
            else [self, *self.under_aliases()]
        )


def list_files(paths: Sequence[str], output: str | None = None) -> list[InputFile]:
    """Each file once, in an order that does not depend on the file system."""
    homes = [_folder_parts(path) for path in paths]
    shared = len(os.path.commonprefix(homes))
    files: dict[str, InputFile] = {}
    for path, home in zip(paths, homes, strict=True):
        below = home[shared:]
        if path == "-":
            files[path] = InputFile(path, ("stdin",), True)
        elif os.path.isdir(path):
            for file in _walk(path, below, output):
                files.setdefault(os.path.abspath(file.path), file)
        else:
            files[os.path.abspath(path)] = InputFile(path, (*below, os.path.basename(path)), True)
    return list(files.values())


def _folder_parts(path: str) -> tuple[str, ...]:
    """The drive, then each name on the way to this folder, or to the one that holds this file."""
    home = os.path.abspath(path)
    drive, rest = os.path.splitdrive(home if os.path.isdir(home) else os.path.dirname(home))
    return (drive, *filter(None, rest.split(os.sep)))


def _walk(top: str, below: tuple[str, ...], output: str | None) -> Iterator[InputFile]:
    visited = {os.path.realpath(output)} - {os.path.realpath(top)} if output else set()
    pending = [(os.path.normpath(top), below)]
    links: list[tuple[str, tuple[str, ...]]] = []  # last, so that a folder goes by its own name
    while pending or links:
        folder, mirrored = (pending or links).pop()
        if (real := os.path.realpath(folder)) in visited:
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
            expected = os.path.splitext(entry.name)[1].lower() in _SHADER_SUFFIXES
            if os.path.isdir(entry):
                (links if entry.is_symlink() else folders).append(place)
            elif os.path.isfile(entry) or (expected and not os.path.exists(entry)):
                yield InputFile(*place, expected)
        pending += reversed(folders)


def find_shaders(file: InputFile) -> Iterator[Found]:
    """Yields nothing for a file that holds no shader and was not expected to."""
    contents = _contents(file)
    first, second = next(contents, None), next(contents, None)
    if first and second:
        yield from (first, second)
        yield from contents
    elif first:
        labels = (first.label, *first.aliases) if first.label and first.aliases else ()
        yield first._replace(label=None, aliases=labels)


def _contents(file: InputFile) -> Iterator[Found]:
    labels: set[str] = set()
    try:
        for index, shader in enumerate(dxbc2wgsl.extract(open_source(file.path))):
            label = shader.name or str(index)
            while label in labels:
                label = f"{label}.{index}"
            labels.add(label)
            yield Found(file, label, shader.blob, shader.aliases, shader.warnings)
    except OSError as error:
        yield Found(file, None, dxbc2wgsl.Error("unreadable-file", error.strerror or str(error)))
    except MemoryError:
        message = "There is not enough memory to search this file."
        yield Found(file, None, dxbc2wgsl.Error("out-of-memory", message))
    except dxbc2wgsl.Error as error:
        if file.expected or not (error.code == "not-a-shader" or os.path.getsize(file.path) == 0):
            yield Found(file, None, error)


def holds_shader(path: str, sound: bool = False) -> bool:
    """Whether the file holds one in a form that we read. Unless `sound`, a damaged one counts."""
    try:
        return any(dxbc2wgsl.extract(path))
    except dxbc2wgsl.Error as error:
        return not sound and error.code != "not-a-shader"
    except OSError:
        if sound:
            return False
        raise
