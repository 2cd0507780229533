"""Keeps WGSL from evaluating arithmetic on constants.

WGSL evaluates it when the module is created, and rejects an overflow or a NaN that Direct3D would
simply compute. With one operand held in a variable, the arithmetic is left for the GPU. This pass
runs after every pass that may leave such arithmetic.

    fdiv 1.0, 0.0
    ->  a = opaque 1.0; fdiv a, 0.0
"""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.lanes import is_constant, sources_of, width_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Block, Value


def make_constants_opaque(entry: EntryPoint) -> None:
    for block in entry.blocks:
        for value in block.values:
            if _is_evaluated_early(value):
                _hide_constants(Builder(entry), block)
                break


def _hide_constants(builder: Builder, block: Block) -> None:
    builder.block = block
    values, block.values = block.values, []
    for value in values:
        if _is_evaluated_early(value):
            builder.origin, first = value.origin, value.sources[0]
            opaque = builder.append(ops.OPAQUE, sources_of(first), width_of(first))
            value.sources[0] = opaque.lanes
        block.values.append(value)


def _is_evaluated_early(value: Value) -> bool:
    op, sources = value.op, value.sources
    if op.form != ops.ARITHMETIC or not is_constant(sources[0]) or op.is_emulated:
        return False
    # These always have a later source that is not a constant.
    if op in (ops.SELECT, ops.EXTRACT, ops.IEXTRACT, ops.INSERT):
        return False
    if op.is_fused or op is ops.IMAD or op is ops.IMSUB:
        return is_constant(sources[1])  # `a * b + c` evaluates its product
    return all(is_constant(lanes) for lanes in sources)
