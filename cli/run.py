"""`dxbc2wgsl run`"""

import dataclasses
import logging
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import dxbc2wgsl
from dxbc2wgsl import ShaderWarning, gpu
from dxbc2wgsl.driver.outputs import write_files
from dxbc2wgsl.driver.units import Origin
from dxbc2wgsl.options import for_pipeline

from . import arrays
from .common import counted, printable, say, say_run_warnings
from .constants import set_constants
from .flags import Decorator, GroupedHelp, OptionFlags, option_flags
from .pipelines import Pipeline, modules_of, read_pipeline, stage_flags
from .references import REFERENCE
from .run_keys import Resource, nearest, resources_of, result_key, semantic, synonym

Shape = tuple[str, tuple[int, ...]]

TARGET = re.compile(r"o[0-7]|depth")
STREAMED = re.compile(r"indices|so[0-3]")  # keys of arrays that are arguments of the draw
INTERFACE = re.compile(r"([vhdgpc]s:)?fp\d+.*")
FILES = re.compile(r"([vp]s:)?([cib]|bump)")  # Direct3D 9's files of registers
DEFAULT_EXTENT = (256, 256)
DTYPES = ("float32", "float16", "uint32", "int32", "uint16", "int16", "uint8", "int8", "float64")
# What Direct3D uses for a slot with no sampler.
DEFAULT_SAMPLER = dict.fromkeys(("mag_filter", "min_filter", "mipmap_filter"), "linear")


