"""Takes apart the vectors into which FXC has packed unrelated work.

It needs use counts. A vector stays whole if its components are ever read together. One that is
always read with the same shuffle is computed in that order.

    v = vec2f(a, b) * vec2f(2.0, 3.0); f(v.x); g(v.y)
    ->  f(a * 2.0); g(b * 3.0)
"""

from __future__ import annotations

from librt.vecs import vec
from mypy_extensions import i64

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    ZERO,
    Lane,
    Lanes,
    bits_of,
    component_at,
    component_of,
    inverse,
    is_constant,
    is_one_vector,
    is_shuffled,
    is_splat,
    mask_of,
    number_of,
    select_components,
    width_of,
)
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Arena, Phi, Value
from dxbc2wgsl.ir.replacements import Replacements
from dxbc2wgsl.ir.simplify import widen


def unpack_vectors(entry: EntryPoint) -> None:
    """Walks backwards, so that taking a value apart may free its sources to be taken apart."""
    ir = entry.ir
    for block in entry.blocks:
        before: Phi | None = None
        for phi in block.phis:
            # The phis of one family become one vector.
            sibling = before if before is not None and before.family == phi.family >= 0 else phi
            for edge in range(len(phi.sources)):
                lane, other = phi.sources[edge], sibling.sources[edge]
                _join(
                    ir.value(lane),
                    ir.extend(lane, other) if number_of(other) == number_of(lane) else lane,
                )
            before = phi
    replaced, builder = Replacements(ir), None
    for block in reversed(entry.blocks):
        backwards: list[Value] | None = None  # the block's new values, reversed, once one is split
        at: i64 = len(block.values)
        for value in reversed(block.values):
            at -= 1
            masks, read_as = value.read_with, value.read_as
            value.read_with = value.read_as = 0
            if masks and masks & 15 != (1 << value.width) - 1 and _is_packed(ir, value, masks):
                builder = builder or Builder(entry)
                builder.block, builder.origin = block, value.origin
                pieces = _split(builder, value, masks, replaced)
                for piece in pieces:
                    _note_reads(ir, piece)
                if backwards is None:
                    backwards = block.values[at + 1 :]
                    backwards.reverse()
                backwards.extend(piece for piece in reversed(pieces))
            else:
                if read_as and is_shuffled(read_as) and _reorder(ir, value, read_as, replaced):
                    entry.has_stale_uses |= not all(is_one_vector(e) for e in value.sources)
                _note_reads(ir, value)
                if backwards is not None:
                    backwards.append(value)
        if backwards is not None:
            backwards.reverse()
            block.values, entry.has_stale_uses = backwards, True
    replaced.apply_everywhere(entry.blocks)


def _note_reads(ir: Arena, user: Value) -> None:
    for lanes in user.sources:
        while lanes:
            value, rest = ir.take_run(lanes)
            if value.width > 1 and value.op.form == ops.ARITHMETIC:
                run = ir.run(lanes)
                _join(value, run)
                if run != value.read_as and not is_splat(run):
                    value.read_as = value.lanes if value.read_as else run
            lanes = rest


def _reorder(ir: Arena, value: Value, read_as: Lanes, replaced: Replacements) -> bool:
    """Computes the value in the order in which it is read, unless that would need more swizzles."""
    width, sources = value.width, value.sources
    if width_of(read_as) != width or not _can_reorder(value, read_as):
        return False
    picked = vec[Lanes]([ir.pick(lanes, read_as) for lanes in sources])
    added: i64 = 0
    for at in range(len(sources)):
        if ir.op(sources[at]) is ops.PHI and not is_splat(sources[at]):
            return False
        added += int(not is_one_vector(sources[at]))
        source = ir.value(picked[at])
        is_free = source.read_as == picked[at] or (
            source.uses == 1 and source.width == width and _can_reorder(source, read_as)
        )
        added += int(is_shuffled(picked[at]) and not is_free) - int(is_shuffled(sources[at]))
    if added > int(value.uses):
        return False
    value.sources = picked
    replaced.add(value, ir.pick(value.lanes, inverse(read_as)))
    return True


