"""Control flow: cuts the code into blocks, and adds phis for the registers that a construct writes.

What cannot be reached is skipped.
"""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import U32
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import limits, opcodes
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    NO_SOURCES,
    Lane,
    Lanes,
    Sources,
    bits_of,
    select_components,
    sources_of,
    width_of,
)
from dxbc2wgsl.ir.nodes import NO_FAMILY, Block, Labels, Phi, Value, lane_of
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.lift.builder import Lifter
from dxbc2wgsl.lift.interface import store_outputs
from dxbc2wgsl.lift.operands import indexed_registers, read, register_of

# The most phi sources that a shader may have. They cost memory, and a few instructions can ask for
# very many.
PHI_SOURCES: Final = 3_000_000
_RECENT: Final = 16


@mypyc_attr(acyclic=True)
class _Region:
    """An if, a loop or a switch, with the registers that a scan ahead found it to write."""

    def __init__(self, opener: Instruction) -> None:
        self.opener = opener
        self.edges: i64 = 2
        # In order, each register with a byte below it: its write mask and, from bit 4, the lanes
        # that are written along with another.
        self.written = vec[i64](capacity=8)

    def note(self, register: i64, masks: i64) -> None:
        written = self.written
        low: i64 = 0
        high: i64 = len(written)
        while low < high:
            middle = (low + high) >> 1
            if written[middle] >> 8 < register:
                low = middle + 1
            else:
                high = middle
        if low < len(written) and written[low] >> 8 == register:
            written[low] |= masks
        elif masks:
            written = self.written = append(written, 0)
            for at in range(len(written) - 1, low, -1):
                written[at] = written[at - 1]
            written[low] = register << 8 | masks


@mypyc_attr(acyclic=True)
class _Regions:
    def __init__(self, builder: Lifter, code: list[Instruction]) -> None:
        self._builder = builder
        self._code = code
        self._found: list[_Region] = []  # in reverse order, so that the next to open is last
        self._phi_sources: i64 = 0

    def take(self, position: i64) -> _Region:
        """The region that opens at that position. Every region must be taken, in order."""
        if not self._found:
            self._scan(position)
            self._found.reverse()
            self._builder.origin = self._code[position].offset
        return self._found.pop()

    def _scan(self, start: i64) -> None:
        open_regions: list[_Region] = []
        breakable: list[_Region] = []
        loops: list[_Region] = []
        for position in range(start, len(self._code)):
            instruction = self._code[position]
            self._builder.origin, opcode = instruction.offset, instruction.opcode
            if opcode.family != opcodes.FLOW:
                self._note_writes(open_regions[-1], instruction)
            elif opcode.opens:
                region = _Region(instruction)
                self._found.append(region)
                open_regions.append(region)
                if opcode is not opcodes.IF:
                    breakable.append(region)
                if opcode is opcodes.LOOP:
                    loops.append(region)
            elif opcode.closes:
                region = open_regions.pop()
                if opcode is not opcodes.END_IF:
                    breakable.pop()
                if opcode is opcodes.END_LOOP:
                    loops.pop()
                self._close(region, open_regions[-1] if open_regions else None)
                if not open_regions:
                    return
            elif opcode.is_break and breakable:
                breakable[-1].edges += 1
            elif opcode.is_continue and loops:
                loops[-1].edges += 1

    def _close(self, region: _Region, outer: _Region | None) -> None:
        for write in region.written:
            self._phi_sources += width_of(select_components(write & 15)) * region.edges
            if outer is not None:
                outer.note(write >> 8, write & 255)
        if self._phi_sources > PHI_SOURCES:
            what = "values that meet where control flow joins"
            raise limits.exceeded(what, PHI_SOURCES, region.opener.offset)

    def _note_writes(self, region: _Region, instruction: Instruction) -> None:
        for at in range(instruction.opcode.results):
            operand = instruction.operand(at)
            if operand.kind in (dxbc.NULL, dxbc.INDEXABLE_TEMP, dxbc.UAV, dxbc.GROUP_SHARED):
                continue
            mask = operand.mask
            masks = mask | mask << 4 if mask & (mask - 1) else mask
            if operand.relative is None:
                region.note(register_of(self._builder, operand), masks)
            else:
                for register in indexed_registers(self._builder, operand):
                    region.note(register, masks)


def _link(source: Block, target: Block) -> None:
    target.predecessors = append(target.predecessors, source.index)


def _feed(source: Block, target: Block) -> None:
    source.target = target.index
    source.edge = len(target.predecessors)
    _link(source, target)


