"""Removes the values that no effect depends on, and counts the uses of the rest."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.nodes import NO_BLOCK, Block, Value


def prune(function: Function) -> None:
    """Goes backwards and in order, which suits the cache. Only a loop leads to what was passed."""
    blocks = function.blocks
    pending: list[Value] = []
    for block in reversed(blocks):
        for value in reversed(block.values):
            if value.is_live or value.op.effect == ops.WRITES:
                value.is_live = True
                _mark_sources(value, len(blocks), pending)
        for merge in block.merges:
            if merge.is_live:
                pending.append(merge)
        while pending:
            _mark_sources(pending.pop(), block.index, pending)
    for block in blocks:
        _sweep(function, block)


def _mark_sources(user: Value, first_passed: int, pending: list[Value]) -> None:
    # What a merge uses is counted once merges have been grouped.
    weight = 0 if user.op is ops.MERGE else 1
    for lanes in user.sources:
        previous = None
        for lane in lanes:
            value = lane.value
            if value is not previous and value.block != NO_BLOCK:
                value.uses += weight
                if not value.is_live:
                    value.is_live = True
                    if value.block >= first_passed:
                        pending.append(value)
            previous = value


def _sweep(function: Function, block: Block) -> None:
    is_whole = True
    for value in block.values:
        if not value.is_live:
            is_whole = False
        elif value.op.form == ops.MEMORY or value.op.form == ops.TEXTURE:
            function.accesses.append(value)
            if value.detail is not None and value.detail.resource is not None:
                value.detail.resource.is_used = True
    if not is_whole:
        block.values = [value for value in block.values if value.is_live]
    if block.merges:
        block.merge_lanes = [lane for lane in block.merge_lanes if lane.value.is_live]
        block.merges = [merge for merge in block.merges if merge.is_live]
