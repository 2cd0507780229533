"""The result of translating."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from dxbc2wgsl.diagnostics import ShaderWarning
from dxbc2wgsl.ir.description import Quoter
from dxbc2wgsl.layout.variables import Choice, Summary
from dxbc2wgsl.webgpu.pipelines import Stage

if TYPE_CHECKING:
    from dxbc2wgsl.reflection.records import Reflection
    from dxbc2wgsl.reflection.source_map import SourceLocation


class Shader:
    """One translated shader. Only `translate` and `link` make these."""

    __slots__ = (
        "_blob",
        "_choices",
        "_first_line",
        "_offsets",
        "_quoter",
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
        quoter: Quoter,
        first_line: int,
        offsets: list[int],
    ) -> None:
        self.wgsl = wgsl
        self.stage: Stage = stage
        self.entry_point = entry_point
        self.warnings = warnings
        # Building a reflection, or unpickling one, takes about as long as translating.
        self._reflection: Reflection | Summary | bytes = reflection
        self._choices = reflection.choices if isinstance(reflection, Summary) else []
        self._blob = blob
        self._quoter = quoter
        self._first_line = first_line
        self._offsets = offsets  # of the instruction behind each line from the first, or 0
        self._source_map: dict[int, SourceLocation] | None = None

    # What these three import would slow the start of a command that only wants the WGSL.
    @property
    def reflection(self) -> Reflection:
        if isinstance(self._reflection, Summary):
            from dxbc2wgsl.reflection.reflect import reflect

            self._reflection = reflect(self._reflection)
        elif isinstance(self._reflection, bytes):
            from dxbc2wgsl.reflection.records import unpickled

            self._reflection = unpickled(self._reflection)
        return self._reflection

    @property
    def source_map(self) -> Mapping[int, SourceLocation]:
        """The instruction behind each line of `wgsl` that has one. Lines count from 1."""
        if self._source_map is None:
            from dxbc2wgsl.reflection.source_map import locate_lines

            texts = self._quoter(self._blob, set(self._offsets))
            self._source_map = locate_lines(texts, self._first_line, self._offsets)
        return self._source_map

    def __reduce__(self) -> tuple[Any, ...]:
        import pickle

        reflection = self._reflection
        pickled = reflection if isinstance(reflection, bytes) else pickle.dumps(self.reflection)
        source = (self._blob, self._quoter, self._first_line, self._offsets)
        return Shader, (self.wgsl, self.stage, self.entry_point, self.warnings, pickled, *source)

    def __repr__(self) -> str:
        lines = self.wgsl.count("\n")
        return f"<Shader: {self.stage}, {lines} lines, {len(self.warnings)} warnings>"


def choices_of(shader: Shader) -> list[Choice]:
    """Of one that this process has translated for a bundle."""
    return shader._choices
