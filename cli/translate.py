"""`dxbc2wgsl translate`"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING

import click

from dxbc2wgsl import Error, Shader, find_files

from .common import (
    FILE_OR_FOLDER,
    counted,
    printable,
    say,
    say_run_warnings,
    say_warnings,
    write_stdout,
)
from .files import commit
from .flags import OptionFlags, exclude_flag, jobs_flag, option_flags, quiet_flag, validator_flag
from .inputs import Found
from .naming import OutputNames
from .outputs import shader_files
from .protection import Protection
from .results import Translation, nothing_found, skipped_note

if TYPE_CHECKING:
    from .delegation import Prepared

Results = Iterator[tuple[Found, Shader | Error]]
_MANY_FILES = 64


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=FILE_OR_FOLDER)
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    help="A folder, or for one input a file name with a suffix. The default is standard output.",
)
@click.option("--reflect", is_flag=True, help="Also write NAME.reflect.json.")
@click.option("--source-map", is_flag=True, help="Also write NAME.map.json.")
@click.option("--validate", is_flag=True, help="Make a real pipeline before writing a shader.")
@validator_flag
@click.option(
    "--shared-bindings", is_flag=True, help="Plan all bindings together, and write their layout."
)
@exclude_flag
@jobs_flag
@quiet_flag
@option_flags
def translate(
    paths: tuple[str, ...],
    output: str | None,
    reflect: bool,
    source_map: bool,
    validate: bool,
    validator: str | None,
    shared_bindings: bool,
    exclude: tuple[str, ...],
    jobs: int | None,
    quiet: bool,
    flags: OptionFlags,
) -> None:
    """Translate files or folders into WGSL.

    A PATH of - is standard input. Folders are mirrored under OUT.
    """
    if output == "":
        raise click.UsageError("-o is empty. Is a variable unset?")
    output = None if output == "-" else output
    one_file = len(paths) == 1 and not os.path.isdir(paths[0])
    if not output and (reflect or source_map or not one_file):
        raise click.UsageError("This writes several files, so name a place for them with -o.")
    if shared_bindings and not all(map(_can_be_read_twice, paths)):
        raise click.UsageError("--shared-bindings reads its inputs twice, so they must be files.")
    folder = output if output and _means_folder(output, one_file) else None

    files = find_files(paths, folder)
    validator = validator or ("wgpu" if validate else None)
    translation = Translation(files, flags, validator, jobs, exclude, quiet)
    protection = Protection(translation.inputs())
    # Imported only where they are needed, for the sake of a run on one file.
    if shared_bindings:
        from .shared_layout import SHARED_LAYOUT, SharedLayout

        translation.share_bindings()
        layout = SharedLayout()
    names = OutputNames(files, folder) if folder else None
    delegation = None
    if names and len(files) >= _MANY_FILES and not (validator or shared_bindings):
        from .delegation import Delegation

        delegation = Delegation(names, reflect, source_map)

    def write(shader: Shader, wgsl: str) -> bool:
        if shared_bindings:
            layout.add(shader)
        return protection.write(shader_files(shader, wgsl, reflect, source_map))

    def deliver(found: Found, shader: Shader | Prepared, wgsl: str) -> bool:
        if isinstance(shader, Shader):
            return write(shader, wgsl)
        if shader.wgsl != wgsl:  # an earlier shader has taken the name
            again = (each for _, each in translation.here(found.file) if isinstance(each, Shader))
            return any(write(each, wgsl) for each in again)
        for _, path, exists in shader.staged:
            if exists:
                protection.check(path)
        commit(shader.staged)
        return bool(shader.staged)

    with closing(translation.results(delegation=delegation)) as results:
        if folder and names:
            written, unchanged, failed = _write_all(results, names, deliver, quiet)
            if not (written or unchanged or failed):
                raise nothing_found(paths, translation.excluded)
            if shared_bindings and (written or unchanged):
                layout.write(os.path.join(folder, SHARED_LAYOUT), protection)
            if not quiet:
                say_run_warnings(translation.warnings)
                total = counted(written + unchanged + failed, "shader")
                counts = f"{written} written, {unchanged} unchanged, {failed} failed"
                say(f"{total}: {counts}.{skipped_note(translation.skipped)}")
        else:
            shader, failed = _only_shader(results, quiet)
            if not (shader or failed):
                raise nothing_found(paths, translation.excluded)
            if not quiet:
                say_run_warnings(translation.warnings)
            if shader and output:
                write(shader, output)
                if shared_bindings and os.path.isfile(output):
                    layout.write(f"{os.path.splitext(output)[0]}.layout.json", protection)
            elif shader:
                write_stdout(shader.wgsl.encode())
    if failed:
        raise click.exceptions.Exit(1)


def _can_be_read_twice(path: str) -> bool:
    return path != "-" and (os.path.isfile(path) or os.path.isdir(path))


def _means_folder(output: str, one_file: bool) -> bool:
    if os.path.exists(output):
        is_folder = os.path.isdir(output)
    else:
        suffix = os.path.splitext(output)[1].lower()
        is_folder = not suffix or (suffix != ".wgsl" and not one_file)
    if not (is_folder or one_file):
        raise click.UsageError(f"For several inputs -o takes a folder, not {output}.")
    return is_folder


def _reported(found: Found, result: Shader | Error, quiet: bool) -> Shader | None:
    if not quiet:
        say_warnings(found.name, found.warnings)
    if isinstance(result, Error):
        for each in found.by_name():
            say(f"error: {printable(each.name)}: {result}")
        return None
    if not quiet:
        say_warnings(found.name, result.warnings)
    return result


def _only_shader(results: Results, quiet: bool) -> tuple[Shader | None, int]:
    """With how many failures there were: a file may give its shader, and be damaged too."""
    outcomes: list[tuple[Found, Shader | Error]] = []
    for found, result in results:
        outcomes.append((found, result))
        if sum(not isinstance(each.content, Error) for each, _ in outcomes) > 1:
            message = f"{found.file.path} holds several shaders. Name a folder with -o."
            raise click.UsageError(message)
    shaders = [_reported(found, result, quiet) for found, result in outcomes]
    return next(filter(None, shaders), None), shaders.count(None)


def _write_all(
    results: Results, names: OutputNames, write: Callable[[Found, Shader, str], bool], quiet: bool
) -> tuple[int, int, int]:
    """Returns how many shaders were written, were unchanged, and failed."""
    outcomes: Counter[str] = Counter()
    aliased: list[tuple[Found, Shader | None]] = []

    def deliver(found: Found, shader: Shader | None) -> str:
        # Claimed even by a failure, so that mending one shader does not rename another.
        wgsl = names.claim(found, ".wgsl")
        if shader is None:
            return "failed"
        return "written" if write(found, shader, wgsl) else "unchanged"

    for found, result in results:
        shader = _reported(found, result, quiet)
        outcome = deliver(found, shader)
        outcomes[outcome] += found.label is not None or not found.aliases
        aliased += [(each, shader) for each in found.under_aliases()]
    # Last, so that where two names clash, it is the alias that takes a number.
    outcomes.update(deliver(found, shader) for found, shader in aliased)
    return outcomes["written"], outcomes["unchanged"], outcomes["failed"]