def _can_reorder(value: Value, order: Lanes) -> bool:
    if value.op is ops.CROSS:  # a cross product's lanes may be rotated, but not swapped
        return component_at(order, 1) == (component_at(order, 0) + 1) % 3
    return value.op is ops.NORMALIZE or value.op is ops.REFLECT or _is_lane_wise(value)


def _is_lane_wise(value: Value) -> bool:
    op = value.op
    if op.form != ops.ARITHMETIC or op.effect != ops.PURE:
        return False
    if not op.is_by_component or op.is_emulated or op is ops.COMPOSE:
        return False
    return all(width_of(lanes) == value.width for lanes in value.sources)


def _join(value: Value, together: Lanes) -> None:
    known = value.read_with
    every = (1 << value.width) - 1
    if value.op.form != ops.ARITHMETIC or known & 15 == every:
        return  # it is no vector of arithmetic, or is read whole and so stays whole
    mask = mask_of(together)
    if mask == every:
        value.read_with = every
        return
    for component in range(value.width):
        if mask >> component & 1:
            mask |= known >> 4 * component & 15
    for component in range(value.width):
        if mask >> component & 1:
            known |= mask << 4 * component
    value.read_with = known


def _is_packed(ir: Arena, value: Value, masks: i64) -> bool:
    """Whether the vector is worth splitting.

    It is if FXC put an operand together for it from other values or constants, or if a component is
    no longer read because an idiom has taken its place.
    """
    op, width = value.op, value.width
    if not _is_lane_wise(value):
        return False
    deciding = value.sources[2:] if op is ops.SELECT else value.sources[:2]
    has_unread = False
    for component in range(width):
        if not masks >> 4 * component & 15:
            has_unread = True
            if not all(_stays(ir, lanes, component) for lanes in value.sources):
                return False
        # WGSL would evaluate arithmetic on constants, and might reject it.
        elif all(is_constant(ir.lane(lanes, component)) for lanes in deciding):
            return False
    for lanes in value.sources:
        first = ir.first(lanes)
        for component in range(1, width):
            lane = ir.lane(lanes, component)
            is_other = number_of(lane) != number_of(first) or bits_of(lane) != bits_of(first)
            if is_other and not masks >> component & 1:
                return True
    return has_unread


def _stays(ir: Arena, lanes: Lanes, component: i64) -> bool:
    """Whether dropping this lane leaves the shader with the inputs and bindings that it had."""
    value = ir.value(ir.lane(lanes, component))
    is_shared = value.uses > 1 and value.op.form != ops.LEAF
    return value.op is ops.CONSTANT or value.op is ops.PHI or is_shared or is_one_vector(lanes)


def _split(builder: Builder, value: Value, masks: i64, replaced: Replacements) -> list[Value]:
    ir = builder.ir
    pieces: list[Value] = []
    results = vec[Lane]([ZERO] * value.width)
    for first in range(value.width):
        components = select_components(masks >> 4 * first & 15)
        if components and component_of(components) == first:
            sources = vec[Lanes]([ir.pick(lanes, components) for lanes in value.sources])
            if all(is_splat(lanes) for lanes in sources):  # it would be printed as a scalar
                for at in range(len(sources)):
                    sources[at] = ir.first(sources[at])
            piece = builder.make(value.op, sources, width_of(sources[0]))
            piece.type, piece.is_mask = value.type, value.is_mask
            pieces.append(piece)
            lanes = widen(piece.lanes, width_of(components))
            for at in range(width_of(components)):
                results[component_at(components, at)] = ir.lane(lanes, at)
    whole = NO_LANES
    for lane in results:
        whole = ir.extend(whole, lane)
    replaced.add(value, whole)
    return pieces
