"""Recognises Unity's asset bundles and serialized files, which may have any suffix."""

import re
from typing import BinaryIO, Final

from dxbc2wgsl.engines.unity import layouts
from dxbc2wgsl.files.sources import read_at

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
