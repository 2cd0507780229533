"""Unreal's .pak and IoStore packages, which are recognised so that they are not skipped."""

from collections.abc import Iterator
from typing import BinaryIO, Final

from dxbc2wgsl.diagnostics import Error, UnsupportedError
from dxbc2wgsl.engines.programs import Entry
from dxbc2wgsl.files import refusals
from dxbc2wgsl.files.search import search
from dxbc2wgsl.files.sources import read_at
from dxbc2wgsl.files.unpacking import Budget

WHAT: Final = "an Unreal package"
_IO_STORE_MAGIC: Final = b"-==--==--==--==-"
_PAK_MAGIC: Final = b"\xe1\x12\x6f\x5a"  # in a footer whose length depends on the version
_LONGEST_FOOTER: Final = 256


def recognises(file: BinaryIO, size: int) -> bool:
    footer = read_at(file, max(size - _LONGEST_FOOTER, 0), _LONGEST_FOOTER)
    return _PAK_MAGIC in footer or read_at(file, 0, len(_IO_STORE_MAGIC)) == _IO_STORE_MAGIC


def read(file: BinaryIO, budget: Budget) -> Iterator[Entry]:
    """Refuses the package, unless it has uncompressed shaders, which the search for blobs finds."""
    if isinstance(next(search(file, budget.work))[1], Error):
        raise UnsupportedError(
            "unsupported-compression",
            f"this is {WHAT}, in which any shaders are compressed or encrypted. Unpack it with "
            f"UnrealPak and give its .ushaderbytecode files, or {refusals.CAPTURE}",
        )
    return iter(())
