"""Arithmetic and moves, in the plainest form that what is known of their sources allows."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.dxbc.opcodes import ARITHMETIC, OPCODES, SYNTHETIC, Opcode
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    ZERO,
    Lane,
    Lanes,
    bits_of,
    constant,
    is_constant,
    is_one_vector,
    is_splat,
    repeat,
    select_components,
    sources_of,
    width_of,
)
from dxbc2wgsl.ir.nodes import Arena, Phi, Value
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import ONES, SIGN, compute, real_constant, select, unpack_test
from dxbc2wgsl.ir.types import BOOL, LOGIC
from dxbc2wgsl.lift.builder import Lifter
from dxbc2wgsl.lift.operands import modify, read, read_unmodified, write_result

_DOT_MASKS: Final = {"dp2": 0b11, "dp3": 0b111, "dp4": 0b1111}
# Sums, and what each becomes when its last term is negative.
_DIFFERENCES: Final = {
    ops.FADD: ops.FSUB,
    ops.FMAD: ops.FMSUB,
    ops.IADD: ops.ISUB,
    ops.IMAD: ops.IMSUB,
}
_FIXED_FIELDS: Final = {ops.UBFE: ops.EXTRACT, ops.IBFE: ops.IEXTRACT, ops.BFI: ops.INSERT}
# With `Options.exact`, these replace the plain operations. They flush denormals themselves.
_EXACT: Final = {
    ops.FMIN: ops.EXACT_MIN,
    ops.FMAX: ops.EXACT_MAX,
    ops.FNE: ops.EXACT_NE,
    ops.EXP2: ops.EXACT_EXP,
    ops.LOG2: ops.EXACT_LOG,
}


class _Form:
    """The operations that give an opcode's first destination and its last."""

    def __init__(self, opcode: Opcode) -> None:
        self.first = ops.BY_NAME[opcode.operations[0]]
        self.last = ops.BY_NAME[opcode.operations[-1]]
        self.dot_mask: i64 = _DOT_MASKS.get(opcode.name, 0)
        self.difference = _DIFFERENCES.get(self.first)


_FORMS: Final = vec[_Form | None]([None] * (OPCODES[-1].number + 1 + len(SYNTHETIC)))
for _opcode in [*OPCODES, *SYNTHETIC.values()]:
    if _opcode.family == ARITHMETIC:
        _FORMS[_opcode.number] = _Form(_opcode)


def lift_arithmetic(builder: Lifter, instruction: Instruction) -> None:
    form = _FORMS[instruction.opcode.number]
    assert form is not None
    destination = instruction.first
    if form.dot_mask:
        lanes = _dot(builder, instruction, form.dot_mask)
        lanes = repeat(lanes, width_of(select_components(destination.mask)))
    elif form.difference is not None:
        lanes = _sum(builder, form.first, form.difference, instruction, _written(destination))
    else:
        lanes = _result(builder, form.first, instruction, _written(destination))
    if instruction.opcode.results == 1:
        write_result(builder, destination, lanes)
        return
    # A destination may also be a source, so both results come before either write.
    second = _result(builder, form.last, instruction, _written(instruction.second))
    write_result(builder, destination, lanes)
    write_result(builder, instruction.second, second)


def _written(destination: Operand) -> i64:
    if destination.kind == dxbc.NULL:
        return 0
    return destination.mask


def _result(builder: Lifter, op: Operation, instruction: Instruction, mask: i64) -> Lanes:
    if not mask:
        return NO_LANES
    if op.effect == ops.ANCHORED:
        builder.require_pixel_stage()
    first, types = instruction.opcode.results, op.sources
    a = read(builder, instruction.operand(first), mask, types[0])
    b = (
        read(builder, instruction.operand(first + 1), mask, types[1])
        if len(types) > 1
        else NO_LANES
    )
    c = (
        read(builder, instruction.operand(first + 2), mask, types[2])
        if len(types) > 2
        else NO_LANES
    )
    d = (
        read(builder, instruction.operand(first + 3), mask, types[3])
        if len(types) > 3
        else NO_LANES
    )
    if builder.exact and types[0] == F32:
        return _exactly(builder, op, a, b, c)
    if op.result == LOGIC:
        return _logic(builder, op, a, b)
    if op.result == BOOL:
        return _comparison(builder, op, a, b)
    if types[0] == F32:
        return compute(builder, op, a, b, c)
    return _on_integers(builder, op, a, b, c, d)


def _dot(builder: Lifter, instruction: Instruction, mask: i64) -> Lane:
    left = _compose(builder, read(builder, instruction.second, mask, F32))
    right = _compose(builder, read(builder, instruction.third, mask, F32))
    if not builder.exact:
        return builder.emit(ops.DOT, sources_of(left, right), 1)
    sources = sources_of(_flush(builder, left), _flush(builder, right))
    return _flush(builder, builder.emit(ops.DOT, sources, 1))


