"""Effects 10 and 11 (fx_4_0 to fx_5_0): techniques, passes, state blocks and default values.

Their blobs keep the reflection chunk, so no table of names is needed.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any, Final, NamedTuple

from dxbc2wgsl.diagnostics import ShaderWarning
from dxbc2wgsl.dxbc.container.chunks import MAGIC, read_chunks
from dxbc2wgsl.engines import states
from dxbc2wgsl.engines.effects import layouts, state_blocks
from dxbc2wgsl.engines.effects.heap import Heap
from dxbc2wgsl.engines.programs import Default, EmbeddedProgram, Entry, loose
from dxbc2wgsl.files import refusals, unpacking
from dxbc2wgsl.files.embedded import EmbeddedShader, Table

WHAT: Final = "an effect"
# What a pass may assign, by the state's number.
_STAGES: Final = {6: "vertex", 56: "hull", 57: "domain", 8: "geometry", 7: "pixel", 58: "compute"}
_BLOCKS: Final = (0, 1, 2)  # rasterizer, depth and stencil, blend
# The forms of an assignment's value.
_CONSTANT, _VARIABLE, _ELEMENT, _BY_VARIABLE, _BY_EXPRESSION = 1, 2, 3, 4, 5
_INLINE: Final[dict[int, Any]] = {7: layouts.STREAM_OUT_SHADER_4, 8: layouts.SHADER_5}
_VARIANT_STEPS: Final = 32
_SHADERS: Final = (*layouts.SHADERS_4, layouts.STREAM_OUT_4, *layouts.SHADERS_5)


def recognises(head: bytes) -> bool:
    is_fx_4 = head.startswith(MAGIC) and head[36:40] == b"FX10"
    return is_fx_4 or head.startswith(b"\x01\x20\xff\xfe")


def read(data: bytes, budget: unpacking.Budget) -> Iterator[Entry]:
    with refusals.reading(WHAT):
        if data.startswith(MAGIC):
            chunk = read_chunks(data)[0]
            data = data[chunk.start : chunk.start + chunk.size]
        version = int.from_bytes(data[:4], "little")
        if version not in (layouts.FX_4_0, layouts.FX_4_1, layouts.FX_5_0):
            raise refusals.other_version(f"{WHAT} of version {version:#x}", "fx_4_0 to fx_5_0")
        yield from _Effect(budget.parse(layouts.EFFECT, data), budget).programs()


class _Value(NamedTuple):
    """A shader or a state block, with the name of the variable or element that holds it."""

    name: str
    record: Any


class _Choice(NamedTuple):
    """The values that an assignment may take, and what picks one if that is left to run time."""

    values: list[_Value]
    selector: object = None


class _Effect:
    def __init__(self, effect: Any, budget: unpacking.Budget) -> None:
        self._effect = effect
        self._budget = budget
        heap = self._heap = Heap(effect.heap, budget)
        self._defaults: dict[str, Default] = {
            heap.text(variable.name): numbers
            for buffer in effect.buffers
            for variable in buffer.variables
            if variable.default and any(numbers := heap.default(variable))
        }
        self._shared = {heap.text(each.name) for each in effect.shared_objects}
        self._objects: dict[str, list[_Value]] = {}
        self._unused: dict[str, _Value] = {}  # shader variables that no pass has taken yet
        self._table = Table()
        self._sampler_warnings: list[ShaderWarning] = []
        for each in effect.objects:
            name = heap.text(each.name)
            values = self._objects[name] = [
                _Value(f"{name}[{at}]" if each.declared.elements else name, record)
                for at, record in enumerate(each["values"])
            ]
            for value in values:
                if each.declared.kind in _SHADERS:
                    self._unused[value.name] = value
                elif each.declared.kind == layouts.SAMPLER:
                    block = self._constants(value.name, value.record, self._sampler_warnings)
                    self._table.samplers[value.name] = state_blocks.sampler(block)

    def programs(self) -> Iterator[Entry]:
        text = self._heap.text
        groups = [(text(each.name), each.parts) for each in self._effect.groups or ()]
        for group, techniques in groups or [("", self._effect.techniques or ())]:
            for number, technique in enumerate(techniques):
                for place, each in enumerate(technique.parts):
                    last = text(each.name) or (str(place) if len(technique.parts) > 1 else "")
                    path = (group, text(technique.name) or f"technique{number}", last)
                    yield from self._variants("/".join(filter(None, path)), each.parts)
        for value in self._unused.values():
            if shader := self._shader(value):
                yield loose(value.name, shader)

    def _variants(self, name: str, assignments: list[Any]) -> Iterator[Entry]:
        """Yields a pass's programs, one for each choice from the arrays it indexes at run time."""
        warnings = list(self._sampler_warnings)
        numbers = [each for each in assignments if each.state in state_blocks.PASS_NUMBERS]
        constants = self._constants(name, numbers, warnings)
        choices = {
            each.state: self._choice(each, warnings)
            for each in assignments
            if each.state in _STAGES or each.state in _BLOCKS
        }
        counts: dict[object, int] = {}  # arrays that share a selector take the same index
        for values, selector in choices.values():
            if selector is not None:
                counts[selector] = min(len(values), counts.get(selector, len(values)))
        steps = _VARIANT_STEPS + len(constants) + len(warnings)
        self._budget.work(steps * max(math.prod(counts.values()), 1))
        for indices in itertools.product(*map(range, counts.values())):
            picked = dict(zip(counts, indices, strict=True))
            chosen = {
                state: values[picked.get(selector, 0)]
                for state, (values, selector) in choices.items()
                if values
            }
            keywords = [
                value.name for state, value in chosen.items() if choices[state].selector is not None
            ]
            yield from self._pass(name, tuple(keywords), chosen, dict(constants), list(warnings))

    def _pass(
        self,
        name: str,
        keywords: tuple[str, ...],
        chosen: dict[int, _Value],
        constants: state_blocks.Block,
        warnings: list[ShaderWarning],
    ) -> Iterator[Entry]:
        stages: dict[str, EmbeddedShader] = {}
        streams: list[str] = []
        drawn = 0
        for state, value in chosen.items():
            if state in _BLOCKS:
                constants |= self._constants(value.name, value.record, warnings)
            elif shader := self._shader(value):
                self._unused.pop(value.name, None)
                stages[_STAGES[state]] = shader
                if any(value.record.stream_output):
                    streams = [
                        self._heap.text(at) if at else "" for at in value.record.stream_output
                    ]
                    drawn = max(value.record.get("drawn", 0), 0)  # -1 means that no stream is drawn
        while streams and not streams[-1]:
            streams.pop()
        blocks = [state for state in chosen if state in _BLOCKS]
        is_fx_4 = self._effect.version != layouts.FX_5_0
        render_state = state_blocks.render_state(constants, blocks, is_fx_4)
        compute = {"compute": stages.pop("compute")} if "compute" in stages else {}
        # A pass may set both kinds of shader, which WebGPU keeps in two pipelines.
        for suffix, part in (("", stages), ("/compute" if stages else "", compute)):
            if part:
                yield EmbeddedProgram(
                    name="+".join((name + suffix, *keywords)),
                    stages=part,
                    keywords=keywords,
                    defaults=self._defaults,
                    render_state=render_state if part is stages else {},
                    stream_output=tuple(streams) if part is stages else (),
                    drawn_stream=drawn if part is stages else 0,
                    warnings=tuple(warnings),
                )

    def _shader(self, value: _Value) -> EmbeddedShader | None:
        blob = self._heap.blob(value.record.blob) if value.record.blob else b""
        symbols = (value.name,) if value.name else ()
        return EmbeddedShader(blob, "", 0, symbols=symbols, table=self._table) if blob else None

    def _choice(self, assignment: Any, warnings: list[ShaderWarning]) -> _Choice:
        heap, form = self._heap, assignment.form
        if form == _CONSTANT:  # NULL: no shader, or Direct3D's default state
            return _Choice([_Value("", [])] if assignment.state in _BLOCKS else [])
        if form in _INLINE:
            return _Choice([_Value("", heap.parse(_INLINE[form], assignment.value))])
        if form == _VARIABLE:
            name, index = heap.text(assignment.value), 0
        else:
            element = heap.parse(layouts.ELEMENT, assignment.value)
            name, index = heap.text(element.array), element.index
        if name in self._shared:
            warnings.append(states.left_out(f"{name!a} is in the effect's pool"))
            return _Choice([])
        values = self._objects[name]
        if form in (_VARIABLE, _ELEMENT):
            return _Choice([values[index]])
        return _Choice(values, {_BY_VARIABLE: heap.text, _BY_EXPRESSION: heap.blob}[form](index))

    def _constants(
        self, owner: str, assignments: list[Any], warnings: list[ShaderWarning]
    ) -> state_blocks.Block:
        block: state_blocks.Block = {}
        self._budget.work(len(assignments))  # many passes may share one block
        for each in assignments:
            if each.form == _CONSTANT:
                constants = self._heap.parse(layouts.CONSTANTS, each.value)
                block[each.state, each.index] = [constant.value for constant in constants]
            elif each.state != state_blocks.TEXTURE:
                warnings.append(states.left_out(f"{owner!a} takes state from a variable"))
        return block
