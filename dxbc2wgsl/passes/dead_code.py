"""Removes the values that no effect depends on, and counts the uses of the rest.

It needs nothing. It leaves `uses` right for every live value but a phi, and `entry.accesses` and
`entry.products` listing what is live. The pipeline reruns it when a pass has made those stale.

    a = fmul x, y; b = fadd x, y; return b
    ->  b = fadd x, y (1 use); return b
"""

from mypy_extensions import i32, i64

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Arena, Block, Value


def eliminate_dead_code(entry: EntryPoint) -> None:
    """Walks backwards, so a value's users are seen before it is.

    The exception is a loop's phi, which uses values further down. Those go on a worklist.
    """
    ir, blocks = entry.ir, entry.blocks
    entry.dead_code_rounds += 1
    round, count = entry.dead_code_rounds, len(blocks)
    pending: list[Value] = []
    for block in reversed(blocks):
        for value in reversed(block.values):
            if value.live_in != round:
                if value.op.effect != ops.WRITES:
                    continue
                value.live_in = round
                value.uses = 0
            _mark_sources(ir, value, round, count, pending)
        for phi in block.phis:
            if phi.live_in == round:
                _mark_sources(ir, phi, round, block.index, pending)
        while pending:
            _mark_sources(ir, pending.pop(), round, block.index, pending)
    entry.accesses.clear()
    entry.products.clear()
    for block in blocks:
        _sweep(entry, block, round)
    entry.has_stale_uses = False


def _mark_sources(
    ir: Arena, user: Value, round: i32, first_walked: i64, pending: list[Value]
) -> None:
    # A phi's uses are counted when leaving SSA, where phis are grouped into vectors.
    is_counted = user.op is not ops.PHI
    for lanes in user.sources:
        while lanes:
            value, lanes = ir.take_run(lanes)
            if value.live_in != round:
                value.live_in = round
                value.uses = 0
                if value.block >= first_walked:
                    pending.append(value)
            value.uses += is_counted


def _sweep(entry: EntryPoint, block: Block, round: i32) -> None:
    values = block.values
    kept: i64 = 0
    has_gap = False
    for value in values:
        if value.live_in != round:
            has_gap = True
            continue
        if has_gap:
            values[kept] = value
        kept += 1
        op = value.op
        if op.form == ops.MEMORY or op.form == ops.TEXTURE:
            entry.accesses.append(value)
            if value.detail is not None and value.detail.resource is not None:
                value.detail.resource.is_used = True
        elif op is ops.MATRIX_TIMES or op is ops.TIMES_MATRIX:
            entry.products.append(value)
    if has_gap:
        block.values = values[:kept]
    if block.phis:
        block.phis = [phi for phi in block.phis if phi.live_in == round]
