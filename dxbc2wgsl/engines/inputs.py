"""Finds the shaders in an input, with its engine's reader or else by searching its bytes.

Most inputs are one bare blob, so the readers, which are slow to import, are imported on demand.
"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, BinaryIO, Final, NamedTuple, TypeVar

from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.dxbc.container import identification
from dxbc2wgsl.dxbc.container.chunks import MAGIC, read_chunks, read_header
from dxbc2wgsl.dxbc.container.field_names import SIZE
from dxbc2wgsl.files.embedded import EmbeddedShader, Labelled
from dxbc2wgsl.files.folders import list_files
from dxbc2wgsl.files.sources import Place, Source, file_name, opened, read_at
from dxbc2wgsl.options.config import split_reference

if TYPE_CHECKING:
    from dxbc2wgsl.engines.programs import EmbeddedProgram

_Item = TypeVar("_Item")

# If a file compresses nothing and a search has found its shaders, these errors mean only that their
# names could not be read.
_OF_NAMES: Final = ("bad-engine-file", "engine-version", "other-platform")
_LONE_BYTES: Final = 1 << 20  # a larger file is searched, which holds less of it in memory


class InputFile(NamedTuple):
    """An input file, whose shaders and programs are yielded as pairs of a name and an item.

    The name is what follows `#` in `FILE#NAME`, and may be empty. A part that cannot be read is
    yielded as an `Error`, and reading goes on after it.
    """

    path: str  # as the user would write it; - is standard input
    mirrored: tuple[str, ...]  # its path below the folder that all the inputs share
    expected: bool  # whether it is an error for the file to hold no shader
    unity_version: str = (
        ""  # for a Unity file that neither says its own nor has a neighbour that does
    )

    @staticmethod
    def parse(reference: str) -> tuple["InputFile", str]:
        """Splits `FILE#NAME`."""
        path, name = split_reference(reference)
        return InputFile(path, (os.path.basename(path),), True), name

    def reference(self, name: str) -> str:
        return f"{self.path}#{name}" if name else self.path

    def shaders(self) -> Iterator[tuple[str, EmbeddedShader | Error]]:
        """Each distinct blob, once for each table of names that the engine has for it."""
        return self._read(find_shaders)

    def programs(self) -> Iterator[tuple[str, "EmbeddedProgram | Error"]]:
        from dxbc2wgsl.engines import names

        return self._read(names.find_programs)

    def program(self, name: str = "") -> "EmbeddedProgram":
        """Finds a program by any name that `shaders` or `programs` gives.

        A shader is returned as a program of one stage.
        """
        from dxbc2wgsl.engines import names

        with opened(self._readable()) as file:
            return names.Index(file, self.place()).get(name)

    def place(self) -> Place:
        return Place(self.path, self.unity_version)

    def _readable(self) -> Source:
        return sys.stdin.buffer if self.path == "-" else self.path

    def _read(
        self, find: Callable[[BinaryIO, Place], Iterator[tuple[str, _Item | Error]]]
    ) -> Iterator[tuple[str, _Item | Error]]:
        try:
            with opened(self._readable()) as file:
                for name, item in find(file, self.place()):
                    holds_none = isinstance(item, Error) and item.code == "not-a-shader"
                    if self.expected or name or not holds_none:
                        yield name, item
        except OSError as error:
            yield "", Error("unreadable-file", error.strerror or str(error))
        except MemoryError:
            yield "", Error("out-of-memory", "There is not enough memory to search this file.")
        except Error as error:
            yield "", error


def find_files(
    paths: Sequence[str], output: str | None = None, *, unity_version: str = ""
) -> list[InputFile]:
    """Searches folders to any depth, except for hidden entries and the folder `output`."""
    return [InputFile(*each, unity_version) for each in list_files(paths, output)]


def extract(source: Source) -> Iterator[EmbeddedShader]:
    """Yields each distinct blob in a file, given as its contents, its path or a binary stream.

    The file may be a bare blob, a C header, an engine's, an archive, or anything that stores
    containers uncompressed. DXIL is yielded too, for `translate` to refuse. Raises an `Error` that
    says what the file is if it holds no shader, or, after the sound ones, if one is unreadable.
    """
    from hashlib import sha256

    seen: set[bytes] = set()
    failures = []
    with opened(source) as file:
        for _, shader in find_shaders(file, Place(file_name(source))):
            if isinstance(shader, Error):
                failures.append(shader)
            elif (digest := sha256(shader.blob).digest()) not in seen:
                seen.add(digest)
                yield shader
        if seen and failures:
            from dxbc2wgsl.engines.readers import may_compress

            if not may_compress(file, Place(file_name(source))):
                failures = [each for each in failures if each.code not in _OF_NAMES]
    if failures:
        raise failures[0]


def find_shaders(file: BinaryIO, place: Place) -> Iterator[Labelled]:
    """Yields each blob once for each table of names that it has, and then any errors."""
    head = read_at(file, 0, identification.HEAD)
    is_bare = head.startswith(MAGIC) and identification.wrapper_name(head) is None
    if is_bare and (blob := _lone_shader(file)):
        return iter([("", EmbeddedShader(blob, "", 0))])
    if identification.is_old_shader(head) and file.seek(0, os.SEEK_END) <= _LONE_BYTES:
        from dxbc2wgsl.files.search import search

        return search(file)
    from dxbc2wgsl.engines import names

    return names.find_shaders(file, place)


def _lone_shader(file: BinaryIO) -> bytes | None:
    """Returns the file's bytes if they are exactly one valid shader, which needs no search."""
    size = file.seek(0, os.SEEK_END)
    if size > _LONE_BYTES:
        return None
    blob = read_at(file, 0, size)
    try:
        has_code = any(chunk.tag in ("SHDR", "SHEX") for chunk in read_chunks(blob))
    except Error:
        return None
    is_alone = read_header(blob).number(SIZE) == size and blob.find(MAGIC, 1) < 0
    return blob if has_code and is_alone else None
