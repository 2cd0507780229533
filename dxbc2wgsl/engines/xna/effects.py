"""An fx_2_0 effect's passes, as programs."""

import itertools
import math
import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Final

from dxbc2wgsl import datatypes
from dxbc2wgsl.d3d9 import preshaders
from dxbc2wgsl.d3d9.buffers import defaults_of
from dxbc2wgsl.d3d9.constant_table import ROW, read_constants
from dxbc2wgsl.d3d9.evaluation import evaluate
from dxbc2wgsl.d3d9.samplers import sampler_names
from dxbc2wgsl.d3d9.tokens import decode
from dxbc2wgsl.diagnostics import Error, ShaderWarning, UnsupportedError
from dxbc2wgsl.dxbc.container.identification import OLD_EFFECT, XNA_EFFECT, is_old_shader
from dxbc2wgsl.engines.monogame.effects import SPRITE_DEFAULTS, sprite_vertex
from dxbc2wgsl.engines.programs import Default, EmbeddedProgram, Entry, Unreadable, loose
from dxbc2wgsl.engines.xna import records, state_blocks
from dxbc2wgsl.engines.xna.records import Assignment, Parameter
from dxbc2wgsl.engines.xna.state_blocks import NAMES, Block
from dxbc2wgsl.files import refusals
from dxbc2wgsl.files.embedded import EmbeddedShader, Table
from dxbc2wgsl.files.unpacking import Budget

WHAT: Final = "an fx_2_0 effect"
_STAGES: Final = {"VertexShader": "vertex", "PixelShader": "pixel"}
_MOST_VARIANTS: Final = 1024
_VARIANT_STEPS: Final = 64
_SAMPLERS: Final = 16
_FIXED: Final = "Direct3D 9 drew it with its fixed-function pipeline, which is not emulated"
_NO_PIXEL_SHADER: Final = ShaderWarning(
    "fixed-function-stage",
    f"the pass has no pixel shader. {_FIXED}: name one for it under [programs] in the config",
)

Element = tuple[Parameter, int]


def read(data: bytes, budget: Budget) -> Iterator[Entry]:
    with refusals.reading(WHAT):
        if data.startswith(XNA_EFFECT):
            data = data[struct.unpack_from("<I", data, 4)[0] :]
        if not data.startswith(OLD_EFFECT):
            raise ValueError("its header leads to no effect")
        yield from _Passes(records.Effect(data, budget), budget).programs()


