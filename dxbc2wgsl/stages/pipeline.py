"""Links a pipeline whose stages before the pixel shader run in compute."""

from typing import Any

from dxbc2wgsl.containers.embedded import EmbeddedShader
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.options import Options
from dxbc2wgsl.shader import Shader
from dxbc2wgsl.stages.capture import Declaration, read_captures, stream_outputs
from dxbc2wgsl.stages.drawing import link_drawing
from dxbc2wgsl.stages.matching import cannot_link, check_stages
from dxbc2wgsl.stages.modules import Stage, generate
from dxbc2wgsl.stages.plan import write_plan
from dxbc2wgsl.stages.steps import Steps
from dxbc2wgsl.wgsl.wrappers import capture_facts


def link_pipeline(
    shaders: dict[str, tuple[Program, EmbeddedShader]],
    options: Options,
    capture: Declaration | None,
    stream: int,
) -> tuple[Shader, Shader, dict[str, Shader], dict[str, Any]]:
    """`shaders` are by stage, in the pipeline's order. Gives the fields of a `LinkedPair`."""
    if "vertex" not in shaders:
        raise cannot_link("every pipeline starts with a vertex shader")
    stand_in = shaders["geometry"][0].stage_name if "geometry" in shaders else ""
    if capture is not None and stand_in in ("vertex", "domain"):
        # Direct3D is given the last shader again, in this place, to declare what is captured of it.
        shaders = {name: each for name, each in shaders.items() if name != "geometry"}
    for name, (program, _) in shaders.items():
        if program.stage_name != name:
            raise cannot_link(f"a {program.stage_name} shader was given as the {name} shader")
    stages = {name: Stage(*each, options) for name, each in shaders.items() if name != "pixel"}
    check_stages(stages)
    last = list(stages.values())[-1]
    captures = read_captures({} if capture is None else capture, last)
    modules = {name: stage.translate() for name, stage in stages.items()}
    for each in captures:
        facts = capture_facts(each.buffer, each.words)
        modules[f"capture{each.buffer}"] = generate("capture", options, facts)
    outputs = stream_outputs(last, stream, "stream")
    drawing = link_drawing(last, outputs, shaders.get("pixel"), options)
    plan = write_plan(Steps(modules, options), stages, captures, drawing, stream)
    return drawing.vertex, drawing.fragment, modules, plan
