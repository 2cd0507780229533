"""The result of translating."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from dxbc2wgsl.diagnostics import ShaderWarning
from dxbc2wgsl.layout.variables import Choice, Summary
from dxbc2wgsl.webgpu.pipelines import Stage

if TYPE_CHECKING:
    from dxbc2wgsl.reflection.records import Reflection
    from dxbc2wgsl.reflection.source_map import SourceLocation

# A function that translates the same again, with a source map this time, and its arguments.
Retrace = tuple[Callable[..., "Shader"], tuple[Any, ...]]


class Shader:
    """One translated shader. Only `translate` and `link` make these."""

    __slots__ = (
        "_choices",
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
        source_map: dict[int, SourceLocation] | Retrace | None,
    ) -> None:
        self.wgsl = wgsl
        self.stage: Stage = stage
        self.entry_point = entry_point
        self.warnings = warnings
        # Building a reflection, or unpickling one, takes about as long as translating.
        self._reflection: Reflection | Summary | bytes = reflection
        self._choices = reflection.choices if isinstance(reflection, Summary) else ()
        # The IR is ten times the size of the WGSL, so it is not kept for a map that few ask for.
        self._source_map = source_map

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
        """The instructions behind each line of `wgsl` that has any. Lines count from 1."""
        if isinstance(self._source_map, tuple):
            retrace, arguments = self._source_map
            self._source_map = dict(retrace(*arguments).source_map)
        return self._source_map or {}

    def __reduce__(self) -> tuple[Any, ...]:
        import pickle

        reflection = self._reflection
        pickled = reflection if isinstance(reflection, bytes) else pickle.dumps(self.reflection)
        fields = self.wgsl, self.stage, self.entry_point, self.warnings
        return Shader, (*fields, pickled, self._source_map)

    def __repr__(self) -> str:
        lines = self.wgsl.count("\n")
        return f"<Shader: {self.stage}, {lines} lines, {len(self.warnings)} warnings>"


def mapped_by(shader: Shader, retrace: Callable[..., Shader], *arguments: object) -> Shader:
    """Says how to get the shader's source map, unless it has one."""
    if shader._source_map is None:
        shader._source_map = retrace, arguments
    return shader


def choices_of(shader: Shader) -> tuple[Choice, ...]:
    """Of one that this process has translated for a bundle."""
    return shader._choices
