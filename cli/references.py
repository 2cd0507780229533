"""`FILE` or `FILE#NAME`, for the commands that take one program or one shader."""

from typing import Any, Final, NamedTuple

import click

from dxbc2wgsl import EmbeddedProgram, Error, InputFile

from .common import printable, say, say_warnings
from .inputs import reference

STAGE_LETTERS: Final = {
    stage: f"{stage[0]}s" for stage in ("vertex", "hull", "domain", "geometry", "pixel", "compute")
} | {"fragment": "ps"}


class Reference(NamedTuple):
    file: InputFile
    name: str

    def __str__(self) -> str:
        return self.file.reference(self.name)

    def program(self, quiet: bool = False) -> EmbeddedProgram:
        try:
            program = self.file.program(self.name)
        except Error as error:
            if error.code == "unknown-name":
                raise click.UsageError(f"{self.file.path}: {error}") from None
            say(f"error: {printable(reference(*self))}: {error}")
            raise click.exceptions.Exit(1) from None
        if not quiet:
            say_warnings(str(self), program.warnings)
            say_warnings(str(self), (w for each in program.stages.values() for w in each.warnings))
        return program


class _ReferenceType(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        file, name = InputFile.parse(value)
        super().convert(file.path, param, ctx)
        return Reference(file, name)


REFERENCE: Final = _ReferenceType(exists=True, dir_okay=False, allow_dash=True, readable=False)
