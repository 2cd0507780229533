"""What a worker does with one program: link it, perhaps validate it, and describe it.

A game's variants share most of their stages, so each process keeps its latest few.
"""

import json
import pickle
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any, Final, NamedTuple

from dxbc2wgsl.collector import without_collector
from dxbc2wgsl.compiler.linker import (
    LinkedPair,
    bind_group_layouts,
    link,
    link_pixel_shader,
    link_pre_rasterization,
)
from dxbc2wgsl.compiler.translation import translate
from dxbc2wgsl.diagnostics import Error, Setting, ShaderWarning, UnsupportedError
from dxbc2wgsl.diagnostics.codes import LEFT_TO_THE_DRAW
from dxbc2wgsl.driver import samplers
from dxbc2wgsl.driver.cache import load
from dxbc2wgsl.driver.jobs import Validator
from dxbc2wgsl.files.embedded import EmbeddedShader
from dxbc2wgsl.gpu.validate import validation
from dxbc2wgsl.gpu.validate.pipelines import shaders_of
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.config import changed
from dxbc2wgsl.options.keys import STAGES, resource_keys
from dxbc2wgsl.reflection import serialization
from dxbc2wgsl.reflection.records import Binding, Reflection
from dxbc2wgsl.reflection.shader import Shader, choices_of
from dxbc2wgsl.reflection.source_map import SourceLocation
from dxbc2wgsl.stages.drawing import Drawing, Drawn
from dxbc2wgsl.stages.pipeline import Passes, PreRasterization

# The rest of a reflection is a stage's interface.
_GIVEN_ELSEWHERE: Final = ("stage", "entryPoint", "bindings", "features", "limits")
_JSON: Final = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False)
_KEPT: Final = 64
_KEPT_BINDINGS: Final = 2048
_FINE_DERIVATIVES: Final = ("dpdxFine(", "dpdyFine(", "fwidthFine(")

Assumption = tuple[str, str, Setting]  # after its stage and the code of its warning
Stages = tuple[tuple[str, EmbeddedShader], ...]  # in the order in which they run

_bindings: Final[dict[tuple[object, ...], str]] = {}  # the JSON of each, by its fields


class Module(NamedTuple):
    """Parts that many programs share come as JSON text, which is also how they are compared."""

    source_stage: str  # that of the shader behind it. A module of our own counts as "vertex"
    label: str  # for its file: "vs", "gs", or what a module of our own does
    stage: str
    wgsl: str
    source_map: Mapping[int, SourceLocation] | None
    entry_point: str
    bindings: list[str]
    interface: str
    choices: list[tuple[str, tuple[Any, ...]]]  # each with the arguments that make its cases
    warnings: tuple[ShaderWarning, ...]
    keys: frozenset[str]  # by which an option could name one of its resources


@dataclass(frozen=True)
class BuiltPasses:
    """A plan and its modules. They are large, and thousands of programs may share them."""

    plan: str
    modules: list[Module]
    layouts: dict[str, list[str]]  # by the name of each pass

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (self._packed,)

    @cached_property
    def _packed(self) -> bytes:
        return zlib.compress(pickle.dumps((self.plan, self.modules, self.layouts)))


@lru_cache(_KEPT)
def _unpacked(packed: bytes) -> BuiltPasses:
    return BuiltPasses(*load(zlib.decompress(packed)))


class Built(NamedTuple):
    pipeline: list[Module]  # the stages of its render or compute pipeline
    layouts: list[str]  # one for each group
    features: list[str]
    limits: dict[str, int]
    passes: BuiltPasses | None
    settings: tuple[
        Assumption, ...
    ] = ()  # those of its warnings that would change none of its code

    @property
    def modules(self) -> list[Module]:
        return self.pipeline + (self.passes.modules if self.passes else [])


def build_program(
    stages: Stages,
    options: Options,
    stream_output: tuple[str, ...],
    drawn_stream: int,
    validator: Validator | None,
    render_state: Mapping[str, Any] | None,
    has_maps: bool,
) -> Built:
    linked_with = partial(without_collector, _link, stages, stream_output or None, drawn_stream)
    subject, passes = linked_with(options)
    if validator:
        for each in passes.modules.values() if passes else ():
            _validate_pass(each, validator)
        validation.validate_pipeline(subject, validator, render_state)
    built = without_collector(describe, subject, passes, stages, options, has_maps)
    code = [each.wgsl for each in shaders_of(subject)]

    def keeps_code(settings: list[Assumption]) -> bool:
        settled = options
        try:
            for _, _, each in settings:
                settled = changed(settled, each.as_changes())
            return [each.wgsl for each in shaders_of(linked_with(settled)[0])] == code
        except Error:
            return False

    return built._replace(settings=_harmless(built, keeps_code))


@lru_cache(_KEPT)
def _validate_pass(shader: Shader, validator: Validator) -> None:
    validation.validate_pipeline(shader, validator)


def _harmless(
    built: Built, keeps_code: Callable[[list[Assumption]], bool]
) -> tuple[Assumption, ...]:
    """An option may mean more than the one guess that it settles, so each is tried."""
    features = Setting("features", tuple(built.features))  # a list must have all that are needed
    assumed = [
        (module.source_stage, each.code, features if e.option == "features" else e)
        for module in built.modules
        for each in module.warnings
        if (e := each.assumed)
    ]
    if not assumed or keeps_code(assumed):
        return tuple(assumed)
    kept: list[Assumption] = []
    for each in assumed:
        if keeps_code([*kept, each]):
            kept.append(each)
    return tuple(kept)


