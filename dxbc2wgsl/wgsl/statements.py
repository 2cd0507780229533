"""Writes the entry point's body, block by block."""

from typing import Final

from mypy_extensions import mypyc_attr

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import bits_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Barrier, Block, Callee, Labels, Value
from dxbc2wgsl.ir.types import BOOL
from dxbc2wgsl.layout.variables import Signature
from dxbc2wgsl.wgsl.expressions import arithmetic_expression, integer_type
from dxbc2wgsl.wgsl.interface import return_statements
from dxbc2wgsl.wgsl.loops import Loop
from dxbc2wgsl.wgsl.memory import memory_expression, write_store
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.phis import declare_variables, edge_assignments, share_variables
from dxbc2wgsl.wgsl.templates import LESS_THAN
from dxbc2wgsl.wgsl.textures import texture_expression
from dxbc2wgsl.wgsl.types import type_name

# A longer expression is easier to read on a line of its own.
_LONGEST_INLINED: Final = 56


@mypyc_attr(acyclic=True)
class _Construct:
    """An `if`, a loop or a switch that has been opened and not yet closed."""

    def __init__(self, opener: Block) -> None:
        self.opener = opener
        self.op = opener.values[-1].op
        self.loop: Loop | None = None
        self.shares_variables = False  # it uses those of the `if` around it
        self.is_else_if = False  # it has no `}` of its own


