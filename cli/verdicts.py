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
    first_label: str | None  # under which the file first holds these bytes
    known: Collection[str] = ()  # the codes that the baseline excuses

    @classmethod
    def for_each_name(cls, found: Found, result: Shader | Error, strict: bool) -> list["Verdict"]:
        error, warnings = (result, ()) if isinstance(result, Error) else (None, result.warnings)
        warnings = (*found.warnings, *warnings)
        return [
            cls(each.name, found.file.path, each.label, error, warnings, strict, found.label)
            for each in found.by_name()
        ]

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