def _link(
    stages: Stages, capture: tuple[str, ...] | None, stream: int, options: Options
) -> tuple[Shader | LinkedPair, Passes | None]:
    if len(stages) == 1 and not capture:
        return translate(stages[0][1], samplers.emulating(options, stages)), None
    if stages[0][0] != "vertex":
        raise UnsupportedError("cannot-link", "this program sets no vertex shader")
    pixel = dict(stages).get("pixel")
    before = stages[:-1] if pixel else stages
    if len(before) == 1:
        options = samplers.emulating(options, stages)
        pair = link(before[0][1], pixel, options, capture=capture, stream=stream)
        return pair, Passes(dict(pair.plan), dict(pair.compute)) if pair.plan else None
    first = _pre_rasterization(before, options, capture, stream)
    drawing = _drawing(first.drawn, pixel, options)
    passes = first.passes(drawing)
    return LinkedPair(drawing.vertex, drawing.fragment, passes.modules, passes.plan), passes


@lru_cache(_KEPT)
def _pre_rasterization(
    stages: Stages, options: Options, capture: tuple[str, ...] | None, stream: int
) -> PreRasterization:
    options = samplers.emulating(options, stages)
    return link_pre_rasterization(dict(stages), options, capture, stream)


@lru_cache(_KEPT)
def _drawing(drawn: Drawn, pixel: EmbeddedShader | None, options: Options) -> Drawing:
    options = samplers.emulating(options, [("pixel", pixel)] if pixel else [])
    return link_pixel_shader(drawn, pixel, options)


def describe(
    subject: Shader | LinkedPair,
    passes: Passes | None,
    stages: Stages,
    options: Options,
    has_maps: bool,
) -> Built:
    shaders = dict(stages)
    if isinstance(subject, Shader):
        parts = [(stages[0][0], STAGES[stages[0][0]], subject)]
    else:
        pixel = ("pixel", "ps") if "pixel" in shaders else ("vertex", "depth")
        parts = [("vertex", "draw" if passes else "vs", subject.vertex), (*pixel, subject.fragment)]
    limits: dict[str, int] = {}
    reflections = [each.reflection for each in shaders_of(subject)]
    for name, value in (item for each in reflections for item in each.limits.items()):
        limits[name] = max(value, limits.get(name, 0))
    before = tuple(each for each in stages if each[0] != "pixel")
    return Built(
        [_module(*each, shaders[each[0]], options, has_maps) for each in parts],
        _layouts([each.reflection for _, _, each in parts]),
        sorted({feature for each in reflections for feature in each.features}),
        limits,
        _built_passes(passes, before, options, has_maps) if passes else None,
    )


@lru_cache(_KEPT)
def _built_passes(passes: Passes, stages: Stages, options: Options, has_maps: bool) -> BuiltPasses:
    modules = []
    for name, shader in passes.modules.items():
        stage, label = (name, STAGES[name]) if name in STAGES else ("vertex", name)
        modules.append(_module(stage, label, shader, dict(stages)[stage], options, has_maps))
    layouts = {name: _layouts([each.reflection]) for name, each in passes.modules.items()}
    return BuiltPasses(as_json(passes.plan), modules, layouts)


def _layouts(reflections: list[Reflection]) -> list[str]:
    return [as_json(group) for group in bind_group_layouts(reflections)]


@lru_cache(_KEPT)
def _module(
    stage: str, label: str, shader: Shader, source: EmbeddedShader, options: Options, has_map: bool
) -> Module:
    resources = [part for each in shader.reflection.bindings for part in each.parts or [each]]
    keys = [_keys(stage, each.register or "", each.space, each.name or "") for each in resources]
    reflection = serialization.plain(replace(shader.reflection, bindings=()))
    interface = {key: each for key, each in reflection.items() if key not in _GIVEN_ELSEWHERE}
    if any(call in shader.wgsl for call in _FINE_DERIVATIVES):
        interface["hasFineDerivatives"] = True
    return Module(
        stage,
        label,
        shader.stage,
        shader.wgsl,
        shader.source_map if has_map else None,
        shader.entry_point,
        [_binding_json(each, source, options) for each in shader.reflection.bindings],
        as_json(interface),
        [(as_json(entry), table) for entry, table in choices_of(shader)],
        tuple(each for each in shader.warnings if each.code not in LEFT_TO_THE_DRAW),
        frozenset().union(*keys),
    )


@lru_cache(_KEPT_BINDINGS)
def _keys(stage: str, register: str, space: int, name: str) -> set[str]:
    names = name, name.partition("[")[0]
    return {key for each in names for key in resource_keys(stage, register, space, each) if key}


def _binding_json(binding: Binding, source: EmbeddedShader, options: Options) -> str:
    """Most bindings have been seen in another variant, and a look-up is quicker than encoding."""
    defaults = samplers.defaults_of(binding, source, options)
    fields = vars(binding) | {"layout": repr(binding.layout), "parts": repr(binding.parts)}
    key = *fields.values(), repr(defaults)
    if not (text := _bindings.get(key)):
        if len(_bindings) >= _KEPT_BINDINGS:
            _bindings.clear()
        text = _bindings[key] = as_json(serialization.plain(binding) | defaults)
    return text


def as_json(value: Any) -> str:
    try:
        return _JSON.encode(value)
    except ValueError:  # JSON has no such numbers, and JavaScript's Number() reads them as text
        return as_json(json.loads(json.dumps(value), parse_constant=str))
