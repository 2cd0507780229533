"""Unity's asset bundles and serialized files, such as .assets. They may have any suffix."""

import re
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any, BinaryIO, Final

from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.dxbc.collector import without_collector
from dxbc2wgsl.engines.programs import Entry, Unreadable
from dxbc2wgsl.engines.unity import kernels, layouts, shaders
from dxbc2wgsl.files import refusals
from dxbc2wgsl.files.sources import Place, read_at
from dxbc2wgsl.files.unpacking import Budget

WHAT: Final = "a Unity file"
BUNDLE_MAGICS: Final = (b"UnityFS\0", b"UnityWeb\0", b"UnityRaw\0")
_VERSION: Final = re.compile(rb"\d{1,4}\.\d{1,2}\.\d")
_BUNDLE_SIZE: Final = re.compile(rb"UnityFS\0.{4}[^\0]*\0[^\0]*\0(.{8})", re.DOTALL)
_FORMATS: Final = range(9, 64)
_WIDE_HEADER: Final = 48


def bundle_span(file: BinaryIO, start: int) -> tuple[int, int]:
    match = _BUNDLE_SIZE.match(read_at(file, start, 1024))
    return start, start + int.from_bytes(match[1], "big") if match and any(match[1]) else -1


def is_serialized(head: bytes) -> bool:
    header = layouts.FILE_HEADER.parse(head[:_WIDE_HEADER].ljust(_WIDE_HEADER, b"\0"))
    version = _VERSION.match(head, len(layouts.FILE_HEADER.build(header)))
    return header.format in _FORMATS and version is not None


def read(data: bytes, budget: Budget, place: Place) -> Iterator[Entry]:
    try:
        opening = without_collector(import_module, f"{__package__}.opening")  # with UnityPy
    except ImportError:
        raise refusals.missing_extra(WHAT, "UnityPy", "unity") from None
    has_code = found = False
    parts = opening.serialized_files(data, budget, place)
    with refusals.reading(WHAT):
        objects = [each for part in parts for each in part.shaders()]
    color_space = opening.color_space(parts, place) if objects else ""
    for stored in objects:
        shader = _Object(stored, budget)
        try:
            with refusals.reading("a Unity shader"):
                for program in without_collector(partial(shader.programs, color_space)):
                    found = True
                    yield program
        except Error as error:
            if error.code == "limit-exceeded":
                raise
            found = True
            if error.code == "bad-engine-file" and stored.file.is_unfamiliar():
                what = f"a shader of Unity {stored.file.stamp}, in a layout of its own"
                error = refusals.other_version(what, "those of the releases from 5.3 to Unity 6")
            yield Unreadable(shader.name, error)
        has_code |= shader.has_code
    if has_code and not found:
        raise refusals.other_platform(WHAT)


class _Object:
    """Keeps what is known of a shader if the rest cannot be read."""

    def __init__(self, stored: Any, budget: Budget) -> None:
        self._stored = stored
        self._budget = budget
        self.name = f"object{stored.number}"
        self.has_code = False

    def programs(self, color_space: str) -> Iterator[Entry]:
        fields = self._stored.read()
        self.name = shaders.name_of(fields)
        if self._stored.is_compute:
            self.has_code = kernels.has_code(fields)
            return kernels.programs(fields, self._budget)
        self.has_code = shaders.has_code(fields)
        return shaders.programs(fields, self._stored.file.version.major, color_space, self._budget)
