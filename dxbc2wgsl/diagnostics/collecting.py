"""What one translation has to tell its caller, as it finds that out."""

from collections.abc import Callable

from mypy_extensions import mypyc_attr

from dxbc2wgsl.diagnostics import MalformedError, Setting, ShaderWarning, UnsupportedError

_Note = tuple[str, str, str | None, int]  # the arguments of `Diagnostics.note`


@mypyc_attr(acyclic=True)
class Diagnostics:
    """An origin is the byte offset of an instruction in the blob, or 0 where there is none."""

    def __init__(self, warnings: list[ShaderWarning], quote: Callable[[int], str]) -> None:
        self.warnings = warnings.copy()
        self._inherited = len(warnings)
        self.quote = quote  # the disassembly at an origin
        self.host_notes: tuple[_Note, ...] = ()
        self._said: set[str] | None = None  # few shaders have a warning

    def warn(
        self, code: str, message: str, origin: int = 0, assumed: Setting | None = None
    ) -> None:
        """Each message is given once, at the first instruction that causes it.

        One that assumes something of a resource ends with the option that would settle it.
        """
        if assumed and assumed.resource:
            message = f"{message}. {assumed.advice()}"
        if self._said is None:
            self._said = set()
        if message not in self._said:
            self._said.add(message)
            offset, disassembly = self._place(origin)
            self.warnings.append(ShaderWarning(code, message, offset, disassembly, assumed))

    def sort_warnings(self) -> None:
        """Puts those given so far in the program's order."""
        given = self.warnings[self._inherited :]
        self.warnings[self._inherited :] = sorted(given, key=lambda each: each.offset or 0)

    def note(self, code: str, message: str, register: str | None = None, space: int = 0) -> None:
        note = (code, message, register, space)
        if note not in self.host_notes:
            self.host_notes += (note,)

    def refuse(self, code: str, message: str, origin: int = 0) -> UnsupportedError:
        return UnsupportedError(code, message, *self._place(origin))

    def malformed(self, code: str, message: str, origin: int) -> MalformedError:
        return MalformedError(code, message, *self._place(origin))

    def _place(self, origin: int) -> tuple[int | None, str | None]:
        return (origin, self.quote(origin)) if origin else (None, None)
