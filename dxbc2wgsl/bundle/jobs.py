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
from dxbc2wgsl.errors import ShaderWarning, UnsupportedError
from dxbc2wgsl.linker import LinkedPair, bind_group_layouts, link
from dxbc2wgsl.options import Options
from dxbc2wgsl.reflection import serialization
from dxbc2wgsl.shader import Shader

# The rest of a reflection is a stage's interface.
_GIVEN_ELSEWHERE: Final = ("stage", "entryPoint", "bindings", "features", "limits")


class BuiltStage(NamedTuple):
    """Parts that many programs share come as JSON text, which is also how they are compared."""

    source_stage: str
    stage: str
    wgsl: str
    entry_point: str
    bindings: list[str]
    interface: str
    warnings: list[tuple[ShaderWarning, list[remedies.Setting]]]


class Built(NamedTuple):
    stages: list[BuiltStage]
    layouts: list[str]  # one for each group
    features: list[str]
    limits: dict[str, int]


@dataclass(frozen=True, slots=True)
class ProgramJob:
    shaders: Mapping[str, EmbeddedShader]
    options: Options
    has_stream_output: bool

    def size(self) -> int:
        return sum(len(each.blob) for each in self.shaders.values())

    def key(self) -> bytes:
        stages = (stage.encode() + digest(each) for stage, each in self.shaders.items())
        return b"".join([*stages, bytes([self.has_stream_output])])

    def run(self, validator: Validator | None) -> Built:
        if self.has_stream_output or self.shaders.keys() & {"geometry", "hull", "domain"}:
            raise UnsupportedError(
                "unsupported-stage",
                "this program has a geometry shader, tessellation or stream output, and WebGPU has "
                "none of these: leave it out with --exclude, and draw without it",
            )
        samplers = {
            stage: resources.stored_samplers(each, self.options)
            for stage, each in self.shaders.items()
        }
        options = resources.emulating(self.options, samplers)
        # A module is shared by many programs, so it gets their names later, all together.
        shaders = [replace(each, programs=(), symbols=()) for each in self.shaders.values()]
        subject: Shader | LinkedPair
        if len(shaders) == 2:
            subject = link(shaders[0], shaders[1], options)
            results = [subject.vertex, subject.fragment]
        else:
            subject = translate(shaders[0], options)
            results = [subject]
        if validator:
            deferred.validate(subject, validator)
        reflections = [each.reflection for each in results]
        limits: dict[str, int] = {}
        for name, value in (item for each in reflections for item in each.limits.items()):
            limits[name] = max(value, limits.get(name, 0))
        return Built(
            [_stage(*source, each) for source, each in zip(samplers.items(), results, strict=True)],
            [as_json(group) for group in bind_group_layouts(reflections)],
            sorted({feature for each in reflections for feature in each.features}),
            limits,
        )


def _stage(
    source_stage: str, samplers: Mapping[str, resources.StoredSampler], shader: Shader
) -> BuiltStage:
    reflection = serialization.plain(shader.reflection)
    return BuiltStage(
        source_stage,
        shader.stage,
        shader.wgsl,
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
