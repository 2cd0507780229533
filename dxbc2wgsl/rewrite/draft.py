"""The program that the rewrites are making: its new registers and declarations."""

from dxbc2wgsl.diagnostics.collecting import Diagnostics
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.declarations import declare
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.dxbc.opcodes import DECLARATION
from dxbc2wgsl.dxbc.program import Program, ResourceDeclaration
from dxbc2wgsl.dxbc.synthesis import declaration, destination, make, register
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.keys import resource_keys


class Draft:
    def __init__(self, original: Program, options: Options, diagnostics: Diagnostics) -> None:
        _check_temps(diagnostics, original.code, original.temps)
        self.options = options
        self.diagnostics = diagnostics
        self.program = program = Program(original.stage, original.major, original.minor)
        program.inputs, program.outputs = original.inputs, original.outputs
        program.patch_constants = original.patch_constants
        program.resources, program.buffers = original.resources, original.buffers
        program.table_classes, program.warnings = original.table_classes, original.warnings
        program.source_names, program.array_names = original.source_names, original.array_names
        program.temps = original.temps
        for each in original.instructions:
            if each.opcode.family == DECLARATION and each.opcode.name != "dcl_temps":
                declare(program, each)
        self._opening: list[Instruction] = []
        self._by_purpose: dict[tuple[str, int], int] = {}

    def keys(self, register: str, name: str | None, space: int = 0) -> list[str]:
        return resource_keys(self.program.stage_name, register, space, name)

    def temp(self, purpose: str, level: int = 0) -> int:
        """A scratch register, which starts as zero. The same arguments give the same one."""
        if (purpose, level) not in self._by_purpose:
            self._by_purpose[purpose, level] = self.program.temps
            self.program.temps += 1
        return self._by_purpose[purpose, level]

    def constant_temp(self, components: list[Operand], user: Instruction) -> int:
        """A new register that holds these from the start of the shader."""
        temp = self.temp("constant", len(self._opening))
        for at, source in enumerate(components):
            self._opening.append(make("mov", [destination(temp, 1 << at), source], user))
        return temp

    def take_opening(self) -> list[Instruction]:
        """Removes and returns the instructions that `finish` would put ahead of the code."""
        opening, self._opening = self._opening, []
        return opening

    def copy_array(self, array: ResourceDeclaration) -> int:
        """Declares another indexable temp of the same shape, and returns its number."""
        others = [each for each in self.program.declarations if each.kind == array.kind]
        number = 1 + max(each.number for each in others)
        shape = [number, array.length, array.stride]
        declare(self.program, declaration("dcl_indexableTemp", [], shape))
        return number

    def declare_input(self, kind: int) -> None:
        if all(each.kind != kind for each in self.program.input_registers):
            declare(self.program, declaration("dcl_input", [register(kind)], []))

    def resize_group(self, invocations: int) -> None:
        program = self.program
        program.instructions = [
            each for each in program.instructions if each.opcode.name != "dcl_thread_group"
        ]
        declare(program, declaration("dcl_thread_group", [], [invocations, 1, 1]))

    def finish(self, code: list[Instruction]) -> Program:
        program = self.program
        program.code = self._opening + code
        program.instructions += [declaration("dcl_temps", [], [program.temps]), *program.code]
        return program


def _check_temps(diagnostics: Diagnostics, code: list[Instruction], count: int) -> None:
    """Refuses undeclared temps now, since later they would look like those that rewrites add."""
    for instruction in code:
        for operand in instruction.operands:
            if _highest_temp(operand) >= count:
                message = "it names a register that was not declared"
                raise diagnostics.malformed("undeclared-register", message, instruction.offset)


def _highest_temp(operand: Operand) -> int:
    highest = operand.indices[0] if operand.kind == dxbc.TEMP else -1
    if operand.relative is not None:
        for index in operand.relative:
            if index is not None:
                highest = max(highest, _highest_temp(index))
    return highest
