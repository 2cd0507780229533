"""Splits a program into routines, and refuses calls that cannot be inlined."""

from dxbc2wgsl.diagnostics.collecting import Diagnostics
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.rewrite.interfaces import Interfaces


class Routine:
    def __init__(self) -> None:
        self.code: list[Instruction] = []  # up to its outermost `ret`
        self.last_return: Instruction | None = None
        self.returns_early = False
        self.is_being_measured = False
        self.size = -1  # with all that it calls inlined
        self.height = 0  # of the deepest chain of calls that it starts


def is_call(name: str) -> bool:
    return name in ("call", "callc", "fcall")


class CallGraph:
    def __init__(
        self, diagnostics: Diagnostics, interfaces: Interfaces, code: list[Instruction]
    ) -> None:
        self._diagnostics = diagnostics
        self._interfaces = interfaces
        self._routines: dict[tuple[int, int], Routine] = {}  # by the label's kind and number
        self.main = Routine()
        self._split(code)
        self._measure(self.main, 0)

    def callee(self, call: Instruction) -> Routine:
        label = call.operands[-1]
        return self._routine(label.kind, label.indices[0], call)

    def methods(self, fcall: Instruction) -> dict[int, Routine]:
        """The routine that the `fcall` runs for each function table that its interface may hold."""
        bodies = self._interfaces.bodies(fcall)
        return {
            table: self._routine(dxbc.FUNCTION_BODY, body, fcall) for table, body in bodies.items()
        }

    def _routine(self, kind: int, number: int, call: Instruction) -> Routine:
        routine = self._routines.get((kind, number))
        if routine is None:
            raise self._diagnostics.malformed(
                "undeclared-register", "it calls a subroutine that has no label", call.offset
            )
        return routine

    def _split(self, code: list[Instruction]) -> None:
        routine = self.main
        depth = 0
        for instruction in code:
            name = instruction.opcode.name
            if name == "label":
                label = instruction.operands[0]
                if (label.kind, label.indices[0]) in self._routines:
                    raise self._diagnostics.malformed(
                        "bad-declaration", "two subroutines have this label", instruction.offset
                    )
                routine = self._routines[label.kind, label.indices[0]] = Routine()
            elif routine.last_return is not None:
                continue
            elif name == "ret" and depth == 0:
                routine.last_return = instruction
            else:
                routine.code.append(instruction)
                depth += int(instruction.opcode.opens) - int(instruction.opcode.closes)
                if name in ("ret", "retc"):
                    routine.returns_early = True

    def _measure(self, routine: Routine, depth: int) -> None:
        """Sets the size and height of a routine and its callees, visiting each only once."""
        routine.is_being_measured = True
        size = len(routine.code)
        for call in routine.code:
            name = call.opcode.name
            if not is_call(name):
                continue
            callees = list(self.methods(call).values()) if name == "fcall" else [self.callee(call)]
            for callee in callees:
                if callee.is_being_measured:
                    raise self._diagnostics.malformed(
                        "recursive-call",
                        "a subroutine may not call itself, even by way of others",
                        call.offset,
                    )
                if depth + callee.height >= limits.CALL_DEPTH:
                    raise limits.exceeded("levels of calls", limits.CALL_DEPTH, call.offset)
                if callee.size < 0:
                    self._measure(callee, depth + 1)
                routine.height = max(routine.height, callee.height + 1)
                # A block to return from costs four instructions, and a method's case two.
                size += callee.size + (4 if callee.returns_early else 2 * (name == "fcall"))
                if size > limits.INSTRUCTIONS:
                    raise too_long(call)
        routine.size = size
        routine.is_being_measured = False


def too_long(call: Instruction) -> Exception:
    return limits.exceeded("instructions after inlining", limits.INSTRUCTIONS, call.offset)