def _compose(builder: Lifter, lanes: Lanes) -> Lanes:
    """Puts lanes together as one vector, reusing a recent one since matrix products repeat it."""
    if is_one_vector(lanes):
        return lanes
    ir, recent = builder.ir, builder.composed
    first = ir.value(lanes)
    if isinstance(first, Phi) and all(
        _is_sibling(first, ir.value(lane)) for lane in ir.each(lanes)
    ):
        return lanes
    for whole in recent:
        value = ir.value(whole)
        if value.block == builder.block.index and ir.are_equal(value.sources[0], lanes):
            return whole
    recent[3], recent[2], recent[1] = recent[2], recent[1], recent[0]
    recent[0] = builder.emit(ops.COMPOSE, sources_of(lanes), width_of(lanes))
    return recent[0]


def _is_sibling(phi: Phi, other: Value) -> bool:
    """Whether the two are likely to become one variable."""
    return isinstance(other, Phi) and other.block == phi.block and other.family == phi.family >= 0


def _sum(
    builder: Lifter, op: Operation, difference: Operation, instruction: Instruction, mask: i64
) -> Lanes:
    """Lifts an add or a mad. DXBC has no subtraction, so a negated term is made into one."""
    if not mask:
        return NO_LANES
    ir, type, is_fused = builder.ir, op.sources[0], instruction.count == 4
    first, middle = instruction.second, instruction.third
    last = instruction.fourth if is_fused else middle
    if not is_fused and first.modifier & ~last.modifier & dxbc.NEGATE:
        first, last = last, first
    if op is ops.FMAD and (first.modifier ^ middle.modifier) & ~last.modifier & dxbc.NEGATE:
        a, b = _without_sign(builder, first, mask), _without_sign(builder, middle, mask)
        return _add(builder, ops.FNMAD, a, b, read(builder, last, mask, type))
    a = read(builder, first, mask, type)
    b = read(builder, middle, mask, type) if is_fused else NO_LANES
    term, modifier = read_unmodified(builder, last, mask), last.modifier
    if not is_fused and not modifier and _is_negative(ir, a):
        a, term = term, a
    if modifier & dxbc.NEGATE or (not modifier and _is_negative(ir, term)):
        op = difference
        modifier ^= dxbc.NEGATE
    if modifier:
        term = modify(builder, term, modifier, type)
    return _add(builder, op, a, b, term) if is_fused else _add(builder, op, a, term, NO_LANES)


