"""Keeps each distinct module once, on disk until the end, when all its users' names are known."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Final, NamedTuple

from dxbc2wgsl.reflection.source_map import SourceLocation
from dxbc2wgsl.wgsl.comments import header

FOLDER: Final = "modules"
MAPS: Final = "maps"
_STEM_CHARACTERS: Final = 80  # Windows allows 260 in a whole path
_HASH_DIGITS: Final = 12
_FILE_NAME: Final = re.compile(rf"([\w.+-]+\.[a-z]s)\.([0-9a-f]{{{_HASH_DIGITS}}})\.wgsl", re.ASCII)
_HEADER: Final = re.compile(rb"(?://[^\n]*\n)*\n?")
_USUAL_HEADER_LINES: Final = 2  # one comment, and an empty line
_MAP_LINE: Final = re.compile(rb'(?<={"line": )\d+')
_DEVICE: Final = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@dataclass(slots=True)
class Module:
    path: str  # from the bundle's folder
    size: int
    map_size: int  # the source map follows the code
    programs: list[str] = field(default_factory=list)
    symbols: dict[str, None] = field(default_factory=dict)


class Finished(NamedTuple):
    """A module with the names of all its users."""

    path: str
    code: bytes
    source_map: bytes
    programs: list[str]
    symbols: list[str]

    def files(self) -> list[tuple[str, bytes]]:
        comments = f"{header(self.programs, self.symbols)}\n\n"
        source_map = self.source_map
        if shift := comments.count("\n") - _USUAL_HEADER_LINES:
            source_map = _MAP_LINE.sub(lambda line: b"%d" % (int(line[0]) + shift), source_map)
        return [(self.path, comments.encode() + self.code), (map_path(self.path), source_map)]


def encoded_map(locations: Mapping[int, SourceLocation]) -> bytes:
    lines = [
        {"line": line + _USUAL_HEADER_LINES, "offset": at.offset, "disassembly": at.disassembly}
        for line, at in locations.items()
    ]
    return json.dumps({"version": 1, "lines": lines}).encode()


def _file_name(stem: str, code: bytes) -> str:
    """The hash makes new code a new file, so the last build's manifest stays true to the end."""
    digits = hashlib.sha256(stem.encode() + b"\0" + code).hexdigest()[:_HASH_DIGITS]
    return f"{stem}.{digits}.wgsl"


def map_path(module: str) -> str:
    return f"{MAPS}/{module.removeprefix(f'{FOLDER}/').removesuffix('.wgsl')}.map.json"


def may_be_ours(name: str) -> bool:
    return _FILE_NAME.fullmatch(name) is not None


def is_ours(name: str, content: bytes) -> bool:
    """A module that someone has edited or renamed no longer fits the hash in its name."""
    match, comments = _FILE_NAME.fullmatch(name), _HEADER.match(content)
    return bool(match and comments and _file_name(match[1], content[comments.end() :]) == name)


def _stem(title: str) -> str:
    """Only plain letters survive, so no name in a file can lead out of the folder."""
    words = (re.sub(r"[^A-Za-z0-9_+-]+", "_", part).strip("_") for part in title.split("/"))
    stem = ".".join(filter(None, words))[:_STEM_CHARACTERS].strip(".-") or "program"
    return f"_{stem}" if _DEVICE.match(stem) else stem


class Modules:
    def __init__(self) -> None:
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `close`
        # Python's hash is there for free on a text that it has seen, as it has a shared pass.
        self._digest = lru_cache(256)(lambda wgsl: hashlib.sha256(wgsl.encode()).digest())
        self._by_code: dict[bytes, Module] = {}

    def __len__(self) -> int:
        return len(self._by_code)

    def add(self, wgsl: str, source_map: bytes, title: str, stage_letters: str) -> Module:
        """It is named after the first program that uses it."""
        key = self._digest(wgsl)
        if key not in self._by_code:
            code = wgsl.encode()
            name = _file_name(f"{_stem(title)}.{stage_letters}", code)
            self._by_code[key] = Module(f"{FOLDER}/{name}", len(code), len(source_map))
            self._spool.write(code + source_map)
        return self._by_code[key]

    def finished(self) -> Iterator[Finished]:
        self._spool.seek(0)
        for each in self._by_code.values():
            code, source_map = self._spool.read(each.size), self._spool.read(each.map_size)
            yield Finished(each.path, code, source_map, each.programs, list(each.symbols))

    def close(self) -> None:
        self._spool.close()