class _Passes:
    def __init__(self, effect: records.Effect, budget: Budget) -> None:
        self._effect = effect
        self._budget = budget
        self._parameters = {each.name: each for each in effect.parameters}
        self._stored = {each.name: each.numbers for each in effect.parameters}
        self._values: Mapping[str, Sequence[float]] = self._stored  # the current variant's values
        self._warnings: dict[ShaderWarning, None] = {}  # the current variant's warnings
        self._expressions: dict[bytes, preshaders.Preshader] = {}
        # For each shader so far, its samplers' names and its defaults.
        self._decoded: dict[bytes, tuple[dict[int, str], dict[str, Default]]] = {}

    def programs(self) -> Iterator[Entry]:
        for number, technique in enumerate(self._effect.techniques):
            for place, each in enumerate(technique.passes):
                name = technique.name or f"technique{number}"
                if each.name or len(technique.passes) > 1:
                    name += f"/{each.name or place}"
                try:
                    yield from self._variants(name, each.assignments)
                except Error as error:
                    if error.code == "limit-exceeded":
                        raise
                    yield Unreadable(name, error)
        self._values = self._stored
        for parameter in self._effect.parameters:
            for at, key in enumerate(
                parameter.objects if parameter.kind in records.SHADERS else ()
            ):
                if (blob := self._effect.objects.get(key)) and blob not in self._decoded:
                    name = _element_name((parameter, at))
                    yield loose(name, self._shader(blob, name, {}, False))

    def _variants(self, name: str, assignments: list[Assignment]) -> Iterator[Entry]:
        """Yields a pass's program for each value of the parameters that pick its shaders."""
        setters = {
            _STAGES[NAMES[each.state]]: each
            for each in assignments
            if NAMES.get(each.state) in _STAGES
        }
        ranges = self._selectors([e for e in setters.values() if e.usage == records.BY_INDEX])
        for numbers in itertools.product(*ranges.values()):
            self._budget.work(_VARIANT_STEPS + len(assignments) + len(self._stored))
            picked = dict(zip(ranges, numbers, strict=True))
            self._values = self._stored | {key: [number] for key, number in picked.items()}
            self._warnings = {}
            chosen = {stage: self._code(each) for stage, each in setters.items()}
            if all(each is not None for each in chosen.values()):
                keywords = tuple(f"{key}={number}" for key, number in picked.items())
                code = {
                    stage: each for stage, each in sorted(chosen.items())[::-1] if each and each[0]
                }
                yield self._program(name, keywords, code, assignments)

    def _selectors(self, choices: list[Assignment]) -> dict[str, range]:
        """The values worth trying of each scalar that an index depends on."""
        names: dict[str, None] = {}
        longest = 0
        for each in choices:
            array, expression = _indexed(each)
            longest = max(longest, len(self._parameters[array].objects))
            for used in self._expression(expression).inputs:
                parameter = self._parameters[used.name]
                if len(parameter.numbers) == 1:
                    names[used.name] = None
                elif parameter.is_array:  # a table of indices, as XNA's own effects have
                    longest = max(longest, len(parameter.numbers))
        is_flag = {name: self._parameters[name].kind == records.BOOL for name in names}
        ranges = {name: range(2 if is_flag[name] else longest) for name in names}
        return ranges if math.prod(map(len, ranges.values())) <= _MOST_VARIANTS else {}

    def _expression(self, data: bytes) -> preshaders.Preshader:
        if data not in self._expressions:
            self._expressions[data] = preshaders.read_preshader(data, 0, len(data))
        return self._expressions[data]

    def _evaluate(self, data: bytes) -> list[float]:
        expression = self._expression(data)
        self._budget.work(4 * len(expression.steps) + sum(each.rows for each in expression.inputs))
        return evaluate(expression, self._values)

    def _element(self, assignment: Assignment) -> Element | None:
        """The parameter element that an assignment names; None if in a struct or out of range."""
        if assignment.usage == records.DATA:
            return assignment.value, 0
        if assignment.usage == records.BY_NAME:
            name, _, index = records.text_of(assignment.data).partition("[")
            is_whole = name in self._parameters and "." not in index
            return (self._parameters[name], int(index[:-1] or 0)) if is_whole else None
        name, expression = _indexed(assignment)
        parameter, number = self._parameters[name], self._evaluate(expression)[0]
        count = len(parameter.objects or parameter.samplers or parameter.numbers)
        return (parameter, int(number)) if 0 <= number < count else None

    def _code(self, assignment: Assignment) -> tuple[bytes, str] | None:
        """The assigned shader and its variable's name, or None if the reference cannot be followed.

        A NULL shader has empty bytes.
        """
        if assignment.usage == records.DATA and assignment.data:
            return assignment.data, ""
        if (element := self._element(assignment)) is None:
            return None
        keys = element[0].objects
        blob = self._effect.objects.get(keys[element[1]], b"") if keys else b""
        return blob, _element_name(element)

    def _numbers(self, assignment: Assignment, state: str = "") -> Sequence[float]:
        """The numbers assigned. If parameters decide them, their initial values are used."""
        if not assignment.data:
            return assignment.value.numbers or [0]
        if state:
            message = (
                f"{state} comes from a parameter, so the bundle has only its first value: choose "
                "that state in the host"
            )
            if assignment.usage != records.DATA or self._expression(assignment.data).inputs:
                self._warnings[ShaderWarning("state-left-out", message)] = None
        if assignment.usage == records.DATA:
            return self._evaluate(assignment.data)
        element = self._element(assignment)
        return (element and element[0].numbers[element[1] :]) or [0]

    def _blocks(self, assignments: list[Assignment]) -> dict[int, Block]:
        """Groups the numeric states that are assigned by the index of their sampler or stage."""
        values: dict[int, dict[str, Sequence[float]]] = defaultdict(dict)
        for each in assignments:
            if (name := NAMES.get(each.state)) and name not in (*_STAGES, "Texture", "Sampler"):
                values[each.index][name] = self._numbers(each, name)
        return {index: Block(each) for index, each in values.items()}

    def _program(
        self,
        name: str,
        keywords: tuple[str, ...],
        code: Mapping[str, tuple[bytes, str]],
        assignments: list[Assignment],
    ) -> Entry:
        name = "+".join((name, *keywords))
        if not code:
            message = f"the pass has no shader. {_FIXED}: leave it out with --exclude"
            return Unreadable(name, UnsupportedError("fixed-function", message))
        is_sprite, blocks = "vertex" not in code, self._blocks(assignments)
        block = blocks.get(0, Block({}))
        defaults: dict[str, Default] = dict(SPRITE_DEFAULTS) if is_sprite else {}
        stages = {}
        for stage, (blob, symbol) in code.items():
            own = self._by_sampler(assignments) if stage == "pixel" else {}
            shader = stages[stage] = self._shader(blob, symbol, own, is_sprite)
            assert shader.table
            defaults |= self._decoded[blob][1]
            defaults |= self._set_constants(stage, assignments, shader.table)
            if stage == "pixel":
                shader.table.state = state_blocks.for_pixel_shader(block, blocks)
        return EmbeddedProgram(
            name=name,
            stages=stages,
            implied_vertex=sprite_vertex() if is_sprite else None,
            keywords=keywords,
            defaults=defaults | state_blocks.device_defaults(block, blocks),
            render_state=state_blocks.render_state(block, is_sprite),
            warnings=(*self._warnings, *([] if "pixel" in stages else [_NO_PIXEL_SHADER])),
        )

    def _by_sampler(self, assignments: list[Assignment]) -> dict[int, list[Assignment]]:
        """Groups a pass's states by sampler number, which is how it sets an unnamed sampler."""
        found: dict[int, list[Assignment]] = defaultdict(list)
        for each in assignments:
            if NAMES.get(each.state) != "Sampler":
                found[each.index].append(each)
            elif element := self._element(each):
                found[each.index] += element[0].samplers[element[1]]
        return found

    def _shader(
        self, blob: bytes, symbol: str, by_sampler: Mapping[int, list[Assignment]], is_sprite: bool
    ) -> EmbeddedShader:
        table = Table()
        names = self._names_in(blob)
        for number in range(_SAMPLERS):
            is_clamped = is_sprite and number == 0
            own = [e for e in by_sampler.get(number, ()) if e.state >= state_blocks.TEXTURE]
            name, _, index = names.get(number, "").partition("+")[0].partition("[")
            if (parameter := self._parameters.get(name)) and parameter.samplers:
                own += parameter.samplers[int(index[:-1] or 0)]
            self._budget.work(len(own))
            for each in own:
                if each.state == state_blocks.TEXTURE and (element := self._element(each)):
                    table.names[f"t{number}"] = _element_name(element)
            values = {k: v for each in self._blocks(own).values() for k, v in each.values.items()}
            if values or number in names or not names:
                states = table.samplers if values else table.default_samplers
                states[f"s{number}"] = state_blocks.sampler(Block(values), is_clamped)
        return EmbeddedShader(blob, "", 0, symbols=(symbol,) if symbol else (), table=table)

    def _names_in(self, blob: bytes) -> dict[int, str]:
        """Returns the names of a shader's samplers by register, and caches its defaults."""
        if blob not in self._decoded:
            if not is_old_shader(blob):
                raise ValueError("a shader has no version")
            self._budget.work(len(blob) // 16)
            shader = decode(blob)
            names = sampler_names(read_constants(blob, shader.comments))
            self._decoded[blob] = names, dict(defaults_of([shader]))
        return self._decoded[blob][0]

    def _copied(self, assignment: Assignment) -> str:
        """The name of the parameter that an assignment copies unchanged, or ""."""
        if assignment.usage == records.BY_NAME:
            return records.text_of(assignment.data)
        if assignment.usage != records.DATA or not assignment.data:
            return ""
        expression = self._expression(assignment.data)
        inputs, steps = expression.inputs, expression.steps
        moves = [(each.name, each.sources[0].table, each.sources[0].start) for each in steps]
        is_copy = moves == [("mov", preshaders.INPUT, each.result.start) for each in steps]
        return inputs[0].name if is_copy and len(inputs) == 1 else ""

    def _set_constants(
        self, stage: str, assignments: list[Assignment], table: Table
    ) -> dict[str, Default]:
        """Names the constant registers that a pass sets directly, and returns their values."""
        members, defaults = {}, dict[str, Default]()
        for each in assignments:
            if each.state in state_blocks.CONSTANTS[stage]:
                copied = self._copied(each)
                name = copied or f"{stage[0]}s_c{each.index}"
                numbers = self._numbers(each, "" if copied else name)
                rows = -(-len(numbers) // 4)
                row = datatypes.numeric("float", 1, min(len(numbers), 4), False)
                type = datatypes.Array(row, rows) if rows > 1 else row
                members[each.index] = datatypes.Member(name, type, ROW * each.index)
                defaults[name] = tuple(numbers)
        if members:
            table.buffers["b0"] = datatypes.Struct(
                "$Globals", [members[at] for at in sorted(members)]
            )
        return defaults


def _indexed(assignment: Assignment) -> tuple[str, bytes]:
    """The name of an array, and the expression that picks from it."""
    end = 4 + struct.unpack_from("<I", assignment.data)[0]
    return records.text_of(assignment.data[4:end]), assignment.data[end:]


def _element_name(element: Element) -> str:
    parameter, index = element
    return f"{parameter.name}[{index}]" if parameter.is_array else parameter.name
