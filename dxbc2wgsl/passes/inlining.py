"""Chooses the values to write inside their only user. A read never moves past a write."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, NO_SOURCES, Block, Value

_MOST_OPERATIONS: Final = 16  # in one expression: far below any compiler's limit
_NO_READ: Final = -1


def inline_single_uses(entry: EntryPoint) -> None:
    inliner = _Inliner(entry)
    for block in entry.blocks:
        inliner.visit(block)


class _Inliner:
    def __init__(self, entry: EntryPoint) -> None:
        self._blocks = entry.blocks
        # For each value's expression: its operations, and the block's writes before its read.
        self._sizes = [1] * entry.module.value_count
        self._read_after = [_NO_READ] * entry.module.value_count

    def visit(self, block: Block) -> None:
        writes = 0
        for user in block.values:
            # Each source of a `return` is a statement of its own, so together they may be longer.
            size = -_MOST_OPERATIONS * len(user.sources) if user.op is ops.RETURN else 1
            read_after = writes if user.op.effect == ops.READS else _NO_READ
            # A loop's step is read after every round.
            for lanes in NO_SOURCES if user.op is ops.LOOP else user.sources:
                for lane in lanes:
                    value = lane.value
                    if self._can_move(value, block, writes) and (
                        size + self._sizes[value.number] <= _MOST_OPERATIONS
                    ):
                        value.is_inlined = True
                        value.is_assigned = user.op is ops.RETURN and value.width == len(lanes)
                        size += self._sizes[value.number]
                        read_after = max(read_after, self._read_after[value.number])
            self._sizes[user.number], self._read_after[user.number] = size, read_after
            if user.op.effect == ops.WRITES and user.op.form != ops.TERMINATOR:
                writes += 1

        if block.join != NO_BLOCK:
            assigned = [phi.initial for phi in self._blocks[block.join].phis]
            if block.values[-1].op is ops.LOOP:
                assigned += [phi.initial for phi in self._blocks[block.target].phis]
        elif block.target != NO_BLOCK:
            assigned = [phi.sources[block.edge] for phi in self._blocks[block.target].phis]
        else:
            return
        for lanes in assigned:
            for lane in lanes:
                if self._can_move(lane.value, block, writes):
                    lane.value.is_inlined = True
                    lane.value.is_assigned = lane.value.width == len(lanes)

    def _can_move(self, value: Value, block: Block, writes: int) -> bool:
        return (
            value.uses == 1
            and value.block == block.index
            and not value.is_inlined
            and value.op.effect <= ops.READS
            and value.op is not ops.PHI
            and self._read_after[value.number] in (_NO_READ, writes)
        )
