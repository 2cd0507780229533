"""What a value can be. Plain arithmetic comes from the opcode table; the rest is listed here."""

from typing import Final

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.opcodes import Opcode
from dxbc2wgsl.ir.template import Template
from dxbc2wgsl.ir.types import (
    BOOL,
    EITHER_SIGN,
    INTEGER,
    LOADED,
    LOGIC,
    MOVED,
    NOTHING,
    SAME,
    STORED,
)

# Operation.effect
PURE: Final = 0
READS: Final = 1  # may not move past a write
ANCHORED: Final = 2  # gets a statement of its own, as a derivative must, but goes if unused
WRITES: Final = 3  # stays even if unused

# Operation.form: which part of the emitter writes it.
PATTERN: Final = 0
SPECIAL: Final = 1  # its text depends on its types
MEMORY: Final = 2
TEXTURE: Final = 3
STATEMENT: Final = 4
TERMINATOR: Final = 5
LEAF: Final = 6  # in no block
MERGED: Final = 7


class Operation:
    def __init__(
        self,
        name: str,
        result: int,
        sources: list[int],
        pattern: str = "",
        form: int = PATTERN,
        effect: int = PURE,
    ) -> None:
        self.name = name
        self.result = result
        self.sources = sources  # a value may have fewer
        self.template = Template(pattern)
        self.form = form
        self.effect = effect
        self.boolean: Template | None = None  # replaces the template when the result is bool
        self.mirrored: Template | None = None  # a comparison, with its sources the other way round
        self.opposite: Operation | None = None  # a comparison that is true just when this is not


_SOURCES: Final = {"f": F32, "i": I32, "u": U32, "c": U32, "b": BOOL, "n": SAME, "m": SAME}
_RESULTS: Final = {"f": F32, "i": I32, "u": U32, "b": BOOL, "n": INTEGER, "m": LOGIC}


def _from_row(row: Opcode) -> list[Operation]:
    operations: list[Operation] = []
    for letter, pattern in zip(row.destinations, row.wgsl.split("; "), strict=True):
        result = _RESULTS[letter]
        sources = [_SOURCES[source] for source in row.sources]
        if letter not in "nm":
            shared = EITHER_SIGN if letter == "b" else result
            sources = [shared if source == SAME else source for source in sources]
        name = f"{row.name}.{len(operations)}" if len(row.destinations) > 1 else row.name
        effect = ANCHORED if row.name.startswith("deriv") else PURE
        operations.append(Operation(name, result, sources, pattern, effect=effect))
    return operations


# By opcode number: one operation for each destination.
ARITHMETIC: Final = {
    row.number: _from_row(row) for row in opcodes.OPCODES if row.family == opcodes.ARITHMETIC
}


def of_opcode(name: str, destination: int = 0) -> Operation:
    return ARITHMETIC[opcodes.BY_NAME[name].number][destination]


AND: Final = of_opcode("and")
OR: Final = of_opcode("or")
XOR: Final = of_opcode("xor")
NOT: Final = of_opcode("not")
ADD: Final = of_opcode("iadd")
MULTIPLY: Final = of_opcode("imul", 1)
SHIFT_LEFT: Final = of_opcode("ishl")
SHIFT_RIGHT: Final = of_opcode("ushr")
EQUAL: Final = of_opcode("ieq")
NOT_EQUAL: Final = of_opcode("ine")
INTEGER_NEGATE: Final = of_opcode("ineg")
XOR.boolean = Template("{0} != {1}")
INTEGER_NEGATE.form = SPECIAL  # u32 has no unary minus


def _relate_comparisons() -> None:
    """Float comparisons have no opposites, since all of them are false for NaN."""
    for names, operator in (
        ("lt ilt ult", ">"),
        ("ge ige uge", "<="),
        ("eq ieq", "=="),
        ("ine", "!="),
    ):
        mirrored = Template(f"{{1}} {operator} {{0}}")
        for name in names.split():
            of_opcode(name).mirrored = mirrored
    for first, second in (("ilt", "ige"), ("ult", "uge"), ("ieq", "ine")):
        of_opcode(first).opposite, of_opcode(second).opposite = of_opcode(second), of_opcode(first)


_relate_comparisons()

CONSTANT: Final = Operation("constant", NOTHING, [], form=LEAF)
# An input or a word of a constant buffer, until the layout points its lanes at a NAMED value.
EXTERNAL: Final = Operation("external", LOADED, [], form=LEAF)
NAMED: Final = Operation("named", NOTHING, [], form=LEAF)
MERGE: Final = Operation("merge", MOVED, [], form=MERGED)

SELECT: Final = Operation("select", MOVED, [SAME, SAME, BOOL], form=SPECIAL)  # false, true, test
IS_ZERO: Final = Operation("is_zero", BOOL, [BOOL], form=SPECIAL)
NEGATE: Final = Operation("negate", F32, [F32], "-{0}")
ABSOLUTE: Final = Operation("abs", F32, [F32], "abs({0})")
SATURATE: Final = Operation("saturate", F32, [F32], "saturate({0})")
GATHER: Final = Operation("gather", F32, [F32], "{0}")  # lanes of several values, as one
SUBTRACT: Final = Operation("isub", INTEGER, [SAME, SAME], "{0} - {1}")
DIVIDE: Final = Operation("divide", U32, [U32, U32], "{0} / {1}")  # by a constant other than 0
REMAINDER: Final = Operation("remainder", U32, [U32, U32], "{0} % {1}")
# A constant in a `var`, so that WGSL does not evaluate what uses it and reject the result.
HIDE: Final = Operation("hide", MOVED, [SAME], form=STATEMENT, effect=ANCHORED)
# A value that is the same in all threads of a group, in a form that WGSL knows to be.
BROADCAST: Final = Operation("broadcast", U32, [U32], "d3d_broadcast({0})", effect=WRITES)

# The first source is the element, and the last, if the access has no fixed word, the word in it.
LOAD: Final = Operation("load", LOADED, [U32, U32], form=MEMORY, effect=READS)
STORE: Final = Operation("store", NOTHING, [U32, STORED, U32], form=MEMORY, effect=WRITES)
ATOMIC: Final = Operation("atomic", U32, [U32, U32, U32, U32], form=MEMORY, effect=WRITES)
COUNT: Final = Operation("count", U32, [], form=MEMORY, effect=WRITES)  # steps a hidden counter
LENGTH: Final = Operation("length", U32, [], form=MEMORY)

DISCARD: Final = Operation("discard", NOTHING, [BOOL], form=STATEMENT, effect=WRITES)
BARRIER: Final = Operation("barrier", NOTHING, [], form=STATEMENT, effect=WRITES)


def terminator(name: str, sources: list[int]) -> Operation:
    return Operation(name, NOTHING, sources, form=TERMINATOR, effect=WRITES)


IF: Final = terminator("if", [BOOL])
ELSE: Final = terminator("else", [])
END_IF: Final = terminator("endif", [])
LOOP: Final = terminator("loop", [])
END_LOOP: Final = terminator("endloop", [])
SWITCH: Final = terminator("switch", [EITHER_SIGN])
CASE: Final = terminator("case", [])
END_SWITCH: Final = terminator("endswitch", [])
BREAK: Final = terminator("break", [BOOL])  # unconditional when it has no source
CONTINUE: Final = terminator("continue", [BOOL])
RETURN: Final = terminator("return", [])  # its sources are the function's outputs
