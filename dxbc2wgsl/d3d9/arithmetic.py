"""Each arithmetic statement, in the instructions that FXC would write for it in model 4."""

from collections.abc import Callable
from typing import Final

from dxbc2wgsl.d3d9 import tokens
from dxbc2wgsl.d3d9.code import (
    MOVE,
    ONE,
    OPCODES,
    XYZW,
    ZERO,
    W,
    X,
    Y,
    Z,
    masked,
    negated,
    real,
    swizzled,
)
from dxbc2wgsl.d3d9.registers import Registers
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import NO_OPERAND, Operand
from dxbc2wgsl.dxbc.opcodes import Opcode

_YZX: Final = 0xC9
_ZXY: Final = 0xD2
_MOST_SHININESS: Final = 127.9961
_ALPHA: Final = 8

# Most statements are one instruction of DXBC, with the same operands.
_SAME: Final = tokens.by_slot(
    {name: OPCODES[name] for name in "mov add mad mul dp3 dp4 min max frc".split()}
    | {"mova": MOVE, "dsx": OPCODES["deriv_rtx"], "dsy": OPCODES["deriv_rty"]}
)
# These read one lane of a source: w, unless the swizzle repeats another.
_OF_ONE_LANE: Final = {
    "rcp": "safe_rcp",
    "rsq": "safe_rsq",
    "exp": "safe_exp",
    "log": "safe_log",
    "logp": "safe_log",
    "pow": "safe_pow",
}
# By a statement's controls: the instruction, and whether it takes the operands the other way round.
_COMPARISONS: Final = {
    1: ("lt", True),
    2: ("eq", False),
    3: ("ge", False),
    4: ("lt", False),
    5: ("ne", False),
    6: ("ge", True),
}


def compare(registers: Registers, mask: int, controls: int, a: Operand, b: Operand) -> Operand:
    if controls not in _COMPARISONS:
        raise registers.code.malformed("bad-instruction", f"there is no comparison {controls}")
    name, is_swapped = _COMPARISONS[controls]
    return registers.code.value(name, mask, b if is_swapped else a, a if is_swapped else b)


def translate_arithmetic(registers: Registers) -> bool:
    """Translates the current statement, or returns False if it is not arithmetic."""
    statement = registers.statement
    if (opcode := _SAME[statement.slot]) is not None:
        _same(registers, opcode)
    elif (expand := _EXPANDED[statement.slot]) is not None:
        expand(registers)
    else:
        return False
    return True


def _same(registers: Registers, opcode: Opcode) -> None:
    statement, first = registers.statement, registers.source(0)
    is_address = tokens.file_of(statement.destination) == tokens.ADDRESS and not registers.is_pixel
    if opcode is MOVE and is_address:
        rounding = "round_ni" if registers.major == 1 else "round_ne"
        registers.result("ftoi", registers.code.value(rounding, registers.mask(), first))
    else:
        second = registers.source(1) if statement.count > 1 else NO_OPERAND
        third = registers.source(2) if statement.count > 2 else NO_OPERAND
        registers.result_of(opcode, first, second, third)


def _of_one_lane(registers: Registers) -> None:
    name = registers.statement.name
    second = swizzled(registers.source(1), W) if name == "pow" else NO_OPERAND
    registers.result(_OF_ONE_LANE[name], swizzled(registers.source(0), W), second)


def _sub(registers: Registers) -> None:
    registers.result("add", registers.source(0), negated(registers.source(1)))


def _abs(registers: Registers) -> None:
    registers.result("mov", swizzled(registers.source(0), XYZW, dxbc.ABSOLUTE))


def _set(registers: Registers) -> None:
    name = "lt" if registers.statement.name == "slt" else "ge"
    test = registers.code.value(name, registers.mask(), registers.source(0), registers.source(1))
    registers.result("movc", test, ONE, ZERO)


def _setp(registers: Registers) -> None:
    a, b, controls = registers.source(0), registers.source(1), registers.statement.controls
    registers.result("mov", compare(registers, registers.mask(), controls, a, b))


def _cmp(registers: Registers) -> None:
    test = registers.code.value("ge", registers.mask(), registers.source(0), ZERO)
    registers.result("movc", test, registers.source(1), registers.source(2))


def _cnd(registers: Registers) -> None:
    if registers.has_texture_temps and registers.statement.is_paired and registers.mask() != _ALPHA:
        registers.result("mov", registers.source(1))  # as hardware does, whatever the docs say
    else:
        test = registers.code.value("lt", registers.mask(), real(0.5), registers.source(0))
        registers.result("movc", test, registers.source(1), registers.source(2))


