"""The stages of a pipeline, as `link` and `run` are given them."""

import re
from typing import Any, NamedTuple

import click

from dxbc2wgsl import EmbeddedShader, LinkedPair, Shader
from dxbc2wgsl.driver.units import Origin
from dxbc2wgsl.options.keys import MIDDLE_STAGES

from .flags import together
from .references import REFERENCE, read_program


class Pipeline(NamedTuple):
    shaders: dict[str, EmbeddedShader]  # by stage
    references: dict[str, Origin]  # where each came from
    stream_output: tuple[str, ...] = ()  # as an effect declares it
    drawn_stream: int = 0

    def middle(self) -> dict[str, Any]:
        return {stage: self.shaders[stage] for stage in MIDDLE_STAGES if stage in self.shaders}


def _captures(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> dict[str, Any]:
    captures = {}
    for text in texts:
        match = re.fullmatch(r"(so[0-3])=(?:m([0-3]):)?(.+)", text)
        if match is None or match[1] in captures:
            problem = "is not the only one for its buffer" if match else "is not like so0=A,B.xy"
            raise click.BadParameter(f"{text!r} {problem}.")
        parts = [part.strip() for part in match[3].split(",")]
        elements = [int(part) if re.fullmatch("[0-9]{1,9}", part) else part for part in parts]
        captures[match[1]] = {"stream": int(match[2] or 0), "elements": elements}
    return captures


stage_flags = together(
    *(
        click.option(f"--{stage}", type=REFERENCE, metavar="FILE", help=f"A {stage} shader.")
        for stage in MIDDLE_STAGES
    ),
    click.option(
        "--capture",
        multiple=True,
        callback=_captures,
        metavar="soN=[mN:]A,B.xy,...",
        help="Stream output to a buffer: the stream, then semantics or counts of words to skip.",
    ),
    click.option("--stream", type=click.IntRange(0, 3), help="The stream to draw (default: 0)."),
)


def read_pipeline(
    first: Origin, second: Origin | None, middle: list[Origin | None], quiet: bool
) -> Pipeline:
    """A whole program; or the vertex shader of the first and the pixel shader of the second.

    `middle` follows MIDDLE_STAGES. A shader in the wrong place is left for linking to report.
    """
    program = read_program(first, quiet)
    shaders = dict(program.stages)
    references = dict.fromkeys(shaders, first)
    stored = program.stream_output, program.drawn_stream
    others = {stage: each for stage, each in zip(MIDDLE_STAGES, middle, strict=True) if each}
    if second is not None and not (second == first and first.name):
        others["pixel"], stored = second, ((), 0)
    if "pixel" in others or (others and len(shaders) == 1):
        shaders, references = {"vertex": next(iter(shaders.values()))}, {"vertex": first}
    for stage, reference in others.items():
        stages = read_program(reference, quiet).stages
        shaders[stage] = stages.get(stage, list(stages.values())[-1])
        references[stage] = reference
    return Pipeline(shaders, references, *stored)


def modules_of(linked: LinkedPair) -> dict[str, Shader]:
    """Keyed by the middle of each module's file name, such as `vertex` or `compute.hull`."""
    passes = {f"compute.{name}": each for name, each in linked.compute.items()}
    return passes | {"vertex": linked.vertex, "fragment": linked.fragment}
