"""Finds the chains with which FXC reads an array in a constant buffer without indexing it.

For some arrays of structs it reads every element, and keeps the one whose number is the index:

    (i == 0) & cb0[1] | (i == 1) & cb0[15] | (i == 2) & cb0[29]

Up to four elements have other masks: `i < 1`, `-i & (i < 2)`, `i < 2 ? 0 : i - 3` and `i >= 3`.
The last two are loose: they are not 0 for an index out of range.
"""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import ConstantBuffer
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Lane, Value
from dxbc2wgsl.ir.simplify import ONES


class Chain:
    """One word of `count` rows that are evenly spaced, for the indices from `first` on."""

    def __init__(self, buffer: ConstantBuffer, index: Lane, first: int, word: int) -> None:
        self.buffer = buffer
        self.index = index
        self.first = first
        self.word = word  # for the first index
        self.count = 1
        self.stride = 0  # in rows
        self.loose = 0  # how many of its masks are

    def is_whole(self) -> bool:
        """Only the third and the fourth can be loose, and either both are or neither is."""
        return self.first == 0 and (not self.loose or self.loose == self.count - 2)


def find_chains(entry: EntryPoint, buffers: list[ConstantBuffer]) -> dict[Value, list[Chain]]:
    """The `or`s that end a chain from index 0 in every component."""
    places = {
        lanes[0].value: (buffer, row) for buffer in buffers for row, lanes in buffer.rows.items()
    }
    links: dict[Value, list[Chain | None]] = {}
    ends: dict[Value, list[Chain]] = {}
    for block in entry.blocks:
        for value in block.values:
            if value.op is not ops.OR:
                continue
            left, right = value.sources
            chains = [
                _join(_chain(left[at], links, places), _chain(right[at], links, places))
                for at in range(value.width)
            ]
            if any(chains):
                links[value] = chains
                whole = [each for each in chains if each is not None and each.is_whole()]
                if len(whole) == value.width:
                    ends[value] = whole
                    for lane in left + right:
                        if lane.value.uses == 1:
                            ends.pop(lane.value, None)
    return ends


def _chain(
    lane: Lane,
    links: dict[Value, list[Chain | None]],
    places: dict[Value, tuple[ConstantBuffer, int]],
) -> Chain | None:
    value = lane.value
    if value.op is ops.SELECT and _is(_source(lane, 0), 0):
        word, mask = _source(lane, 1), _source(lane, 2)
    elif value.op is ops.AND:
        word, mask = _source(lane, 0), _source(lane, 1)
        word, mask = (word, mask) if word.value in places else (mask, word)
    else:
        return links[value][lane.component] if value in links else None
    if word.value not in places:
        return None
    index, number, is_loose = _test(mask, value.op is ops.SELECT)
    if index is None or index.value.op is ops.CONSTANT:
        return None
    buffer, row = places[word.value]
    chain = Chain(buffer, index, number, 4 * row + word.component)
    chain.loose = int(is_loose)
    return chain


def _test(mask: Lane, is_condition: bool) -> tuple[Lane | None, int, bool]:
    """The index that a mask tests, the number for which it is all ones, and whether it is loose."""
    op = mask.value.op
    if op is ops.IEQ:
        left, right = _source(mask, 0), _source(mask, 1)
        index, number = (right, left) if left.value.op is ops.CONSTANT else (left, right)
        return index if number.value.op is ops.CONSTANT else None, number.bits, False
    if op is ops.NOT:
        return _below(_source(mask, 0), 3), 3, True
    if op is ops.UGE and _is(_source(mask, 1), 3):
        return _source(mask, 0), 3, True
    if op is not ops.SELECT or is_condition:
        return _below(mask, 1), 0, False
    tested, above, below = _below(_source(mask, 2), 2), _source(mask, 0), _source(mask, 1)
    if _is(above, 0) and below.value.op is ops.INEG and _source(below, 0) is tested:
        return tested, 1, False
    step = above.value.op
    if _is(below, 0) and (step is ops.IADD or step is ops.ISUB) and _source(above, 0) is tested:
        return tested if _is(_source(above, 1), 3 if step is ops.ISUB else -3) else None, 2, True
    return None, 0, False


def _below(test: Lane, limit: int) -> Lane | None:
    """The `i` of `i < limit`."""
    return _source(test, 0) if test.value.op is ops.ULT and _is(_source(test, 1), limit) else None


def _is(lane: Lane, number: int) -> bool:
    return lane.value.op is ops.CONSTANT and lane.bits == number & ONES


def _source(lane: Lane, at: int) -> Lane:
    return lane.value.sources[at][lane.component]


def _join(left: Chain | None, right: Chain | None) -> Chain | None:
    if left is None or right is None:
        return None
    if right.first < left.first:
        left, right = right, left
    stride, rest = divmod(right.word - left.word, 4 * left.count)
    is_next = left.index is right.index and left.first + left.count == right.first
    is_even = left.stride in (0, stride) and right.stride in (0, stride) and not rest
    if not (left.buffer is right.buffer and is_next and is_even and stride > 0):
        return None
    joined = Chain(left.buffer, left.index, left.first, left.word)
    joined.count, joined.stride = left.count + right.count, stride
    joined.loose = left.loose + right.loose
    return joined
