"""Checks each declaration by itself: that it suits the stage, and that its numbers can be true."""

from typing import Final

from dxbc2wgsl.containers import limits
from dxbc2wgsl.dxbc import program as p
from dxbc2wgsl.dxbc.opcodes import BY_NAME
from dxbc2wgsl.dxbc.program import ALL, CS, DS, GS, HS, PS, Instruction
from dxbc2wgsl.errors import MalformedError

IMMEDIATE_CONSTANTS: Final = 3  # the class of custom data that is the immediate constant buffer
_STAGE_REGISTERS: Final = 32
_ANY_COUNT: Final = -1

# Rule.check
_NOTHING: Final = 0
_CUSTOM_DATA: Final = 1
_TYPED: Final = 2
_STRUCTURED: Final = 3
_CONSTANT_BUFFER: Final = 4
_SAMPLER: Final = 5
_STAGE_REGISTER: Final = 6
_INDEX_RANGE: Final = 7
_TEMPS: Final = 8
_INDEXABLE_TEMP: Final = 9
_FUNCTION_TABLE: Final = 10
_INTERFACE: Final = 11
_THREAD_GROUP: Final = 12
_GROUP_SHARED: Final = 13


class Rule:
    def __init__(self, words: int, range_words: int, stages: int, check: int) -> None:
        self.words = words  # how many follow the operand
        self.range_words = range_words  # how many more in shader model 5.1
        self.stages = stages
        self.check = check


_RULES: Final = {
    BY_NAME[name].number: rule
    for name, rule in {
        "customdata": Rule(_ANY_COUNT, 0, ALL, _CUSTOM_DATA),
        "dcl_resource": Rule(1, 1, ALL, _TYPED),
        "dcl_resource_raw": Rule(0, 1, ALL, _NOTHING),
        "dcl_resource_structured": Rule(1, 1, ALL, _STRUCTURED),
        "dcl_uav_typed": Rule(1, 1, ALL, _TYPED),
        "dcl_uav_raw": Rule(0, 1, ALL, _NOTHING),
        "dcl_uav_structured": Rule(1, 1, ALL, _STRUCTURED),
        "dcl_constantbuffer": Rule(0, 2, ALL, _CONSTANT_BUFFER),
        "dcl_sampler": Rule(0, 1, ALL, _SAMPLER),
        "dcl_indexrange": Rule(1, 0, ALL, _INDEX_RANGE),
        "dcl_input": Rule(0, 0, ALL, _STAGE_REGISTER),
        "dcl_input_sgv": Rule(1, 0, ALL, _STAGE_REGISTER),
        "dcl_input_siv": Rule(1, 0, ALL, _STAGE_REGISTER),
        "dcl_input_ps": Rule(0, 0, PS, _STAGE_REGISTER),
        "dcl_input_ps_sgv": Rule(1, 0, PS, _STAGE_REGISTER),
        "dcl_input_ps_siv": Rule(1, 0, PS, _STAGE_REGISTER),
        "dcl_output": Rule(0, 0, ALL, _STAGE_REGISTER),
        "dcl_output_sgv": Rule(1, 0, ALL & ~PS, _STAGE_REGISTER),
        "dcl_output_siv": Rule(1, 0, ALL & ~PS, _STAGE_REGISTER),
        "dcl_temps": Rule(1, 0, ALL, _TEMPS),
        "dcl_indexableTemp": Rule(3, 0, ALL, _INDEXABLE_TEMP),
        "dcl_globalFlags": Rule(0, 0, ALL, _NOTHING),
        "dcl_function_body": Rule(1, 0, ALL, _NOTHING),
        "dcl_function_table": Rule(_ANY_COUNT, 0, ALL, _FUNCTION_TABLE),
        "dcl_interface": Rule(_ANY_COUNT, 0, ALL, _INTERFACE),
        "dcl_thread_group": Rule(3, 0, CS, _THREAD_GROUP),
        "dcl_tgsm_raw": Rule(1, 0, CS, _GROUP_SHARED),
        "dcl_tgsm_structured": Rule(2, 0, CS, _GROUP_SHARED),
        "dcl_stream": Rule(0, 0, GS, _NOTHING),
        "dcl_outputtopology": Rule(0, 0, GS, _NOTHING),
        "dcl_inputprimitive": Rule(0, 0, GS, _NOTHING),
        "dcl_maxout": Rule(1, 0, GS, _NOTHING),
        "dcl_gsinstances": Rule(1, 0, GS, _NOTHING),
        "dcl_input_control_point_count": Rule(0, 0, HS | DS, _NOTHING),
        "dcl_output_control_point_count": Rule(0, 0, HS, _NOTHING),
        "dcl_tessellator_domain": Rule(0, 0, HS | DS, _NOTHING),
        "dcl_tessellator_partitioning": Rule(0, 0, HS, _NOTHING),
        "dcl_tessellator_output_primitive": Rule(0, 0, HS, _NOTHING),
        "dcl_hs_max_tessfactor": Rule(1, 0, HS, _NOTHING),
        "dcl_hs_fork_phase_instance_count": Rule(1, 0, HS, _NOTHING),
        "dcl_hs_join_phase_instance_count": Rule(1, 0, HS, _NOTHING),
    }.items()
}


