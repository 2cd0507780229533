"""Adds values to an entry point, and replaces those that it has."""

from collections.abc import Callable

from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import U32
from dxbc2wgsl.diagnostics import Setting
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import Lane, Lanes, Sources, constant
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Block, Detail, Value, lane_of
from dxbc2wgsl.ir.operations import SAMPLE_COUNT, Operation
from dxbc2wgsl.ir.replacements import Replacements
from dxbc2wgsl.ir.types import BOOL


@mypyc_attr(acyclic=True)
class Builder:
    def __init__(self, entry: EntryPoint) -> None:
        self.entry = entry
        self.module = entry.module
        self.ir = entry.ir
        self.exact: bool = entry.module.is_exact
        self.block = entry.blocks[0]
        self.origin: i64 = 0

    def sample_count(self, assumed: int) -> Lane:
        """The render target's sample count, or `assumed` if no option or draw gives it."""
        if self.entry.leaves_sample_count():
            return lane_of(self.module.leaf(SAMPLE_COUNT, U32, 1))
        return constant(self.entry.options.sample_count or assumed)

    def make(self, op: Operation, sources: Sources, width: i64) -> Value:
        """A value for the current block, which the caller puts in its place there."""
        value = self.ir.add(op, sources, width)
        value.origin = self.origin
        value.block = self.block.index
        self.entry.operations.add(op)
        return value

    def append(self, op: Operation, sources: Sources, width: i64) -> Value:
        value = self.make(op, sources, width)
        self.block.values.append(value)
        return value

    def emit(
        self, op: Operation, sources: Sources, width: i64, detail: Detail | None = None
    ) -> Lanes:
        """Appends a value without simplifying it, unlike `simplify.compute`."""
        value = self.append(op, sources, width)
        if detail is not None:
            value.detail = detail
        value.is_mask = value.type == BOOL
        return value.lanes

    def warn(self, code: str, message: str, assumed: Setting | None = None) -> None:
        self.entry.diagnostics.warn(code, message, self.origin, assumed)


def replace_values(
    entry: EntryPoint, operations: list[Operation], lower: Callable[[Builder, Value], Lanes]
) -> None:
    """Offers each value of these operations to `lower`, with a builder positioned at the value.

    `lower` returns the lanes that replace the value, or none to keep it.
    """
    offered = ops.OperationSet(operations)
    if not entry.operations.meets(offered):
        return
    builder = Builder(entry)
    replaced = Replacements(entry.ir)
    for block in entry.blocks:
        if not _has_any(block, offered):
            replaced.apply_in(block)
            continue
        builder.block = block
        values, block.values = block.values, []
        for value in values:
            replaced.apply_to(value)
            builder.origin = value.origin
            if offered.has(value.op) and (lanes := lower(builder, value)):
                replaced.add(value, lanes)
            else:
                block.values.append(value)
    replaced.apply_to_phis(entry.blocks)


def _has_any(block: Block, operations: ops.OperationSet) -> bool:
    for value in block.values:
        if operations.has(value.op):
            return True
    return False