@mypyc_attr(acyclic=True)
class _Construct:
    """An if, a loop or a switch that the lifter has entered and not yet left."""

    def __init__(self, builder: Lifter, region: _Region) -> None:
        self._builder = builder
        self._origin = region.opener.offset
        self.kind = region.opener.opcode
        self.opener = builder.block
        self._header = builder.block  # of a loop
        self.has_alternative = False  # an else, or a default
        self.selectors: set[int] | None = None
        # The places in the register file that the construct writes, and each one's phi family.
        self._places = vec[i64](capacity=4 * len(region.written))
        self._families = vec[i64](capacity=4 * len(region.written))
        self.exits: list[Block] = []
        # The lane in each place: on the way in, and then at each exit.
        self._states = vec[Lane](capacity=12 * len(region.written))
        for write in region.written:
            self._add_places(write >> 8, write & 255)
        self._save_state()

    def _add_places(self, register: i64, masks: i64) -> None:
        for component in range(4):
            if masks >> component & 1:
                self._places = append(self._places, 4 * register + component)
                is_vector = masks >> 4 + component & 1
                self._families = append(self._families, register if is_vector else NO_FAMILY)

    def _save_state(self) -> None:
        registers = self._builder.registers
        for place in self._places:
            self._states = append(self._states, registers[place])

    def restore_entry_state(self) -> None:
        registers = self._builder.registers
        for at in range(len(self._places)):
            registers[self._places[at]] = self._states[at]

    def _phi(self, block: Block, at: i64, sources: Sources) -> Phi:
        phi = self._builder.ir.add_phi(sources, self._families[at])
        phi.block, phi.origin = block.index, self._origin
        if not block.phis:
            block.phis = []
        block.phis.append(phi)
        self._builder.registers[self._places[at]] = lane_of(phi)
        return phi

    def enter_loop(self, header: Block) -> None:
        self._header = header
        _feed(self.opener, header)
        for at in range(len(self._places)):
            self._phi(header, at, vec[Lanes]([self._states[at]], capacity=2))

    def repeat(self) -> None:
        """Adds an edge from the current block to the loop's header."""
        _feed(self._builder.block, self._header)
        for at, phi in enumerate(self._header.phis):
            phi.sources = append(phi.sources, self._builder.registers[self._places[at]])

    def leave(self) -> None:
        """Adds an edge from the current block to what follows the construct."""
        self.exits.append(self._builder.block)
        self._save_state()

    def bypass(self) -> None:
        self.exits.append(self.opener)
        for at in range(len(self._places)):
            self._states = append(self._states, self._states[at])

    def join(self, block: Block) -> None:
        self.opener.join = block.index
        for source in self.exits:
            _feed(source, block)
        if not self.exits:
            self.restore_entry_state()
            return
        ir, states, count = self._builder.ir, self._states, len(self._places)
        exits: i64 = len(self.exits)
        for at in range(count):
            first = states[count + at]
            if self._exits_agree(at) and self._is_visible_after(ir.value(first)):
                self._builder.registers[self._places[at]] = first
            else:
                lanes = vec[Lanes]([first] * exits)
                for edge in range(1, exits):
                    lanes[edge] = states[count * edge + count + at]
                self._phi(block, at, lanes).is_mask = ir.is_mask(first) and all(
                    ir.is_mask(lane) for lane in lanes
                )

    def _exits_agree(self, at: i64) -> bool:
        states, count = self._states, len(self._places)
        for edge in range(1, len(self.exits)):
            if states[count * edge + count + at] != states[count + at]:
                return False
        return True

    def _is_visible_after(self, value: Value) -> bool:
        """Whether a value is in scope after the construct. A loop's own phis outlive it."""
        return value.block <= self.opener.index or (
            value.block == self._header.index and value.op is ops.PHI
        )


