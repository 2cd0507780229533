"""A decoded DXBC program, as the rest of the compiler sees it.

A build may start the command once for each shader, so rarely needed modules are imported late.
"""

from __future__ import annotations

from bisect import bisect_left
from typing import TYPE_CHECKING

from dxbc2wgsl.datatypes import SignatureElement
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.program import CONSTANTS, Program, ResourceDeclaration
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.description import STAGES, Declared, Description, Read, Slots
from dxbc2wgsl.ir.interface import FLAT, HANDED_BY_NAME, as_plain, is_handed
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.lift.lifter import lift
from dxbc2wgsl.options import Options
from dxbc2wgsl.rewrite.start import rewrite

if TYPE_CHECKING:
    from dxbc2wgsl.ir.primitives import Primitives


class DescribedProgram(Description):
    def __init__(self, program: Program) -> None:
        super().__init__(program.stage_name, f"{program.major}.{program.minor}")
        self.program = program
        self.warnings = program.warnings

    def inputs(self) -> list[SignatureElement]:
        return self.program.inputs

    def outputs(self) -> list[SignatureElement]:
        return self.program.outputs

    def patch_constants(self) -> list[SignatureElement]:
        return self.program.patch_constants

    def reads(self, of_patch: bool = False) -> list[Read]:
        kinds = [dxbc.PATCH_CONSTANT] if of_patch else [dxbc.INPUT, dxbc.INPUT_CONTROL_POINT]
        return [
            Read(each.register, each.mask, each.system_value, each.offset)
            for each in self.program.input_registers
            if each.kind in kinds
        ]

    def resources(self) -> list[Declared]:
        declarations = self.program.declarations
        return [self._declared(each) for each in declarations if each.kind in dxbc.BOUND_LETTERS]

    def _declared(self, each: ResourceDeclaration) -> Declared:
        letter = dxbc.BOUND_LETTERS[each.kind]
        declared = Declared(spaces.BOUND[letter], each.first, each.last, each.space)
        declared.dimension = each.dimension
        if definition := self.program.definition_of(letter, each.first, each.space):
            declared.name = definition.name
            declared.array_start = None if definition.count == 1 else definition.register
            for buffer in self.program.buffers:
                if buffer.kind == CONSTANTS and buffer.name == definition.name:
                    declared.variables += [variable.name for variable in buffer.variables]
        return declared

    def interfaces(self) -> list[Slots]:
        from dxbc2wgsl.rewrite.interfaces import interface_names

        names, interfaces = interface_names(self.program), self.program.interfaces
        return [(f"fp{each.first}", names.get(each.first), each.count) for each in interfaces]

    def primitives(self) -> Primitives:
        from dxbc2wgsl.dxbc.primitives import DeclaredPrimitives

        return DeclaredPrimitives(self.program)

    def tests_depth_early(self) -> bool:
        return self.program.tests_depth_early

    def has_doubles(self) -> bool:
        return any(each.opcode.family == opcodes.DOUBLE for each in self.program.code)

    def lift(self, options: Options) -> EntryPoint:
        if self.stage not in STAGES:
            return self.lift_to_compute(options)
        module = self.module(options, len(self.program.code))
        entry = lift(rewrite(self.program, options, module.diagnostics), module, STAGES[self.stage])
        entry.declared_size = self.program.thread_group
        return entry

    def lift_to_compute(self, options: Options) -> EntryPoint:
        from dxbc2wgsl.lift.records import Records
        from dxbc2wgsl.rewrite.stages import rewrite_stage

        module, primitives = self.module(options), self.primitives()
        program = rewrite_stage(self.program, primitives, options, module.diagnostics)
        return lift(program, module, "compute", Records(program, primitives))

    def lift_with_plain_inputs(self, options: Options) -> EntryPoint:
        module = self.module(options)
        program = rewrite(self.program, options, module.diagnostics)
        program.inputs = [as_plain(each) if is_handed(each) else each for each in program.inputs]
        handed = [*HANDED_BY_NAME, system_values.CLIP_DISTANCE, system_values.CULL_DISTANCE]
        for declaration in program.input_registers:
            if declaration.system_value in HANDED_BY_NAME:
                declaration.interpolation = FLAT
            if declaration.system_value in handed:
                declaration.system_value = system_values.NONE
        return lift(program, module, "fragment")

    def quote(self, origin: int) -> str:
        from dxbc2wgsl.dxbc.disassembler import format_instruction

        instructions = self.program.instructions
        at = bisect_left(instructions, origin, key=lambda each: each.offset)
        return format_instruction(instructions[at], self.program)

    def listing(self) -> list[tuple[int, str]]:
        from dxbc2wgsl.dxbc.disassembler import indented_lines

        return indented_lines(self.program)

    def disassembly(self, rewritten_for: Options | None = None) -> str:
        from dxbc2wgsl.dxbc.disassembler import disassemble

        if rewritten_for is None:
            return disassemble(self.program)
        diagnostics = self.module(rewritten_for).diagnostics
        return disassemble(rewrite(self.program, rewritten_for, diagnostics))

    def summary(self) -> str:
        from dxbc2wgsl.dxbc.summary import summarize

        return summarize(self.program)
