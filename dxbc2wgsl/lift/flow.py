"""Control flow: cuts the code into blocks. What cannot be reached is skipped."""

from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify
from dxbc2wgsl.ir.nodes import NO_SOURCES, Block, Labels, Lane, Value
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.types import U32
from dxbc2wgsl.lift.builder import Lifter
from dxbc2wgsl.lift.constructs import Construct, Region, Regions, link
from dxbc2wgsl.lift.interface import store_outputs
from dxbc2wgsl.lift.operands import read
from dxbc2wgsl.rewrite.survey import opens


class Flow:
    def __init__(self, builder: Lifter, code: list[Instruction]) -> None:
        self._builder = builder
        self._code = code
        self._regions = Regions(builder, code)
        self._open: list[Construct] = []
        self._skipped_depth = 0  # constructs opened in unreachable code
        self._labels = Labels()
        self._has_ended = False
        self.is_reachable = True

    def lift(self, instruction: Instruction, position: int) -> None:
        name = instruction.opcode.name
        if opens(name):
            region = self._regions.take(position)
            if self.is_reachable:
                self._begin(region)
            else:
                self._skipped_depth += 1
        elif self._skipped_depth:
            self._skipped_depth -= name.startswith("end")
        elif name.startswith("end"):
            self._end(self._open[-1])
        elif name == "else":
            self._otherwise(self._open[-1])
        elif name in ("case", "default"):
            self._label(self._open[-1], instruction, position)
        elif not self.is_reachable:
            return
        elif name == "discard":
            self._builder.require_pixel_stage()
            self._builder.append(ops.DISCARD, [self._test(instruction)], 0)
        elif name == "ret":
            self._return()
        elif name == "retc":
            self._begin(Region(instruction))
            self._return()
            self._end(self._open[-1])
        else:
            self._jump(instruction)

    def finish(self) -> None:
        """The last block always returns, even if nothing reaches it."""
        if not self._has_ended:
            self._return()

    def _test(self, instruction: Instruction) -> list[Lane]:
        lanes = read(self._builder, instruction.operands[0], 1, U32)
        lanes = simplify.unpack_test(self._builder, lanes)
        if instruction.tests_nonzero():
            return lanes
        return simplify.compute(self._builder, ops.IS_ZERO, [lanes])

    def _next_block(self, op: Operation, sources: list[list[Lane]], is_reachable: bool) -> Value:
        builder = self._builder
        terminator = builder.append(op, sources or NO_SOURCES, 0)
        builder.block = Block(builder.block.index + 1, len(self._open))
        builder.entry.blocks.append(builder.block)
        self.is_reachable = is_reachable
        return terminator

    def _begin(self, region: Region) -> None:
        builder = self._builder
        instruction = region.opener
        construct = Construct(builder, region)
        self._open.append(construct)
        if construct.kind == "loop":
            self._next_block(ops.LOOP, [], True)
            construct.enter_loop(builder.block)
        elif construct.kind == "switch":
            self._next_block(ops.SWITCH, [read(builder, instruction.operands[0], 1, U32)], False)
        else:
            self._next_block(ops.IF, [self._test(instruction)], True)
            link(construct.opener, builder.block)

    def _otherwise(self, construct: Construct) -> None:
        if construct.has_alternative:
            raise self._builder.malformed("unbalanced-flow", "this `if` already has an `else`")
        construct.has_alternative = True
        if self.is_reachable:
            construct.leave()
        self._branch(construct, ops.ELSE)

    def _branch(self, construct: Construct, op: Operation) -> Value:
        terminator = self._next_block(op, [], True)
        link(construct.opener, self._builder.block)
        construct.restore_entry_state()
        return terminator

    def _label(self, construct: Construct, instruction: Instruction, position: int) -> None:
        if self._code[position - 1].opcode.name not in ("case", "default"):
            self._labels = Labels()
            self._branch(construct, ops.CASE).detail = self._labels
        if instruction.operands:
            selector = read(self._builder, instruction.operands[0], 1, U32)[0].bits
            is_repeated = selector in construct.selectors
            construct.selectors.add(selector)
            self._labels.selectors.append(selector)
        else:
            is_repeated = construct.has_alternative
            construct.has_alternative = self._labels.is_default = True
        if is_repeated:
            raise self._builder.malformed("unbalanced-flow", "this switch already has that label")

    def _end(self, construct: Construct) -> None:
        kind = construct.kind
        if self.is_reachable and kind == "loop":
            construct.repeat()
        elif self.is_reachable:
            construct.leave()
        if kind != "loop" and not construct.has_alternative:
            construct.bypass()
        self._open.pop()
        op = ops.END_LOOP if kind == "loop" else ops.END_SWITCH if kind == "switch" else ops.END_IF
        self._next_block(op, [], bool(construct.exits))
        construct.join(self._builder.block)

    def _jump(self, instruction: Instruction) -> None:
        builder = self._builder
        is_break = instruction.opcode.name.startswith("break")
        for construct in reversed(self._open):
            if construct.kind == "loop" or (is_break and construct.kind == "switch"):
                break
        sources = [self._test(instruction)] if instruction.operands else []
        source = builder.block
        if is_break:
            construct.leave()
        else:
            construct.repeat()
        self._next_block(ops.BREAK if is_break else ops.CONTINUE, sources, bool(sources))
        if sources:
            link(source, builder.block)

    def _return(self) -> None:
        builder = self._builder
        if self.is_reachable:
            store_outputs(builder)
        if self._open:
            self._next_block(ops.RETURN, [], False)
        else:
            builder.append(ops.RETURN, [], 0)
            self._has_ended = True
            self.is_reachable = False
