"""Checks that control flow balances in every routine, so that the rewrites can rely on it."""

from typing import Final

from dxbc2wgsl.containers import limits
from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.program import SYNC_THREADS, Instruction
from dxbc2wgsl.errors import MalformedError
from dxbc2wgsl.ir.diagnostics import Diagnostics
from dxbc2wgsl.lift.rewrite import numbers as op

# What each of these needs as the innermost open construct.
_OPENERS: Final = {
    op.ELSE: "if",
    op.ENDIF: "if",
    op.ENDLOOP: "loop",
    op.CASE: "switch",
    op.DEFAULT: "switch",
    op.ENDSWITCH: "switch",
}


def opens(number: int) -> bool:
    return number in (op.IF, op.LOOP, op.SWITCH)


def closes(number: int) -> bool:
    return number in (op.ENDIF, op.ENDLOOP, op.ENDSWITCH)


def waits(instruction: Instruction) -> bool:
    """Whether it is a barrier, and not only a fence."""
    return instruction.opcode.family == opcodes.SYNC and instruction.token & SYNC_THREADS != 0


def check_structure(diagnostics: Diagnostics, code: list[Instruction]) -> None:
    def unbalanced(message: str, instruction: Instruction) -> MalformedError:
        return diagnostics.malformed("unbalanced-flow", message, instruction)

    constructs: list[Instruction] = []
    open_count = {"if": 0, "loop": 0, "switch": 0}
    previous = op.LABEL
    for instruction in code:
        number = instruction.opcode.number
        if previous == op.SWITCH and number not in (op.CASE, op.DEFAULT, op.ENDSWITCH):
            raise unbalanced("it comes before the first case of its `switch`", instruction)
        previous = number
        if instruction.opcode.family != opcodes.FLOW:
            continue
        if opens(number):
            if len(constructs) == limits.NESTING:
                raise limits.exceeded("levels of nesting", limits.NESTING, instruction.offset)
            constructs.append(instruction)
            open_count[instruction.opcode.name] += 1
        elif number in _OPENERS:
            opener = _OPENERS[number]
            if not constructs or constructs[-1].opcode.name != opener:
                raise unbalanced(f"it is not directly inside `{opener}`", instruction)
            if closes(number):
                constructs.pop()
                open_count[opener] -= 1
        elif number in (op.BREAK, op.BREAKC) and not open_count["loop"] + open_count["switch"]:
            raise unbalanced("it is not inside `loop` or `switch`", instruction)
        elif number in (op.CONTINUE, op.CONTINUEC) and not open_count["loop"]:
            raise unbalanced("it is not inside `loop`", instruction)
        elif number == op.LABEL and constructs:
            break
    if constructs:
        raise unbalanced("it is never closed", constructs[-1])
