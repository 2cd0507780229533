"""From the paths that a user gives to the files below them."""

import os
from collections.abc import Iterator, Sequence

# A file's path, its path below the folder that all inputs share, and whether it must hold a shader.
Listed = tuple[str, tuple[str, ...], bool]

# In a folder, a file that holds no shader is skipped, unless it has one of these suffixes.
_SHADER_SUFFIXES = (".dxbc", ".cso", ".vso", ".pso", ".fxc", ".fxo", ".mgfxo")


def list_files(paths: Sequence[str], output: str | None) -> list[Listed]:
    """Each file once, in an order that does not depend on the file system."""
    if len(paths) == 1 and paths[0] != "-" and os.path.isdir(paths[0]):
        return list(_walk(paths[0], (), output))  # one walk meets no file twice
    homes = [_folder_parts(path) for path in paths]
    shared = _shared_depth(list(dict.fromkeys(homes)))
    files: dict[str, Listed] = {}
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
            files[path] = (path, ("stdin",), True)
        elif os.path.isdir(path):
            for file in _walk(path, below, output):
                files.setdefault(key(file[0]), file)
        else:
            file = (path, (*below, os.path.basename(path)), True)
            first = files.setdefault(place := key(path), file)
            # Its output is named as the folder spells it, whichever case was typed.
            files[place] = file if place == os.path.abspath(path) else (*first[:2], True)
    return list(files.values())


def _is_same(first: str, second: str) -> bool:
    """If two paths differ only in case, the file system is asked whether they are one file."""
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
    """A canonical path, equal for all links to a file and, on Windows, for all its spellings."""
    return os.path.normcase(os.path.realpath(path))


def _walk(top: str, below: tuple[str, ...], output: str | None) -> Iterator[Listed]:
    visited = {real_place(output)} - {real_place(top)} if output else set()
    pending = [(os.path.normpath(top), below)]
    # Links are walked last, so that a folder is listed under its own name and not a link's.
    links: list[tuple[str, tuple[str, ...]]] = []
    while pending or links:
        folder, mirrored = (pending or links).pop()
        if (real := real_place(folder)) in visited:
            continue
        visited.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            yield (folder, mirrored or ("folder",), True)  # reading it reports the cause
            continue
        folders: list[tuple[str, tuple[str, ...]]] = []
        for entry in entries:
            if entry.name.startswith("."):
                continue
            place = entry.path, (*mirrored, entry.name)
            expected = entry.name.lower().endswith(_SHADER_SUFFIXES)
            if not entry.is_symlink() and entry.is_file():  # scandir knows this without a stat
                yield (*place, expected)
            elif os.path.isdir(entry):
                (links if entry.is_symlink() else folders).append(place)
            elif os.path.isfile(entry) or (expected and not os.path.exists(entry)):
                yield (*place, expected)
        pending += reversed(folders)
