"""Removes the bounds checks of accesses whose index is provably inside an array of fixed length.

It keeps an upper bound for each integer, read as unsigned, and tightens it under the branches
that compare it. The bounds also show where scaling an index to bytes and back changes nothing.
It needs `entry.accesses`, and clears the checks of the accesses listed there.

    i = and x, 7; load [g0 of 8 elements] i (guarded)
    ->  i = and x, 7; load [g0 of 8 elements] i
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    Lane,
    Sources,
    bits_of,
    constant,
    index_of,
    is_constant,
    width_of,
)
from dxbc2wgsl.ir.memory import ANY_WORD, Access, Element, access_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Arena, Block, Phi, Value, is_of, lane_of
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.types import BOOL

_UNKNOWN: Final = -1
UNBOUNDED: Final = 0xFFFFFFFF
INT_MAX: Final = 0x7FFFFFFF
_IS_LESS: Final = {ops.ULT: True, ops.ILT: True, ops.UGE: False, ops.IGE: False}


def remove_bounds_checks(entry: EntryPoint) -> None:
    for value in entry.accesses:
        access = value.detail
        if isinstance(access, Access) and (
            access.word == ANY_WORD or (access.checks_element and access.memory.length)
        ):
            _Ranges(entry).walk()
            return


class _Ranges:
    def __init__(self, entry: EntryPoint) -> None:
        self._entry = entry
        self._ir = entry.ir
        self._blocks = entry.blocks
        self._bounds = vec[i64]([UNBOUNDED] * (4 * len(entry.ir.values)))  # by `index_of`
        # What the branches taken so far imply, and how to forget it at the end of each construct.
        self._assumed = vec[i64]([_UNKNOWN] * len(self._bounds))
        self._at_least: dict[Lane, Lane] = {}
        self._undo: list[list[tuple[Lane, i64]]] = [[]]
        # Room for the lanes of a value's sources and for their bounds, by how many it has.
        self._scratch = vec[vec[Lane]]([vec[Lane]([0] * count) for count in range(5)])
        self._scratch_bounds = vec[vec[i64]]([vec[i64]([0] * count) for count in range(5)])
        x, y, z = entry.workgroup_size
        for kind, sizes in (
            (system_values.LOCAL_ID, [x, y, z]),
            (system_values.LOCAL_INDEX, [x * y * z]),
        ):
            for at, lane in enumerate(entry.ir.each(entry.interface.builtin_lanes(kind))):
                self._assumed[index_of(lane)] = sizes[at] - 1

    def walk(self) -> None:
        openers: list[Block] = []
        for block in self._blocks:
            for phi in block.phis:
                self._bounds[index_of(lane_of(phi))] = self._bound_of_phi(phi, block)
            for value in block.values:
                if value.op.form == ops.MEMORY:
                    self._check(value)
                elif value.op.form == ops.ARITHMETIC and not value.type & (F32 | BOOL):
                    for at in range(value.width):
                        self._bounds[index_of(lane_of(value, at))] = self._result(value, at)
            self._follow(block, openers)

    def _bound(self, lane: Lane) -> i64:
        if is_constant(lane):
            return bits_of(lane)
        assumed = self._assumed[index_of(lane)]
        return self._bounds[index_of(lane)] if assumed == _UNKNOWN else assumed

    def _result(self, value: Value, component: i64) -> i64:
        ir, count = self._ir, len(value.sources)
        if count >= len(self._scratch):  # a matrix, whose operations have no bound
            return UNBOUNDED
        lanes, bounds = self._scratch[count], self._scratch_bounds[count]
        for at in range(count):
            source = value.sources[at]
            lanes[at] = ir.lane(source, min(component, width_of(source) - 1))
            bounds[at] = self._bound(lanes[at])
        if value.op is ops.ISUB and self._is_at_least(lanes[0], lanes[1]):
            return self._bound(lanes[0])
        bound = bound_of_result(value.op, lanes, bounds)
        if value.op is ops.IADD:
            bound = min(bound, self._partner(lanes[0], lanes[1]))
            bound = min(bound, self._partner(lanes[1], lanes[0]))
        return bound

    def _partner(self, low: Lane, gap: Lane) -> i64:
        """Bounds `low + gap` in a butterfly network, where `low` is `2 * i - (i & (gap - 1))`.

        That sum is `i + (i | (gap - 1)) + 1`, or else `i` if the gap is 0.
        """
        ir = self._ir
        if ir.op(low) is not ops.ISUB:
            return UNBOUNDED
        double, masked = ir.source(low, 0), ir.source(low, 1)
        if ir.op(double) is not ops.ISHL or ir.op(masked) is not ops.AND:
            return UNBOUNDED
        index, left, right = ir.source(double, 0), ir.source(masked, 0), ir.source(masked, 1)
        mask = right if left == index else left
        if (
            bits_of(ir.source(double, 1)) != 1
            or index not in (left, right)
            or not _is_one_less(ir, mask, gap)
        ):
            return UNBOUNDED
        most = self._bound(index)
        return most + _all_bits(max(most, self._bound(gap) - 1)) + 1

    def _is_at_least(self, left: Lane, right: Lane) -> bool:
        """Whether `left >= right` is known, from a branch or from a form such as `i - i % n`."""
        ir = self._ir
        if self._at_least.get(left, NO_LANES) == right or never_exceeds(ir, right, left):
            return True
        return self._is_exact_shift(left) and never_exceeds(ir, right, ir.source(left, 0))

    def _is_exact_shift(self, lane: Lane) -> bool:
        """Whether it is a shift to the left that loses no bit."""
        return self._ir.op(lane) is ops.ISHL and self._bounds[index_of(lane)] < UNBOUNDED

    def _unscaled(self, index: Lane) -> Lane:
        """Simplifies `(i << 2) >> 2` to `i`, which a driver cannot, not knowing the bounds."""
        ir = self._ir
        if ir.op(index) is ops.USHR:
            scaled = ir.source(index, 0)
            if self._is_exact_shift(scaled) and ir.source(scaled, 1) == ir.source(index, 1):
                self._entry.has_stale_uses = True
                return ir.source(scaled, 0)
        return index

    def _check(self, value: Value) -> None:
        access, sources = access_of(value), value.sources
        memory = access.memory
        if isinstance(access, Element):
            self._check_indices(access, sources)
        elif len(sources):
            if self._bound(sources[0]) < memory.length:
                access.checks_element = False
            if access.checks_word and self._bound(sources[-1]) < memory.stride:
                access.checks_word = False
            if access.word == ANY_WORD:
                sources[-1] = self._unscaled(sources[-1])
            elif memory.is_raw:
                sources[0] = self._unscaled(sources[0])

    def _check_indices(self, element: Element, indices: Sources) -> None:
        """Clears the checks of indices that are in range, and records the rows within reach.

        Unless the row's number can wrap, an index out of range only reaches later rows.
        """
        start: int = element.word >> 2
        first, last = UNBOUNDED, start + element.levels[-1].stride - 1
        for at, level in enumerate(element.levels):
            bound: int = self._bound(indices[at])
            level.is_checked = level.is_checked and bound >= level.length
            last += level.stride * (min(bound, element.limit - 1) if element.limit else bound)
            if level.is_checked:
                first = min(first, start + level.stride * level.length)
        element.checks_element = first < UNBOUNDED
        element.reach = range(first if last <= UNBOUNDED else 0, last + 1)

    def _follow(self, block: Block, openers: list[Block]) -> None:
        terminator = block.values[-1]
        op = terminator.op
        if block.join != NO_BLOCK:
            openers.append(block)
            self._undo.append([])
            if op is ops.IF:
                self._assume(terminator.sources[0], True)
        elif op is ops.BREAK or op is ops.CONTINUE:
            if len(terminator.sources):
                self._assume(terminator.sources[0], False)
        elif op is not ops.RETURN:
            self._forget()
            opener = openers[-1]
            if op is not ops.ELSE and op is not ops.CASE:
                openers.pop()
                self._undo.pop()
            following = self._blocks[block.index + 1].predecessors
            is_bypass = len(following) == 1 and following[0] == opener.index
            if is_bypass and opener.values[-1].op is ops.IF:
                self._assume(opener.values[-1].sources[0], False)

    def _forget(self) -> None:
        undo = self._undo[-1]
        while undo:
            lane, bound = undo.pop()
            self._assumed[index_of(lane)] = bound
            self._at_least.pop(lane, NO_LANES)

    def _assume(self, test: Lane, holds: bool) -> None:
        ir, pending = self._ir, [test]
        for _ in range(8):  # conjunctions are followed only so far
            if not pending:
                return
            test = pending.pop()
            op = ir.op(test)
            if op is ops.IS_ZERO and not pending:
                holds = not holds
                pending.append(ir.source(test, 0))
            elif op is (ops.AND if holds else ops.OR):
                pending += [ir.source(test, 0), ir.source(test, 1)]
            elif op in _IS_LESS:
                is_signed = op is ops.ILT or op is ops.IGE
                self._compare(
                    ir.source(test, 0), ir.source(test, 1), _IS_LESS[op] == holds, is_signed
                )

    def _compare(self, left: Lane, right: Lane, is_less: bool, is_signed: bool) -> None:
        left_bound, right_bound = self._bound(left), self._bound(right)
        lesser, greater_bound = (left, right_bound) if is_less else (right, left_bound)
        if is_signed and self._bound(lesser) > INT_MAX:  # it may be negative
            return
        self._undo[-1] += [(left, left_bound), (right, right_bound)]
        bound = min(self._bound(lesser), greater_bound - is_less)
        self._assumed[index_of(lesser)] = max(0, int(bound))
        if not is_less:
            self._at_least[left] = right

    def _bound_of_phi(self, phi: Phi, block: Block) -> i64:
        ir, start, steps = self._ir, self._bound(phi.sources[0]), phi.sources[1:]
        if block.predecessors[-1] < block.index:
            for lane in steps:
                start = max(start, self._bound(lane))
            return start
        if all(
            _is_step(ir, lane, phi, ops.USHR) or _is_step(ir, lane, phi, ops.ISHR) for lane in steps
        ):
            return start if start <= INT_MAX else UNBOUNDED
        is_counter = start <= INT_MAX and all(_counts_up(ir, lane, phi, block) for lane in steps)
        return INT_MAX if is_counter else UNBOUNDED


def _is_one_less(ir: Arena, lane: Lane, other: Lane) -> bool:
    op = ir.op(lane)
    if (op is not ops.ISUB and op is not ops.IADD) or ir.source(lane, 0) != other:
        return False
    return ir.source(lane, 1) == (constant(1) if op is ops.ISUB else constant(UNBOUNDED))


def _is_step(ir: Arena, lane: Lane, phi: Phi, op: Operation) -> bool:
    return ir.op(lane) is op and is_of(ir.source(lane, 0), phi)


def _counts_up(ir: Arena, lane: Lane, phi: Phi, header: Block) -> bool:
    """Whether it is `i + step` in a loop that first leaves on `i >= end`, and cannot overflow."""
    leave = header.values[-1]
    if not _is_step(ir, lane, phi, ops.IADD) or leave.op is not ops.BREAK or not len(leave.sources):
        return False
    test = leave.sources[0]
    if not _is_step(ir, test, phi, ops.IGE):
        return False
    step, end = ir.source(lane, 1), ir.source(test, 1)
    largest_end = bits_of(end) if is_constant(end) else INT_MAX
    return is_constant(step) and largest_end - 1 + bits_of(step) <= INT_MAX


def bound_of_result(op: Operation, lanes: vec[Lane], bounds: vec[i64]) -> i64:
    return min(_unwrapped_bound(op, lanes, bounds), UNBOUNDED)


def never_exceeds(ir: Arena, result: Lane, source: Lane) -> bool:
    """Whether `result` is made from `source` by an operation that cannot make it larger."""
    op = ir.op(result)
    if op is ops.AND or op is ops.UMIN:
        return source in (ir.source(result, 0), ir.source(result, 1))
    if op is ops.UCLAMP:
        return source == ir.source(result, 2)
    return op in (ops.USHR, ops.DIVIDE, ops.REMAINDER) and source == ir.source(result, 0)


def _unwrapped_bound(op: Operation, lanes: vec[Lane], bounds: vec[i64]) -> int:
    """Returns the result's bound as a Python integer, since a product may need all of 64 bits."""
    first: int = bounds[0]
    last: int = bounds[-1]
    second: int = bounds[1] if len(bounds) > 1 else bounds[0]
    if op is ops.IADD:
        return first + last
    if op is ops.IMUL:
        return first * last
    if op is ops.IMAD:
        return first * second + last
    if op is ops.ISHL:
        return first << min(last, 31)
    if op is ops.USHR or (op is ops.ISHR and first <= INT_MAX):
        return first >> (bits_of(lanes[1]) & 31)  # `bits_of` gives 0 unless the count is constant
    if op is ops.AND or op is ops.UMIN:
        return min(first, last)
    if op is ops.OR or op is ops.XOR:
        return _all_bits(max(first, last))
    if op is ops.UMAX or op is ops.SELECT:
        return max(first, second)
    if op is ops.IMIN:
        return min(first, last) if max(first, last) <= INT_MAX else UNBOUNDED
    if op is ops.IMAX:
        return min(max(first, last), INT_MAX) if min(first, last) <= INT_MAX else UNBOUNDED
    if op is ops.UCLAMP:
        return last
    if op is ops.ICLAMP:
        return last if max(second, last) <= INT_MAX else UNBOUNDED
    if op is ops.BOOL_TO_INT:
        return 1
    if op is ops.IABS:
        return first if first <= INT_MAX else INT_MAX + 1
    if op is ops.DIVIDE:
        return first // last
    if op is ops.REMAINDER:
        return min(first, last - 1)
    if op is ops.EXTRACT or op is ops.UBFE:
        return (1 << min(first, 31)) - 1
    if op is ops.INSERT or op is ops.BFI:
        field: int = min((1 << min(first, 31)) - 1, int(bounds[2])) << min(second, 31)
        return min(field + last, _all_bits(max(field, last)))
    if op is ops.ISUB and is_constant(lanes[0]) and last <= first:
        return first
    return UNBOUNDED


def _all_bits(bound: int) -> int:
    return (1 << bound.bit_length()) - 1
