"""Leaves SSA: groups phis into vector variables, and chooses what each variable starts as."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, NO_LANES, Block, Counter, Lane, Phi, is_whole


def leave_ssa(entry: EntryPoint) -> None:
    blocks = entry.blocks
    for opener in blocks:
        if opener.join != NO_BLOCK:
            if opener.values[-1].op is ops.LOOP:
                _make_variables(opener, blocks[opener.target])
            _make_variables(opener, blocks[opener.join])


def _make_variables(opener: Block, block: Block) -> None:
    if len(block.phis) > 1:
        _group_siblings(block)
    if block.index == opener.join:
        _start_result_variables(opener, block)
    else:
        _start_loop_variables(block)
    for phi in block.phis:
        _count_uses(phi.initial)
        for lanes in phi.sources:
            _count_uses(lanes)


def _group_siblings(block: Block) -> None:
    """Tint judges a whole variable uniform or not, so lanes that differ in that stay apart."""
    groups: list[Phi] = []
    for at, phi in enumerate(block.phis):
        if groups and _are_siblings(groups[-1], phi):
            group = groups[-1]
            block.phi_lanes[at].point_at(group, group.width)
            group.width += 1
            for edge, lanes in enumerate(phi.sources):
                group.sources[edge].append(lanes[0])
        else:
            groups.append(phi)
    block.phis = groups
    block.phi_lanes = NO_LANES


def _are_siblings(first: Phi, second: Phi) -> bool:
    return (
        first.family == second.family >= 0
        and first.type == second.type
        and first.is_divergent == second.is_divergent
    )


def _start_loop_variables(header: Block) -> None:
    for phi in header.phis:
        phi.initial = phi.sources[0]
        for edge, lanes in enumerate(phi.sources):
            if edge == 0 or is_whole(lanes, phi):
                phi.sources[edge] = NO_LANES


def _start_result_variables(opener: Block, join: Block) -> None:
    """A variable that starts as some edge's source needs no assignment on that edge."""
    for phi in join.phis:
        if opener.values[-1].op is ops.LOOP and _continues_loop(opener, phi):
            continue
        if opener.target == join.index:
            phi.initial = phi.sources[opener.edge]
        else:
            for lanes in phi.sources:
                if _is_ready(lanes, opener):
                    phi.initial = lanes
                    break
        for edge, lanes in enumerate(phi.sources):
            if lanes == phi.initial:
                phi.sources[edge] = NO_LANES


def _continues_loop(opener: Block, phi: Phi) -> bool:
    """Proposes the loop's own variable for a result, so that the first exit assigns nothing."""
    lanes, counter = phi.sources[0], opener.values[-1].detail
    old = lanes[0].value
    if not isinstance(old, Phi) or old.block != opener.target or not is_whole(lanes, old):
        return False
    is_counter = isinstance(counter, Counter) and counter.phi is old
    if not is_counter and old.type == phi.type and old.is_divergent == phi.is_divergent:
        phi.continues = old
    return phi.continues is not None


def _is_ready(lanes: list[Lane], opener: Block) -> bool:
    return all(lane.value.block <= opener.index for lane in lanes)


def _count_uses(lanes: list[Lane]) -> None:
    previous = None
    for lane in lanes:
        if lane.value is not previous:
            lane.value.uses += 1
        previous = lane.value
