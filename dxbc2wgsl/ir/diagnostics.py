"""Collects what a translation has to tell its caller."""

from dxbc2wgsl.dxbc.disassembler import format_instruction
from dxbc2wgsl.dxbc.program import Instruction, Program
from dxbc2wgsl.errors import MalformedError, ShaderWarning, UnsupportedError


class Diagnostics:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.warnings = list(program.warnings)
        self.host_notes: list[tuple[str, str, str | None, int]] = []  # as `note` takes them
        self.features: list[str] = []  # GPUFeatureName
        self._said: set[str] = set()

    def warn(self, code: str, message: str, instruction: Instruction | None = None) -> None:
        """Each message is given once, at the first instruction that earns it."""
        if message not in self._said:
            self._said.add(message)
            self.warnings.append(ShaderWarning(code, message, *self._place(instruction)))

    def note(self, code: str, message: str, register: str | None = None, space: int = 0) -> None:
        note = (code, message, register, space)
        if note not in self.host_notes:
            self.host_notes.append(note)

    def refuse(self, code: str, message: str, instruction: Instruction | None) -> UnsupportedError:
        return UnsupportedError(code, message, *self._place(instruction))

    def malformed(self, code: str, message: str, instruction: Instruction | None) -> MalformedError:
        return MalformedError(code, message, *self._place(instruction))

    def _place(self, instruction: Instruction | None) -> tuple[int | None, str | None]:
        if instruction is None:
            return None, None
        return instruction.offset, format_instruction(instruction, self.program)
