"""Replacements that take whole vectors, whose components FXC may have put in any order."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Lane, Value, is_constant, is_splat
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import number
from dxbc2wgsl.passes.idioms.matching import Match, is_same
from dxbc2wgsl.passes.idioms.patterns import A, B, U, V, X, Y


def normalize(match: Match) -> list[Lane] | None:
    """It goes where the reciprocal root was, which may be outside the loop that uses it."""
    home = match.block.index
    for lanes in match.root.sources[:2]:
        root = lanes[0].value
        square = root.sources[0][lanes[0].component].value if root.op is ops.RSQ else root
        if square is not root and square.op is ops.DOT and match.lanes(U) in square.sources:
            home = root.block
    return _components(match, ops.NORMALIZE, [match.lanes(U)], [], home)


def reflect(match: Match) -> list[Lane] | None:
    return _components(match, ops.REFLECT, [match.lanes(U), match.lanes(V)], [], match.block.index)


def refract(match: Match) -> list[Lane] | None:
    ratio = match.lanes(X)
    if not is_splat(ratio):
        return None
    vectors = [match.lanes(U), match.lanes(V)]
    return _components(match, ops.REFRACT, vectors, [ratio[:1]], match.block.index)


def _components(
    match: Match, op: Operation, vectors: list[list[Lane]], scalars: list[list[Lane]], home: int
) -> list[Lane]:
    order = natural_order(vectors[0])
    sources = [[vector[at] for at in order] for vector in vectors]
    whole = match.share(op, sources + scalars, len(order), home)
    return [whole[order.index(at)] for at in match.components]


def natural_order(lanes: list[Lane]) -> list[int]:
    """The places of one value's lanes, by component. Those of several values keep their order."""
    order: list[int] = []
    for component in range(4):
        for at, lane in enumerate(lanes):
            if lane.value is not lanes[0].value:
                return list(range(len(lanes)))
            if lane.component == component:
                order.append(at)
    return order


def repeats_component(dot: Value) -> bool:
    lanes = dot.sources[0]
    return len(lanes) != 3 and (lanes[0] is lanes[1] or lanes[0] is lanes[len(lanes) // 2])


def doubled_dot(match: Match) -> list[Lane] | None:
    """FXC doubles a product by giving a dot product each component twice."""
    left, right = match.lanes(U), match.lanes(V)
    count = len(left)
    kept = [0] if count == 2 else [0, 2] if left[0] is left[1] else [0, 1]
    repeats = [1] if count == 2 else [1, 3] if left[0] is left[1] else [2, 3]
    for at, repeat in zip(kept, repeats, strict=True):
        if left[at] is not left[repeat] or right[at] is not right[repeat]:
            return None
    halves = [[left[at] for at in kept], [right[at] for at in kept]]
    product = match.emit(ops.FMUL if count == 2 else ops.DOT, halves, 1)
    return match.emit(ops.FMUL, [product, [number(match, 2.0)]], 1)


def length(match: Match) -> list[Lane] | None:
    lanes = match.lanes(U)
    lanes = [lanes[at] for at in natural_order(lanes)]
    op, sources, value = ops.MAGNITUDE, [lanes], lanes[0].value
    if value.op is ops.FSUB and is_one_vector(lanes) and _is_only_squared(match, value):
        op = ops.DISTANCE
        sources = [[source[lane.component] for lane in lanes] for source in value.sources]
    return match.share(op, sources, 1, match.block.index) * len(match.components)


def _is_only_squared(match: Match, difference: Value) -> bool:
    """If it is also used by itself, it gets a name, and `length` of that reads better."""
    square = match.root.sources[0][0].value
    for user in match.nearby():
        for lanes in user.sources:
            value = lanes[0].value
            if (value is difference and user is not square) or (
                value is square and user.op is not ops.SQRT
            ):
                return False
    return True


def may_be_cross(value: Value) -> bool:
    return value.width == 3 and not (is_splat(value.sources[0]) or is_splat(value.sources[1]))


def cross(match: Match) -> list[Lane] | None:
    """Lane k is a[k] * b[next] - a[next] * b[k], for one of the two ways round three lanes."""
    left, right, one, other = match.lanes(A), match.lanes(B), match.lanes(X), match.lanes(Y)
    for step in (1, 2):
        for turned, plain in ((one, other), (other, one)):
            if all(
                is_same(turned[k], left[(k + step) % 3], False)
                and is_same(right[k], plain[(k + step) % 3], False)
                for k in range(3)
            ):
                return _cross(match, left, plain, step)
    return None


def _cross(match: Match, left: list[Lane], right: list[Lane], step: int) -> list[Lane] | None:
    order = natural_order(left)
    if any(lane.value is not left[0].value for lane in left):
        order = natural_order(right)
    sources = [[left[at] for at in order], [right[at] for at in order]]
    if order[1] != (order[0] + step) % 3:
        sources.reverse()
    whole = match.share(ops.CROSS, sources, 3, match.block.index)
    # Each component of the result is made from the other two.
    return [whole[order.index((k + 2 * step) % 3)] for k in range(3)]


def reduce_tests(op: Operation, match: Match) -> list[Lane] | None:
    """`any` or `all` of one comparison of two vectors."""
    if len(match.components) != 1:
        return None
    tests = _tests(op, match.lanes(X)[0]) + _tests(op, match.lanes(Y)[0])
    comparison = tests[0].value.op
    if len(tests) > 4 or not (comparison.is_comparison or comparison is ops.FNE):
        return None
    if any(test.value.op is not comparison for test in tests):
        return None
    left = [test.value.sources[0][test.component] for test in tests]
    right = [test.value.sources[1][test.component] for test in tests]
    if not (is_one_vector(left) and is_one_vector(right)):
        return None
    varying = right if is_splat(left) or is_constant(left) else left
    if len({lane.component for lane in varying}) < len(varying):
        return None
    order = natural_order(varying)
    sources = [[left[at] for at in order], [right[at] for at in order]]
    return match.emit(op, [match.emit(comparison, sources, len(tests))], 1)


def _tests(op: Operation, lane: Lane) -> list[Lane]:
    value = lane.value
    if value.op is (ops.OR if op is ops.ANY else ops.AND) and value.width == 2:  # half of four
        return [source[lane.component] for source in value.sources]
    return value.sources[0] if value.op is op else [lane]


def is_one_vector(lanes: list[Lane]) -> bool:
    return all(lane.value is lanes[0].value for lane in lanes)
