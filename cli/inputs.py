"""The shaders in the input files, as the commands name them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import dxbc2wgsl
from dxbc2wgsl import EmbeddedShader, InputFile

if TYPE_CHECKING:
    from dxbc2wgsl import Cache, Selection


def reference(file: InputFile, name: str) -> str:
    return (file._replace(path="<stdin>") if file.path == "-" else file).reference(name)


class Found(NamedTuple):
    """A shader, or the reason why a file gave none."""

    file: InputFile
    label: str | None  # tells apart the shaders of a file that holds several
    content: EmbeddedShader | dxbc2wgsl.Error
    aliases: tuple[str, ...] = ()  # further labels; all of them, for a file's only shader
    warnings: tuple[dxbc2wgsl.ShaderWarning, ...] = ()

    @property
    def name(self) -> str:
        return reference(self.file, self.label or "")

    @property
    def is_named(self) -> bool:
        """Whether its label is from the file, and not just its place there."""
        return self.label is not None and not self.label.isdecimal()

    def is_excluded(self, selection: "Selection") -> bool:
        """By a name of its own, or because every program that uses it is."""
        if isinstance(self.content, dxbc2wgsl.Error):
            return selection.excludes(self.file, self.label or "")
        programs, symbols = self.content.programs, self.content.symbols
        if programs and all(selection.excludes(self.file, each) for each in programs):
            return True
        # A label that is made from its first program's name says nothing of the others.
        label = self.label or self.content.name
        is_own = len(programs) < 2 or not label.startswith(programs[0])
        return selection.excludes(self.file, *symbols, label if is_own else "")

    def under_aliases(self) -> list["Found"]:
        return [self._replace(label=alias, aliases=()) for alias in self.aliases]

    def by_name(self) -> list["Found"]:
        """Once for each name that the file gives it."""
        return (
            self.under_aliases()
            if self.label is None and self.aliases
            else [self, *self.under_aliases()]
        )


def find_shaders(file: InputFile, cache: "Cache | None" = None) -> Iterator[Found]:
    """Yields nothing for a file that holds no shader and was not expected to."""
    contents = _contents(file, cache)
    first, second = next(contents, None), next(contents, None)
    if first and second:
        yield from (first, second)
        yield from contents
    elif first:
        labels = (first.label, *first.aliases) if first.label and first.aliases else ()
        yield first._replace(label=None, aliases=labels)


def _contents(file: InputFile, cache: "Cache | None") -> Iterator[Found]:
    for label, shader in cache.shaders(file) if cache else file.shaders():
        if isinstance(shader, dxbc2wgsl.Error):
            yield Found(file, label or None, shader)
        else:
            yield Found(file, label or None, shader, shader.aliases, shader.warnings)


def holds_shader(path: str) -> bool:
    """Whether the file holds one in a form that we read, even a damaged one."""
    try:
        return any(dxbc2wgsl.extract(path))
    except dxbc2wgsl.Error as error:
        return error.code != "not-a-shader"
