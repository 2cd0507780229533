"""Inlines every call. Routines share all registers, so only `ret` has to change."""

from typing import Final

from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.synthesis import literal, make, make_test
from dxbc2wgsl.rewrite.call_graph import CallGraph, Routine, is_call, too_long
from dxbc2wgsl.rewrite.draft import Draft
from dxbc2wgsl.rewrite.interfaces import Interfaces
from dxbc2wgsl.rewrite.jumps import JumpWriter

_RETURN_STACK: Final = 32  # Direct3D skips a call when this many are under way


def inline_subroutines(
    draft: Draft, interfaces: Interfaces, code: list[Instruction]
) -> list[Instruction]:
    """An `fcall` becomes a switch on its `fp` operand, which indexing.py later resolves."""
    graph = CallGraph(draft.diagnostics, interfaces, code)
    writer = JumpWriter(draft, "return")
    _Inliner(graph, writer).paste(graph.main, 0)
    if graph.main.last_return is not None:
        writer.append(graph.main.last_return)
    return writer.code


class _Inliner:
    def __init__(self, graph: CallGraph, writer: JumpWriter) -> None:
        self.graph = graph
        self.writer = writer

    def paste(self, routine: Routine, depth: int) -> None:
        """Writes a routine's code in place. An early return leaves the scope now innermost."""
        writer = self.writer
        scope = writer.innermost()
        for instruction in routine.code:
            name = instruction.opcode.name
            if depth and name in ("ret", "retc"):
                writer.jump(instruction, scope)
            elif not is_call(name):
                writer.append(instruction)
            elif depth < _RETURN_STACK:
                if name == "fcall":
                    self._call_method(instruction, depth + 1)
                else:
                    self._call(instruction, self.graph.callee(instruction), depth + 1)
                if len(writer.code) > limits.INSTRUCTIONS:  # the call graph did not count flags
                    raise too_long(instruction)

    def _call(self, call: Instruction, callee: Routine, depth: int) -> None:
        writer = self.writer
        is_conditional = call.opcode.name == "callc"
        if callee.returns_early:
            writer.open_block(call)
            if is_conditional:
                writer.append(make_test("breakc", call, inverted=True))
            self.paste(callee, depth)
            writer.close_block(call)
        elif is_conditional:
            writer.append(make_test("if", call))
            self.paste(callee, depth)
            writer.append(make("endif", [], call))
        else:
            self.paste(callee, depth)

    def _call_method(self, fcall: Instruction, depth: int) -> None:
        writer = self.writer
        methods = self.graph.methods(fcall)
        if len(methods) == 1:
            self._call(fcall, next(iter(methods.values())), depth)
        elif methods:
            writer.append(make("switch", fcall.operands, fcall))
            for table, method in methods.items():
                writer.append(make("case", [literal(table)], fcall))
                self.paste(method, depth)
                writer.append(make("break", [], fcall))
            writer.append(make("endswitch", [], fcall))
