"""Unity's asset bundles and serialized files, such as .assets. They may have any suffix."""

import re
from collections.abc import Iterator
from typing import BinaryIO, Final

from dxbc2wgsl.collector import without_collector
from dxbc2wgsl.diagnostics import Error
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
    from dxbc2wgsl.engines.unity import opening, releases  # the first imports this module

    releases.common_names()  # without UnityPy, the file fails once and not for each shader
    has_code = found = False
    parts = opening.serialized_files(data, budget, place)
    with refusals.reading(WHAT):
        objects = [each for part in parts for each in part.shaders()]
    color_space = opening.color_space(parts, place) if objects else ""
    for stored in objects:
        name = f"object{stored.number}"  # until its own is known
        try:
            with refusals.reading("a Unity shader"):
                fields = without_collector(stored.read)
                name = shaders.name_of(fields)
                has_code |= (kernels if stored.is_compute else shaders).has_code(fields)
                if stored.is_compute:
                    programs = kernels.programs(fields, budget)
                else:
                    year = stored.file.version.major
                    programs = without_collector(
                        shaders.programs, fields, year, color_space, budget
                    )
                for program in programs:
                    found = True
                    yield program
        except Error as error:
            if error.code == "limit-exceeded":
                raise
            found = True
            if error.code == "bad-engine-file" and stored.file.is_unfamiliar():
                what = f"a shader of Unity {stored.file.stamp}, in a layout of its own"
                error = refusals.other_version(what, "those of the releases from 5.3 to Unity 6")
            yield Unreadable(name, error)
    if has_code and not found:
        raise refusals.other_platform(WHAT)
