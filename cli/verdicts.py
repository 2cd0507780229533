"""What `check` concludes about each shader."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from dxbc2wgsl import Error, Shader, ShaderWarning

from .inputs import Found

Status = Literal["passed", "failed", "known"]


@dataclass(frozen=True, slots=True)
class Verdict:
    name: str
    path: str
    label: str | None
    error: Error | None
    warnings: tuple[ShaderWarning, ...]
    strict: bool
    known: Collection[str] = ()  # the codes that the baseline excuses

    @classmethod
    def of(cls, found: Found, result: Shader | Error, strict: bool) -> "Verdict":
        error, warnings = (result, ()) if isinstance(result, Error) else (None, result.warnings)
        return cls(found.name, found.file.path, found.label, error, tuple(warnings), strict)

    @property
    def faults(self) -> list[Error | ShaderWarning]:
        """What would fail this shader if there were no baseline."""
        return [self.error] if self.error else list(self.warnings if self.strict else ())

    @property
    def new_faults(self) -> list[Error | ShaderWarning]:
        return [fault for fault in self.faults if fault.code not in self.known]

    @property
    def status(self) -> Status:
        return "failed" if self.new_faults else "known" if self.faults else "passed"
