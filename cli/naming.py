"""Gives each shader a place in the output folder that no other has, on any file system."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from .inputs import Found, InputFile, holds_shader

_NAME_BYTES = 220  # leaves room, within the usual 255, for a number and a suffix
_LABEL_CHARACTERS = 64


def _folded(*parts: str) -> str:
    """Equal for paths that Windows or macOS take for the same."""
    return unicodedata.normalize("NFD", "/".join(parts)).casefold()


def _without_suffix(file: InputFile) -> tuple[str, ...]:
    return (*file.mirrored[:-1], os.path.splitext(file.mirrored[-1])[0])


def _gives_output(file: InputFile) -> bool:
    return os.path.isfile(file.path) and holds_shader(file.path, sound=True)


def _safe(text: str) -> str:
    return re.sub(r"[^\w-]", "_", text)[:_LABEL_CHARACTERS]


class OutputNames:
    def __init__(self, files: Sequence[InputFile], folder: str) -> None:
        self._folder = folder
        self._taken: set[str] = set()
        namesakes = defaultdict(list)
        for file in files:
            namesakes[_folded(*_without_suffix(file))].append(file)
        # blur.vso and blur.pso both keep their suffixes. blur.hlsl beside blur.cso is no rival.
        self._keep_suffix = {
            file
            for group in namesakes.values()
            if len(group) > 1 and sum(map(_gives_output, group)) > 1
            for file in group
        }

    def claim(self, found: Found, suffix: str) -> str:
        file = found.file
        *folders, stem = file.mirrored if file in self._keep_suffix else _without_suffix(file)
        if folders and os.path.splitdrive(folders[0])[0]:  # the inputs are on several drives
            folders[0] = _safe(folders[0])
        if found.label is not None:
            stem = f"{stem}.{_safe(found.label)}"
        while len(os.fsencode(stem)) > _NAME_BYTES:
            stem = stem[:-1]
        name, number = stem, 1
        while (key := _folded(*folders, name)) in self._taken:
            number += 1
            name = f"{stem}~{number}"
        self._taken.add(key)
        return os.path.join(self._folder, *folders, name + suffix)
