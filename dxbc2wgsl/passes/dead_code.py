"""Removes the values that no effect depends on, and counts the uses of the rest."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, NO_SOURCES, Block, Value


def eliminate_dead_code(entry: EntryPoint) -> None:
    """Walks backwards, so a value's users are seen before it is.

    The exception is a loop's phi, which uses values further down. Those go on a worklist.
    """
    blocks = entry.blocks
    live = [False] * entry.module.value_count
    pending: list[Value] = []
    for block in reversed(blocks):
        for value in reversed(block.values):
            if value.op.effect == ops.WRITES and not live[value.number]:
                live[value.number], value.uses = True, 0
            if live[value.number]:
                _mark_sources(value, live, len(blocks), pending)
        for phi in block.phis:
            if live[phi.number]:
                pending.append(phi)
        while pending:
            _mark_sources(pending.pop(), live, block.index, pending)
    entry.accesses = []
    for block in blocks:
        _sweep(entry, block, live)


def _mark_sources(user: Value, live: list[bool], first_walked: int, pending: list[Value]) -> None:
    # A phi's uses are counted when leaving SSA, where phis are grouped into vectors.
    weight = 0 if user.op is ops.PHI else 1
    for lanes in user.sources:
        previous = None
        for lane in lanes:
            value = lane.value
            if value is not previous and value.block != NO_BLOCK:
                if not live[value.number]:
                    live[value.number], value.uses = True, 0
                    if value.block >= first_walked:
                        pending.append(value)
                value.uses += weight
            previous = value


def _sweep(entry: EntryPoint, block: Block, live: list[bool]) -> None:
    has_dead = False
    for value in block.values:
        if not live[value.number]:
            has_dead = True
        elif value.op.form == ops.MEMORY or value.op.form == ops.TEXTURE:
            entry.accesses.append(value)
            if value.detail is not None and value.detail.resource is not None:
                value.detail.resource.is_used = True
    if has_dead:
        block.values = [value for value in block.values if live[value.number]]
    if block.phis:
        for phi in block.phis:
            if not live[phi.number]:
                phi.sources = NO_SOURCES  # or only the cycle collector could free a loop's
        block.phi_lanes = [lane for lane in block.phi_lanes if live[lane.value.number]]
        block.phis = [phi for phi in block.phis if live[phi.number]]
