"""`dxbc2wgsl run`"""

import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import dxbc2wgsl
from dxbc2wgsl import gpu

from . import arrays
from .common import FILE, printable, read_one_shader, say
from .files import write_files
from .flags import Decorator, OptionFlags, option_flags
from .protection import Protection

Shape = tuple[str, tuple[int, ...]]

TARGET = re.compile(r"o[0-7]|depth")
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


@click.command()
@click.argument("shader", type=FILE)
@click.argument("pixel", type=FILE, required=False)
@_repeated(
    "-i",
    "--input",
    "inputs",
    metavar="KEY=FILE",
    help="A resource, or what a target starts with: .npy, .png, .json (a sampler) or raw bytes. "
    "Repeat a key to give its mips.",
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
    help="Write a target (o0 to o7, depth), a UAV or a counter: .npy, .png or raw bytes.",
)
@click.option(
    "--groups", metavar="X[xY[xZ]]", callback=_extent(1, 2, 3), help="Thread groups (default 1)."
)
@click.option(
    "--size", metavar="WIDTHxHEIGHT", callback=_extent(2), help="Of the targets (default 256x256)."
)
@click.option("--count", type=click.IntRange(0), help="Vertices to draw (default: all given).")
@option_flags
def run(
    shader: str,
    pixel: str | None,
    inputs: list[tuple[str, str]],
    attributes: list[tuple[str, str]],
    shapes: dict[str, Shape],
    outputs: list[tuple[str, str]],
    groups: tuple[int, ...] | None,
    size: tuple[int, ...] | None,
    count: int | None,
    flags: OptionFlags,
) -> None:
    """Run a compute shader, a vertex and a pixel shader, or a pixel shader over a whole picture."""
    if len({Path(file).resolve() for _, file in outputs}) < len(outputs):
        raise click.UsageError("Two outputs name the same file.")
    blobs = [read_one_shader(path) for path in (shader, pixel) if path]
    options = flags.options_for(pixel or shader)
    # A result may replace an array that was read, which is how a run is repeated on its output.
    protection = Protection([shader, pixel or shader, *flags.config_paths])
    for _, file in outputs:
        protection.check(file)
    reflections = _reflections(blobs, options)
    stage = reflections[-1].stage
    if stage == "vertex":
        raise click.UsageError("A vertex shader needs a pixel shader after it.")
    drawing_flags = {"--size": size, "--count": count, "--vertex": attributes or None}
    _refuse_flags(drawing_flags if stage == "compute" else {"--groups": groups}, stage)
    if stage == "fragment" and not pixel:
        _refuse_flags({"--count": count, "--vertex": attributes or None}, "lone pixel")

    vertices = _load(attributes, {key: shapes.pop(key) for key, _ in attributes if key in shapes})
    resources = _default_samplers(reflections) | _load(inputs, shapes)
    logging.getLogger("dxbc2wgsl.gpu").addHandler(WARNINGS)
    if stage == "compute":
        results = gpu.dispatch(blobs[0], resources, (*(groups or ()), 1, 1, 1)[:3], options=options)
    else:
        targets = {key: resources.pop(key) for key in list(resources) if TARGET.fullmatch(key)}
        _add_blank_targets(targets, outputs, size, reflections[-1])
        if count is None:
            count = min(map(len, vertices.values()), default=3)
        vertex = blobs[0] if pixel else None
        results = gpu.draw(vertex, blobs[-1], resources, vertices, count, targets, options=options)

    files = {}
    for key, file in outputs:
        if key not in results:
            written = ", ".join(results) or "nothing"
            raise click.UsageError(printable(f"There is no result {key}. The run wrote {written}."))
        first_mip = results[key][0] if isinstance(results[key], list) else results[key]
        files[file] = arrays.encode(key, first_mip, Path(file))
    write_files(files)


def _refuse_flags(values: dict[str, Any], kind: str) -> None:
    for flag, value in values.items():
        if value is not None:
            raise click.UsageError(f"{flag} does not apply to a {kind} shader.")


def _reflections(blobs: list[bytes], options: dxbc2wgsl.Options) -> list[dxbc2wgsl.Reflection]:
    if len(blobs) == 1:
        return [dxbc2wgsl.translate(blobs[0], options).reflection]
    pair = dxbc2wgsl.link(blobs[0], blobs[1], options)
    return [pair.vertex.reflection, pair.fragment.reflection]


def _load(files: list[tuple[str, str]], shapes: dict[str, Shape]) -> dict[str, Any]:
    mips: dict[str, list[Any]] = {}
    for key, file in files:
        mips.setdefault(key, []).append(arrays.load(Path(file)))
    values = {key: found if len(found) > 1 else found[0] for key, found in mips.items()}
    return values | {key: arrays.shaped(key, values.get(key), *shapes[key]) for key in shapes}


def _default_samplers(reflections: list[dxbc2wgsl.Reflection]) -> dict[str, Any]:
    """Under the least specific key, so that any other spelling of the user's comes first."""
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
) -> None:
    given = [getattr(target, "shape", ())[:-1] for target in targets.values()]
    extent = size[::-1] if size else next(iter(given), (256, 256))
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
