"""Checks each declaration, and adds it to the program in its typed form."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from dxbc2wgsl.diagnostics import MalformedError
from dxbc2wgsl.dxbc import instructions as p
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.instructions import ALL, CS, DS, GS, HS, PS, Instruction
from dxbc2wgsl.dxbc.opcodes import BY_NAME, OPCODES
from dxbc2wgsl.dxbc.program import (
    FunctionTable,
    InterfaceDeclaration,
    Program,
    RegisterDeclaration,
    ResourceDeclaration,
)

IMMEDIATE_CONSTANTS: Final = 3  # the class of custom data that is the immediate constant buffer
_STAGE_REGISTERS: Final = 32
_ANY_COUNT: Final = -1

_DIMENSIONS: Final = """
    unknown buffer 1d 2d 2d-multisampled 3d cube 1d-array 2d-array 2d-multisampled-array cube-array
""".split()
_READINGS: Final = "unknown unorm snorm sint uint float mixed double uint uint".split()
# Declarations, how many numbers follow their operand, and the stages that may have them.
_ROWS: Final = [
    ("resource_raw uav_raw constantbuffer sampler input output globalFlags", 0, ALL),
    ("resource resource_structured uav_typed uav_structured input_sgv input_siv", 1, ALL),
    ("indexrange temps function_body", 1, ALL),
    ("indexableTemp", 3, ALL),
    ("customdata function_table interface", _ANY_COUNT, ALL),
    ("input_ps", 0, PS),
    ("input_ps_sgv input_ps_siv", 1, PS),
    ("output_sgv output_siv", 1, ALL & ~PS),
    ("tgsm_raw", 1, CS),
    ("tgsm_structured", 2, CS),
    ("thread_group", 3, CS),
    ("stream outputtopology inputprimitive", 0, GS),
    ("maxout gsinstances", 1, GS),
    ("input_control_point_count tessellator_domain", 0, HS | DS),
    ("output_control_point_count tessellator_partitioning tessellator_output_primitive", 0, HS),
    ("hs_max_tessfactor hs_fork_phase_instance_count hs_join_phase_instance_count", 1, HS),
]


class _Rule:
    def __init__(self, name: str, count: i64, stages: i64) -> None:
        self.count = count
        self.stages = stages
        self.is_input = name.startswith("input")


_RULES: Final = vec[_Rule | None]([None] * (OPCODES[-1].number + 1))
for _names, _count, _stages in _ROWS:
    for _name in _names.split():
        _opcode = BY_NAME.get(_name) or BY_NAME["dcl_" + _name]
        _RULES[_opcode.number] = _Rule(_name, _count, _stages)


def declare(program: Program, instruction: Instruction) -> None:
    name, rule = instruction.opcode.name, _RULES[instruction.opcode.number]
    assert rule is not None
    count = rule.count
    if instruction.opcode.sources and len(instruction.first.numbers) == 3:
        count += 2 if name == "dcl_constantbuffer" else 1  # a range has a space, and maybe a size
    if not rule.stages >> program.stage & 1:
        raise wrong_declaration(instruction, "it does not belong in this stage")
    if count != _ANY_COUNT and len(instruction.words) != count:
        raise wrong_declaration(
            instruction, f"it should hold {count} numbers, not {len(instruction.words)}"
        )
    program.instructions.append(instruction)
    if name == "dcl_indexrange":
        program.index_ranges = append(program.index_ranges, _index_range(instruction))
    elif instruction.opcode.destinations:
        registers = program.input_registers if rule.is_input else program.output_registers
        registers.append(_register(instruction))
    elif instruction.count and name != "dcl_stream":
        program.declarations.append(read_resource(instruction))
    else:
        _declare_numbers(program, instruction)


def _register(instruction: Instruction) -> RegisterDeclaration:
    operand = instruction.first
    number = int(operand.numbers[-1]) if len(operand.numbers) else 0
    register = RegisterDeclaration(operand.kind, number, operand.mask, instruction.offset)
    register.interpolation = instruction.token >> 11 & 15
    if number >= _STAGE_REGISTERS:
        raise wrong_declaration(
            instruction, f"register {number} is past the last of {_STAGE_REGISTERS}"
        )
    if len(operand.numbers) and not operand.mask:
        raise wrong_declaration(instruction, "it declares no component")
    if register.interpolation > 7:
        raise wrong_declaration(instruction, "its interpolation mode is unknown")
    if instruction.words:
        register.system_value = instruction.words[0]
        if not 1 <= register.system_value <= 25:
            raise wrong_declaration(
                instruction, f"there is no system value {register.system_value}"
            )
    return register


def _index_range(instruction: Instruction) -> RegisterDeclaration:
    operand = instruction.first
    run = RegisterDeclaration(operand.kind, operand.numbers[-1], operand.mask, instruction.offset)
    run.count = instruction.words[0]
    if not 0 < run.count <= _STAGE_REGISTERS - run.register:
        problem = f"the range is empty or passes the last of {_STAGE_REGISTERS} registers"
        raise wrong_declaration(instruction, problem)
    return run


def read_resource(instruction: Instruction) -> ResourceDeclaration:
    name, token, words = instruction.opcode.name, instruction.token, instruction.words
    kind, indices = instruction.first.kind, instruction.first.numbers
    resource = ResourceDeclaration(kind, indices[0], instruction.offset)
    if len(indices) == 3:
        resource.first, resource.last, resource.space = indices[1], indices[2], words[-1]
        if resource.last < resource.first:
            raise wrong_declaration(instruction, "its range ends before it starts")
    if kind == p.UAV:
        resource.is_coherent = token >> 16 & 1 != 0
        resource.is_rasterizer_ordered = token >> 17 & 1 != 0
    resource.is_raw = name.endswith("_raw")
    if kind == p.CONSTANT_BUFFER:
        resource.stride, resource.length = 4, words[0] if words else indices[1]
        _limit(
            instruction, resource.length, "rows in a constant buffer", limits.CONSTANT_BUFFER_ROWS
        )
    elif kind == p.SAMPLER:
        if token >> 11 & 15 > 2:
            raise wrong_declaration(instruction, "its mode is unknown")
        resource.is_comparison = token >> 11 & 15 == 1
    elif kind == p.GROUP_SHARED:
        size = words[0] if resource.is_raw else words[0] * words[1]
        if not size or words[0] & 3:
            raise wrong_declaration(instruction, "its size is zero or not a multiple of 4")
        _limit(instruction, size, "bytes of groupshared memory", limits.GROUP_SHARED_BYTES)
        resource.stride = 1 if resource.is_raw else words[0] // 4
        resource.length = size // 4 // resource.stride
    elif name.endswith("_structured"):
        if not 0 < words[0] <= 2048 or words[0] & 3:
            problem = f"its stride is {words[0]}, not a multiple of 4 from 4 to 2048"
            raise wrong_declaration(instruction, problem)
        resource.stride = words[0] // 4
    elif not resource.is_raw:
        _read_texel_type(instruction, resource)
    return resource


def _read_texel_type(instruction: Instruction, resource: ResourceDeclaration) -> None:
    dimension, types = instruction.token >> 11 & 31, instruction.words[0]
    if not 0 < dimension < len(_DIMENSIONS):
        raise wrong_declaration(instruction, f"there is no typed resource of dimension {dimension}")
    resource.dimension = name = _DIMENSIONS[dimension]
    if resource.kind == p.UAV and ("multisampled" in name or "cube" in name):
        raise wrong_declaration(instruction, "a UAV cannot be multisampled or a cube")
    for shift in range(0, 16, 4):
        if not 0 < types >> shift & 15 < len(_READINGS):
            raise wrong_declaration(instruction, "its return type is unknown")
    resource.reading = _READINGS[types & 15]
    if resource.reading == "double":
        resource.doubles = 2 if types >> 8 & 15 == types & 15 else 1


def _declare_numbers(program: Program, instruction: Instruction) -> None:
    """Handles the declarations that have only numbers, and no operand."""
    name, token, words = instruction.opcode.name, instruction.token, instruction.words
    if name == "dcl_temps":
        _limit(instruction, words[0], "temporary registers", limits.TEMPS)
        program.temps = max(program.temps, words[0])
    elif name == "dcl_globalFlags":
        program.allows_refactoring = token >> 11 & 1 != 0
        program.tests_depth_early = token >> 13 & 1 != 0 and program.stage == p.PIXEL
    elif name == "dcl_thread_group":
        if not 0 < words[0] * words[1] * words[2] <= 1024 or words[2] > 64:
            raise wrong_declaration(
                instruction, "a group has 1 to 1,024 threads, and at most 64 along z"
            )
        program.thread_group = words
    elif name == "dcl_indexableTemp":
        array = ResourceDeclaration(p.INDEXABLE_TEMP, words[0], instruction.offset)
        array.length, array.stride = words[1], words[2]
        if not array.length or not 1 <= array.stride <= 4:
            problem = f"an array cannot have {array.length} rows of {array.stride} components"
            raise wrong_declaration(instruction, problem)
        _limit(instruction, array.length, "rows in an indexable temp", limits.INDEXABLE_TEMP_ROWS)
        program.declarations.append(array)
    elif name == "customdata" and token >> 11 == IMMEDIATE_CONSTANTS:
        if len(words) & 3:
            raise wrong_declaration(
                instruction, "the immediate constant buffer ends in the middle of a row"
            )
        table = ResourceDeclaration(p.IMMEDIATE_CONSTANT_BUFFER, 0, instruction.offset)
        table.stride, table.length, table.contents = 4, len(words) // 4, words
        program.declarations.append(table)
    elif name == "dcl_function_table":
        if len(words) < 2 or len(words) != 2 + words[1]:
            raise wrong_declaration(instruction, "its count of functions disagrees with its length")
        functions = FunctionTable(words[0], words[2:], instruction.offset)
        program.function_tables = append(program.function_tables, functions)
    elif name == "dcl_interface":
        if len(words) < 3 or len(words) != 3 + (words[2] & 0xFFFF):
            raise wrong_declaration(instruction, "its count of tables disagrees with its length")
        interface = InterfaceDeclaration(words[0], words[2] >> 16, words[3:], instruction.offset)
        if not 0 < interface.count <= 253 - interface.first:
            raise wrong_declaration(instruction, "it does not fit the 253 interface slots")
        program.interfaces = append(program.interfaces, interface)


def wrong_declaration(instruction: Instruction, problem: str) -> MalformedError:
    message = f"{instruction.opcode.name}: {problem}"
    return MalformedError("bad-declaration", message, instruction.offset)


def _limit(instruction: Instruction, count: int, what: str, limit: int) -> None:
    if count > limit:
        raise limits.exceeded(what, limit, instruction.offset)
