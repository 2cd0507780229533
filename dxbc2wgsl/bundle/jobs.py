"""What a worker does with one program: link it, perhaps validate it, and describe it."""

import json
import pickle
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Final, NamedTuple

from dxbc2wgsl import deferred
from dxbc2wgsl.batch.cache import load
from dxbc2wgsl.batch.workers import Validator
from dxbc2wgsl.bundle import modules, remedies, resources
from dxbc2wgsl.bundle.settings import with_host_sizes
from dxbc2wgsl.collector import without_collector
from dxbc2wgsl.compiler import read_named, translate
from dxbc2wgsl.containers.embedded import EmbeddedShader
from dxbc2wgsl.errors import ShaderWarning, UnsupportedError
from dxbc2wgsl.linker import LinkedPair, bind_group_layouts, link
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.keys import STAGES
from dxbc2wgsl.reflection import Reflection, serialization
from dxbc2wgsl.shader import Shader
from dxbc2wgsl.stages.drawing import Drawing
from dxbc2wgsl.stages.pipeline import PreRasterization

# The rest of a reflection is a stage's interface.
_GIVEN_ELSEWHERE: Final = ("stage", "entryPoint", "bindings", "features", "limits")
_JSON: Final = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False)
_MOST_SHARED: Final = 64  # of the stages and passes that a process keeps for later programs

Samplers = Mapping[str, Mapping[str, resources.StoredSampler]]  # by stage, then by register


class BuiltStage(NamedTuple):
    """Parts that many programs share come as JSON text, which is also how they are compared."""

    source_stage: str  # that of the shader behind it. A module of our own counts as "vertex"
    label: str  # for its file: "vs", "gs", or what a module of our own does
    stage: str
    wgsl: str
    source_map: bytes
    entry_point: str
    bindings: list[str]
    interface: str
    warnings: list[tuple[ShaderWarning, list[remedies.Setting]]]


@dataclass(frozen=True)
class Passes:
    """A plan and its compute modules. They are large, and thousands of programs may share them."""

    plan: str
    stages: list[BuiltStage]
    layouts: dict[str, list[str]]  # by the name of each stage

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (self._packed,)

    @cached_property
    def _packed(self) -> bytes:
        return zlib.compress(pickle.dumps((self.plan, self.stages, self.layouts)))


@lru_cache(_MOST_SHARED)
def _unpacked(packed: bytes) -> Passes:
    return Passes(*load(zlib.decompress(packed)))


class Built(NamedTuple):
    pipeline: list[BuiltStage]  # the stages of its render or compute pipeline
    layouts: list[str]  # one for each group
    features: list[str]
    limits: dict[str, int]
    passes: Passes | None

    @property
    def stages(self) -> list[BuiltStage]:
        return self.pipeline + (self.passes.stages if self.passes else [])


# Each process's own. The last two are by the id of a plan or a shader, which is held beside them.
_pre_rasterizations: dict[bytes, PreRasterization] = {}
_drawings: dict[str, tuple[Options, Drawing]] = {}
_known_layouts: dict[str, list[str]] = {}
_passes: dict[int, tuple[object, Passes]] = {}
_stages: dict[int, tuple[Shader, BuiltStage]] = {}


class ProgramJob(NamedTuple):
    shaders: Mapping[str, EmbeddedShader]
    options: Options
    stream_output: tuple[str, ...]
    drawn_stream: int
    # Digests of the above: of the pixel shader if there is one, and of all the rest.
    pixel_digest: bytes = b""
    rest_digest: bytes = b""

    def size(self) -> int:
        return sum(len(each.blob) for each in self.shaders.values())

    def key(self) -> bytes:
        return b"program" + self.rest_digest + self.pixel_digest

    def run(self, validator: Validator | None) -> Built:
        options = with_host_sizes(self.options)
        samplers = {
            stage: resources.stored_samplers(each, options) for stage, each in self.shaders.items()
        }
        options = resources.emulating(options, samplers)
        # A module is shared by many programs, so it gets their names later, all together.
        shaders = {
            stage: replace(each, programs=(), symbols=()) if each.programs or each.symbols else each
            for stage, each in self.shaders.items()
        }
        subject = without_collector(self._translate, dict(shaders), options)
        if validator:
            deferred.validate(subject, validator)
        return without_collector(_described, subject, list(shaders), samplers)

    def _translate(
        self, shaders: dict[str, EmbeddedShader], options: Options
    ) -> Shader | LinkedPair:
        if len(shaders) == 1 and not self.stream_output:
            return translate(next(iter(shaders.values())), options)
        if "vertex" not in shaders:
            raise UnsupportedError("cannot-link", "this program sets no vertex shader")
        pixel = shaders.pop("pixel", None)
        capture = self.stream_output or None
        if len(shaders) == 1:
            return link(
                shaders["vertex"], pixel, options, capture=capture, stream=self.drawn_stream
            )
        if not (shared := _pre_rasterizations.get(self.rest_digest)):
            programs = {stage: (read_named(each, options), each) for stage, each in shaders.items()}
            shared = PreRasterization(programs, options, capture, self.drawn_stream)
            _keep(_pre_rasterizations, self.rest_digest, shared)
        key = ascii((self.pixel_digest, shared.drawn_outputs()))
        known = _drawings.get(key)
        if not known or known[0] != options:
            last = (read_named(pixel, options), pixel) if pixel else None
            known = options, shared.drawing(last, options)
            _keep(_drawings, key, known)
        return LinkedPair(*shared.link(known[1]))


