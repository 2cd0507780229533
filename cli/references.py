"""`FILE` or `FILE#NAME`, for the commands that take one program or one shader."""

from typing import Any, Final

import click

import dxbc2wgsl
from dxbc2wgsl import EmbeddedProgram, EmbeddedShader, Error, InputFile, Options
from dxbc2wgsl.driver.units import Origin
from dxbc2wgsl.options import has_keys

from .common import printable, say, say_run_warnings, say_warnings
from .flags import unity_version


def read_program(origin: Origin, quiet: bool = False) -> EmbeddedProgram:
    try:
        program = origin.file.program(origin.name)
    except Error as error:
        if error.code == "unknown-name":
            raise click.UsageError(f"{origin.file.path}: {error}") from None
        say(f"error: {printable(origin.shown())}: {error}")
        raise click.exceptions.Exit(1) from None
    if not quiet:
        say_warnings(str(origin), program.warnings)
        say_warnings(str(origin), (w for each in program.stages.values() for w in each.warnings))
    return program


def say_unmatched_keys(shaders: list[tuple[EmbeddedShader, Options]]) -> None:
    if any(has_keys(options) for _, options in shaders):  # this spares most runs an import
        say_run_warnings(dxbc2wgsl.unmatched_keys(shaders))


class _ReferenceType(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        file, name = InputFile.parse(value)
        super().convert(file.path, param, ctx)
        return Origin(file._replace(unity_version=unity_version()), name)


REFERENCE: Final = _ReferenceType(exists=True, dir_okay=False, allow_dash=True, readable=False)
