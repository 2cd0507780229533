"""`dxbc2wgsl link`"""

import os
import re
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

import click

import dxbc2wgsl
from dxbc2wgsl.driver.loose import layout_bytes, shader_files
from dxbc2wgsl.driver.naming import safe_name
from dxbc2wgsl.driver.outputs import json_bytes
from dxbc2wgsl.driver.units import Origin
from dxbc2wgsl.options import for_pipeline

from .common import printable, say, say_warnings
from .flags import (
    GroupedHelp,
    OptionFlags,
    option_flags,
    quiet_flag,
    source_map_flag,
    validate_flags,
)
from .pipelines import modules_of, read_pipeline, stage_flags
from .references import REFERENCE, say_unmatched_keys


@click.command(cls=GroupedHelp)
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
@source_map_flag
@validate_flags
@stage_flags
@quiet_flag
@option_flags
def link(
    vertex: Origin,
    pixel: Origin | None,
    output: str,
    name: str | None,
    source_map: bool,
    validate: bool,
    validator: Any,
    hull: Origin | None,
    domain: Origin | None,
    geometry: Origin | None,
    capture: dict[str, Any],
    stream: int | None,
    quiet: bool,
    flags: OptionFlags,
) -> None:
    """Translate the shaders of one pipeline to fit each other.

    Each is FILE or FILE#NAME. The name of a whole program serves for both.

    Writes NAME.vertex.wgsl and NAME.fragment.wgsl, the .reflect.json of each, and
    NAME.layout.json, which holds the bind group layouts. Stages that run in compute add
    NAME.plan.json, and NAME.compute.PASS.wgsl for each of its passes.
    """
    if name is not None and os.path.basename(name) != name:
        raise click.BadParameter("It takes a name. Give the folder with -o.", param_hint="--name")
    if name and os.name == "nt" and (":" in name or PureWindowsPath(name).is_reserved()):
        raise click.BadParameter(f"Windows cannot name a file {name}.", param_hint="--name")
    pipeline = read_pipeline(vertex, pixel, [hull, domain, geometry], quiet)
    blobs, references = pipeline.shaders, pipeline.references
    for_stages = {stage: flags.options_for(str(each)) for stage, each in references.items()}
    declared = capture or pipeline.stream_output or None
    if "vertex" not in blobs or (len(blobs) == 1 and not declared):
        held = "is one shader" if len(blobs) == 1 else "has no vertex shader"
        raise click.UsageError(f"{vertex} {held}. Give a vertex and a pixel shader.")
    options = for_pipeline(for_stages)
    if not quiet:
        say_unmatched_keys([(blobs[stage], for_stages[stage]) for stage in blobs])
    pair = dxbc2wgsl.link(
        blobs["vertex"],
        blobs.get("pixel"),
        options,
        capture=declared,
        stream=pipeline.drawn_stream if stream is None else stream,
        **pipeline.middle(),
    )
    modules = modules_of(pair)
    for shader in [] if quiet else modules.values():
        stage = "pixel" if shader is pair.fragment else shader.reflection.source_stage or "vertex"
        say_warnings(str(references.get(stage, vertex)), shader.warnings)
    if validate or validator:
        dxbc2wgsl.validate(pair, validator or "wgpu")

    given = [each for each in (vertex, hull, domain, geometry, pixel) if each]
    name = name or "-".join(map(_stem, given))
    files = {str(Path(output, f"{name}.layout.json")): layout_bytes(pair.bind_group_layouts())}
    if pair.plan:
        files[str(Path(output, f"{name}.plan.json"))] = json_bytes(pair.plan)
    for part, shader in modules.items():
        for suffix, data in shader_files(shader, reflect=True, source_map=source_map).items():
            files[str(Path(output, f"{name}.{part}{suffix}"))] = data
    stale = [each for each in _earlier_files(str(Path(output, name))) if each not in files]
    protection = flags.protection(each.file.path for each in given)
    for path in stale:
        protection.check(path)
    protection.write(files)
    for path in stale:
        os.remove(path)
    if not quiet:
        say(f"Wrote {', '.join(map(printable, files))}.")
    if stale and not quiet:
        say(f"Removed {', '.join(map(printable, stale))}, which an earlier link wrote.")


def _earlier_files(stem: str) -> list[str]:
    """The files that an earlier link may have left: source maps, a plan and that plan's passes."""
    paths = [f"{stem}.{part}.map.json" for part in ("vertex", "fragment")]
    with suppress(OSError):
        if b'"topologies"' in (plan := Path(f"{stem}.plan.json").read_bytes()):  # so it is ours
            passes = sorted({each.decode() for each in re.findall(rb'"dispatch": *"(\w+)"', plan)})
            suffixes = ".wgsl", ".reflect.json", ".map.json"
            paths += [f"{stem}.compute.{each}{suffix}" for each in passes for suffix in suffixes]
            paths.append(f"{stem}.plan.json")
    return list(filter(os.path.isfile, paths))


def _stem(reference: Origin) -> str:
    stem = "stdin" if reference.file.path == "-" else Path(reference.file.path).stem
    return f"{stem}.{safe_name(reference.name)}" if reference.name else stem
