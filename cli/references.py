"""`FILE` or `FILE#NAME`, for the commands that take one program or one shader."""

from typing import Any, Final, NamedTuple

import click

from dxbc2wgsl import EmbeddedProgram, EmbeddedShader, Error, InputFile, UnsupportedError

from .common import printable, say, say_warnings
from .inputs import reference

STAGE_LETTERS: Final = {
    "vertex": "vs",
    "hull": "hs",
    "domain": "ds",
    "geometry": "gs",
    "pixel": "ps",
    "compute": "cs",
}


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


def read_stages(first: Reference, second: Reference | None, quiet: bool) -> list[EmbeddedShader]:
    """A whole program; or the vertex shader of the first and the pixel shader of the second."""
    if second is None or (second == first and first.name):
        return _whole(first.program(quiet))
    return [_whole(first.program(quiet))[0], _whole(second.program(quiet))[-1]]


def _whole(program: EmbeddedProgram) -> list[EmbeddedShader]:
    others = program.stages.keys() - {"vertex", "pixel"}
    if len(program.stages) > 1 and others:
        raise UnsupportedError(
            "unsupported-stage",
            f"this program has a {' and a '.join(sorted(others))} shader, and WebGPU has no such "
            "stage. To do without, name two of its stages, as NAME:vs and NAME:ps",
        )
    return list(program.stages.values())
