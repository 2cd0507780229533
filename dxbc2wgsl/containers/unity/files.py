"""Unity's asset bundles and serialized files, such as .assets. They may have any suffix."""

import re
from collections.abc import Iterator
from typing import Any, Final

from dxbc2wgsl import deferred
from dxbc2wgsl.containers import refusals
from dxbc2wgsl.containers.programs import Entry, Unreadable
from dxbc2wgsl.containers.unity import kernels, layouts, shaders
from dxbc2wgsl.containers.unpacking import Budget
from dxbc2wgsl.errors import Error, UnsupportedError

WHAT: Final = "a Unity file"
BUNDLE_MAGICS: Final = (b"UnityFS\0", b"UnityWeb\0", b"UnityRaw\0")
_VERSION: Final = re.compile(rb"\d{1,4}\.\d{1,2}\.\d")
_FORMATS: Final = range(9, 64)
_WIDE_HEADER: Final = 48


def recognises(head: bytes) -> bool:
    return head.startswith(BUNDLE_MAGICS) or is_serialized(head)


def is_serialized(head: bytes) -> bool:
    header = layouts.FILE_HEADER.parse(head[:_WIDE_HEADER].ljust(_WIDE_HEADER, b"\0"))
    version = _VERSION.match(head, len(layouts.FILE_HEADER.build(header)))
    return header.format in _FORMATS and version is not None


def read(data: bytes, budget: Budget) -> Iterator[Entry]:
    try:
        opening = deferred.opening
    except ImportError:
        raise UnsupportedError(
            "missing-extra",
            f'this is {WHAT}, and reading it needs UnityPy: pip install "dxbc2wgsl[unity]"',
        ) from None
    has_code = found = False
    for stored in opening.shader_objects(data, budget):
        name = f"object{stored.number}"
        try:
            fields = stored.read()
            with refusals.reading("a Unity shader"):
                name = shaders.name_of(fields)
                has_code |= (kernels if stored.is_compute else shaders).has_code(fields)
                for program in _programs(stored, fields, budget):
                    found = True
                    yield program
        except Error as error:
            if error.code == "limit-exceeded":
                raise
            found = True
            yield Unreadable(name, error)
    if has_code and not found:
        raise refusals.other_platform(WHAT)


def _programs(stored: Any, fields: dict[str, Any], budget: Budget) -> Iterator[Entry]:
    if stored.is_compute:
        return kernels.programs(fields)
    return shaders.programs(fields, stored.year, budget)
