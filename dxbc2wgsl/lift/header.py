"""Takes in the declarations that open a program."""

from typing import Final

from dxbc2wgsl.dxbc import program as dxbc
from dxbc2wgsl.dxbc.declarations import IMMEDIATE_CONSTANTS
from dxbc2wgsl.dxbc.opcodes import BY_NAME
from dxbc2wgsl.dxbc.program import Instruction
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.lift.builder import FIRST_TEMP, Builder
from dxbc2wgsl.lift.operands import register_of

_REFACTORING_ALLOWED: Final = 1 << 11
_TEMPS: Final = BY_NAME["dcl_temps"].number
_GLOBAL_FLAGS: Final = BY_NAME["dcl_globalFlags"].number
_INDEXABLE_TEMP: Final = BY_NAME["dcl_indexableTemp"].number
_INDEX_RANGE: Final = BY_NAME["dcl_indexrange"].number
_THREAD_GROUP: Final = BY_NAME["dcl_thread_group"].number
_FIRST_OUTPUT: Final = BY_NAME["dcl_output"].number
_CUSTOM_DATA: Final = BY_NAME["customdata"].number


def lift_declaration(builder: Builder, instruction: Instruction) -> None:
    function = builder.function
    number = instruction.opcode.number
    words = instruction.words
    if number == _INDEX_RANGE:
        builder.index_ranges.append(instruction)
    elif instruction.opcode.destinations:
        if number < _FIRST_OUTPUT:
            function.input_declarations.append(instruction)
        else:
            function.output_declarations.append(instruction)
            builder.declared_outputs |= 1 << register_of(builder, instruction.operands[0])
    elif instruction.operands:
        operand = instruction.operands[0]
        builder.declarations.add(operand.kind, operand.indices[0], instruction)
    elif number == _TEMPS:
        missing = 4 * (FIRST_TEMP + words[0]) - len(builder.registers)
        builder.registers.extend([builder.zero] * missing)
    elif number == _GLOBAL_FLAGS:
        function.global_flags = instruction.token
    elif number == _INDEXABLE_TEMP:
        builder.declarations.add(dxbc.INDEXABLE_TEMP, words[0], instruction)
    elif number == _THREAD_GROUP:
        function.workgroup_size = words
    elif number == _CUSTOM_DATA and instruction.token >> 11 == IMMEDIATE_CONSTANTS:
        builder.declarations.add(dxbc.IMMEDIATE_CONSTANT_BUFFER, 0, instruction)


def warn_of_precision(function: Function, code: list[Instruction]) -> None:
    precise = None
    for instruction in code:
        if instruction.token & dxbc.PRECISE:
            precise = instruction
            break
    program = function.program
    # For shader model 4.0, fxc leaves the flag out whatever the source says.
    is_flag_meant = program.major > 4 or program.minor > 0 or function.options.exact
    if precise is not None or (is_flag_meant and not function.global_flags & _REFACTORING_ALLOWED):
        function.is_precise = True
        function.diagnostics.warn(
            "precise-not-kept",
            "the shader asks that float operations not be fused or reordered, which WGSL cannot "
            "promise: results may differ in their last bits, and only a position is kept invariant",
            precise,
        )
