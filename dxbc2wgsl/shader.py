"""The results of translating and linking."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dxbc2wgsl.bind_groups import Style, describe_groups
from dxbc2wgsl.dxbc.disassembler import format_instruction
from dxbc2wgsl.dxbc.reader import read_program
from dxbc2wgsl.errors import ShaderWarning
from dxbc2wgsl.kinds import Stage
from dxbc2wgsl.layout.summary import Summary

if TYPE_CHECKING:
    from dxbc2wgsl.reflection import Reflection


@dataclass(frozen=True, slots=True)
class SourceLocation:
    """A DXBC instruction. `offset` counts bytes from the start of the blob."""

    offset: int
    disassembly: str


class Shader:
    """One translated shader. Only `translate` and `link` make these."""

    __slots__ = (
        "_blob",
        "_first_line",
        "_offsets",
        "_reflection",
        "_source_map",
        "entry_point",
        "stage",
        "warnings",
        "wgsl",
    )

    def __init__(
        self,
        wgsl: str,
        stage: Stage,
        entry_point: str,
        warnings: tuple[ShaderWarning, ...],
        reflection: Summary | bytes,
        blob: bytes,
        first_line: int,
        offsets: list[int],
    ) -> None:
        self.wgsl = wgsl
        self.stage: Stage = stage
        self.entry_point = entry_point
        self.warnings = warnings
        # Building a reflection, or unpickling one, takes about as long as translating.
        self._reflection: Reflection | Summary | bytes = reflection
        # The blob is far smaller than its decoded program, so the source map decodes it again.
        self._blob = blob
        self._first_line = first_line
        self._offsets = offsets  # of the instruction behind each line from the first, or 0
        self._source_map: dict[int, SourceLocation] | None = None

    @property
    def reflection(self) -> Reflection:
        reflection = self._reflection
        if isinstance(reflection, Summary):
            from dxbc2wgsl.layout.reflect import reflect

            reflection = self._reflection = reflect(reflection)
        elif isinstance(reflection, bytes):
            import pickle

            unpickled: Reflection = pickle.loads(reflection)
            reflection = self._reflection = unpickled
        return reflection

    @property
    def source_map(self) -> Mapping[int, SourceLocation]:
        """The instruction behind each line of `wgsl` that has one. Lines count from 1."""
        if self._source_map is None:
            program = read_program(self._blob)
            wanted = set(self._offsets)
            locations = {
                each.offset: SourceLocation(each.offset, format_instruction(each, program))
                for each in program.instructions
                if each.offset in wanted
            }
            self._source_map = {
                line: locations[offset]
                for line, offset in enumerate(self._offsets, self._first_line)
                if offset in locations
            }
        return self._source_map

    def __reduce__(self) -> tuple[Any, ...]:
        import pickle

        reflection = self._reflection
        pickled = reflection if isinstance(reflection, bytes) else pickle.dumps(self.reflection)
        source = (self._blob, self._first_line, self._offsets)
        return Shader, (self.wgsl, self.stage, self.entry_point, self.warnings, pickled, *source)

    def __repr__(self) -> str:
        lines = self.wgsl.count("\n")
        return f"<Shader: {self.stage}, {lines} lines, {len(self.warnings)} warnings>"


@dataclass(frozen=True, slots=True)
class LinkedPair:
    """A vertex and a fragment shader that fit in one pipeline."""

    vertex: Shader
    fragment: Shader

    def bind_group_layouts(self, style: Style = "webgpu") -> list[dict[str, Any]]:
        return bind_group_layouts([self.vertex.reflection, self.fragment.reflection], style)


def bind_group_layouts(
    reflections: Iterable[Reflection], style: Style = "webgpu"
) -> list[dict[str, Any]]:
    """One descriptor for each group, which serves all of these shaders."""
    entries = ((each.group, each.layout) for shader in reflections for each in shader.bindings)
    return describe_groups(entries, style)
