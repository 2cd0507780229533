"""Replacements that take whole vectors, whose components FXC may have put in any order."""

from mypy_extensions import i64

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    Lane,
    Lanes,
    Swizzle,
    bits_of,
    component_at,
    inverse,
    is_constant,
    is_one_vector,
    is_splat,
    natural_order,
    repeat,
    repeats_a_component,
    select_components,
    sources_of,
    width_of,
)
from dxbc2wgsl.ir.nodes import Arena, Value, is_of
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import bits_as_float, real_constant
from dxbc2wgsl.passes.idioms.matching import Match, are_same
from dxbc2wgsl.passes.idioms.patterns import A, B, J, K, U, V, X, Y


def normalize(match: Match) -> Lanes:
    """Puts `normalize` where the `rsq` was, which may be outside the loop that uses the result."""
    ir, home, vector = match.ir, match.block.index, match.lanes(U)
    for at in range(2):
        root = ir.first(match.root.sources[at])
        if ir.op(root) is ops.RSQ:
            square = ir.value(ir.source(root, 0))
            if square.op is ops.DOT and any(ir.are_equal(vector, each) for each in square.sources):
                home = ir.value(root).block
    return _components(match, ops.NORMALIZE, NO_LANES, NO_LANES, home)


def reflect(match: Match) -> Lanes:
    return _components(match, ops.REFLECT, match.lanes(V), NO_LANES, match.block.index)


def refract(match: Match) -> Lanes:
    return _refract(match, match.lanes(X))


def refract_by_constant(match: Match) -> Lanes:
    ratio, square = match.lanes(K), match.lanes(J)
    exact = bits_as_float(bits_of(match.ir.first(ratio))) ** 2
    error = bits_as_float(bits_of(match.ir.first(square))) - exact
    is_square = is_splat(square) and abs(error) <= exact * 2.0**-22
    return _refract(match, ratio) if is_square else NO_LANES


def refract_without_test(match: Match) -> Lanes:
    """With a ratio of at most 1 the ray always passes, and FXC may leave out the test for that."""
    start, end = match.nearby()
    for user in match.values[start:end]:
        if user.op is ops.SELECT and is_of(user.sources[1], match.root):
            return NO_LANES
    passes = bits_as_float(bits_of(match.ir.first(match.lanes(J)))) <= 1
    return refract_by_constant(match) if passes else NO_LANES


def _refract(match: Match, ratio: Lanes) -> Lanes:
    if not is_splat(ratio):
        return NO_LANES
    return _components(match, ops.REFRACT, match.lanes(V), match.ir.first(ratio), match.block.index)


def _components(match: Match, op: Operation, normal: Lanes, ratio: Lane, home: i64) -> Lanes:
    """Applies `op` to U, and to any normal and ratio. Returns the components that were matched."""
    ir, order = match.ir, natural_order(match.lanes(U))
    sources = sources_of(
        ir.pick(match.lanes(U), order), ir.pick(normal, order) if normal else NO_LANES, ratio
    )
    whole = match.share(op, sources, width_of(order), home)
    return ir.pick(ir.pick(whole, inverse(order)), match.components)


def may_be_doubled(ir: Arena, dot: Value) -> bool:
    lanes = dot.sources[0]
    width, first = width_of(lanes), ir.first(lanes)
    return width != 3 and (first == ir.lane(lanes, 1) or first == ir.lane(lanes, width >> 1))


def doubled_dot(match: Match) -> Lanes:
    """FXC doubles a product by giving a dot product each component twice."""
    ir, left, right = match.ir, match.lanes(U), match.lanes(V)
    count = width_of(left)
    mask = 0b01 if count == 2 else 0b0101 if ir.first(left) == ir.lane(left, 1) else 0b0011
    kept, repeats = select_components(mask), select_components(mask ^ (1 << count) - 1)
    if not all(ir.are_equal(ir.pick(each, kept), ir.pick(each, repeats)) for each in (left, right)):
        return NO_LANES
    halves = sources_of(ir.pick(left, kept), ir.pick(right, kept))
    product = match.emit(ops.FMUL if count == 2 else ops.DOT, halves, 1)
    return match.emit(ops.FMUL, sources_of(product, real_constant(2.0)), 1)


