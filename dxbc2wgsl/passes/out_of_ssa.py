"""Leaves SSA: groups phis into vector variables, and chooses what each variable starts as.

It needs types, and adds the uses by phis to the counts. An edge that would assign what a variable
already holds is left with no source.

    a = phi b0: 0, b1: v.x; b = phi b0: 0, b1: v.y
    ->  a = phi initially (0, 0), b1: v.xy
"""

from librt.vecs import vec
from mypy_extensions import i64

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import NO_LANES, Lanes, number_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Arena, Block, Counter, Phi, lane_of
from dxbc2wgsl.ir.replacements import Replacements


def leave_ssa(entry: EntryPoint) -> None:
    ir, blocks = entry.ir, entry.blocks
    if entry.has(ops.LOOP):
        _find_later_reads(ir, blocks)
    grouped = Replacements(ir)
    for block in blocks:
        if len(block.phis) > 1:
            _group_siblings(ir, block, grouped)
    grouped.apply_everywhere(blocks)
    for opener in blocks:
        if opener.join != NO_BLOCK:
            if opener.values[-1].op is ops.LOOP:
                _start_loop_variables(ir, blocks[opener.target])
            _start_result_variables(ir, opener, blocks[opener.join])


def _find_later_reads(ir: Arena, blocks: list[Block]) -> None:
    """A counter that is read after its loop has to be declared ahead of it."""
    loops = [opener for opener in blocks if isinstance(opener.values[-1].detail, Counter)]
    if not loops:
        return
    last_read = vec[i64]([NO_BLOCK] * len(ir.values))
    for block in blocks[min([opener.join for opener in loops]) :]:
        for value in block.values:
            for lanes in value.sources:
                while lanes:
                    source, lanes = ir.take_run(lanes)
                    last_read[source.number] = block.index
        if block.target != NO_BLOCK:
            for phi in blocks[block.target].phis:
                last_read[number_of(phi.sources[block.edge])] = block.index
    for opener in loops:
        counter = opener.values[-1].detail
        assert isinstance(counter, Counter)
        counter.outlives_loop = last_read[counter.phi.number] >= opener.join


def _group_siblings(ir: Arena, block: Block, grouped: Replacements) -> None:
    """Tint judges a whole variable uniform or not, so lanes that differ in that stay apart."""
    groups: list[Phi] = []
    for phi in block.phis:
        if groups and _are_siblings(groups[-1], phi):
            group = groups[-1]
            grouped.add(phi, lane_of(group, group.width))
            group.resize(group.width + 1)
            for edge in range(len(phi.sources)):
                group.sources[edge] = ir.extend(group.sources[edge], phi.sources[edge])
        else:
            groups.append(phi)
    block.phis = groups


def _are_siblings(first: Phi, second: Phi) -> bool:
    return (
        first.family == second.family >= 0
        and first.type == second.type
        and first.is_divergent == second.is_divergent
    )


def _start_loop_variables(ir: Arena, header: Block) -> None:
    for phi in header.phis:
        phi.initial = phi.sources[0]
        for edge in range(len(phi.sources)):
            if edge == 0 or phi.sources[edge] == phi.lanes:
                phi.sources[edge] = NO_LANES
        _count_uses(ir, phi)


def _start_result_variables(ir: Arena, opener: Block, join: Block) -> None:
    """A variable that starts as some edge's source needs no assignment on that edge."""
    for phi in join.phis:
        if not (opener.values[-1].op is ops.LOOP and _continues_loop(ir, opener, phi)):
            phi.initial = _initial(ir, opener, phi)
            for edge in range(len(phi.sources)):
                if ir.are_equal(phi.sources[edge], phi.initial):
                    phi.sources[edge] = NO_LANES
        _count_uses(ir, phi)


def _initial(ir: Arena, opener: Block, phi: Phi) -> Lanes:
    """Returns the source of an edge that is known before the construct starts, if there is one."""
    if opener.target == opener.join:
        return phi.sources[opener.edge]
    for lanes in phi.sources:
        if all(ir.value(ir.lane(lanes, at)).block <= opener.index for at in range(phi.width)):
            return lanes
    return NO_LANES


def _continues_loop(ir: Arena, opener: Block, phi: Phi) -> bool:
    """Proposes the loop's own variable for a result, so that the first exit assigns nothing."""
    lanes, counter = phi.sources[0], opener.values[-1].detail
    old = ir.value(lanes)
    if not isinstance(old, Phi) or old.block != opener.target or lanes != old.lanes:
        return False
    is_counter = isinstance(counter, Counter) and counter.phi is old
    if not is_counter and old.type == phi.type and old.is_divergent == phi.is_divergent:
        phi.continues = old
    return phi.continues is not None


def _count_uses(ir: Arena, phi: Phi) -> None:
    _count_use(ir, phi.initial)
    for lanes in phi.sources:
        _count_use(ir, lanes)


def _count_use(ir: Arena, lanes: Lanes) -> None:
    while lanes:
        value, lanes = ir.take_run(lanes)
        value.uses += 1
