"""Finds the rewrites that a shader needs. Most shaders need none."""

from typing import Final

from dxbc2wgsl.diagnostics.collecting import Diagnostics
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import limits, opcodes
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.dxbc.opcodes import Opcode

# What `survey` finds.
CALLS: Final = 1
FALLTHROUGH: Final = 2
JUMPS_AND_BARRIERS: Final = 4
INDIRECTION: Final = 8
DEEP_NESTING: Final = 16
MANY_CASES: Final = 32
MOST_CASES: Final = 1022  # WGSL promises 1,023 labels in a switch, and one is the default
DEEP: Final = 32  # levels, with room below the browsers' limit for what other rewrites add


def survey(code: list[Instruction], diagnostics: Diagnostics) -> int:
    """Flags the rewrites that are needed, and checks that control flow balances in each routine."""
    found = loops = switches = cases = 0
    has_jump = has_barrier = False
    constructs: list[Instruction] = []
    previous = opcodes.ELSE
    for instruction in code:
        opcode = instruction.opcode
        if instruction.may_be_indirect and _is_any_indirect(instruction):
            found |= INDIRECTION
        if opcode.family != opcodes.FLOW and previous is not opcodes.SWITCH:
            has_barrier, previous = has_barrier or opcode.family == opcodes.SYNC, opcode
            continue
        name, problem = opcode.name, ""
        if previous is opcodes.SWITCH and not opcode.is_case and name != "endswitch":
            problem = "it comes before the first case of its `switch`"
        elif opcode.opens:
            if len(constructs) == limits.NESTING:
                raise limits.exceeded("levels of nesting", limits.NESTING, instruction.offset)
            constructs.append(instruction)
            found |= DEEP_NESTING if len(constructs) > DEEP else 0
            loops += opcode is opcodes.LOOP
            switches += opcode is opcodes.SWITCH
        elif opcode.closes or opcode.is_case or opcode is opcodes.ELSE:
            opener = _opener_of(opcode)
            cases += opcode.is_case and instruction.count > 0
            if not constructs or constructs[-1].opcode is not opener:
                problem = f"it is not directly inside `{opener.name}`"
            elif opcode.closes:
                constructs.pop()
                loops -= opener is opcodes.LOOP
                switches -= opener is opcodes.SWITCH
            elif opcode.is_case and falls_through(previous.name):
                found |= FALLTHROUGH
        elif opcode.is_break:
            problem = "" if loops + switches else "it is not inside `loop` or `switch`"
        elif opcode.is_continue and not loops:
            problem = "it is not inside `loop`"
        elif opcode.is_continue or opcode is opcodes.RETURN or name == "retc":
            has_jump = has_jump or loops + switches > 0
        elif name == "label" and constructs:
            break
        elif name in ("label", "call", "callc", "fcall"):
            found |= CALLS
        if problem:
            raise diagnostics.malformed("unbalanced-flow", problem, instruction.offset)
        previous = opcode
    if constructs:
        raise diagnostics.malformed("unbalanced-flow", "it is never closed", constructs[-1].offset)
    found |= MANY_CASES if cases >= MOST_CASES else 0
    return found | JUMPS_AND_BARRIERS if has_jump and has_barrier else found


def _opener_of(opcode: Opcode) -> Opcode:
    """What an opcode that divides or closes a construct needs as the innermost open one."""
    if opcode is opcodes.ELSE or opcode is opcodes.END_IF:
        return opcodes.IF
    return opcodes.LOOP if opcode is opcodes.END_LOOP else opcodes.SWITCH


def falls_through(previous: str) -> bool:
    """Whether code may run on into a `case` that follows this opcode."""
    return previous not in ("break", "case", "switch", "default", "continue", "ret")


def is_indirect(operand: Operand) -> bool:
    """Whether it names an interface, or a register that is chosen while the shader runs."""
    if operand.relative is None:
        return operand.names_interface
    return _has_indirect_index(operand, operand.relative)


def _has_indirect_index(operand: Operand, relative: list[Operand | None]) -> bool:
    is_chosen = register_index(operand) is not None
    return is_chosen or any(index is not None and is_indirect(index) for index in relative)


def register_dimension(operand: Operand) -> int:
    return len(operand.numbers) - (2 if operand.kind == dxbc.CONSTANT_BUFFER else 1)


def register_index(operand: Operand) -> Operand | None:
    """The operand that is added to choose a resource or an interface slot, if there is one."""
    kind = operand.kind
    is_resource = dxbc.SAMPLER <= kind <= dxbc.CONSTANT_BUFFER or kind == dxbc.UAV
    if operand.relative is None or not (is_resource or kind in (dxbc.THIS, dxbc.INTERFACE)):
        return None
    return operand.relative[register_dimension(operand)]


def chosen_operands(operands: list[Operand]) -> list[Operand]:
    """The operands that have a `register_index`, including any that are inside an index."""
    chosen: list[Operand] = []
    for operand in operands:
        if operand.relative is not None:
            chosen += chosen_operands([index for index in operand.relative if index is not None])
            if register_index(operand) is not None:
                chosen.append(operand)
    return chosen


def _is_any_indirect(instruction: Instruction) -> bool:
    return any(is_indirect(instruction.operand(at)) for at in range(instruction.count))