def _numbers(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[0-9]{1,10}(x[0-9]{1,10})*", text):
        raise click.BadParameter(f"{text!r} is not whole numbers joined by x, such as 64x4.")
    return tuple(map(int, text.split("x")))


def _extent(*lengths: int) -> Callable[..., tuple[int, ...] | None]:
    def parse(_: click.Context, parameter: click.Option, text: str | None) -> Any:
        if text is not None and len(_numbers(text)) not in lengths:
            raise click.BadParameter(f"{text!r} is not {parameter.metavar}.")
        return None if text is None else _numbers(text)

    return parse


def _pairs(_: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> Any:
    pairs = [text.partition("=")[::2] for text in texts]
    for text, (key, value) in zip(texts, pairs, strict=True):
        if not key or not value:
            raise click.BadParameter(f"{text!r} is not {parameter.metavar}.")
    return pairs


def _shapes(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> Any:
    shapes = {}
    for key, text in _pairs(context, parameter, texts):
        dtype, _, shape = text.partition(",")
        if dtype not in DTYPES:
            raise click.BadParameter(f"{dtype!r} is not one of {', '.join(DTYPES)}.")
        shapes[key] = dtype, _numbers(shape)
    return shapes


def _repeated(*names: str, metavar: str, help: str, **more: Any) -> Decorator:
    return click.option(
        *names, metavar=metavar, multiple=True, help=help, **{"callback": _pairs, **more}
    )


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"warning: {record.getMessage()}")


WARNINGS = _Warnings()


@click.command(cls=GroupedHelp)
@click.argument("shader", type=REFERENCE)
@click.argument("pixel", type=REFERENCE, required=False)
@_repeated(
    "-i",
    "--input",
    "inputs",
    metavar="KEY=FILE",
    help="A resource, or what a target starts with: .npy, a picture, .json (a sampler) or raw "
    "bytes. Repeat a key to give its mips.",
)
@_repeated(
    "--set",
    "constants",
    metavar="NAME=A,B,...",
    help="A constant, by its HLSL name, as in lights[0].color=1,0,0. A matrix goes row by row.",
)
@_repeated("--vertex", "attributes", metavar="SEMANTIC=FILE", help="A vertex attribute.")
@_repeated(
    "--shape",
    "shapes",
    metavar="KEY=DTYPE,AxBx...",
    callback=_shapes,
    help="How to read a key's bytes, as in u0=float32,64x4. With no file, the key is all zeros.",
)
@_repeated(
    "-o",
    "--output",
    "outputs",
    metavar="KEY=FILE",
    required=True,
    help="Write a target (o0 to o7, depth), a UAV, a counter, so0 or so0.count: .npy, a picture "
    "or raw bytes.",
)
@click.option(
    "--groups", metavar="X[xY[xZ]]", callback=_extent(1, 2, 3), help="Thread groups (default: 1)."
)
@click.option(
    "--size",
    metavar="WIDTHxHEIGHT",
    callback=_extent(2),
    help="The targets' size (default: 256x256).",
)
@click.option("--count", type=click.IntRange(0), help="Vertices to draw (default: all given).")
@click.option("--instances", type=click.IntRange(0), help="Instances to draw (default: 1).")
@click.option("--topology", help="Such as line-strip (default: a list of what the shaders take).")
@click.option("--layers", type=click.IntRange(1, 2048), help="Give each target this many layers.")
@stage_flags
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=60,
    metavar="SECONDS",
    help="Give up on the GPU after this long (default: 60; inf for never).",
)
@option_flags
def run(
    shader: Origin,
    pixel: Origin | None,
    inputs: list[tuple[str, str]],
    constants: list[tuple[str, str]],
    attributes: list[tuple[str, str]],
    shapes: dict[str, Shape],
    outputs: list[tuple[str, str]],
    groups: tuple[int, ...] | None,
    size: tuple[int, ...] | None,
    count: int | None,
    instances: int | None,
    topology: str | None,
    layers: int | None,
    hull: Origin | None,
    domain: Origin | None,
    geometry: Origin | None,
    capture: dict[str, Any],
    stream: int | None,
    timeout: float,
    flags: OptionFlags,
) -> None:
    """Run shaders on the GPU, with files as their resources.

    Give a compute shader, a vertex and a pixel shader, or a pixel shader to draw over a whole
    picture. Each is FILE or FILE#NAME, which may name a whole program. A draw takes its indices
    and its stream-output buffers from the keys `indices` and `so0` to `so3`.
    """
    if len({Path(file).resolve() for _, file in outputs}) < len(outputs):
        raise click.UsageError("Two outputs name the same file.")
    pipeline = read_pipeline(shader, pixel, [hull, domain, geometry], quiet=False)
    blobs = list(pipeline.shaders.values())
    options = _options(pipeline, flags, pixel or shader)
    stream = pipeline.drawn_stream if stream is None else stream
    # A result may replace an array that was read, which is how a run is repeated on its output.
    protection = flags.protection(each.file.path for each in pipeline.references.values())
    for _, file in outputs:
        protection.check(file)
    declared = capture if capture or pipeline.stream_output else None
    reflections, usual_topology = _reflections(pipeline, options, declared, stream)
    stage = reflections[-1].stage
    if stage == "vertex" or reflections[-1].source_stage:
        kind = reflections[-1].source_stage or stage
        partner = "a pixel shader after it" if kind == "vertex" else "a vertex shader before it"
        raise click.UsageError(f"A {kind} shader needs {partner}.")
    assembly = {"--count": count, "--vertex": attributes or None, "--topology": topology}
    assembly |= {"--instances": instances, "--layers": layers, "--stream": stream or None}
    _refuse_flags(
        assembly | {"--size": size} if stage == "compute" else {"--groups": groups}, stage
    )
    if len(reflections) == 1:
        _refuse_flags(assembly, "lone pixel")

    known = resources_of(reflections)
    vertices = _load(attributes, _take_vertex_shapes(shapes, attributes, known))
    files = dict(inputs)
    resources = _load(inputs, {synonym(key, files, known): shapes[key] for key in shapes})
    is_old = any(each.shader_model < "4" for each in reflections)
    _warn_of_unused_keys([key for key in resources if not (is_old and FILES.fullmatch(key))], known)
    say_run_warnings(set_constants(constants, known, resources, is_old))
    resources = _default_samplers(reflections) | resources
    logging.getLogger("dxbc2wgsl.gpu").addHandler(WARNINGS)
    settings: dict[str, Any] = {"options": options, "timeout": timeout}
    if stage == "compute":
        counts = (*(groups or _one_group(reflections[0])), 1, 1)[:3]
        results = gpu.dispatch(blobs[0], resources, counts, **settings)
    else:
        targets = {key: resources.pop(key) for key in list(resources) if TARGET.fullmatch(key)}
        if "pixel" in pipeline.shaders or any(TARGET.fullmatch(key) for key, _ in outputs):
            if not (size or targets):
                _warn_of_size(resources, known)
            _add_blank_targets(targets, outputs, size, reflections[-1], layers)
        # A resource that is called `indices` keeps its name.
        is_resource = any("indices" in each.keys for each in known)
        indices = None if is_resource else resources.pop("indices", None)
        if count is None:
            count = min(map(len, vertices.values()), default=3) if indices is None else len(indices)
        settings |= pipeline.middle() | {"indices": indices, "layers": layers, "stream": stream}
        settings["instances"] = 1 if instances is None else instances
        settings["topology"] = topology or usual_topology
        settings["capture"] = None if declared is None else _with_buffers(declared, resources)
        vertex, fragment = map(pipeline.shaders.get, ("vertex", "pixel"))
        results = gpu.draw(vertex, fragment, resources, vertices, count, targets, **settings)
    write_files(_encoded(outputs, results, known))


def _options(pipeline: Pipeline, flags: OptionFlags, main: Origin) -> dxbc2wgsl.Options:
    """Every stage gets the pixel shader's options, but keeps those that name its resources."""
    options, for_stages = flags.options_for(str(main)), {}
    for stage, reference in pipeline.references.items():
        own = flags.options_for(str(reference))
        naming = {name: getattr(own, name) for name in ("names", "constant_layouts", "names_from")}
        for_stages[stage] = dataclasses.replace(options, **naming)
    return for_pipeline(for_stages)


def _with_buffers(capture: dict[str, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    for name in capture.keys() - arrays.keys():
        raise click.UsageError(f"--capture needs a buffer, as in --shape {name}=float32,1000x4.")
    return {name: {**entry, "buffer": arrays.pop(name)} for name, entry in capture.items()}


def _encoded(
    outputs: list[tuple[str, str]], results: dict[str, Any], known: list[Resource]
) -> dict[str, bytes]:
    files = {}
    for key, file in outputs:
        result = results.get(result_key(key, results, known))
        if result is None:
            written = ", ".join(results) or "nothing"
            raise click.UsageError(printable(f"There is no result {key}. The run wrote {written}."))
        first_mip = result[0] if isinstance(result, list) else result
        files[file] = arrays.encode(key, first_mip, Path(file))
    return files


def _warn(warning: ShaderWarning) -> None:
    say_run_warnings([warning])


def _one_group(compute: dxbc2wgsl.Reflection) -> tuple[int]:
    threads = counted(math.prod(compute.workgroup_size or ()), "thread")
    message = f"--groups was not given, so one thread group runs, of {threads}"
    _warn(ShaderWarning("guessed-groups", message))
    return (1,)


def _warn_of_size(values: dict[str, Any], known: list[Resource]) -> None:
    for key in (each.key_in(values) for each in known if each.binding.dimension == "2d"):
        shape: tuple[int, ...] = getattr(values.get(key or ""), "shape", ())
        if len(shape) == 3 and shape[:2] != DEFAULT_EXTENT:
            message = f"--size was not given, so the targets are 256x256, though {key} is"
            return _warn(ShaderWarning("guessed-size", f"{message} {shape[1]}x{shape[0]}"))


def _warn_of_unused_keys(given: list[str], known: list[Resource]) -> None:
    """A misspelt sampler or target would otherwise pass for one that was left at its default."""
    keys = [key for each in known for key in each.keys]
    for key in given:
        if not (key in keys or any(each.fullmatch(key) for each in (TARGET, STREAMED, INTERFACE))):
            message = f"{key!r} names nothing that is bound.{nearest(key, keys)}"
            _warn(ShaderWarning("unmatched-key", message))


def _take_vertex_shapes(
    shapes: dict[str, Shape], attributes: list[tuple[str, str]], known: list[Resource]
) -> dict[str, Shape]:
    """A texture called `normal` keeps its shape, though an attribute is called NORMAL."""
    keys = {semantic(key): key for key, _ in attributes}
    others = {key for each in known for key in each.keys} - set(keys.values())
    taken = [key for key in shapes if semantic(key) in keys and key not in others]
    return {keys[semantic(key)]: shapes.pop(key) for key in taken}


def _refuse_flags(values: dict[str, Any], kind: str) -> None:
    for flag, value in values.items():
        if value is not None:
            raise click.UsageError(f"{flag} does not apply to a {kind} shader.")


def _reflections(
    pipeline: Pipeline, options: dxbc2wgsl.Options, capture: dict[str, Any] | None, stream: int
) -> tuple[list[dxbc2wgsl.Reflection], str]:
    """Also gives the topology that the shaders were most likely written for."""
    blobs, topology = pipeline.shaders, "triangle-list"
    if len(blobs) == 1 and capture is None:
        return [dxbc2wgsl.translate(next(iter(blobs.values())), options).reflection], topology
    if "vertex" not in blobs:
        raise click.UsageError(
            "A draw with these stages, or with --capture, needs a vertex shader."
        )
    vertex, pixel, middle = blobs["vertex"], blobs.get("pixel"), pipeline.middle()
    pair = dxbc2wgsl.link(vertex, pixel, options, capture=capture, stream=stream, **middle)
    # A geometry shader for points takes triangles too, but only one corner of each.
    if pair.plan and pair.plan["topologies"].get(topology, {}).get("input_corners") != 3:
        topology = next(iter(pair.plan["topologies"]))
    return [each.reflection for each in modules_of(pair).values()], topology


def _load(files: list[tuple[str, str]], shapes: dict[str, Shape]) -> dict[str, Any]:
    mips: dict[str, list[Any]] = {}
    for key, file in files:
        mips.setdefault(key, []).append(arrays.load(Path(file)))
    values = {key: found if len(found) > 1 else found[0] for key, found in mips.items()}
    return values | {key: arrays.shaped(key, values.get(key), *shapes[key]) for key in shapes}


def _default_samplers(reflections: list[dxbc2wgsl.Reflection]) -> dict[str, Any]:
    """Each default has the least specific key, so that any key of the user's overrides it."""
    return {
        f"{binding.register}.space{binding.space}".removesuffix(".space0"): DEFAULT_SAMPLER
        for reflection in reflections
        for binding in reflection.bindings
        if binding.kind == "sampler"
    }


def _add_blank_targets(
    targets: dict[str, Any],
    outputs: list[tuple[str, str]],
    size: tuple[int, ...] | None,
    fragment: dxbc2wgsl.Reflection,
    layers: int | None,
) -> None:
    given = [getattr(target, "shape", ())[:-1] for target in targets.values()]
    depth = (layers,) if layers else ()
    extent = (*depth, *size[::-1]) if size else next(iter(given), (*depth, *DEFAULT_EXTENT))
    if any(other != extent for other in given) and size:
        raise click.UsageError("--size differs from the size of a target that was given.")
    types = {f"o{output.location}": output.type for output in fragment.outputs}
    wanted = [key for key, _ in outputs if TARGET.fullmatch(key)]
    for key in wanted or ["depth"]:  # a shader that writes only UAVs still needs pixels
        if key in targets:
            continue
        if key == "depth":
            targets[key] = arrays.shaped(key, None, "float32", (*extent, 1)) + 1
        elif key in types:
            dtype = {"f32": "float32", "u32": "uint32", "i32": "int32"}[types[key]]
            targets[key] = arrays.shaped(key, None, dtype, (*extent, 4))
        else:
            raise click.UsageError(f"The pixel shader does not write {key}.")
