"""`dxbc2wgsl translate`"""

import itertools
import os
from collections.abc import Iterator

import click

import dxbc2wgsl
from dxbc2wgsl import EmbeddedShader, Options
from dxbc2wgsl.driver.batch import Batch
from dxbc2wgsl.driver.loose import Files, Loose
from dxbc2wgsl.driver.shaders import selected_shaders
from dxbc2wgsl.driver.units import ALONE, Unit

from .batches import Run, batch_flags
from .common import counted, say, say_run_warnings, skipped_note, write_stdout
from .flags import GroupedHelp, source_map_flag, validate_flags
from .results import Results


@click.command(cls=GroupedHelp)
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    help="A folder, or for one input a file name with a suffix. The default is standard output.",
)
@click.option("--reflect", is_flag=True, help="Also write NAME.reflect.json.")
@source_map_flag
@validate_flags
@click.option(
    "--shared-bindings", is_flag=True, help="Number all bindings together, and write their layout."
)
@batch_flags
def translate(
    run: Run,
    output: str | None,
    reflect: bool,
    source_map: bool,
    validate: bool,
    validator: str | None,
    shared_bindings: bool,
) -> None:
    """Translate files or folders into WGSL, each shader by itself.

    A PATH of - is standard input. Folders are mirrored under OUT.
    """
    paths = run.paths
    if output == "":
        raise click.UsageError("-o is empty. Is a variable unset?")
    output = None if output == "-" else output
    one_file = len(paths) == 1 and not os.path.isdir(paths[0])
    if not output and (reflect or source_map or not one_file or "-" in run.places):
        raise click.UsageError("This writes several files, so name a place for them with -o.")
    if shared_bindings and not all(os.path.isfile(each) or os.path.isdir(each) for each in paths):
        raise click.UsageError("--shared-bindings reads its inputs twice, so they must be files.")
    folder = output if output and _means_folder(output, one_file) else None
    run.prepare(validator or ("wgpu" if validate else None), folder)

    def deliver(stem: str, files: Files) -> bool:
        if not output:
            write_stdout(files[".wgsl"])
            return True
        named = {output: files.pop(".wgsl")}
        return run.protection.write(named | {stem + suffix: e for suffix, e in files.items()})

    shared = None
    if shared_bindings:
        with run.batch() as batch:
            shared = _shared_options(batch)
    stem = os.path.join(folder, "shared") if folder else os.path.splitext(output or "")[0]
    with run.batch(says_each=True) as batch:
        if folder:
            from dxbc2wgsl.driver.naming import OutputNames
            from dxbc2wgsl.driver.staging import Staging

            units = selected_shaders(batch, OutputNames(run.files, folder).claim)
            sink: Loose = Staging(batch, run.protection, reflect, source_map, shared)
        else:
            units = _at_most_one(selected_shaders(batch, lambda _: stem))
            sink = Loose(batch, deliver, reflect, source_map, shared)
        report = batch.run(units, sink)
    if shared and output and (folder or os.path.isfile(output)):
        run.protection.write(sink.shared_layouts(stem))

    def tell(results: Results) -> None:
        say_run_warnings([] if run.quiet else report.warnings)
        if folder and not run.quiet:
            unchanged = len(report.verdicts) - report.written - report.failed
            counts = f"{report.written} written, {unchanged} unchanged, {results.failure_counts()}"
            total = counted(len(report.verdicts), "shader")
            say(f"{total}: {counts}.{skipped_note(report.skipped)}")

    run.finish(report, False, tell)


def _means_folder(output: str, one_file: bool) -> bool:
    if os.path.exists(output):
        is_folder = os.path.isdir(output)
    else:
        suffix = os.path.splitext(output)[1].lower()
        is_folder = not suffix or (suffix != ".wgsl" and not one_file)
    if not (is_folder or one_file):
        raise click.UsageError(f"For several inputs -o takes a folder, not {output}.")
    return is_folder


def _at_most_one(units: Iterator[Unit]) -> Iterator[Unit]:
    """Refuses a file of several shaders. Other names for one shader, and errors, do not count."""
    found: dict[object, Unit] = {}
    for unit in units:
        found.setdefault(unit.error or (unit.shaders[ALONE], unit.options), unit)
        if sum(not each.error for each in found.values()) > 1:
            path = unit.origins[ALONE].file.path
            raise click.UsageError(f"{path} holds several shaders. Name a folder with -o.")
    return iter(found.values())


def _shared_options(batch: Batch) -> Options | None:
    """Numbers the bindings of every shader, in a pass of its own over the inputs."""
    units = (each for each in selected_shaders(batch) if not each.error)
    if (first := next(units, None)) is None:
        return None

    def shaders() -> Iterator[EmbeddedShader]:
        for unit in itertools.chain([first], units):
            if unit.options != first.options:
                raise click.UsageError(
                    f"The config gives {first.title} and {unit.title} different options, so they "
                    "cannot share bindings. Translate them apart."
                )
            yield unit.shaders[ALONE]

    return dxbc2wgsl.plan_bindings(shaders(), first.options)