@mypyc_attr(acyclic=True)
class Body:
    def __init__(self, printer: Printer, entry: EntryPoint, signature: Signature) -> None:
        self._printer = printer
        self._ir = printer.ir
        self._signature = signature
        self._blocks = entry.blocks
        self._constructs: list[_Construct] = []
        self._has_endless_loop = False
        self.lines = printer.lines
        printer.namer.find_outputs(entry, signature)

    def write(self) -> None:
        lines = self.lines
        for block in self._blocks:
            last = block.values[-1]
            if len(last.sources) and last.op is not ops.RETURN:
                self._note_short_circuits(self._ir.value(last.sources[0]))
            for value in block.values:
                lines.subject = value.number
                if value.op.form == ops.TERMINATOR:
                    self._terminate(block, value)
                elif value.op.form == ops.STATEMENT:
                    self._statement(value)
                elif value.op is ops.STORE:
                    write_store(self._printer, value)
                else:
                    self._evaluate(value)

    def _note_short_circuits(self, condition: Value) -> None:
        """Marks the `and`s and `or`s of a branch's condition to be written as && and ||.

        naga compiles those to branches, which is slow unless there is a branch anyway.
        """
        op = condition.op
        if condition.is_inlined and condition.type == BOOL and condition.width == 1:
            if op is ops.AND or op is ops.OR:
                condition.short_circuits = True
            if op is ops.AND or op is ops.OR or op is ops.NOT or op is ops.IS_ZERO:
                for lanes in condition.sources:
                    self._note_short_circuits(self._ir.value(lanes))

    def _evaluate(self, value: Value) -> None:
        printer, form = self._printer, value.op.form
        if form == ops.ARITHMETIC:
            text = arithmetic_expression(printer, value)
        elif form == ops.TEXTURE:
            text = texture_expression(printer, value)
        elif isinstance(value.detail, Callee):
            arguments = [printer.operand(lanes, U32) for lanes in value.sources]
            text = f"d3d_{value.detail.name}({', '.join(arguments)})"
        else:
            text = memory_expression(printer, value)
        is_member = value.op is ops.PART or value.op is ops.COLUMN
        if is_member and not self._ir.value(value.sources[0]).is_inline:
            value.text = text  # a member of what already has a name
        elif value.is_inlined and (value.is_assigned or len(text) <= _LONGEST_INLINED):
            value.text, value.is_inline = text, True
        elif value.uses or value.op.effect != ops.WRITES:
            printer.define(value, text)
            if value.uses > 2 and value.wanted & F32 and value.type & (I32 | U32):
                floats = f"bitcast<{type_name(F32, value.width)}>({value.text})"
                printer.float_names[value] = self.lines.let(floats)
        else:
            self.lines.add(text + ";")

    def _condition(self, value: Value) -> str:
        return self._printer.operand(value.sources[0], BOOL, LESS_THAN)

    def _statement(self, value: Value) -> None:
        lines = self.lines
        if isinstance(value.detail, Barrier):
            self._barrier(value.detail)
        elif value.op is ops.DISCARD:
            is_certain = bits_of(value.sources[0]) != 0
            discard = self._printer.discard()
            lines.add(discard if is_certain else f"if {self._condition(value)} {{ {discard} }}")
        else:
            name = value.text = lines.new_name()
            lines.add(f"var {name} = {self._printer.operand(value.sources[0], value.type)};")

    def _barrier(self, barrier: Barrier) -> None:
        if barrier.orders_groupshared or not barrier.orders_uavs:
            self.lines.add("workgroupBarrier();")
        if barrier.orders_uavs or (barrier.orders_groupshared and self._printer.layout.spills):
            self.lines.add("storageBarrier();")
            if barrier.orders_uavs and any(
                bound.access == "read-write" for bound in self._printer.layout.bindings
            ):
                self.lines.add("textureBarrier();")

    def _terminate(self, block: Block, value: Value) -> None:
        op = value.op
        if op is ops.RETURN:
            if self._follows_returns(block):
                return
            statements = return_statements(self._printer, self._signature, value.sources)
            if not block.depth and statements[-1] == "return;":
                statements.pop()
            self.lines.add_all(statements)
        elif block.join != NO_BLOCK:
            self._open(block, value)
        elif op is ops.BREAK or op is ops.CONTINUE:
            self._jump(block, value)
        else:
            self.lines.add_all(self._assignments(block))
            self._close(block, value)

    def _follows_returns(self, block: Block) -> bool:
        """Whether WGSL can see that the block is unreachable. Chrome warns of a statement there."""
        return block.index > 0 and not len(block.predecessors) and not self._has_endless_loop

    def _assignments(self, block: Block) -> list[str]:
        if block.target == NO_BLOCK:
            return []
        return edge_assignments(self._printer, block, self._blocks[block.target])

    def _open(self, block: Block, value: Value) -> None:
        printer, lines, construct = self._printer, self.lines, _Construct(block)
        self._constructs.append(construct)
        if value.op is ops.IF and self._ends_branch(block):
            construct.shares_variables = True
            if self._blocks[block.index - 1].values[-1].op is ops.ELSE and self._is_alone(block):
                construct.is_else_if = True
                lines.replace_opening(f"}} else if {self._condition(value)} {{")
                return
        else:
            declare_variables(printer, self._blocks[block.join])
        if value.op is ops.LOOP:
            loop = construct.loop = Loop(printer, value, self._blocks[block.target])
            for phi in self._blocks[block.join].phis:
                if phi.continues is not None:
                    phi.text = phi.continues.text
            lines.open(loop.opening())
            if not len(self._blocks[block.join].predecessors):
                self._has_endless_loop = True
                lines.add("if false { break; } // WGSL wants every loop to have an exit")
        elif value.op is ops.IF:
            lines.open(f"if {self._condition(value)} {{")
        else:
            selector = printer.operand(value.sources[0], integer_type(self._ir, value.sources))
            lines.open(f"switch {selector} {{")

    def _ends_branch(self, opener: Block) -> bool:
        """Whether an `if` is the last thing in a branch of another, and takes its variables."""
        join = self._blocks[opener.join]
        if join.values[0].op is not ops.END_IF and join.values[0].op is not ops.ELSE:
            return False
        outer = [] if join.target == NO_BLOCK else self._blocks[join.target].phis
        return share_variables(self._printer, join, outer)

    def _is_alone(self, opener: Block) -> bool:
        return self._blocks[opener.join].values[0].op is ops.END_IF and self.lines.is_block_empty()

    def _jump(self, block: Block, value: Value) -> None:
        statements = self._assignments(block)
        following = self._blocks[block.index + 1].values[-1].op
        ends_case = following is ops.CASE or following is ops.END_SWITCH
        if len(value.sources) or value.op is ops.CONTINUE or not ends_case:
            statements.append(value.op.name + ";")
        if not len(value.sources):
            self.lines.add_all(statements)
        elif len(statements) == 1:
            if value.op is ops.BREAK and self._joins_opening(value):
                return
            self.lines.add(f"if {self._condition(value)} {{ {statements[0]} }}")
        else:
            self.lines.open(f"if {self._condition(value)} {{")
            self.lines.add_all(statements)
            self.lines.close()

    def _joins_opening(self, jump: Value) -> bool:
        """Makes a test that is the first thing in its loop part of the loop's own line."""
        loop = self._constructs[-1].loop
        if loop is None or not self.lines.is_block_empty():
            return False
        self.lines.replace_opening(loop.opening(loop.goes_on(jump.sources[0])))
        return True

    def _close(self, block: Block, value: Value) -> None:
        lines, construct = self.lines, self._constructs[-1]
        opener = construct.opener
        is_after_case = construct.op is ops.SWITCH and opener.index + 1 < block.index
        if is_after_case:
            lines.close_case()
        if isinstance(value.detail, Labels):
            type = integer_type(self._ir, opener.values[-1].sources)
            labels = [self._printer.constant(bits, type) for bits in value.detail.selectors]
            if value.detail.is_default:
                labels.append("default")
            lines.open("default {" if labels == ["default"] else f"case {', '.join(labels)} {{")
        elif value.op is ops.ELSE:
            lines.reopen("} else {")
        else:
            self._constructs.pop()
            if value.op is ops.END_SWITCH and opener.target != NO_BLOCK:
                lines.add("default {}")
            is_else = construct.op is ops.IF and opener.target == NO_BLOCK
            if is_else and lines.is_block_empty():
                lines.take_back()
            if construct.shares_variables and (bypass := self._assignments(opener)):
                lines.reopen("} else {")
                lines.add_all(bypass)
            if not construct.is_else_if:
                lines.close()
            if value.op is ops.END_LOOP:
                self._printer.namer.close_loop()
