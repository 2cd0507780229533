"""Chooses the values to write inside their only user. A read never moves past a write.

It needs the code out of SSA, so that every use is counted, and only sets `is_inlined`.

    let a = x * y; let b = a + z;
    ->  let b = x * y + z;
"""

from __future__ import annotations

from typing import Final

from mypy_extensions import i32

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import Lanes, width_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, NO_READ, Arena, Block, Value

_MOST_OPERATIONS: Final = 16  # in one expression: far below any compiler's limit


def inline_single_uses(entry: EntryPoint) -> None:
    ir, blocks = entry.ir, entry.blocks
    for block in blocks:
        writes: i32 = 0
        for user in block.values:
            _inline_sources(ir, user, block, writes)
            if user.op.effect == ops.WRITES and user.op.form != ops.TERMINATOR:
                writes += 1
        if block.join != NO_BLOCK:
            for phi in blocks[block.join].phis:
                _inline_assigned(ir, phi.initial, block, writes)
            if block.values[-1].op is ops.LOOP:
                for phi in blocks[block.target].phis:
                    _inline_assigned(ir, phi.initial, block, writes)
        elif block.target != NO_BLOCK:
            for phi in blocks[block.target].phis:
                _inline_assigned(ir, phi.sources[block.edge], block, writes)


def _inline_sources(ir: Arena, user: Value, block: Block, writes: i32) -> None:
    if user.op is ops.LOOP:  # its step is read after every round
        return
    is_return = user.op is ops.RETURN
    if is_return:  # each source is a statement of its own, so all may be longer
        user.size = -_MOST_OPERATIONS * i32(len(user.sources))
    if user.op.effect == ops.READS:
        user.read_after = writes
    for source in user.sources:
        lanes = source
        while lanes:
            value, lanes = ir.take_run(lanes)
            if value.block != block.index:
                continue
            if _can_move(value, writes) and user.size + value.size <= _MOST_OPERATIONS:
                value.is_inlined = True
                value.is_assigned = (is_return or user.op is ops.COPY) and value.width == width_of(
                    source
                )
                user.size += value.size
                if value.read_after != NO_READ:
                    user.read_after = writes


def _inline_assigned(ir: Arena, lanes: Lanes, block: Block, writes: i32) -> None:
    width = width_of(lanes)
    while lanes:
        value, lanes = ir.take_run(lanes)
        if value.block == block.index and _can_move(value, writes):
            value.is_inlined = True
            value.is_assigned = value.width == width


def _can_move(value: Value, writes: i32) -> bool:
    """Whether a value can be written inside a user in its own block."""
    return (
        value.uses == 1
        and not value.is_inlined
        and value.op.effect <= ops.READS
        and value.op is not ops.PHI
        and value.read_after in (NO_READ, writes)
    )
