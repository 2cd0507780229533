"""Finds the chains with which FXC reads an array in a constant buffer without indexing it.

For some arrays of structs it reads every element, and keeps the one whose number is the index:

    (i == 0) & cb0[1] | (i == 1) & cb0[15] | (i == 2) & cb0[29]

Up to four elements have other masks: `i < 1`, `-i & (i < 2)`, `i < 2 ? 0 : i - 3` and `i >= 3`.
The last two are loose: they are not 0 for an index out of range.
"""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import NO_LANES, ZERO, Lane, bits_of, component_of, constant, is_constant
from dxbc2wgsl.ir.memory import ConstantBuffer, Row
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Arena, Value
from dxbc2wgsl.ir.simplify import ONES


class Chain:
    """Masked reads of one word of `count` evenly spaced rows, for indices from `first` on."""

    def __init__(self, buffer: ConstantBuffer, index: Lane, first: int, word: int) -> None:
        self.buffer = buffer
        self.index = index
        self.first = first
        self.word = word  # for the first index
        self.count = 1
        self.stride = 0  # in rows
        self.loose = 0  # how many of its masks are loose

    def is_whole(self) -> bool:
        """Whether the chain starts at index 0, and either no mask is loose or all but two are."""
        return self.first == 0 and (not self.loose or self.loose == self.count - 2)


def find_chains(entry: EntryPoint) -> dict[Value, list[Chain]]:
    """Finds each `or` whose components all end a whole chain, and returns those chains."""
    ir = entry.ir
    links: dict[Value, list[Chain | None]] = {}
    ends: dict[Value, list[Chain]] = {}
    for block in entry.blocks:
        for value in block.values:
            if value.op is not ops.OR:
                continue
            left, right = value.sources[0], value.sources[1]
            chains = [
                _join(_chain(ir, ir.lane(left, at), links), _chain(ir, ir.lane(right, at), links))
                for at in range(value.width)
            ]
            if any(chains):
                links[value] = chains
                whole = [each for each in chains if each is not None and each.is_whole()]
                if len(whole) == value.width:
                    ends[value] = whole
                    for source in ir.values_in(value.sources):
                        if source.uses == 1:
                            ends.pop(source, None)
    return ends


def _chain(ir: Arena, lane: Lane, links: dict[Value, list[Chain | None]]) -> Chain | None:
    value = ir.value(lane)
    if value.op is ops.SELECT and ir.source(lane, 0) == ZERO:
        word, mask = ir.source(lane, 1), ir.source(lane, 2)
    elif value.op is ops.AND:
        word, mask = ir.source(lane, 0), ir.source(lane, 1)
        word, mask = (word, mask) if isinstance(ir.value(word).detail, Row) else (mask, word)
    else:
        return links[value][component_of(lane)] if value in links else None
    row = ir.value(word).detail
    if not isinstance(row, Row):
        return None
    index, number, is_loose = _test(ir, mask, value.op is ops.SELECT)
    if not index or is_constant(index):
        return None
    chain = Chain(row.buffer, index, number, 4 * row.number + component_of(word))
    chain.loose = int(is_loose)
    return chain


def _test(ir: Arena, mask: Lane, is_condition: bool) -> tuple[Lane, int, bool]:
    """The index that a mask tests, the number for which it is all ones, and whether it is loose."""
    op = ir.op(mask)
    if op is ops.IEQ:
        left, right = ir.source(mask, 0), ir.source(mask, 1)
        index, number = (right, left) if is_constant(left) else (left, right)
        return index if is_constant(number) else NO_LANES, bits_of(number), False
    if op is ops.NOT:
        return _below(ir, ir.source(mask, 0), 3), 3, True
    if op is ops.UGE and _is(ir.source(mask, 1), 3):
        return ir.source(mask, 0), 3, True
    if op is not ops.SELECT or is_condition:
        return _below(ir, mask, 1), 0, False
    tested, above, below = _below(ir, ir.source(mask, 2), 2), ir.source(mask, 0), ir.source(mask, 1)
    if above == ZERO and ir.op(below) is ops.INEG and ir.source(below, 0) == tested:
        return tested, 1, False
    step = ir.op(above)
    if below == ZERO and (step is ops.IADD or step is ops.ISUB) and ir.source(above, 0) == tested:
        return (
            tested if _is(ir.source(above, 1), 3 if step is ops.ISUB else -3) else NO_LANES,
            2,
            True,
        )
    return NO_LANES, 0, False


def _below(ir: Arena, test: Lane, limit: int) -> Lane:
    """The `i` of `i < limit`, if the test is that."""
    return (
        ir.source(test, 0)
        if ir.op(test) is ops.ULT and _is(ir.source(test, 1), limit)
        else NO_LANES
    )


def _is(lane: Lane, number: int) -> bool:
    return lane == constant(number & ONES)


def _join(left: Chain | None, right: Chain | None) -> Chain | None:
    if left is None or right is None:
        return None
    if right.first < left.first:
        left, right = right, left
    stride, rest = divmod(right.word - left.word, 4 * left.count)
    is_next = left.index == right.index and left.first + left.count == right.first
    is_even = left.stride in (0, stride) and right.stride in (0, stride) and not rest
    if not (left.buffer is right.buffer and is_next and is_even and stride > 0):
        return None
    joined = Chain(left.buffer, left.index, left.first, left.word)
    joined.count, joined.stride = left.count + right.count, stride
    joined.loose = left.loose + right.loose
    return joined
