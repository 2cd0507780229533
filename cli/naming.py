"""Gives each shader a place in the output folder that no other has, on any file system."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from dxbc2wgsl import EmbeddedShader, InputFile

from .inputs import Found

_NAME_BYTES = 220  # leaves room, within the usual 255, for a number and a suffix
_LABEL_CHARACTERS = 64


def _folded(path: str) -> str:
    """Equal for paths that Windows or macOS take for the same."""
    return unicodedata.normalize("NFD", path).casefold()


def _path(parts: Sequence[str]) -> str:
    if len(parts) > 1 and os.path.splitdrive(parts[0])[0]:  # the inputs are on several drives
        parts = [safe_name(parts[0].upper()), *parts[1:]]
    return os.sep.join(parts)


def _without_suffix(file: InputFile) -> str:
    return os.path.splitext(_path(file.mirrored))[0]


def _shortened(path: str) -> str:
    while len(os.fsencode(path.rpartition(os.sep)[2])) > _NAME_BYTES:
        path = path[:-1]
    return path


def _keeping_suffixes(namesakes: list[InputFile]) -> list[InputFile]:
    """blur.vso and blur.pso both do. blur.hlsl beside blur.cso is no rival, and a compressed
    blur.xnb gives way to it."""
    firsts = {file: next(file.shaders(), None) for file in namesakes if os.path.isfile(file.path)}
    offsets = {
        file: first[1].offset
        for file, first in firsts.items()
        if first and isinstance(first[1], EmbeddedShader)
    }
    if sum(offset >= 0 for offset in offsets.values()) > 1:
        return namesakes
    return [file for file, offset in offsets.items() if offset < 0 and len(offsets) > 1]


def safe_name(text: str) -> str:
    return re.sub(r"[^\w-]", "_", text)[:_LABEL_CHARACTERS]


class OutputNames:
    def __init__(self, files: Sequence[InputFile], folder: str) -> None:
        self._prefix = os.path.join(folder, "")
        self._taken: set[str] = set()
        self._stems = {file: _without_suffix(file) for file in files}
        namesakes = defaultdict(list)
        for file, stem in self._stems.items():
            namesakes[_folded(stem)].append(file)
        for group in namesakes.values():
            if len(group) > 1:
                self._stems |= {file: _path(file.mirrored) for file in _keeping_suffixes(group)}

    def claim(self, found: Found, suffix: str) -> str:
        stem = self._stems[found.file]
        if found.label is not None:
            stem = f"{stem}.{safe_name(found.label)}"
        name = stem = _shortened(stem)
        number = 1
        while (key := _folded(name)) in self._taken:
            number += 1
            name = f"{stem}~{number}"
        self._taken.add(key)
        return self._prefix + name + suffix

    def unless_taken(self, file: InputFile, suffix: str) -> str:
        """What a file that is one shader will get, if no earlier one claims it."""
        return self._prefix + _shortened(self._stems[file]) + suffix
