"""Which files a header may replace."""

import os
from typing import Final

from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.driver.outputs import read

MARK: Final = "Written by dxbc2wgsl build --header, which will overwrite it."


def check(path: str) -> None:
    """Raises unless a header may be written here. A project's own headers lie beside it."""
    if os.path.isdir(path):
        raise Error("would-overwrite", f"{path} is a folder. Name a file for the header.")
    # An editor may have saved it with a byte order mark, or as UTF-16.
    start = read(path, 256).replace(b"\0", b"") if os.path.isfile(path) else b""
    if os.path.isfile(path) and os.path.getsize(path) and MARK.encode() not in start:
        message = f"{path} was not written by a build, so it was not overwritten."
        raise Error("would-overwrite", f"{message} Name another header.")
