"""Lets a phi take over the variable that it starts as, where nothing reads the old value again.

A sum that nested loops add to is then one variable, and not one for each level. It needs the code
out of SSA, and leaves `reuses_variable` and `continues` set only where they are safe.

    var a = 0.0; loop { var b = a; loop { b += x; } a = b; }
    ->  var a = 0.0; loop { loop { a += x; } }
"""

from librt.vecs import vec

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import Lanes
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Arena, Block, Phi, Value


def coalesce(entry: EntryPoint) -> None:
    """Walks backwards, so a variable that has been marked as read is one that is still needed."""
    ir, blocks = entry.ir, entry.blocks
    headers: dict[int, Block] = {}  # each loop's header, by the block after the loop
    if not _find_candidates(ir, blocks, headers):
        return
    is_read = vec[bool]([False] * len(ir.values))  # whether it is read later in the program
    read_after: dict[int, list[Phi]] = {}  # a loop's variables, by the block after it
    for block in reversed(blocks):
        # The code after a loop reads what its variables hold at a break, and no earlier value.
        for phi in read_after.pop(block.target, []):
            is_read[phi.number] = True
        _mark_reads(ir, blocks, block, is_read)
        if block.phis:
            _decide(ir, block.phis, is_read)
        if block.index in headers:
            read_after[block.index] = [m for m in headers[block.index].phis if is_read[m.number]]
            for phi in read_after[block.index]:
                is_read[phi.number] = False


def _find_candidates(ir: Arena, blocks: list[Block], headers: dict[int, Block]) -> bool:
    is_any = False
    loops: list[int] = [0]
    for block in blocks:
        if block.index in headers:
            loops.pop()
        if block.join == NO_BLOCK:
            continue
        is_any = _propose(ir, blocks[block.join], loops[-1]) or is_any
        if block.values[-1].op is ops.LOOP:
            is_any = _propose(ir, blocks[block.target], loops[-1]) or is_any
            headers[block.join] = blocks[block.target]
            loops.append(block.target)
    return is_any


def _propose(ir: Arena, block: Block, loop_start: int) -> bool:
    """Marks the phis that might reuse a variable, and returns whether the block has any.

    A variable from before the enclosing loop is never reused, as its next iteration needs it.
    """
    is_any = False
    for phi in block.phis:
        is_any = is_any or phi.continues is not None
        if phi.initial:
            old = ir.value(phi.initial)
            is_local = old.op is ops.PHI and old.block >= loop_start
            if is_local and old.type == phi.type and phi.initial == old.lanes:
                phi.reuses_variable = is_any = True
    return is_any


def _decide(ir: Arena, phis: list[Phi], is_read: vec[bool]) -> None:
    taken: set[Value] = set()
    for phi in phis:
        if phi.reuses_variable:
            old = ir.value(phi.initial)
            phi.reuses_variable = not is_read[old.number] and old not in taken
            taken.add(old)
        elif phi.continues is not None:
            old = phi.continues
            if is_read[old.number] or old in taken:
                phi.continues = None
            taken.add(old)


def _mark_reads(ir: Arena, blocks: list[Block], block: Block, is_read: vec[bool]) -> None:
    for value in block.values:
        for lanes in value.sources:
            _mark(ir, lanes, is_read)
    if block.join != NO_BLOCK:
        for phi in blocks[block.join].phis:
            _mark(ir, phi.initial, is_read)
    if block.target != NO_BLOCK:
        for phi in blocks[block.target].phis:
            # An edge that assigns nothing counts on what the variable already holds.
            if phi.sources[block.edge]:
                _mark(ir, phi.sources[block.edge], is_read)
            elif block.target <= block.index:
                is_read[phi.number] = True
            else:
                _mark(ir, phi.initial, is_read)


def _mark(ir: Arena, lanes: Lanes, is_read: vec[bool]) -> None:
    while lanes:
        value, lanes = ir.take_run(lanes)
        is_read[value.number] = True
