"""Checks what the rewrites rely on: that control flow balances, and that temps are declared."""

from typing import Final

from dxbc2wgsl.containers import limits
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.errors import Diagnostics, MalformedError

# What each of these needs as the innermost open construct.
_OPENERS: Final = {
    "else": "if",
    "endif": "if",
    "endloop": "loop",
    "case": "switch",
    "default": "switch",
    "endswitch": "switch",
}


def opens(name: str) -> bool:
    return name in ("if", "loop", "switch")


def closes(name: str) -> bool:
    return name in ("endif", "endloop", "endswitch")


def check_structure(diagnostics: Diagnostics, code: list[Instruction]) -> None:
    def unbalanced(message: str, instruction: Instruction) -> MalformedError:
        return diagnostics.malformed("unbalanced-flow", message, instruction.offset)

    constructs: list[Instruction] = []
    open_count = {"if": 0, "loop": 0, "switch": 0}
    previous = "label"
    for instruction in code:
        name = instruction.opcode.name
        if previous == "switch" and name not in ("case", "default", "endswitch"):
            raise unbalanced("it comes before the first case of its `switch`", instruction)
        previous = name
        if instruction.opcode.family != opcodes.FLOW:
            continue
        if opens(name):
            if len(constructs) == limits.NESTING:
                raise limits.exceeded("levels of nesting", limits.NESTING, instruction.offset)
            constructs.append(instruction)
            open_count[instruction.opcode.name] += 1
        elif name in _OPENERS:
            opener = _OPENERS[name]
            if not constructs or constructs[-1].opcode.name != opener:
                raise unbalanced(f"it is not directly inside `{opener}`", instruction)
            if closes(name):
                constructs.pop()
                open_count[opener] -= 1
        elif name in ("break", "breakc") and not open_count["loop"] + open_count["switch"]:
            raise unbalanced("it is not inside `loop` or `switch`", instruction)
        elif name in ("continue", "continuec") and not open_count["loop"]:
            raise unbalanced("it is not inside `loop`", instruction)
        elif name == "label" and constructs:
            break
    if constructs:
        raise unbalanced("it is never closed", constructs[-1])


def check_temps(diagnostics: Diagnostics, code: list[Instruction], count: int) -> None:
    """The lifter could not tell an undeclared temp from one that a rewrite adds."""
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