def _keep(table: dict[Any, Any], key: object, value: object) -> None:
    if len(table) >= _MOST_SHARED:
        table.clear()
    table[key] = value


def _described(subject: Shader | LinkedPair, stages: list[str], samplers: Samplers) -> Built:
    """`stages` are those of its shaders."""
    if isinstance(subject, Shader):
        sources = [(stages[0], STAGES[stages[0]], subject)]
        compute, passes = [], None
    else:
        pixel = ("pixel", "ps") if "pixel" in stages else ("vertex", "depth")
        first = "vertex", "draw" if subject.plan else "vs", subject.vertex
        sources = [first, (*pixel, subject.fragment)]
        compute = [each.reflection for each in subject.compute.values()]
        passes = _passes_of(subject, samplers) if subject.plan else None
    reflections = [each.reflection for _, _, each in sources]
    limits: dict[str, int] = {}
    for name, value in (item for each in reflections + compute for item in each.limits.items()):
        limits[name] = max(value, limits.get(name, 0))
    return Built(
        [_stage(*each, samplers) for each in sources],
        _layouts(reflections),
        sorted({feature for each in reflections + compute for feature in each.features}),
        limits,
        passes,
    )


def _passes_of(linked: LinkedPair, samplers: Samplers) -> Passes:
    if known := _passes.get(id(linked.plan)):
        return known[1]
    stages = [
        _stage(name if name in STAGES else "vertex", STAGES.get(name, name), each, samplers)
        for name, each in linked.compute.items()
    ]
    layouts = {name: _layouts([each.reflection]) for name, each in linked.compute.items()}
    passes = Passes(as_json(linked.plan), stages, layouts)
    _keep(_passes, id(linked.plan), (linked.plan, passes))
    return passes


def _layouts(reflections: list[Reflection]) -> list[str]:
    key = str([(each.group, each.layout) for shader in reflections for each in shader.bindings])
    if not (layouts := _known_layouts.get(key)):
        layouts = [as_json(group) for group in bind_group_layouts(reflections)]
        _keep(_known_layouts, key, layouts)
    return layouts


def _stage(source_stage: str, label: str, shader: Shader, samplers: Samplers) -> BuiltStage:
    known = _stages.get(id(shader)) or (shader, _new_stage(source_stage, label, shader, samplers))
    _keep(_stages, id(shader), known)
    return known[1]


def _new_stage(source_stage: str, label: str, shader: Shader, samplers: Samplers) -> BuiltStage:
    stored = samplers.get(source_stage, {})
    reflection = serialization.plain(shader.reflection)
    return BuiltStage(
        source_stage,
        label,
        shader.stage,
        shader.wgsl,
        modules.encoded_map(shader.source_map),
        shader.entry_point,
        [as_json(resources.described(each, stored)) for each in reflection["bindings"]],
        as_json({key: each for key, each in reflection.items() if key not in _GIVEN_ELSEWHERE}),
        [(each, remedies.settings(each, shader.reflection)) for each in shader.warnings],
    )


def as_json(value: Any) -> str:
    try:
        return _JSON.encode(value)
    except ValueError:  # JSON has no such numbers, and JavaScript's Number() reads them as text
        return as_json(json.loads(json.dumps(value), parse_constant=str))
