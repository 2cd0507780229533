"""Builds arithmetic so that WGSL never evaluates a constant expression, which it might reject."""

from typing import Final

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Lane, is_constant, is_mask, is_splat
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.lift.builder import Builder

ONES: Final = 0xFFFFFFFF
SIGN: Final = 0x80000000
_EXACT_SATURATE: Final = Operation("exact_saturate", F32, [F32], "$exact_saturate({0})")


def compute(builder: Builder, op: Operation, sources: list[list[Lane]]) -> list[Lane]:
    """An operation that works component by component, on sources of one width."""
    width = len(sources[0])
    if width > 1 and _are_splats(sources):
        return compute(builder, op, [source[:1] for source in sources]) * width
    # Two are enough: `a * b + c` evaluates its product.
    if is_constant(sources[0]) and (len(sources) == 1 or is_constant(sources[1])):
        folded = [_fold(op, sources[0][at].bits, sources[-1][at].bits) for at in range(width)]
        if folded[0] >= 0:
            return [builder.constant(bits) for bits in folded]
        if op.template.is_constant_evaluated:
            sources = [hide(builder, sources[0]), *sources[1:]]
    return builder.emit(op, sources, width)


def hide(builder: Builder, constants: list[Lane]) -> list[Lane]:
    return builder.emit(ops.HIDE, [constants], len(constants))


def gather_floats(builder: Builder, lanes: list[Lane]) -> list[Lane]:
    """A matrix product reads one vector several times. It is put together once."""
    if all(lane.value is lanes[0].value for lane in lanes):
        return lanes
    for parts, whole in builder.gathers:
        if parts == lanes and whole[0].value.block == builder.block.index:
            return whole
    whole = builder.emit(ops.GATHER, [lanes], len(lanes))
    builder.gathers = [(lanes, whole), *builder.gathers[:3]]
    return whole


def unpack_test(builder: Builder, lanes: list[Lane]) -> list[Lane]:
    """FXC packs unrelated comparisons into one instruction. Each reads better where it is used."""
    value = lanes[0].value
    if len(lanes) > 1 or value.width == 1 or value.op.mirrored is None:
        return lanes
    return compute(builder, value.op, [[source[lanes[0].component]] for source in value.sources])


def add(builder: Builder, left: Lane, right: Lane) -> Lane:
    if right is builder.zero:
        return left
    if right.bits > SIGN:
        return compute(builder, ops.SUBTRACT, [[left], [builder.constant(-right.bits & ONES)]])[0]
    return compute(builder, ops.ADD, [[left], [right]])[0]


def select(
    builder: Builder, test: list[Lane], if_true: list[Lane], if_false: list[Lane]
) -> list[Lane]:
    """Any set bit of the test chooses `if_true`. Bits pass unchanged."""
    width = len(test)
    test = unpack_test(builder, test)
    if is_constant(test):
        return [if_true[at] if test[at].bits else if_false[at] for at in range(width)]
    sources = [if_false, if_true, test]
    if width > 1 and _are_splats(sources):
        return select(builder, test[:1], if_true[:1], if_false[:1]) * width
    lanes = builder.emit(ops.SELECT, sources, width)
    lanes[0].value.is_mask = is_mask(if_true) and is_mask(if_false)
    return lanes


def saturate(builder: Builder, lanes: list[Lane]) -> list[Lane]:
    return compute(builder, _EXACT_SATURATE if builder.exact else ops.SATURATE, [lanes])


def _are_splats(sources: list[list[Lane]]) -> bool:
    return all(is_splat(source) for source in sources)


def _fold(op: Operation, left: int, right: int) -> int:
    """The result's bits, or -1 if the operation is left to the GPU."""
    if op is ops.NEGATE:
        return left ^ SIGN
    if op is ops.ABSOLUTE:
        return left & ~SIGN
    if op is ops.INTEGER_NEGATE:
        return -left & ONES
    if op is ops.ADD:
        return left + right & ONES
    if op is ops.SUBTRACT:
        return left - right & ONES
    if op is ops.MULTIPLY:
        return left * right & ONES
    if op is ops.SHIFT_LEFT:
        return left << (right & 31) & ONES
    if op is ops.SHIFT_RIGHT:
        return left >> (right & 31)
    if op is ops.EQUAL:
        return ONES if left == right else 0
    if op is ops.IS_ZERO:
        return 0 if left else ONES
    return -1
