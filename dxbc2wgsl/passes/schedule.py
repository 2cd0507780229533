"""Leaves SSA: groups merges into variables, and chooses the values to write inside their user."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.nodes import NO_BLOCK, NO_LANES, Block, Lane, Merge, is_whole

# Operations in one expression: far below any compiler's limit.
_HEAVIEST: Final = 8


def schedule(function: Function) -> None:
    blocks = function.blocks
    for opener in blocks:
        if opener.join != NO_BLOCK:
            if opener.values[-1].op is ops.LOOP:
                _make_variables(opener, blocks[opener.target])
            _make_variables(opener, blocks[opener.join])
    for block in blocks:
        _choose_inlined(blocks, block)


def _make_variables(opener: Block, block: Block) -> None:
    if len(block.merges) > 1:
        _group_siblings(block)
    if block.index == opener.join:
        _start_result_variables(opener, block)
    else:
        _start_loop_variables(block)
    for merge in block.merges:
        _count_uses(merge.initial)
        for lanes in merge.sources:
            _count_uses(lanes)


def _group_siblings(block: Block) -> None:
    """Tint judges a whole variable uniform or not, so lanes that differ in that stay apart."""
    groups: list[Merge] = []
    for at, merge in enumerate(block.merges):
        if groups and _are_siblings(groups[-1], merge):
            group = groups[-1]
            lane = block.merge_lanes[at]
            lane.value, lane.component = group, group.width
            group.width += 1
            for edge, lanes in enumerate(merge.sources):
                group.sources[edge].append(lanes[0])
        else:
            groups.append(merge)
    block.merges = groups
    block.merge_lanes = NO_LANES


def _are_siblings(first: Merge, second: Merge) -> bool:
    return (
        first.family == second.family >= 0
        and first.type == second.type
        and first.varies == second.varies
    )


def _start_loop_variables(header: Block) -> None:
    for merge in header.merges:
        merge.initial = merge.sources[0]
        for edge, lanes in enumerate(merge.sources):
            if edge == 0 or is_whole(lanes, merge):
                merge.sources[edge] = NO_LANES


def _start_result_variables(opener: Block, join: Block) -> None:
    """A variable that starts as some edge's source needs no assignment on that edge."""
    for merge in join.merges:
        if opener.target == join.index:
            merge.initial = merge.sources[opener.edge]
        else:
            for lanes in merge.sources:
                if _is_ready(lanes, opener):
                    merge.initial = lanes
                    break
        for edge, lanes in enumerate(merge.sources):
            if lanes == merge.initial:
                merge.sources[edge] = NO_LANES


def _is_ready(lanes: list[Lane], opener: Block) -> bool:
    return all(lane.value.block <= opener.index for lane in lanes)


def _count_uses(lanes: list[Lane]) -> None:
    previous = None
    for lane in lanes:
        if lane.value is not previous:
            lane.value.uses += 1
        previous = lane.value


def _choose_inlined(blocks: list[Block], block: Block) -> None:
    writes = 0
    for user in block.values:
        if user.op is ops.RETURN:  # each of its sources is a statement of its own
            user.weight = -_HEAVIEST * len(user.sources)
        if user.op.effect == ops.READS:
            user.epoch = writes
        for lanes in user.sources:
            for lane in lanes:
                value = lane.value
                if _can_inline(lane, block, writes) and user.weight + value.weight <= _HEAVIEST:
                    value.is_inlined = True
                    value.is_assigned = user.op is ops.RETURN and value.width == len(lanes)
                    user.weight += value.weight
                    user.epoch = max(user.epoch, value.epoch)
        if user.op.effect == ops.WRITES and user.op.form != ops.TERMINATOR:
            writes += 1

    assigned: list[list[Lane]] = []
    if block.join != NO_BLOCK:
        assigned = [merge.initial for merge in blocks[block.join].merges]
        if block.values[-1].op is ops.LOOP:
            assigned += [merge.initial for merge in blocks[block.target].merges]
    elif block.target != NO_BLOCK:
        assigned = [merge.sources[block.edge] for merge in blocks[block.target].merges]
    for lanes in assigned:
        for lane in lanes:
            if _can_inline(lane, block, writes):
                lane.value.is_inlined = True
                lane.value.is_assigned = lane.value.width == len(lanes)


def _can_inline(lane: Lane, block: Block, writes: int) -> bool:
    value = lane.value
    return (
        value.uses == 1
        and value.block == block.index
        and not value.is_inlined
        and value.op.effect <= ops.READS
        and value.op is not ops.MERGE
        and (value.epoch < 0 or value.epoch == writes)
    )
