"""The numbers of the control flow opcodes, as constants that the compiled build can fold."""

from typing import Final

BREAK: Final = 2
BREAKC: Final = 3
CALL: Final = 4
CALLC: Final = 5
CASE: Final = 6
CONTINUE: Final = 7
CONTINUEC: Final = 8
DEFAULT: Final = 10
ELSE: Final = 18
ENDIF: Final = 21
ENDLOOP: Final = 22
ENDSWITCH: Final = 23
IF: Final = 31
LABEL: Final = 44
LOOP: Final = 48
RET: Final = 62
RETC: Final = 63
SWITCH: Final = 76
FCALL: Final = 120


def falls_through(previous: int) -> bool:
    """Whether code may reach a label that follows this opcode."""
    return previous not in (BREAK, CASE, SWITCH, DEFAULT, CONTINUE, RET)
