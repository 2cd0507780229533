"""Finds the variable that counts each loop, so that the loop can be written as a `for`.

It needs types. The step becomes the source of the `loop`, whose `Counter` names the phi, and the
back edges no longer change that phi.

    loop; i = phi 0, j; break i >= n; j = iadd i, 1
    ->  loop [counter iadd] 1; i = phi 0, i; break i >= n
"""

from typing import Final

from mypy_extensions import i64

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import NO_LANES, Lane, sources_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import (
    NO_FAMILY,
    Arena,
    Block,
    Counter,
    Phi,
    Value,
    is_of,
    lane_of,
)
from dxbc2wgsl.passes.unpacking import unpack_vectors

_STEPS: Final = {ops.IADD, ops.ISUB, ops.IMUL, ops.ISHL, ops.ISHR, ops.USHR, ops.FADD, ops.FSUB}
_LOGIC: Final = {ops.IS_ZERO, ops.NOT, ops.AND, ops.OR}
_EITHER_ORDER: Final = {ops.IADD, ops.IMUL, ops.FADD}

_Ends = dict[Value, int]  # for each counter's phi, the block after its loop


def find_counters(entry: EntryPoint) -> None:
    ends: _Ends = {}
    for opener in entry.blocks:
        if opener.values[-1].op is ops.LOOP:
            counter = _take_counter(entry.ir, opener, entry.blocks[opener.target], ends)
            if counter is not None:
                ends[counter.phi], entry.has_stale_uses = opener.join, True


def unpack_steps(entry: EntryPoint) -> None:
    """Unpacks vectors again if FXC packed a counter's step into one instruction with other work."""
    for opener in entry.blocks:
        counter = opener.values[-1].detail
        if isinstance(counter, Counter) and counter.was_packed:
            unpack_vectors(entry)
            return


def _take_counter(ir: Arena, opener: Block, header: Block, counters: _Ends) -> Counter | None:
    leave = header.values[-1]
    if leave.op is not ops.BREAK or not len(leave.sources) or len(header.predecessors) < 2:
        return None
    for phi in header.phis:
        if _compares(ir, leave.sources[0], phi, 3) and (
            step := _step_of(ir, phi, opener, counters)
        ):
            loop = opener.values[-1]
            loop.sources = sources_of(step)
            loop.detail = counter = Counter(phi, ir.value(phi.sources[1]))
            for edge in range(1, len(phi.sources)):
                phi.sources[edge] = lane_of(phi)
            phi.family = NO_FAMILY
            return counter
    return None


def _compares(ir: Arena, test: Lane, phi: Phi, depth: i64) -> bool:
    value = ir.value(test)
    if not depth or not (value.op.is_comparison or value.op in _LOGIC):
        return value is phi
    below = 0 if value.op.is_comparison else int(depth - 1)
    return any(_compares(ir, ir.source(test, at), phi, below) for at in range(len(value.sources)))


def _step_of(ir: Arena, phi: Phi, opener: Block, counters: _Ends) -> Lane:
    """Returns the amount by which every iteration changes the phi, if known before the loop."""
    op, step = ir.op(phi.sources[1]), NO_LANES
    for update in phi.sources[1:]:
        if ir.op(update) is not op or op not in _STEPS or ir.value(update).type != phi.type:
            return NO_LANES
        old, amount = ir.source(update, 0), ir.source(update, 1)
        if is_of(amount, phi) and op in _EITHER_ORDER:
            old, amount = amount, old
        if not is_of(old, phi) or (step and amount != step):
            return NO_LANES
        step = amount
    value = ir.value(step)
    # This loop may assign the phi's variable, unless it is the counter of an enclosing loop.
    if value.op is ops.PHI:
        return step if counters.get(value, 0) > opener.index else NO_LANES
    return step if value.block <= opener.index else NO_LANES
