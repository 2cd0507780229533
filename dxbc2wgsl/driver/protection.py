"""Stops a slip on the command line from putting an output in the place of an input or a shader."""

import os
import stat
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.driver.outputs import holds, read, write_files
from dxbc2wgsl.engines.inputs import extract

Identity = tuple[int, int]


def identity(path: str) -> Identity | None:
    """Equal for all the names of one regular file: links, and spellings that differ in case."""
    with suppress(OSError):
        status = os.fstat(sys.stdin.fileno()) if path == "-" else os.stat(path)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def _holds_shader(path: str) -> bool:
    """Whether the file has a shader in any format that we read, even a damaged shader."""
    try:
        return any(extract(path))
    except Error as error:
        return error.code != "not-a-shader"


class Protection:
    def __init__(self, inputs: Iterable[str]) -> None:
        self._paths = inputs

    @cached_property
    def _inputs(self) -> set[Identity | None]:
        return set(map(identity, self._paths))

    def check(self, output: str) -> None:
        """Raises unless a file may be written at this path."""
        if not os.path.isfile(output):
            return
        is_container = read(output, 4) == b"DXBC"  # a root signature is one, with no shader
        if is_container or _holds_shader(output):
            reason = "holds a compiled shader"
        elif identity(os.path.abspath(output)) in self._inputs:
            reason = "is an input of this command"
        else:
            return
        message = f"{output} {reason}, so it was not overwritten. Name another output."
        raise Error("would-overwrite", message)

    def write(self, contents: Mapping[str, bytes]) -> bool:
        """As `write_files`. If one of the files is protected, none is written."""
        for path, data in contents.items():
            if not holds(path, data):
                self.check(path)
        return write_files(contents)
