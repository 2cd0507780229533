"""Finds the variable that counts each loop, so that the loop can be written as a `for`."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Block, Counter, Lane, Phi, Value
from dxbc2wgsl.passes.dead_code import eliminate_dead_code
from dxbc2wgsl.passes.unpacking import unpack_vectors

_STEPS: Final = {ops.IADD, ops.ISUB, ops.IMUL, ops.ISHL, ops.ISHR, ops.USHR, ops.FADD, ops.FSUB}
_LOGIC: Final = {ops.IS_ZERO, ops.NOT, ops.AND, ops.OR}
_EITHER_ORDER: Final = {ops.IADD, ops.IMUL, ops.FADD}

_Ends = dict[Value, tuple[Counter, int]]  # for each counter, the block after its loop


def find_counters(entry: EntryPoint) -> None:
    """The step becomes the source of the `loop`, and the edges back leave the counter alone."""
    if ops.LOOP not in entry.operations:
        return
    blocks = entry.blocks
    ends: _Ends = {}
    for opener in blocks:
        if opener.values[-1].op is ops.LOOP:
            counter = _take_counter(opener, blocks[opener.target], ends)
            if counter is not None:
                ends[counter.phi] = counter, opener.join
    if ends:
        eliminate_dead_code(entry)
        if any(counter.was_packed for counter, _ in ends.values()):
            unpack_vectors(entry)
        for block in blocks:
            _note_later_reads(block, ends)


def _take_counter(opener: Block, header: Block, counters: _Ends) -> Counter | None:
    leave = header.values[-1]
    if leave.op is not ops.BREAK or not leave.sources or len(header.predecessors) < 2:
        return None
    tested = _compared(leave.sources[0][0], 3)
    for at, phi in enumerate(header.phis):
        if any(lane.value is phi for lane in tested):
            step = _step_of(phi, opener, counters)
            if step is not None:
                loop = opener.values[-1]
                loop.sources = [[step]]
                loop.detail = counter = Counter(phi, phi.sources[1][0].value)
                phi.sources[1:] = [[header.phi_lanes[at]] for _ in phi.sources[1:]]
                phi.family = -1
                return counter
    return None


def _compared(test: Lane, depth: int) -> list[Lane]:
    op = test.value.op
    if not depth or not (op.is_comparison or op in _LOGIC):
        return [test]
    operands = [source[test.component] for source in test.value.sources]
    if op.is_comparison:
        return operands
    return [lane for operand in operands for lane in _compared(operand, depth - 1)]


def _step_of(phi: Phi, opener: Block, counters: _Ends) -> Lane | None:
    """What every way round the loop changes it by, if that is known ahead of the loop."""
    op = phi.sources[1][0].value.op
    step: Lane | None = None
    for lanes in phi.sources[1:]:
        update, at = lanes[0].value, lanes[0].component
        if update.op is not op or op not in _STEPS or update.type != phi.type:
            return None
        old, amount = update.sources[0][at], update.sources[1][at]
        if amount.value is phi and op in _EITHER_ORDER:
            old, amount = amount, old
        if old.value is not phi or (step is not None and amount is not step):
            return None
        step = amount
    if step is None or step.value.block == NO_BLOCK:
        return step
    if step.value.op is ops.PHI:  # which this loop may assign, unless it counts a loop around
        outer = counters.get(step.value)
        return step if outer is not None and outer[1] > opener.index else None
    return step if step.value.block <= opener.index else None


def _note_later_reads(block: Block, ends: _Ends) -> None:
    for value in block.values:
        for lanes in value.sources:
            _note(lanes, block.index, ends)
    for phi in block.phis:
        for edge, lanes in enumerate(phi.sources):
            _note(lanes, block.predecessors[edge], ends)


def _note(lanes: list[Lane], reader: int, ends: _Ends) -> None:
    for lane in lanes:
        if lane.value.op is ops.PHI and lane.value in ends:
            counter, join = ends[lane.value]
            counter.outlives_loop = counter.outlives_loop or reader >= join
