"""Lets a merge take over the variable that it starts as, where nothing reads the old value again.

A sum that nested loops add to is then one variable, and not one for each level.
"""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.nodes import NO_BLOCK, Block, Lane, Merge, is_whole


def coalesce(function: Function) -> None:
    """Walks backwards, so that what has been read so far is what is still to be read."""
    blocks = function.blocks
    headers: dict[int, Block] = {}  # of each loop, by the block after it
    if not _find_candidates(blocks, headers):
        return
    read_after: dict[int, list[Merge]] = {}  # a loop's variables, by the block after it
    for block in reversed(blocks):
        # The code after a loop reads what its variables hold at a break, and no earlier value.
        for merge in read_after.pop(block.target, []):
            merge.is_read = True
        _mark_reads(blocks, block)
        if block.merges:
            _decide(block.merges)
        if block.index in headers:
            read_after[block.index] = [m for m in headers[block.index].merges if m.is_read]
            for merge in read_after[block.index]:
                merge.is_read = False


def _find_candidates(blocks: list[Block], headers: dict[int, Block]) -> bool:
    is_any = False
    loops: list[int] = [0]
    for block in blocks:
        if block.index in headers:
            loops.pop()
        if block.join == NO_BLOCK:
            continue
        is_any = _propose(blocks[block.join], loops[-1]) or is_any
        if block.values[-1].op is ops.LOOP:
            is_any = _propose(blocks[block.target], loops[-1]) or is_any
            headers[block.join] = blocks[block.target]
            loops.append(block.target)
    return is_any


def _propose(block: Block, loop_start: int) -> bool:
    """A variable from before the enclosing loop is needed again in its next round."""
    is_any = False
    for merge in block.merges:
        if merge.initial:
            old = merge.initial[0].value
            is_local = old.op is ops.MERGE and old.block >= loop_start
            if is_local and old.type == merge.type and is_whole(merge.initial, old):
                merge.takes_over = is_any = True
    return is_any


def _decide(merges: list[Merge]) -> None:
    taken: set[Merge] = set()
    for merge in merges:
        if merge.takes_over:
            old = merge.initial[0].value
            assert isinstance(old, Merge)
            merge.takes_over = not old.is_read and old not in taken
            taken.add(old)


def _mark_reads(blocks: list[Block], block: Block) -> None:
    for value in block.values:
        for lanes in value.sources:
            _mark(lanes)
    if block.join != NO_BLOCK:
        for merge in blocks[block.join].merges:
            _mark(merge.initial)
    if block.target != NO_BLOCK:
        for merge in blocks[block.target].merges:
            # An edge that assigns nothing counts on what the variable already holds.
            if merge.sources[block.edge]:
                _mark(merge.sources[block.edge])
            elif block.target <= block.index:
                merge.is_read = True
            else:
                _mark(merge.initial)


def _mark(lanes: list[Lane]) -> None:
    for lane in lanes:
        value = lane.value
        if isinstance(value, Merge):
            value.is_read = True
