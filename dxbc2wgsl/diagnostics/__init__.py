"""Errors and warnings. Every code is stable, and has a row in codes.py."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


def _located(message: str, code: str, offset: int | None, disassembly: str | None) -> str:
    place = "" if offset is None else f" at byte {offset}"
    instruction = "" if disassembly is None else f" in `{disassembly}`"
    return f"[{code}]{place}{instruction}: {message}"


class Error(Exception):
    """The base of every failure. `offset` counts bytes from the start of the blob."""

    def __init__(
        self, code: str, message: str, offset: int | None = None, disassembly: str | None = None
    ) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.offset = offset
        self.disassembly = disassembly

    def __str__(self) -> str:
        return _located(self.message, self.code, self.offset, self.disassembly)


class MalformedError(Error):
    """The input is not well-formed DXBC."""


class UnsupportedError(Error):
    """The input is sound but cannot be translated. The message gives the way out."""


class ValidationError(Error):
    """A WebGPU implementation rejected the shader, or none was there to ask."""


class OptionsError(Error):
    """An option or a config file is wrong, or does not fit the shader."""


class RunError(Error):
    """A resource for `gpu.dispatch` or `gpu.draw` is missing or wrong, or the device failed."""


class Setting(NamedTuple):
    """The value that a translation assumed for an option, or for one entry of it."""

    option: str
    value: Any
    entry: str = ""  # a field of a sampler, the name of a limit, or a class of registers
    # For an option that is keyed by resource: its keys, from its name down to its stage's register.
    resource: tuple[str, ...] = ()

    def as_changes(self) -> dict[str, Any]:
        """As a config's section would give it, under the narrowest key."""
        value = self.value
        for key in filter(None, (self.entry, *self.resource[-1:])):
            value = {key: value}
        return {self.option: value}

    def advice(self) -> str:
        within = f"`{self.entry}` in " if self.entry else ""
        return f"Set {within}the {self.option} option for {self.resource[-1].partition(':')[2]}"


@dataclass(frozen=True, slots=True)
class ShaderWarning:
    """Something that was guessed or approximated."""

    code: str
    message: str
    offset: int | None = None
    disassembly: str | None = None
    assumed: Setting | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return _located(self.message, self.code, self.offset, self.disassembly)
