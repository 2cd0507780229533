"""Keeps WGSL from evaluating arithmetic on constants.

WGSL evaluates it when the module is created, and rejects an overflow or a NaN that Direct3D would
simply compute. With one operand held in a variable, the arithmetic is left for the GPU. This pass
runs after every pass that may leave such arithmetic.

    fdiv 1.0, 0.0
    ->  a = opaque 1.0; fdiv a, 0.0
"""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.lanes import is_constant, sources_of, width_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Value, lanes_of

_SUMS_OF_PRODUCTS: Final = {ops.FMAD, ops.FMSUB, ops.DEDUCT, ops.IMAD, ops.IMSUB}


def make_constants_opaque(entry: EntryPoint) -> None:
    for block in entry.blocks:
        if any(_is_evaluated_early(value) for value in block.values):
            builder = Builder(entry)
            builder.block = block
            values, block.values = block.values, []
            for value in values:
                if _is_evaluated_early(value):
                    builder.origin, first = value.origin, value.sources[0]
                    value.sources[0] = lanes_of(
                        builder.append(ops.OPAQUE, sources_of(first), width_of(first))
                    )
                block.values.append(value)


def _is_evaluated_early(value: Value) -> bool:
    op, sources = value.op, value.sources
    if op.form != ops.ARITHMETIC or not is_constant(sources[0]) or op.is_emulated:
        return False
    # These always have a later source that is not a constant.
    if op in (ops.SELECT, ops.EXTRACT, ops.IEXTRACT, ops.INSERT):
        return False
    if op in _SUMS_OF_PRODUCTS:  # `a * b + c` evaluates its product
        return is_constant(sources[1])
    return all(is_constant(lanes) for lanes in sources)
