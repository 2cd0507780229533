"""Links a pipeline whose stages before the pixel shader run in compute."""

from typing import Any

from dxbc2wgsl.containers.embedded import EmbeddedShader
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.options import Options
from dxbc2wgsl.shader import Shader
from dxbc2wgsl.stages.capture import Declaration, read_captures, stream_outputs
from dxbc2wgsl.stages.drawing import Drawing, link_drawing
from dxbc2wgsl.stages.matching import cannot_link, check_stages
from dxbc2wgsl.stages.modules import Stage, generate
from dxbc2wgsl.stages.plan import write_plan
from dxbc2wgsl.stages.steps import Steps
from dxbc2wgsl.wgsl.wrappers import capture_facts

Linked = tuple[Shader, Shader, dict[str, Shader], dict[str, Any]]  # the fields of a `LinkedPair`


def link_pipeline(
    shaders: dict[str, tuple[Program, EmbeddedShader]],
    options: Options,
    capture: Declaration | None,
    stream: int,
) -> Linked:
    """`shaders` are by stage, in the pipeline's order."""
    before = {name: each for name, each in shaders.items() if name != "pixel"}
    stages = PreRasterization(before, options, capture, stream)
    return stages.link(stages.drawing(shaders.get("pixel"), options))


def _check_stage(name: str, program: Program) -> None:
    if program.stage_name != name:
        raise cannot_link(f"a {program.stage_name} shader was given as the {name} shader")


class PreRasterization:
    """The stages before the pixel shader. Thousands of a game's variants may share them."""

    def __init__(
        self,
        shaders: dict[str, tuple[Program, EmbeddedShader]],
        options: Options,
        capture: Declaration | None,
        stream: int,
    ) -> None:
        if "vertex" not in shaders:
            raise cannot_link("every pipeline starts with a vertex shader")
        stand_in = shaders["geometry"][0].stage_name if "geometry" in shaders else ""
        if capture is not None and stand_in in ("vertex", "domain"):
            # Direct3D is given the last shader again, in this place, to declare what is captured.
            shaders = {name: each for name, each in shaders.items() if name != "geometry"}
        for name, (program, _) in shaders.items():
            _check_stage(name, program)
        self._options, self._stream = options, stream
        self._stages = {name: Stage(*each, options) for name, each in shaders.items()}
        check_stages(self._stages)
        self._last = list(self._stages.values())[-1]
        self._captures = read_captures({} if capture is None else capture, self._last)
        self._modules = {name: stage.translate() for name, stage in self._stages.items()}
        for each in self._captures:
            facts = capture_facts(each.buffer, each.words)
            self._modules[f"capture{each.buffer}"] = generate("capture", options, facts)
        self._outputs = stream_outputs(self._last, stream, "stream")
        self._plans: dict[str, tuple[dict[str, Shader], dict[str, Any]]] = {}

    def drawn_outputs(self) -> list[object]:
        """All that `drawing` takes from these stages."""
        fields = [
            (each.name, each.index, each.system_value, each.type, each.register, each.mask)
            for each in self._outputs
        ]
        return [self._last.name, *fields]

    def drawing(self, pixel: tuple[Program, EmbeddedShader] | None, options: Options) -> Drawing:
        """`options` may differ from the first only in what they say of the pixel shader."""
        if pixel:
            _check_stage("pixel", pixel[0])
        return link_drawing(self._last, self._outputs, pixel, options)

    def link(self, drawing: Drawing) -> Linked:
        """Pixel shaders that are drawn alike get the very same modules and plan."""
        key = drawing.vertex.wgsl  # all that the plan takes from the pixel shader shows here
        if key not in self._plans:
            steps = Steps(dict(self._modules), self._options)
            plan = write_plan(steps, self._stages, self._captures, drawing, self._stream)
            self._plans[key] = steps.modules, plan
        return drawing.vertex, drawing.fragment, *self._plans[key]
