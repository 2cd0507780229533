"""`dxbc2wgsl list`"""

import click

from dxbc2wgsl import Config, Selection, find_files
from dxbc2wgsl.driver.batch import Batch
from dxbc2wgsl.driver.shaders import in_file
from dxbc2wgsl.driver.units import ALONE, program_unit
from dxbc2wgsl.options.keys import STAGES

from .common import counted, nothing_found, print_lines, printable, say, skipped_note
from .flags import paths_argument, selection_flags, unity_flag, unity_version


@click.command()
@paths_argument
@click.option("--shaders", is_flag=True, help="List distinct shaders, as `translate` names them.")
@selection_flags
@unity_flag
def list(
    paths: tuple[str, ...], shaders: bool, only: tuple[str, ...], exclude: tuple[str, ...]
) -> None:
    """Show the programs in files or folders.

    Each line has the stages, and then a name that link, inspect and run take.
    """
    batch = Batch(
        find_files(paths, unity_version=unity_version()), Config(), Selection(only, exclude)
    )
    listed = failed = 0
    for file in batch.files:
        units = in_file(file) if shaders else (program_unit(file, *e) for e in file.programs())
        for unit in batch.selected(batch.count_file(units)):
            name = printable(next(iter(unit.origins.values())).shown())
            if unit.error:
                say(f"error: {name}: {unit.error}")
                failed += 1
                continue
            size = shaders and f"{len(unit.shaders[ALONE].blob)} bytes"
            print_lines([f"{size or ' '.join(STAGES[stage] for stage in unit.shaders):<14} {name}"])
            listed += 1
    if not (listed or failed):
        raise nothing_found(paths, batch.report.excluded)
    total = counted(listed, "shader" if shaders else "program")
    say(f"{total}, {failed} failed.{skipped_note(batch.report.skipped)}")
    if failed:
        raise click.exceptions.Exit(1)