def length(match: Match) -> Lanes:
    ir, lanes = match.ir, match.lanes(U)
    lanes = ir.pick(lanes, natural_order(lanes))
    op, sources, value = ops.MAGNITUDE, sources_of(lanes), ir.value(lanes)
    if value.op is ops.FSUB and is_one_vector(lanes) and _is_only_squared(match, value):
        op = ops.DISTANCE
        sources = sources_of(ir.pick(value.sources[0], lanes), ir.pick(value.sources[1], lanes))
    return repeat(match.share(op, sources, 1, match.block.index), width_of(match.components))


def _is_only_squared(match: Match, difference: Value) -> bool:
    """Whether only this length uses the difference, so that `distance` can replace both.

    A difference that has other uses gets a name, and `length` of that name reads better.
    """
    square = match.ir.value(match.root.sources[0])
    start, end = match.nearby()
    for user in match.values[start:end]:
        for lanes in user.sources:
            if (is_of(lanes, difference) and user is not square) or (
                is_of(lanes, square) and user.op is not ops.SQRT
            ):
                return False
    return True


def may_be_cross(value: Value) -> bool:
    return value.width == 3 and not (is_splat(value.sources[0]) or is_splat(value.sources[1]))


def cross(match: Match) -> Lanes:
    """Lane k is a[k] * b[next] - a[next] * b[k], for one of the two ways round three lanes."""
    ir = match.ir
    left, right, one, other = match.lanes(A), match.lanes(B), match.lanes(X), match.lanes(Y)
    for step in (1, 2):
        for turned, plain in ((one, other), (other, one)):
            if are_same(ir, turned, ir.pick(left, _turn(step))) and are_same(
                ir, right, ir.pick(plain, _turn(step))
            ):
                return _cross(match, left, plain, step)
    return NO_LANES


def _turn(step: i64) -> Swizzle:
    """Returns the swizzle that rotates three lanes by `step` places."""
    return select_components(0b111, 0b001001 if step % 3 == 1 else 0b010010)


def _cross(match: Match, left: Lanes, right: Lanes, step: i64) -> Lanes:
    ir, order = match.ir, natural_order(left if is_one_vector(left) else right)
    if component_at(order, 1) != (component_at(order, 0) + step) % 3:
        left, right = right, left
    whole = match.share(
        ops.CROSS, sources_of(ir.pick(left, order), ir.pick(right, order)), 3, match.block.index
    )
    # Each component of the result is made from the other two.
    return ir.pick(ir.pick(whole, inverse(order)), _turn(2 * step))


def any_of(match: Match) -> Lanes:
    return _reduce_tests(ops.ANY, match)


def all_of(match: Match) -> Lanes:
    return _reduce_tests(ops.ALL, match)


def _reduce_tests(op: Operation, match: Match) -> Lanes:
    """Recovers `any` or `all` from scalar tests that are the lanes of one vector comparison."""
    ir = match.ir
    first, second = _tests(ir, op, match.lanes(X)), _tests(ir, op, match.lanes(Y))
    comparison = ir.op(first)
    if width_of(first) + width_of(second) > 4 or not (
        comparison.is_comparison or comparison is ops.FNE
    ):
        return NO_LANES
    left = right = NO_LANES
    for test in ir.each(ir.join(first, second)):
        if ir.op(test) is not comparison:
            return NO_LANES
        left, right = ir.extend(left, ir.source(test, 0)), ir.extend(right, ir.source(test, 1))
    if not (is_one_vector(left) and is_one_vector(right)):
        return NO_LANES
    varying = right if is_splat(left) or is_constant(left) else left
    if repeats_a_component(varying):
        return NO_LANES
    order = natural_order(varying)
    tests = match.emit(
        comparison, sources_of(ir.pick(left, order), ir.pick(right, order)), width_of(order)
    )
    return match.emit(op, sources_of(tests), 1)


def _tests(ir: Arena, op: Operation, lane: Lane) -> Lanes:
    value = ir.value(lane)
    # Four tests are first combined in pairs, by one instruction of two lanes.
    if value.op is (ops.OR if op is ops.ANY else ops.AND) and value.width == 2:
        return ir.extend(ir.source(lane, 0), ir.source(lane, 1))
    return value.sources[0] if value.op is op else lane
