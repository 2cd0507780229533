"""Fits a thread group into a smaller workgroup: each invocation does the work of several threads.

The code between two barriers is repeated for each of those threads, with registers of its own, so
whatever lives across a barrier is kept. Barriers, and the control flow that leads to one, are
written once and follow the first thread, since Direct3D requires that all threads agree there.
"""

from typing import Final

from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.dxbc.synthesis import (
    ALL_ONES,
    destination,
    literal,
    make,
    make_test,
    read_as,
    register,
    scalar,
    vector,
    with_indices,
    with_operands,
)
from dxbc2wgsl.rewrite.collective import Collective
from dxbc2wgsl.rewrite.draft import Draft
from dxbc2wgsl.rewrite.jumps import JumpWriter

_IDS: Final = (dxbc.THREAD_INDEX_IN_GROUP, dxbc.THREAD_ID_IN_GROUP, dxbc.THREAD_ID)
_CASE_ENDS: Final = ("case", "default", "endswitch")


def split_threads(draft: Draft, code: list[Instruction], most: int) -> list[Instruction]:
    """Rewrites the code for a workgroup of at most `most` invocations."""
    program = draft.program
    x, y, z = program.thread_group
    count = -(-x * y * z // most)
    code = draft.take_opening() + code
    if count * len(code) > limits.INSTRUCTIONS:
        what = "instructions after the thread group is split"
        raise limits.exceeded(what, limits.INSTRUCTIONS, code[0].offset)
    invocations = -(-x * y * z // count)
    threads = [_Thread(draft, number * invocations, invocations) for number in range(count)]
    arrays = [each for each in program.declarations if each.kind == dxbc.INDEXABLE_TEMP]
    for thread in threads[1:]:
        thread.arrays = {array.number: draft.copy_array(array) for array in arrays}
    writer = _Writer(draft, code, threads)
    if code:
        draft.declare_input(dxbc.THREAD_INDEX_IN_GROUP)
        draft.declare_input(dxbc.GROUP_ID)
        writer.code += [each for thread in threads for each in thread.identify(code[0])]
    writer.write()
    draft.resize_group(invocations)
    draft.diagnostics.note(
        "split-group",
        f"Each invocation runs {count} of the group's threads. Dispatch as many groups as in "
        "Direct3D: work their number out from threadGroup, not workgroupSize.",
    )
    return writer.code


class _Thread:
    """The thread whose index in the group is its invocation's plus `first`."""

    def __init__(self, draft: Draft, first: int, invocations: int) -> None:
        self._draft = draft
        self._first = first
        self._size = x, y, z = draft.program.thread_group
        self._ids = {kind: self.temp("id", kind) for kind in _IDS}
        self.arrays: dict[int, int] = {}  # the indexable temp that it has for each of the shader's
        # If the group does not divide evenly, a temp that is set where this thread does not exist.
        self.is_absent = self.temp("absent", 0) if first + invocations > x * y * z else None

    def temp(self, purpose: str, number: int) -> int:
        return self._draft.temp(f"{purpose} of thread {self._first}", number)

    def identify(self, origin: Instruction) -> list[Instruction]:
        index, local, overall = self._ids.values()
        x, y, z = self._size
        invocation = register(dxbc.THREAD_INDEX_IN_GROUP)
        steps = [("iadd", [destination(index, 15), invocation, literal(self._first)])]
        if self.is_absent is not None:
            steps.append(("uge", [destination(self.is_absent), scalar(index), literal(x * y * z)]))
        rest, remaining = self.temp("rest", 0), x * y * z
        steps.append(("mov", [destination(rest), scalar(index)]))
        for axis, size in enumerate(self._size):
            part, remaining = destination(local, 1 << axis), remaining // size
            if size > 1 and remaining > 1:
                steps.append(("udiv", [destination(rest), part, scalar(rest), literal(size)]))
            else:
                steps.append(("mov", [part, scalar(rest) if size > 1 else literal(0)]))
            sources = [read_as(register(dxbc.GROUP_ID), vector(0)), literal(size), vector(local)]
            steps.append(("imad", [destination(overall, 1 << axis), *sources]))
        return [make(name, operands, origin) for name, operands in steps]

    def own(self, instruction: Instruction) -> Instruction:
        return with_operands(instruction, [self._own(each) for each in instruction.operands])

    def _own(self, operand: Operand) -> Operand:
        kind, indices = operand.kind, operand.indices
        if operand.values:
            return operand
        if kind in self._ids:
            return read_as(vector(self._ids[kind]), operand)
        if kind == dxbc.TEMP and self._first:
            indices = [self.temp("register", indices[0])]
        elif kind == dxbc.INDEXABLE_TEMP:
            indices = [self.arrays.get(indices[0], indices[0]), *indices[1:]]
        relative = [None if at is None else self._own(at) for at in operand.relative or []]
        return with_indices(operand, indices, relative)


class _Writer:
    """Writes the split code. A thread that jumps alone sets a flag and skips on to the target."""

    def __init__(self, draft: Draft, code: list[Instruction], threads: list[_Thread]) -> None:
        self.code: list[Instruction] = []
        self._draft = draft
        self._source = code
        self._threads = threads
        self._collective = Collective(code)
        self._awaited: list[int] = []  # the targets that some thread may be on its way to

    def write(self) -> None:
        start = 0
        for position in sorted(self._collective.positions):
            self._repeat(start, position)
            start = position + 1
            instruction = self._source[position]
            name = instruction.opcode.name
            if name in _CASE_ENDS and self.code[-1].opcode.name not in ("switch", *_CASE_ENDS[:2]):
                self.code.append(make("break", [], instruction))
            if instruction.opcode.closes and position in self._awaited:
                self._awaited.remove(position)
                self.code += [
                    make("mov", [destination(each.temp("flag", position)), literal(0)], instruction)
                    for each in self._threads
                ]
            self.code.append(self._threads[0].own(instruction))
        self._repeat(start, len(self._source))

    def _repeat(self, start: int, end: int) -> None:
        """Writes code with no barrier in it, once for each thread."""
        targets = self._collective.targets
        if start < end and self._is_redundant(end - 1):
            end -= 1
        jumps = {at: targets[at] for at in range(start, end) if at in targets}
        for thread in self._threads if start < end else []:
            origin, writer = self._source[start], JumpWriter(self._draft, "leave")
            flags = [thread.temp("flag", target) for target in self._awaited]
            flags += [] if thread.is_absent is None else [thread.is_absent]
            for flag in flags:
                writer.append(make_test("if", make("if", [scalar(flag)], origin), inverted=True))
            block = writer.open_block(origin) if jumps else 0
            for position in range(start, end):
                instruction = thread.own(self._source[position])
                if position in jumps:
                    writer.append(_raise(thread.temp("flag", jumps[position]), instruction))
                    writer.jump(instruction, block)
                else:
                    writer.append(instruction)
            if jumps:
                writer.close_block(origin)
            self.code += writer.code + [make("endif", [], origin)] * len(flags)
        self._awaited = sorted({*self._awaited, *jumps.values()})

    def _is_redundant(self, position: int) -> bool:
        """Whether it is a jump to where the code would go anyway."""
        target, name = self._collective.targets.get(position), self._source[position].opcode.name
        if target is None or target == position + 1:
            return target is not None
        return name == "break" and self._source[position + 1].opcode.name in _CASE_ENDS


def _raise(flag: int, jump: Instruction) -> Instruction:
    if not jump.operands:
        return make("mov", [destination(flag), literal(ALL_ONES)], jump)
    test = "ine" if jump.tests_nonzero() else "ieq"
    return make(test, [destination(flag), jump.operands[0], literal(0)], jump)
