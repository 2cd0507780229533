"""Keeps each distinct module once, on disk until the end, when all its users' names are known."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final

from dxbc2wgsl.wgsl.comments import header

FOLDER: Final = "modules"
MAPS: Final = "maps"
_STEM_CHARACTERS: Final = 80  # Windows allows 260 in a whole path
_HASH_DIGITS: Final = 12
_FILE_NAME: Final = re.compile(rf"([\w.+-]+\.[a-z]s)\.([0-9a-f]{{{_HASH_DIGITS}}})\.wgsl", re.ASCII)
_HEADER: Final = re.compile(rb"(?://[^\n]*\n)*\n?")
_DEVICE: Final = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@dataclass(slots=True)
class Module:
    path: str  # from the bundle's folder
    start: int
    size: int
    map_size: int  # the source map follows the code
    programs: list[str] = field(default_factory=list)
    symbols: dict[str, None] = field(default_factory=dict)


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
        self._by_code: dict[bytes, Module] = {}
        self._end = 0

    def __len__(self) -> int:
        return len(self._by_code)

    def add(self, wgsl: str, source_map: str, title: str, stage_letters: str) -> Module:
        """It is named after the first program that uses it."""
        code = wgsl.encode()
        key = hashlib.sha256(code).digest()
        if key not in self._by_code:
            name = _file_name(f"{_stem(title)}.{stage_letters}", code)
            lines = source_map.encode()
            self._by_code[key] = Module(f"{FOLDER}/{name}", self._end, len(code), len(lines))
            self._end += self._spool.write(code + lines)
        return self._by_code[key]

    def files(self) -> Iterator[tuple[str, bytes]]:
        for module in self._by_code.values():
            self._spool.seek(module.start)
            comments = header(module.programs, list(module.symbols))
            yield module.path, f"{comments}\n\n".encode() + self._spool.read(module.size)
            shift = comments.count("\n") + 2
            lines = [
                {"line": line + shift, "offset": offset, "disassembly": text}
                for line, offset, text in json.loads(self._spool.read(module.map_size))
            ]
            yield map_path(module.path), json.dumps({"version": 1, "lines": lines}).encode()

    def close(self) -> None:
        self._spool.close()
