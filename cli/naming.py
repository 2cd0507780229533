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


def _folded(*parts: str) -> str:
    """Equal for paths that Windows or macOS take for the same."""
    return unicodedata.normalize("NFD", "/".join(parts)).casefold()


def _without_suffix(file: InputFile) -> tuple[str, ...]:
    return (*file.mirrored[:-1], os.path.splitext(file.mirrored[-1])[0])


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
        self._folder = folder
        self._taken: set[str] = set()
        namesakes = defaultdict(list)
        for file in files:
            namesakes[_folded(*_without_suffix(file))].append(file)
        groups = (group for group in namesakes.values() if len(group) > 1)
        self._keep_suffix = {file for group in groups for file in _keeping_suffixes(group)}

    def claim(self, found: Found, suffix: str) -> str:
        *folders, stem = self._wish(found.file, found.label)
        name, number = stem, 1
        while (key := _folded(*folders, name)) in self._taken:
            number += 1
            name = f"{stem}~{number}"
        self._taken.add(key)
        return os.path.join(self._folder, *folders, name + suffix)

    def unless_taken(self, file: InputFile, suffix: str) -> str:
        """What a file that is one shader will get, if no earlier one claims it."""
        return os.path.join(self._folder, *self._wish(file, None)) + suffix

    def _wish(self, file: InputFile, label: str | None) -> list[str]:
        *folders, stem = file.mirrored if file in self._keep_suffix else _without_suffix(file)
        if folders and os.path.splitdrive(folders[0])[0]:  # the inputs are on several drives
            folders[0] = safe_name(folders[0].upper())
        if label is not None:
            stem = f"{stem}.{safe_name(label)}"
        while len(os.fsencode(stem)) > _NAME_BYTES:
            stem = stem[:-1]
        return [*folders, stem]
