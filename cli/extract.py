"""`dxbc2wgsl extract`"""

import hashlib
import os

import click

from dxbc2wgsl import Error

from .common import FILE_OR_FOLDER, counted, print_lines, printable, progress_bar, say
from .files import holds, write_files
from .flags import quiet_flag
from .inputs import Found, find_shaders, list_files
from .naming import OutputNames
from .results import nothing_found, skipped_note


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=FILE_OR_FOLDER)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False),
    metavar="FOLDER",
    help="Where to write them. Without it they are only listed.",
)
@quiet_flag
def extract(paths: tuple[str, ...], output: str | None, quiet: bool) -> None:
    """Take the shaders out of effects, C headers and archives.

    Each distinct blob is written once, as a .dxbc file.
    """
    files = list_files(paths, output)
    names = OutputNames(files, output) if output else None
    inputs = {os.path.realpath(file.path).casefold() for file in files}
    seen: set[bytes] = set()
    repeats = failed = skipped = 0
    with progress_bar(len(files), bool(output) and not quiet) as progress:
        for file in files:
            found = None
            for found in find_shaders(file):
                if isinstance(found.content, Error):
                    say(f"error: {printable(found.name)}: {found.content}")
                    failed += 1
                elif (digest := hashlib.sha256(found.content).digest()) in seen:
                    repeats += 1
                else:
                    seen.add(digest)
                    line = f"{found.name} ({len(found.content)} bytes)"
                    if names:
                        line += f" -> {_write(found, found.content, names, inputs)}"
                    if not (names and quiet):
                        print_lines([printable(line)])
            skipped += found is None
            progress.update(1)
    if not (seen or failed):
        raise nothing_found(paths)
    if not quiet:
        counts = f"{counted(len(seen), 'distinct shader')}, {counted(repeats, 'repeat')}"
        say(f"{counts}, {counted(failed, 'file')} failed.{skipped_note(skipped)}")
    if failed:
        raise click.exceptions.Exit(1)


def _write(found: Found, blob: bytes, names: OutputNames, inputs: set[str]) -> str:
    while True:
        path = names.claim(found, ".dxbc")
        is_input = os.path.realpath(path).casefold() in inputs and os.path.exists(path)
        if not is_input or holds(path, blob):
            write_files({path: blob})
            return path
