"""Removes the values that no effect depends on, and counts the uses of the rest."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.nodes import NO_BLOCK, Block, Value


def prune(function: Function) -> None:
    pending: list[Value] = []
    for block in function.blocks:
        for value in block.values:
            if value.op.effect == ops.WRITES and not value.is_live:
                value.is_live = True
                _mark_sources(value, pending)
                while pending:  # at once, while its sources are likely to be in the cache
                    _mark_sources(pending.pop(), pending)
    for block in function.blocks:
        _sweep(function, block)


def _mark_sources(user: Value, pending: list[Value]) -> None:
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
