"""Branches, loops and subroutines. Whether `if` and `else` balance is checked later, as in DXBC."""

from typing import Final

from mypy_extensions import mypyc_attr

from dxbc2wgsl.d3d9 import tokens
from dxbc2wgsl.d3d9.arithmetic import compare
from dxbc2wgsl.d3d9.code import ZERO, X, Y, Z, integer, masked, operand, swizzled
from dxbc2wgsl.d3d9.registers import Registers
from dxbc2wgsl.d3d9.tokens import Statement, number_of
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.instructions import NO_OPERAND, Operand

FLOW: Final = set(
    "if ifc else endif loop rep endloop endrep break breakc breakp call callnz label ret".split()
)


@mypyc_attr(acyclic=True)
class Flow:
    def __init__(self, registers: Registers) -> None:
        self._registers = registers
        self._code = registers.code
        # For each open loop: a temp with its count so far and the outer aL, and the step of aL.
        self._loops: list[tuple[Operand, Operand]] = []
        self._is_in_main = True
        self.exits: list[int] = []  # the places in the body at which the outputs are final
        self.stepped: set[int] = set()  # the i# that `loop` reads

    def translate(self, statement: Statement) -> None:
        code, name, first = self._code, statement.name, statement.first
        if name in ("if", "breakp"):
            self._test("if" if name == "if" else "breakc", first, NO_OPERAND)
        elif name in ("ifc", "breakc"):
            a, b = self._registers.source(0), self._registers.source(1)
            test = compare(self._registers, 1, statement.controls, a, b)
            code.emit("if" if name == "ifc" else name, swizzled(test, X))
        elif name in ("loop", "rep"):
            self._open(statement.source(statement.count - 1), name == "loop")
        elif name in ("endloop", "endrep"):
            self._close()
        elif name == "callnz":
            self._test("callc", statement.second, _label(first))
        elif name == "call":
            code.emit(name, _label(first))
        elif name == "label":
            self.end_routine()
            self._is_in_main = False
            code.emit(name, _label(first))
        elif name == "ret":
            self._return()
        else:
            code.emit(name)

    def _test(self, name: str, source: int, label: Operand) -> None:
        instruction = self._code.emit(name, swizzled(self._registers.read(source), X), label)
        if tokens.modifier_of(source) == tokens.NOT:
            instruction.invert_test()

    def _counter(self) -> Operand:
        return self._registers.place(tokens.register(tokens.LOOP, 0))

    def _open(self, source: int, sets_counter: bool) -> None:
        code, state = self._code, self._code.temp()
        control = self._registers.place(source)  # the count, the start and the step
        code.emit("mov", masked(state, 1), ZERO)
        if sets_counter:
            self.stepped.add(number_of(source))
            code.emit("mov", masked(state, 2), swizzled(self._counter(), X))
            code.emit("mov", masked(self._counter(), 1), swizzled(control, Y))
        self._loops.append((state, swizzled(control, Z) if sets_counter else NO_OPERAND))
        code.emit("loop")
        code.emit("breakc", code.scalar("ige", state, control))

    def _close(self) -> None:
        code = self._code
        if not self._loops:
            raise code.malformed("unbalanced-flow", "it is not inside `loop` or `rep`")
        state, step = self._loops.pop()
        if step is not NO_OPERAND:
            code.emit("iadd", masked(self._counter(), 1), self._counter(), step)
        code.emit("iadd", masked(state, 1), state, integer(1))
        code.emit("endloop")
        if step is not NO_OPERAND:
            code.emit("mov", masked(self._counter(), 1), swizzled(state, Y))

    def _return(self) -> None:
        if self._is_in_main:
            self.exits.append(len(self._code.body))
        self._code.add(opcodes.RETURN)

    def end_routine(self) -> None:
        body = self._code.body
        if not body or body[-1].opcode is not opcodes.RETURN:
            self._return()


def _label(source: int) -> Operand:
    return operand(dxbc.LABEL, number_of(source))
