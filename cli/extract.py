"""`dxbc2wgsl extract`"""

import hashlib
import os

import click

from dxbc2wgsl import Error, find_files

from .common import FILE_OR_FOLDER, counted, print_lines, printable, progress_bar, say, say_warnings
from .files import holds, write_files
from .flags import quiet_flag
from .inputs import Found, find_shaders
from .naming import OutputNames
from .protection import Identity, identity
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

    Each distinct blob is written once, as a .dxbc file, and again for each further name.
    """
    files = find_files(paths, output)
    names = OutputNames(files, output) if output else None
    inputs = {identity(file.path) for file in files}
    seen: set[bytes] = set()
    # Written last, so that where two names clash, it is the repeat that takes a number.
    named_repeats: list[tuple[Found, bytes]] = []
    repeats = failed = skipped = 0

    def deliver(found: Found, blob: bytes) -> None:
        line = f"{found.name} ({len(blob)} bytes)"
        if names:
            line += f" -> {_write(found, blob, names, inputs)}"
        if not (names and quiet):
            print_lines([printable(line)])

    with progress_bar(len(files), bool(output) and not quiet) as progress:
        for number, file in enumerate(files, 1):
            found = None
            for found in find_shaders(file):
                if not quiet:
                    say_warnings(found.name, found.warnings)
                if isinstance(found.content, Error):
                    say(f"error: {printable(found.name)}: {found.content}")
                    failed += 1
                    continue
                blob = found.content.blob
                if (digest := hashlib.sha256(blob).digest()) in seen:
                    repeats += 1
                    if found.is_named:
                        named_repeats.append((found, blob))
                else:
                    seen.add(digest)
                    deliver(found, blob)
                named_repeats += [(each, blob) for each in found.under_aliases()]
                repeats += len(found.by_name()) - 1
            skipped += found is None
            progress(number)
    for found, blob in named_repeats:
        deliver(found, blob)
    if not (seen or failed):
        raise nothing_found(paths)
    if not quiet:
        counts = f"{counted(len(seen), 'distinct shader')}, {counted(repeats, 'repeat')}"
        say(f"{counts}, {counted(failed, 'file')} failed.{skipped_note(skipped)}")
    if failed:
        raise click.exceptions.Exit(1)


def _write(found: Found, blob: bytes, names: OutputNames, inputs: set[Identity | None]) -> str:
    while True:
        path = names.claim(found, ".dxbc")
        is_input = os.path.isfile(path) and identity(path) in inputs
        if not is_input or holds(path, blob):
            write_files({path: blob})
            return path
