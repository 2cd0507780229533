"""What a worker does with one program: link it, perhaps validate it, and describe it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Final, NamedTuple

from dxbc2wgsl import deferred
from dxbc2wgsl.batch.workers import Validator
from dxbc2wgsl.bundle import remedies, resources
from dxbc2wgsl.compiler import translate
from dxbc2wgsl.containers.embedded import EmbeddedShader, digest
from dxbc2wgsl.containers.programs import STAGES
from dxbc2wgsl.errors import ShaderWarning, UnsupportedError
from dxbc2wgsl.linker import LinkedPair, bind_group_layouts, link
from dxbc2wgsl.options import Options
from dxbc2wgsl.reflection import Reflection, serialization
from dxbc2wgsl.shader import Shader

# The rest of a reflection is a stage's interface.
_GIVEN_ELSEWHERE: Final = ("stage", "entryPoint", "bindings", "features", "limits")


class BuiltStage(NamedTuple):
    """Parts that many programs share come as JSON text, which is also how they are compared."""

    source_stage: str  # that of the shader behind it. A module of our own counts as "vertex"
    label: str  # for its file: "vs", "gs", or what a module of our own does
    stage: str
    wgsl: str
    source_map: str  # rows of line, offset and instruction
    entry_point: str
    bindings: list[str]
    interface: str
    warnings: list[tuple[ShaderWarning, list[remedies.Setting]]]


class Built(NamedTuple):
    stages: list[BuiltStage]
    layouts: list[str]  # one for each group
    features: list[str]
    limits: dict[str, int]
    passes: dict[str, list[str]]  # the layouts of a plan's modules, which are the last stages
    plan: str | None


@dataclass(frozen=True, slots=True)
class ProgramJob:
    shaders: Mapping[str, EmbeddedShader]
    options: Options
    stream_output: tuple[str, ...]
    drawn_stream: int

    def size(self) -> int:
        return sum(len(each.blob) for each in self.shaders.values())

    def key(self) -> bytes:
        stages = (stage.encode() + digest(each) for stage, each in self.shaders.items())
        return b"".join([*stages, repr((self.stream_output, self.drawn_stream)).encode()])

    def run(self, validator: Validator | None) -> Built:
        samplers = {
            stage: resources.stored_samplers(each, self.options)
            for stage, each in self.shaders.items()
        }
        options = resources.emulating(self.options, samplers)
        # A module is shared by many programs, so it gets their names later, all together.
        shaders = {
            stage: replace(each, programs=(), symbols=()) for stage, each in self.shaders.items()
        }
        subject = self._translate(shaders, options)
        if validator:
            deferred.validate(subject, validator)
        results = _by_source(subject, list(shaders))
        reflections = [each.reflection for _, _, each in results]
        limits: dict[str, int] = {}
        for name, value in (item for each in reflections for item in each.limits.items()):
            limits[name] = max(value, limits.get(name, 0))
        passes, plan = (
            ({}, None) if isinstance(subject, Shader) else (subject.compute, subject.plan)
        )
        return Built(
            [_stage(*each, samplers.get(each[0], {})) for each in results],
            _layouts(reflections[:2]),
            sorted({feature for each in reflections for feature in each.features}),
            limits,
            {name: _layouts([each.reflection]) for name, each in passes.items()},
            as_json(plan) if plan else None,
        )

    def _translate(
        self, shaders: dict[str, EmbeddedShader], options: Options
    ) -> Shader | LinkedPair:
        if len(shaders) == 1 and not self.stream_output:
            return translate(next(iter(shaders.values())), options)
        if "vertex" not in shaders:
            raise UnsupportedError("cannot-link", "this program sets no vertex shader")
        return link(
            shaders["vertex"],
            shaders.get("pixel"),
            options,
            geometry=shaders.get("geometry"),
            hull=shaders.get("hull"),
            domain=shaders.get("domain"),
            capture=self.stream_output or None,
            stream=self.drawn_stream,
        )


def _by_source(subject: Shader | LinkedPair, stages: list[str]) -> list[tuple[str, str, Shader]]:
    """Each module after its source stage and its label."""
    if isinstance(subject, Shader):
        return [(stages[0], STAGES[stages[0]], subject)]
    pixel = ("pixel", "ps") if "pixel" in stages else ("vertex", "depth")
    return [
        ("vertex", "draw" if subject.plan else "vs", subject.vertex),
        (*pixel, subject.fragment),
        *(
            (name if name in STAGES else "vertex", STAGES.get(name, name), each)
            for name, each in subject.compute.items()
        ),
    ]


def _layouts(reflections: list[Reflection]) -> list[str]:
    return [as_json(group) for group in bind_group_layouts(reflections)]


def _stage(
    source_stage: str, label: str, shader: Shader, samplers: Mapping[str, resources.StoredSampler]
) -> BuiltStage:
    reflection = serialization.plain(shader.reflection)
    return BuiltStage(
        source_stage,
        label,
        shader.stage,
        shader.wgsl,
        as_json([(line, at.offset, at.disassembly) for line, at in shader.source_map.items()]),
        shader.entry_point,
        [as_json(resources.described(each, samplers)) for each in reflection["bindings"]],
        as_json({key: each for key, each in reflection.items() if key not in _GIVEN_ELSEWHERE}),
        [(each, remedies.settings(each, shader.reflection)) for each in shader.warnings],
    )


def as_json(value: Any) -> str:
    try:
        return json.dumps(value, separators=(",", ":"), allow_nan=False)
    except ValueError:  # JSON has no such numbers, and JavaScript's Number() reads them as text
        return as_json(json.loads(json.dumps(value), parse_constant=str))