def check_declaration(declaration: Instruction, stage: int, ranged: bool) -> None:
    rule = _RULES[declaration.opcode.number]
    count = rule.words + (rule.range_words if ranged else 0)
    if not rule.stages >> stage & 1:
        problem = "it does not belong in this stage"
    elif count != _ANY_COUNT and len(declaration.words) != count:
        problem = f"it should hold {count} numbers, not {len(declaration.words)}"
    elif ranged and rule.range_words and _is_backwards(declaration.operands[0].indices):
        problem = "its range ends before it starts"
    else:
        problem = _problem(rule.check, declaration, ranged)
    if problem:
        raise MalformedError(
            "bad-declaration", f"{declaration.opcode.name}: {problem}", declaration.offset
        )


def _is_backwards(indices: list[int]) -> bool:
    return indices[2] < indices[1]


def _problem(check: int, declaration: Instruction, ranged: bool) -> str:
    words = declaration.words
    if check == _STAGE_REGISTER:
        return _stage_register_problem(declaration)
    if check == _TYPED:
        return _typed_problem(declaration)
    if check == _CONSTANT_BUFFER:
        rows = words[0] if ranged else declaration.operands[0].indices[1]
        _limit(declaration, rows, "rows in a constant buffer", limits.CONSTANT_BUFFER_ROWS)
    elif check == _TEMPS:
        _limit(declaration, words[0], "temporary registers", limits.TEMPS)
    elif check == _SAMPLER:
        if declaration.token >> 11 & 15 > 2:
            return "its mode is unknown"
    elif check == _STRUCTURED:
        if not 0 < words[0] <= 2048 or words[0] & 3:
            return f"its stride is {words[0]}, not a multiple of 4 from 4 to 2048"
    elif check == _INDEXABLE_TEMP:
        if not words[1] or not 1 <= words[2] <= 4:
            return f"an array cannot have {words[1]} rows of {words[2]} components"
        _limit(declaration, words[1], "rows in an indexable temp", limits.INDEXABLE_TEMP_ROWS)
    elif check == _INDEX_RANGE:
        if not 0 < words[0] <= _STAGE_REGISTERS - declaration.operands[0].indices[-1]:
            return f"the range is empty or passes the last of {_STAGE_REGISTERS} registers"
    elif check == _THREAD_GROUP:
        if not 0 < words[0] * words[1] * words[2] <= 1024 or words[2] > 64:
            return "a group has 1 to 1,024 threads, and at most 64 along z"
    elif check == _GROUP_SHARED:
        size = words[0] * words[1] if len(words) == 2 else words[0]
        if not size or words[0] & 3:
            return "its size is zero or not a multiple of 4"
        _limit(declaration, size, "bytes of groupshared memory", limits.GROUP_SHARED_BYTES)
    elif check == _FUNCTION_TABLE:
        if len(words) < 2 or len(words) != 2 + words[1]:
            return "its count of functions disagrees with its length"
    elif check == _INTERFACE:
        if len(words) < 3 or len(words) != 3 + (words[2] & 0xFFFF):
            return "its count of tables disagrees with its length"
        if not 0 < words[2] >> 16 <= 253 - words[0]:
            return "it does not fit the 253 interface slots"
    elif (
        check == _CUSTOM_DATA and declaration.token >> 11 == IMMEDIATE_CONSTANTS and len(words) & 3
    ):
        return "the immediate constant buffer ends in the middle of a row"
    return ""


def _stage_register_problem(declaration: Instruction) -> str:
    operand = declaration.operands[0]
    if operand.indices and operand.indices[-1] >= _STAGE_REGISTERS:
        return f"register {operand.indices[-1]} is past the last of {_STAGE_REGISTERS}"
    if operand.indices and not operand.mask:
        return "it declares no component"
    if declaration.token >> 11 & 15 > 7:
        return "its interpolation mode is unknown"
    if declaration.words and not 1 <= declaration.words[0] <= 25:
        return f"there is no system value {declaration.words[0]}"
    return ""


def _typed_problem(declaration: Instruction) -> str:
    dimension = declaration.token >> 11 & 31
    if not 1 <= dimension <= 10:
        return f"there is no typed resource of dimension {dimension}"
    if declaration.operands[0].kind == p.UAV and dimension in (4, 6, 9, 10):
        return "a UAV cannot be multisampled or a cube"
    for shift in range(0, 16, 4):
        if not 1 <= declaration.words[0] >> shift & 15 <= 9:
            return "its return type is unknown"
    return ""


def _limit(declaration: Instruction, count: int, what: str, limit: int) -> None:
    if count > limit:
        raise limits.exceeded(what, limit, declaration.offset)
