"""`dxbc2wgsl build`"""

import os

import click

from dxbc2wgsl.driver.api import build_bundle

from .batches import Run, batch_flags, linking_flags
from .common import counted, printable, say_lines, skipped_note
from .flags import GroupedHelp, source_map_flag, validate_flags
from .results import Results


@click.command(cls=GroupedHelp)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False),
    metavar="FOLDER",
    help="Where to write bundle.json and its modules.",
)
@click.option(
    "--header",
    type=click.Path(dir_okay=False),
    metavar="FILE.h",
    help="Write the programs as one C header for webgpu.h, with or without -o.",
)
@source_map_flag
@validate_flags
@linking_flags
@batch_flags
def build(
    run: Run,
    output: str | None,
    header: str | None,
    source_map: bool,
    validate: bool,
    validator: str | None,
    verbose: bool,
    cache: bool,
) -> None:
    """Build a game's files or a folder of blobs into a bundle.

    A bundle is WGSL modules and a manifest of programs, each linked and under the engine's name.
    """
    if "" in (output, header):
        raise click.UsageError(
            f"{'-o' if output == '' else '--header'} is empty. Is a variable unset?"
        )
    if not (output or header):
        raise click.UsageError("Name a folder with -o, a C header with --header, or both.")
    if source_map and not output:
        raise click.UsageError("--source-map writes into the bundle's folder, so it needs -o.")
    if header and (header == "-" or os.path.realpath(header) in map(os.path.realpath, run.places)):
        raise click.UsageError("--header needs a file of its own, which gives its names too.")
    if not all(os.path.isfile(path) or os.path.isdir(path) for path in run.paths):
        raise click.UsageError("Programs are named after their files, so inputs must be files.")
    run.prepare(validator or ("wgpu" if validate else None), output)
    with run.batch(cache) as batch:
        report = build_bundle(batch, output, source_map, header)

    def tell(results: Results) -> None:
        codes = [warning.code for each in report.verdicts for warning in each.warnings]
        extras = {"unpaired": codes.count("unpaired-shader"), "left out": report.excluded}
        counts = [f"{counted(report.programs, 'program')} built", results.failure_counts()]
        counts += [f"{count} {what}" for what, count in extras.items() if count]
        modules, outcomes = counted(report.modules, "module"), []
        if output:
            changes = f"{report.written} written, {report.removed} stale removed"
            outcomes += [f"{printable(os.path.join(output, 'bundle.json'))}: {modules}, {changes}."]
        if header:
            outcomes += [f"{printable(header)}: {modules}."]
        outcome = " ".join(outcomes) if report.programs else "Nothing was written."
        totals = f"{', '.join(counts)}. {outcome}{skipped_note(report.skipped)}"
        say_lines([*results.summary(verbose, run.quiet), *[totals] * (not run.quiet)])

    run.finish(report, True, tell)
