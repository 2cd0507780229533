"""`dxbc2wgsl list`"""

from collections.abc import Iterator

import click

import dxbc2wgsl
from dxbc2wgsl import Error, InputFile, Selection

from .common import FILE_OR_FOLDER, counted, print_lines, printable, say
from .flags import exclude_flag, only_flag
from .inputs import find_shaders, reference
from .references import STAGE_LETTERS
from .results import nothing_found, skipped_note

# The name that the other commands take, what to say of it or its error, and all its names.
Row = tuple[str, str | Error, tuple[str, ...]]


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=FILE_OR_FOLDER)
@click.option("--shaders", is_flag=True, help="List distinct shaders, as `translate` names them.")
@only_flag
@exclude_flag
def list(
    paths: tuple[str, ...], shaders: bool, only: tuple[str, ...], exclude: tuple[str, ...]
) -> None:
    """Show the programs in files or folders.

    Each line has the stages, and then a name that link, inspect and run take.
    """
    selection = Selection(only, exclude)
    listed = failed = skipped = excluded = 0
    for file in dxbc2wgsl.find_files(paths):
        if selection.excludes(file):
            excluded += 1
            continue
        row = None
        for row in _shaders(file) if shaders else _programs(file):
            name, content, names = row
            if isinstance(content, Error) and not selection.excludes(file, *names):
                say(f"error: {printable(name)}: {content}")
                failed += 1
            elif selection.takes(file, *names):
                print_lines([f"{content:<14} {printable(name)}"])
                listed += 1
            else:
                excluded += 1
        skipped += row is None
    if not (listed or failed):
        raise nothing_found(paths, excluded)
    total = counted(listed, "shader" if shaders else "program")
    say(f"{total}, {failed} failed.{skipped_note(skipped)}")
    if failed:
        raise click.exceptions.Exit(1)


def _programs(file: InputFile) -> Iterator[Row]:
    for name, program in file.programs():
        if isinstance(program, Error):
            yield reference(file, name), program, (name,)
        else:
            stages = " ".join(STAGE_LETTERS[stage] for stage in program.stages)
            yield reference(file, name), stages, (name,)


def _shaders(file: InputFile) -> Iterator[Row]:
    for found in find_shaders(file):
        content = found.content
        if isinstance(content, Error):
            yield found.name, content, (found.label or "",)
        else:
            yield found.name, f"{len(content.blob)} bytes", (found.label or "", *content.programs)