@mypyc_attr(acyclic=True)
class Flow:
    def __init__(self, builder: Lifter, code: list[Instruction]) -> None:
        self._builder = builder
        self._code = code
        self._regions = _Regions(builder, code)
        self._open: list[_Construct] = []
        self._skipped_depth: i64 = 0  # constructs opened in unreachable code
        self._labels: Labels | None = None  # of the last case
        self._has_ended = False
        self.is_reachable = True

    def lift(self, instruction: Instruction, position: i64) -> None:
        opcode = instruction.opcode
        if opcode.opens:
            region = self._regions.take(position)
            if self.is_reachable:
                self._begin(region)
            else:
                self._skipped_depth += 1
        elif self._skipped_depth:
            self._skipped_depth -= opcode.closes
        elif opcode.closes:
            self._end(self._open[-1])
        elif opcode is opcodes.ELSE:
            self._otherwise(self._open[-1])
        elif opcode.is_case:
            self._label(self._open[-1], instruction, position)
        elif not self.is_reachable:
            return
        elif opcode is opcodes.RETURN:
            self._return()
        elif opcode.is_break or opcode.is_continue:
            self._jump(instruction)
        elif opcode.name == "discard":
            self._builder.require_pixel_stage()
            self._builder.append(ops.DISCARD, sources_of(self._test(instruction)), 0)
        else:  # retc
            self._begin(_Region(instruction))
            self._return()
            self._end(self._open[-1])

    def finish(self) -> None:
        """The last block always returns, even if nothing reaches it."""
        if not self._has_ended:
            self._return()

    def _test(self, instruction: Instruction) -> Lane:
        lane = read(self._builder, instruction.first, 1, U32)
        lane = simplify.as_test(self._builder, lane)
        if instruction.tests_nonzero():
            return lane
        return simplify.compute(self._builder, ops.IS_ZERO, lane)

    def _next_block(self, op: Operation, source: Lane, is_reachable: bool) -> Value:
        builder = self._builder
        terminator = builder.append(op, sources_of(source), 0)
        builder.block = Block(builder.block.index + 1, len(self._open))
        builder.entry.blocks.append(builder.block)
        self.is_reachable = is_reachable
        return terminator

    def _begin(self, region: _Region) -> None:
        builder = self._builder
        instruction = region.opener
        construct = _Construct(builder, region)
        self._open.append(construct)
        if construct.kind is opcodes.LOOP:
            self._next_block(ops.LOOP, NO_LANES, True)
            construct.enter_loop(builder.block)
        elif construct.kind is opcodes.SWITCH:
            construct.selectors = set()
            self._next_block(ops.SWITCH, read(builder, instruction.first, 1, U32), False)
        else:
            self._next_block(ops.IF, self._test(instruction), True)
            _link(construct.opener, builder.block)

    def _otherwise(self, construct: _Construct) -> None:
        if construct.has_alternative:
            raise self._builder.malformed("unbalanced-flow", "this `if` already has an `else`")
        construct.has_alternative = True
        if self.is_reachable:
            construct.leave()
        self._branch(construct, ops.ELSE)

    def _branch(self, construct: _Construct, op: Operation) -> Value:
        terminator = self._next_block(op, NO_LANES, True)
        _link(construct.opener, self._builder.block)
        construct.restore_entry_state()
        return terminator

    def _label(self, construct: _Construct, instruction: Instruction, position: i64) -> None:
        if not self._code[position - 1].opcode.is_case:
            self._labels = Labels()
            self._branch(construct, ops.CASE).detail = self._labels
        labels, selectors = self._labels, construct.selectors
        assert labels is not None and selectors is not None
        if instruction.count:
            selector = bits_of(read(self._builder, instruction.first, 1, U32))
            is_repeated = selector in selectors
            selectors.add(selector)
            labels.selectors.append(selector)
        else:
            is_repeated = construct.has_alternative
            construct.has_alternative = labels.is_default = True
        if is_repeated:
            raise self._builder.malformed("unbalanced-flow", "this switch already has that label")

    def _end(self, construct: _Construct) -> None:
        is_loop, is_switch = construct.kind is opcodes.LOOP, construct.kind is opcodes.SWITCH
        if self.is_reachable and is_loop:
            construct.repeat()
        elif self.is_reachable:
            construct.leave()
        if not is_loop and not construct.has_alternative:
            construct.bypass()
        self._open.pop()
        op = ops.END_LOOP if is_loop else ops.END_SWITCH if is_switch else ops.END_IF
        self._next_block(op, NO_LANES, len(construct.exits) > 0)
        construct.join(self._builder.block)

    def _jump(self, instruction: Instruction) -> None:
        builder = self._builder
        is_break = instruction.opcode.is_break
        for construct in reversed(self._open):
            if construct.kind is opcodes.LOOP or (is_break and construct.kind is opcodes.SWITCH):
                break
        test = self._test(instruction) if instruction.count else NO_LANES
        source = builder.block
        if is_break:
            construct.leave()
        else:
            construct.repeat()
        self._next_block(ops.BREAK if is_break else ops.CONTINUE, test, test != NO_LANES)
        if test:
            _link(source, builder.block)

    def _return(self) -> None:
        builder = self._builder
        if self.is_reachable:
            store_outputs(builder)
        if self._open:
            self._next_block(ops.RETURN, NO_LANES, False)
        else:
            builder.append(ops.RETURN, NO_SOURCES, 0)
            self._has_ended = True
            self.is_reachable = False
