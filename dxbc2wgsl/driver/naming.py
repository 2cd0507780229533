"""Gives each shader a place in the output folder that no other has, on any file system."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.driver.units import Origin
from dxbc2wgsl.engines.inputs import InputFile

_NAME_BYTES = 220  # leaves room, within the usual 255, for a number and a suffix
_LABEL_CHARACTERS = 64


def _folded(path: str) -> str:
    """Equal for paths that Windows or macOS take for the same."""
    return unicodedata.normalize("NFD", path).casefold()


def _path(parts: Sequence[str]) -> str:
    if len(parts) > 1 and os.path.splitdrive(parts[0])[0]:  # the inputs are on several drives
        parts = [safe_name(parts[0].upper()), *parts[1:]]
    return os.sep.join(parts)


def _shortened(path: str) -> str:
    while len(os.fsencode(path.rpartition(os.sep)[2])) > _NAME_BYTES:
        path = path[:-1]
    return path


def _kind(file: InputFile) -> str:
    """Says whether the file is a "listing" or a "binary", or is empty if it holds no shader."""
    first = next(file.programs(), None) if os.path.isfile(file.path) else None
    if first is None or isinstance(first[1], Error):
        return ""
    return "listing" if any(each.lines for each in first[1].stages.values()) else "binary"


def safe_name(text: str) -> str:
    return re.sub(r"[^\w-]", "_", text)[:_LABEL_CHARACTERS]


class OutputNames:
    def __init__(self, files: Sequence[InputFile], folder: str) -> None:
        self._folder = folder
        self._counts: dict[str, int] = {}
        self._stems = {file: os.path.splitext(_path(file.mirrored))[0] for file in files}
        namesakes = defaultdict(list)
        for file, stem in self._stems.items():
            namesakes[_folded(stem)].append(file)
        # blur.vso and blur.pso both keep their suffixes, but blur.hlsl is no rival of blur.cso.
        for group in namesakes.values():
            kinds = {file: _kind(file) for file in group} if len(group) > 1 else {}
            rivals = [file for file, kind in kinds.items() if kind]
            binaries = [file for file, kind in kinds.items() if kind == "binary"]
            for file in group if len(rivals) > 1 else ():
                if binaries != [file]:  # nor is blur.asm, which `fxc /Fc` writes beside it
                    self._stems[file] = _path(file.mirrored)

    def claim(self, origin: Origin) -> str:
        """Reserves an output path for the shader, and returns it without a suffix."""
        stem = self._stems[origin.file] + (f".{safe_name(origin.name)}" if origin.name else "")
        name = stem = _shortened(stem)
        while _folded(name) in self._counts:
            self._counts[_folded(stem)] += 1
            name = f"{stem}~{self._counts[_folded(stem)]}"
        self._counts[_folded(name)] = 1
        return os.path.join(self._folder, name)