def _lrp(registers: Registers) -> None:
    start = registers.source(2)
    span = registers.code.value("add", registers.mask(), registers.source(1), negated(start))
    registers.result("mad", registers.source(0), span, start)


def _dp2add(registers: Registers) -> None:
    product = registers.code.scalar("dp2", registers.source(0), registers.source(1))
    registers.result("add", product, swizzled(registers.source(2), X))


def _matrix(registers: Registers) -> None:
    code, name = registers.code, registers.statement.name
    vector, result = registers.source(0), code.scratch()
    for row in range(int(name[3])):
        if registers.mask() >> row & 1:
            other = registers.read(registers.statement.second + row)
            code.emit("dp" + name[1], masked(result, 1 << row), vector, other)
    registers.result("mov", result)


def _crs(registers: Registers) -> None:
    a, b = registers.source(0), registers.source(1)
    second = registers.code.value("mul", registers.mask(), swizzled(a, _ZXY), swizzled(b, _YZX))
    registers.result("mad", swizzled(a, _YZX), swizzled(b, _ZXY), negated(second))


def _nrm(registers: Registers) -> None:
    code, vector = registers.code, registers.source(0)
    registers.result("mul", vector, code.scalar("safe_rsq", code.scalar("dp3", vector, vector)))


def _sgn(registers: Registers) -> None:
    code, mask, source = registers.code, registers.mask(), registers.source(0)
    above, below = code.value("lt", mask, ZERO, source), code.value("lt", mask, source, ZERO)
    registers.result("itof", code.value("iadd", mask, negated(above), below))


def _sincos(registers: Registers) -> None:
    result, angle = registers.code.scratch(), swizzled(registers.source(0), W)
    registers.code.emit("sincos", masked(result, 2), masked(result, 1), angle)
    registers.result("mov", result)


def _expp(registers: Registers) -> None:
    code, power = registers.code, swizzled(registers.source(0), W)
    if registers.major > 1:
        registers.result("safe_exp", power)
        return
    whole = code.scalar("safe_exp", code.scalar("round_ni", power))
    parts = code.gather(whole, code.scalar("frc", power), code.scalar("safe_exp", power), ONE)
    registers.result("mov", parts)


def _lit(registers: Registers) -> None:
    code, source = registers.code, registers.source(0)
    diffuse, specular = swizzled(source, X), swizzled(source, Y)
    at_least = code.scalar("max", swizzled(source, W), real(-_MOST_SHININESS))
    power = code.scalar("safe_pow", specular, code.scalar("min", at_least, real(_MOST_SHININESS)))
    is_lit = code.scalar("and", code.scalar("lt", ZERO, diffuse), code.scalar("lt", ZERO, specular))
    shine = code.scalar("movc", is_lit, power, ZERO)
    registers.result("mov", code.gather(ONE, code.scalar("max", diffuse, ZERO), shine, ONE))


def _dst(registers: Registers) -> None:
    code, a, b = registers.code, registers.source(0), registers.source(1)
    registers.result("mov", code.gather(ONE, code.value("mul", 2, a, b), swizzled(a, Z), b))


def _texkill(registers: Registers) -> None:
    code, parameter = registers.code, registers.statement.destination
    mask = 7 if registers.major == 1 else registers.mask()
    if registers.has_texture_temps:
        tested = registers.input(parameter & tokens.REGISTER_BITS)
    else:
        tested = registers.place(parameter)
    negative, any_is = code.value("lt", mask, tested, ZERO), NO_OPERAND
    for lane in range(4):
        if mask >> lane & 1:
            one = swizzled(negative, lane * Y)
            any_is = one if any_is is NO_OPERAND else code.scalar("or", any_is, one)
    if mask:
        code.emit("discard", any_is)


_EXPANSIONS: Final[dict[str, Callable[[Registers], None]]] = {
    **dict.fromkeys(_OF_ONE_LANE, _of_one_lane),
    **dict.fromkeys("m4x4 m4x3 m3x4 m3x3 m3x2".split(), _matrix),
    **{"sub": _sub, "abs": _abs, "slt": _set, "sge": _set},
    **{"setp": _setp, "cmp": _cmp, "cnd": _cnd, "lrp": _lrp, "dp2add": _dp2add, "crs": _crs},
    **{"nrm": _nrm, "sgn": _sgn, "sincos": _sincos, "expp": _expp, "lit": _lit, "dst": _dst},
    "texkill": _texkill,
}
_EXPANDED: Final = tokens.by_slot(_EXPANSIONS)
