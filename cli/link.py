"""`dxbc2wgsl link`"""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click

import dxbc2wgsl
from dxbc2wgsl import Options

from .common import FILE, printable, read_one_shader, say, say_run_warnings, say_warnings
from .flags import OptionFlags, option_flags, quiet_flag, unmatched_keys, validator_flag
from .outputs import json_bytes, shader_files
from .protection import Protection

LAYOUT_VERSION = 1


@click.command()
@click.argument("vertex", metavar="VS", type=FILE)
@click.argument("pixel", metavar="PS", type=FILE)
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
    vertex: str,
    pixel: str,
    output: str,
    name: str | None,
    source_map: bool,
    validate: bool,
    validator: Any,
    quiet: bool,
    flags: OptionFlags,
) -> None:
    """Translate a vertex and a pixel shader to fit each other.

    Writes NAME.vertex.wgsl and NAME.fragment.wgsl, the .reflect.json of each, and
    NAME.layout.json, which holds the bind group layouts.
    """
    if name is not None and os.path.basename(name) != name:
        raise click.BadParameter("It takes a name. Give the folder with -o.", param_hint="--name")
    for_stages = [flags.options_for(vertex), flags.options_for(pixel)]
    options = _for_both(*for_stages)
    blobs = [_read(vertex, quiet), _read(pixel, quiet)]
    if not quiet:
        say_run_warnings(unmatched_keys(list(zip(blobs, for_stages, strict=True))))
    pair = dxbc2wgsl.link(blobs[0], blobs[1], options)
    if not quiet:
        say_warnings(vertex, pair.vertex.warnings)
        say_warnings(pixel, pair.fragment.warnings)
    if validate or validator:
        dxbc2wgsl.validate(pair, validator or "wgpu")

    name = name or "-".join("stdin" if path == "-" else Path(path).stem for path in (vertex, pixel))
    layout = {"version": LAYOUT_VERSION, "bindGroupLayouts": pair.bind_group_layouts()}
    files = {str(Path(output, f"{name}.layout.json")): json_bytes(layout)}
    for shader in (pair.vertex, pair.fragment):
        wgsl = str(Path(output, f"{name}.{shader.stage}.wgsl"))
        files |= shader_files(shader, wgsl, reflect=True, source_map=source_map)
    Protection([vertex, pixel, *flags.config_paths]).write(files)
    if not quiet:
        say(f"Wrote {', '.join(map(printable, files))}.")


def _read(path: str, quiet: bool) -> bytes:
    try:
        return read_one_shader(path, quiet)
    except dxbc2wgsl.Error as error:
        say(f"error: {printable(path)}: {error}")
        raise click.exceptions.Exit(1) from None


def _for_both(vertex: Options, pixel: Options) -> Options:
    """One set of options in which what the config says of one file holds for its stage alone."""
    changes: dict[str, Any] = {}
    for field in dataclasses.fields(Options):
        name = field.name
        for_vertex, for_pixel = getattr(vertex, name), getattr(pixel, name)
        if for_vertex == for_pixel or name in ("base_vertex", "base_instance"):
            changes[name] = for_vertex
        elif name in ("dual_source_blending", "sample_count"):
            changes[name] = for_pixel
        elif name in ("depth_textures", "unfilterable_textures"):
            changes[name] = (*_keys_for("vs:", for_vertex), *_keys_for("ps:", for_pixel))
        elif isinstance(for_vertex, Mapping) and name not in ("shifts", "limits"):
            changes[name] = {
                key: table[original]
                for stage, table in (("vs:", for_vertex), ("ps:", for_pixel))
                for key, original in _keys_for(stage, table).items()
            }
        else:
            raise click.UsageError(
                f"The config gives the two files different values of {name}. A pair has only one."
            )
    return Options(**changes)


def _keys_for(stage: str, keys: Iterable[str]) -> dict[str, str]:
    """The keys that apply to a stage, with its prefix, each mapped to how it was written."""
    plain = {stage + key: key for key in keys if key[:3] not in ("vs:", "ps:", "cs:")}
    return plain | {key: key for key in keys if key.startswith(stage)}
