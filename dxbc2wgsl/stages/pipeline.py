"""Links a pipeline whose stages before the pixel shader run in compute."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Final

from dxbc2wgsl.ir.description import Description
from dxbc2wgsl.options import Options
from dxbc2wgsl.reflection.shader import Shader
from dxbc2wgsl.stages.capture import Declaration, read_captures, stream_outputs
from dxbc2wgsl.stages.drawing import Drawing, Drawn
from dxbc2wgsl.stages.matching import cannot_link, check_stage, check_stages
from dxbc2wgsl.stages.modules import Stage, generate
from dxbc2wgsl.stages.plan import Draft, write_plan
from dxbc2wgsl.wgsl.wrappers import capture_facts

_FIELDS: Final = attrgetter("name", "index", "system_value", "type", "register", "mask")


@dataclass(frozen=True, eq=False)
class Passes:
    """A plan, and the modules that it dispatches."""

    plan: dict[str, Any]
    modules: dict[str, Shader]


class PreRasterization:
    """The stages before the pixel shader. Thousands of a game's variants may share them."""

    def __init__(
        self,
        shaders: dict[str, Description],
        options: Options,
        capture: Declaration | None,
        stream: int,
    ) -> None:
        if "vertex" not in shaders:
            raise cannot_link("every pipeline starts with a vertex shader")
        stand_in = shaders["geometry"].stage if "geometry" in shaders else ""
        if capture is not None and stand_in in ("vertex", "domain"):
            # Direct3D is given the last shader again, in this place, to declare what is captured.
            shaders = {name: each for name, each in shaders.items() if name != "geometry"}
        for name, shader in shaders.items():
            check_stage(name, shader)
        self._options, self._stream = options, stream
        self._stages = {name: Stage(each, options) for name, each in shaders.items()}
        check_stages(self._stages)
        last = list(self._stages.values())[-1]
        self._captures = read_captures({} if capture is None else capture, last)
        self.modules = {name: stage.translate() for name, stage in self._stages.items()}
        for each in self._captures:
            facts = capture_facts(each.buffer, each.words)
            self.modules[f"capture{each.buffer}"] = generate("capture", options, facts)
        outputs = stream_outputs(last, stream, "stream")
        self.drawn = Drawn(last.name, tuple(map(_FIELDS, outputs)))
        self._passes: dict[str, Passes] = {}

    def passes(self, drawing: Drawing) -> Passes:
        """Pixel shaders that are drawn alike get the very same ones."""
        key = drawing.vertex.wgsl  # all that the plan takes from the pixel shader shows here
        if key not in self._passes:
            draft = Draft(dict(self.modules), self._options)
            plan = write_plan(draft, self._stages, self._captures, drawing, self._stream)
            self._passes[key] = Passes(plan, draft.modules)
        return self._passes[key]
