"""`dxbc2wgsl link`"""

import os
from pathlib import Path
from typing import Any

import click

import dxbc2wgsl

from .common import printable, say, say_run_warnings, say_warnings
from .flags import OptionFlags, option_flags, quiet_flag, unmatched_keys, validator_flag
from .naming import safe_name
from .outputs import layout_bytes, shader_files
from .protection import Protection
from .references import REFERENCE, Reference, read_stages


@click.command()
@click.argument("vertex", metavar="VS", type=REFERENCE)
@click.argument("pixel", metavar="[PS]", type=REFERENCE, required=False)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False),
    default=".",
    metavar="FOLDER",
    help="Where to write. The default is the current folder.",
)
@click.option("--name", help="What the files' names start with. The default is VS-PS.")
@click.option("--source-map", is_flag=True, help="Also write each stage's .map.json.")
@click.option("--validate", is_flag=True, help="Make a real pipeline before writing.")
@validator_flag
@quiet_flag
@option_flags
def link(
    vertex: Reference,
    pixel: Reference | None,
    output: str,
    name: str | None,
    source_map: bool,
    validate: bool,
    validator: Any,
    quiet: bool,
    flags: OptionFlags,
) -> None:
    """Translate a vertex and a pixel shader to fit each other.

    Each is FILE or FILE#NAME. The name of a whole program serves for both.

    Writes NAME.vertex.wgsl and NAME.fragment.wgsl, the .reflect.json of each, and
    NAME.layout.json, which holds the bind group layouts.
    """
    if name is not None and os.path.basename(name) != name:
        raise click.BadParameter("It takes a name. Give the folder with -o.", param_hint="--name")
    references = [vertex, pixel] if pixel else [vertex]
    pixel = pixel or vertex
    for_stages = [flags.options_for(str(vertex)), flags.options_for(str(pixel))]
    options = for_stages[0].paired_with(for_stages[1])
    blobs = read_stages(vertex, pixel if len(references) > 1 else None, quiet)
    if len(blobs) == 1:
        raise click.UsageError(f"{vertex} is one shader. Give a vertex and a pixel shader.")
    if not quiet:
        say_run_warnings(unmatched_keys(list(zip(blobs, for_stages, strict=True))))
    pair = dxbc2wgsl.link(blobs[0], blobs[1], options)
    if not quiet:
        say_warnings(str(vertex), pair.vertex.warnings)
        say_warnings(str(pixel), pair.fragment.warnings)
    if validate or validator:
        dxbc2wgsl.validate(pair, validator or "wgpu")

    name = name or "-".join(map(_stem, references))
    files = {str(Path(output, f"{name}.layout.json")): layout_bytes(pair.bind_group_layouts())}
    for shader in (pair.vertex, pair.fragment):
        wgsl = str(Path(output, f"{name}.{shader.stage}.wgsl"))
        files |= shader_files(shader, wgsl, reflect=True, source_map=source_map)
    Protection([vertex.file.path, pixel.file.path, *flags.config_paths]).write(files)
    if not quiet:
        say(f"Wrote {', '.join(map(printable, files))}.")


def _stem(reference: Reference) -> str:
    stem = "stdin" if reference.file.path == "-" else Path(reference.file.path).stem
    return f"{stem}.{safe_name(reference.name)}" if reference.name else stem
