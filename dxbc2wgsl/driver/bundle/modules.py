"""The file of a module: its name, its text, and whether someone has edited it."""

import hashlib
import json
import os
import re
from collections.abc import Collection, Mapping
from typing import Final, NamedTuple

from dxbc2wgsl.driver.outputs import read
from dxbc2wgsl.reflection.source_map import SourceLocation, as_document
from dxbc2wgsl.wgsl.comments import header

FOLDER: Final = "modules"
MAPS: Final = "maps"
_STEM_CHARACTERS: Final = 80  # Windows allows 260 in a whole path
_HASH_DIGITS: Final = 12
_DEVICE: Final = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
# What `header` writes besides the names of programs.
_REMARK: Final = re.compile(r"// Declared as \S+|// and \d+ more|, and \d+ more variants?$")


class ModuleFile(NamedTuple):
    path: str  # from the bundle's folder
    programs: list[str]  # the titles of those that use it
    symbols: dict[str, None]
    wgsl: str = ""
    source_map: Mapping[int, SourceLocation] | None = None

    def contents(self) -> dict[str, bytes]:
        comments = header(self.programs, list(self.symbols))
        files = {self.path: (comments + self.wgsl).encode()}
        if self.source_map is not None:
            document = as_document(self.source_map, comments.count("\n"))
            files[map_path(self.path)] = json.dumps(document).encode()
        return files


def module_path(title: str, label: str, wgsl: str) -> str:
    """Only plain letters survive, so no name in a file can lead out of the folder."""
    words = (re.sub(r"[^A-Za-z0-9_+-]+", "_", part).strip("_") for part in title.split("/"))
    stem = ".".join(filter(None, words))[:_STEM_CHARACTERS].strip(".-") or "program"
    stem = f"_{stem}" if _DEVICE.match(stem) else stem
    return f"{FOLDER}/{_file_name(f'{stem}.{label}', wgsl)}"


def _file_name(stem: str, wgsl: str) -> str:
    """The hash makes new code a new file, so the last build's manifest stays true to the end."""
    digits = hashlib.sha256(f"{stem}\0{wgsl}".encode(errors="replace")).hexdigest()[:_HASH_DIGITS]
    return f"{stem}.{digits}.wgsl"


def map_path(module: str) -> str:
    return f"{MAPS}/{module.removeprefix(f'{FOLDER}/').removesuffix('.wgsl')}.map.json"


def is_untouched(path: str, comments: Collection[str]) -> bool:
    """Whether a build wrote this file as it is, given the comment that names each known program.

    Its code must fit the hash in its name. Git may have changed its line endings.
    """
    if os.path.islink(path) or not os.path.isfile(path):
        return False
    name = os.path.basename(path)
    head, _, wgsl = read(path).decode(errors="replace").replace("\r\n", "\n").partition("\n\n")
    lines = (_REMARK.sub("", line) for line in head.split("\n") if line not in comments)
    is_our_header = all(line in comments for line in lines if line)
    return is_our_header and name == _file_name(name.rsplit(".", 2)[0], wgsl)
