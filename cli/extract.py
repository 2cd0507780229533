"""`dxbc2wgsl extract`"""

import os
from contextlib import closing
from hashlib import sha256

import click

from dxbc2wgsl import Config, Selection, find_files
from dxbc2wgsl.driver.batch import Batch
from dxbc2wgsl.driver.naming import OutputNames
from dxbc2wgsl.driver.outputs import holds, write_files
from dxbc2wgsl.driver.protection import identity
from dxbc2wgsl.driver.shaders import selected_shaders
from dxbc2wgsl.driver.units import ALONE, Verdict

from .common import (
    Progress,
    counted,
    nothing_found,
    print_lines,
    printable,
    say,
    say_verdict,
    skipped_note,
)
from .flags import paths_argument, quiet_flag, unity_flag, unity_version


@click.command()
@paths_argument
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False),
    metavar="FOLDER",
    help="Where to write them. Without it they are only listed.",
)
@quiet_flag
@unity_flag
def extract(paths: tuple[str, ...], output: str | None, quiet: bool) -> None:
    """Take the blobs out of engines' files, headers and archives.

    Each distinct blob is written once, as a .dxbc file, and again for each further name.
    """
    batch = Batch(find_files(paths, output, unity_version=unity_version()), Config(), Selection())
    report, names = batch.report, OutputNames(batch.files, output or "")
    inputs = {identity(file.path) for file in batch.files}
    seen: set[bytes] = set()
    with closing(Progress(bool(output) and not quiet)) as progress:
        for unit in selected_shaders(batch):
            origin, shader = unit.origins[ALONE], unit.shaders.get(ALONE)
            report.verdicts.append(
                Verdict((origin,), 1, unit.error, shader.warnings if shader else ())
            )
            report.failed += shader is None
            say_verdict(report.verdicts[-1], quiet)
            progress(report)
            if shader is None:
                continue
            digest = sha256(shader.blob).digest()
            if digest in seen and (not origin.name or origin.name.isdecimal()):
                continue
            seen.add(digest)
            line = f"{origin.shown()} ({len(shader.blob)} bytes)"
            if output:
                path = f"{names.claim(origin)}.dxbc"
                while (
                    os.path.isfile(path)
                    and identity(path) in inputs
                    and not holds(path, shader.blob)
                ):
                    path = f"{names.claim(origin)}.dxbc"
                write_files({path: shader.blob})
                line += f" -> {path}"
            if not (output and quiet):
                print_lines([printable(line)])
    if not report.verdicts:
        raise nothing_found(paths)
    if not quiet:
        repeats = counted(len(report.verdicts) - report.failed - len(seen), "repeat")
        failed = f"{counted(report.failed, 'file')} failed.{skipped_note(report.skipped)}"
        say(f"{counted(len(seen), 'distinct shader')}, {repeats}, {failed}")
    if report.failed:
        raise click.exceptions.Exit(1)