def _add(builder: Lifter, op: Operation, a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    if builder.exact and op.result == F32:
        return _exactly(builder, op, a, b, c)
    return compute(builder, op, a, b, c)


def _without_sign(builder: Lifter, operand: Operand, mask: i64) -> Lanes:
    lanes = read_unmodified(builder, operand, mask)
    return modify(builder, lanes, operand.modifier & ~dxbc.NEGATE, F32)


def _is_negative(ir: Arena, lanes: Lanes) -> bool:
    if not is_constant(lanes):
        return False
    for at in range(width_of(lanes)):
        if bits_of(ir.lane(lanes, at)) < SIGN:
            return False
    return True


def _logic(builder: Lifter, op: Operation, left: Lanes, right: Lanes = NO_LANES) -> Lanes:
    ir, width = builder.ir, width_of(left)
    left_is_mask, right_is_mask = ir.is_mask(left), ir.is_mask(right or left)
    if op is ops.AND or op is ops.OR:
        neutral = repeat(constant(ONES) if op is ops.AND else ZERO, width)
        if left == neutral or right == neutral:
            return right if left == neutral else left
    if op is ops.AND and left_is_mask != right_is_mask:
        mask, bits = (left, right) if left_is_mask else (right, left)
        return select(builder, mask, bits, repeat(ZERO, width))
    lanes = compute(builder, op, unpack_test(builder, left), unpack_test(builder, right))
    ir.value(lanes).is_mask = left_is_mask and right_is_mask
    return lanes


def _comparison(builder: Lifter, op: Operation, left: Lanes, right: Lanes) -> Lanes:
    ir = builder.ir
    if op.sources[0] == F32:
        # `x != x` is HLSL's `isnan`. Left as a comparison, a driver may take it for false.
        if (op is ops.FEQ or op is ops.FNE) and ir.are_equal(left, right):
            is_nan = compute(builder, ops.IS_NAN, left)
            return is_nan if op is ops.FNE else _logic(builder, ops.NOT, is_nan)
        return compute(builder, op, _unsigned_zeros(ir, left), _unsigned_zeros(ir, right))
    if (op is ops.IEQ or op is ops.INE) and ir.is_mask(left) and ir.is_mask(right):
        if right != repeat(ZERO, width_of(right)):
            left = _logic(builder, ops.XOR, left, right)
        return left if op is ops.INE else _logic(builder, ops.NOT, left)
    return compute(builder, op, left, right)


def _unsigned_zeros(ir: Arena, lanes: Lanes) -> Lanes:
    """Replaces -0 with 0. FXC often writes -0, which compares the same and has no WGSL literal."""
    if is_one_vector(lanes) and not is_constant(lanes):
        return lanes
    for at in range(width_of(lanes)):
        if ir.lane(lanes, at) == constant(SIGN):
            lanes = ir.with_lane(lanes, at, ZERO)
    return lanes


def _on_integers(builder: Lifter, op: Operation, a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> Lanes:
    """Lifts integer arithmetic, folding the constants that unoptimised FXC output leaves."""
    ir = builder.ir
    if op is ops.ISHL or op is ops.USHR or op is ops.ISHR:  # whose count is taken modulo 32
        for at in range(width_of(b)):
            if (count := bits_of(ir.lane(b, at))) > 31:
                b = ir.with_lane(b, at, constant(count & 31))
    elif (op is ops.ITOF or op is ops.UTOF) and is_constant(a):
        return _converted(ir, a, op is ops.ITOF) or compute(builder, op, a)
    elif op is ops.IMAX and is_constant(a) and is_constant(b):
        for at in range(width_of(a)):
            if bits_of(ir.lane(b, at)) ^ SIGN > bits_of(ir.lane(a, at)) ^ SIGN:
                a = ir.with_lane(a, at, ir.lane(b, at))
        return a
    elif c and op in _FIXED_FIELDS:
        return _bit_field(builder, op, a, b, c, d)
    return compute(builder, op, a, b, c, d)


def _converted(ir: Arena, lanes: Lanes, is_signed: bool) -> Lanes:
    """The constant integers as floats, or `NO_LANES` if a float cannot hold one exactly."""
    floats = NO_LANES
    for lane in ir.each(lanes):
        integer: int = bits_of(lane)
        integer -= 2 * (integer & SIGN) * is_signed
        if abs(integer) > 1 << 24:
            return NO_LANES
        floats = ir.extend(floats, real_constant(float(integer)))
    return floats


def _bit_field(
    builder: Lifter, op: Operation, widths: Lanes, offsets: Lanes, bits: Lanes, base: Lanes
) -> Lanes:
    ir, count = builder.ir, width_of(widths)
    is_fixed = (
        is_constant(widths) and is_constant(offsets) and is_splat(widths) and is_splat(offsets)
    )
    if not is_fixed or (is_constant(bits) and is_constant(base or bits)):
        return compute(builder, op, widths, offsets, bits, base)
    offset = bits_of(ir.first(offsets)) & 31
    width = min(bits_of(ir.first(widths)) & 31, 32 - offset)
    is_little = is_constant(base) and not any(bits_of(lane) >> offset for lane in ir.each(base))
    if is_little and offset + width == 32:
        # This is how FXC writes an index times a power of two, plus a small constant.
        shifted = compute(builder, ops.ISHL, bits, repeat(constant(offset), count))
        return compute(builder, ops.IADD, shifted, base)
    return builder.emit(
        _FIXED_FIELDS[op], sources_of(constant(width), constant(offset), bits, base), count
    )


def _exactly(builder: Lifter, op: Operation, a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """Float arithmetic with Direct3D's rules for denormals and NaN."""
    if op in _EXACT:
        return compute(builder, _EXACT[op], a, b)
    if op.is_comparison and builder.ir.are_equal(a, b):
        return _comparison(builder, op, a, b)
    result = compute(builder, op, _flush(builder, a), _flush(builder, b), _flush(builder, c))
    return _flush(builder, result) if op.result == F32 else result


def _flush(builder: Lifter, lanes: Lanes) -> Lanes:
    ir = builder.ir
    if is_constant(lanes):
        words = [bits_of(lane) for lane in ir.each(lanes)]
        return ir.gather([constant(bits if bits >> 23 & 255 else bits & SIGN) for bits in words])
    if all(ir.op(lane) is ops.FLUSH for lane in ir.each(lanes)):
        return lanes
    return compute(builder, ops.FLUSH, lanes)


def lift_move(builder: Lifter, instruction: Instruction) -> None:
    destination = instruction.first
    if instruction.count == 2:
        write_result(builder, destination, read(builder, instruction.second, destination.mask, F32))
    elif instruction.count == 4:
        chosen = _choose(
            builder, destination, instruction.second, instruction.third, instruction.fourth
        )
        write_result(builder, destination, chosen)
    else:
        _, other, test, one, two = instruction.operands
        first, second = (
            _choose(builder, destination, test, two, one),
            _choose(builder, other, test, one, two),
        )
        write_result(builder, destination, first)
        write_result(builder, other, second)


def _choose(
    builder: Lifter, destination: Operand, test: Operand, if_true: Operand, if_false: Operand
) -> Lanes:
    mask = destination.mask
    if not mask:
        return NO_LANES
    return select(
        builder,
        read(builder, test, mask, U32),
        read(builder, if_true, mask, F32),
        read(builder, if_false, mask, F32),
    )
