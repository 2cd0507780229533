"""Lanes and operands as integers, so that making, copying and dropping one costs next to nothing.

From the lowest bit, an operand has:

    3 bits    its width: 1 to 4 lanes, or 0 for no operand
    1 bit     whether all of its lanes are constants
    1 bit     whether it is mixed: made of several values, or of constants that differ
    32 bits   a swizzle of two bits a lane; or a constant's bits; or, if it is mixed, the place of
              its lanes in a `LaneTable`
    the rest  the number of its first lane's value, which is 0 for a constant

A lane is an operand of width 1. Lanes are the same if they are equal as numbers. So are wider
operands unless they are mixed, which is why those are compared with `LaneTable.are_equal`.

The functions that run most often write out what they could call, as each call costs the pure Python
build a tenth of a microsecond.
"""

from itertools import product
from typing import Final, TypeAlias

import mypy_extensions
from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

# Compiled, a bare `i64` in these aliases would evaluate to `int`, and there is no `vec[int]`.
Lanes = mypy_extensions.i64
Lane = mypy_extensions.i64
Swizzle = mypy_extensions.i64  # an operand that only names components, and belongs to no value
Sources: TypeAlias = "vec[Lanes]"

_WIDTH: Final = 7
_CONSTANT: Final = 8
MIXED: Final = 16
_KIND: Final = MIXED | _CONSTANT
_PAYLOAD: Final = 5
NUMBER: Final = 37
_BELOW_NUMBER: Final = (1 << NUMBER) - 1
_ONLY_NUMBER: Final = (1 << 63) - 1 - _BELOW_NUMBER
_FIRST_COMPONENT: Final = 3 << _PAYLOAD
_FIRST_LANE: Final = _ONLY_NUMBER | _FIRST_COMPONENT
_HASH_PRIME: Final = 999_999_937
_WORD: Final = 0xFFFFFFFF
_XYZW: Final = 0b11100100

NO_LANES: Final[Lanes] = 0
ZERO: Final[Lane] = _CONSTANT | 1


def constant(bits: i64) -> Lane:
    return bits << _PAYLOAD | _CONSTANT | 1


def lane_at(number: i64, component: i64) -> Lane:
    """The lane for one component of the value with that number."""
    return number << NUMBER | component << _PAYLOAD | 1


def in_order(number: i64, width: i64) -> Lanes:
    """The first components of the value with that number."""
    return number << NUMBER | (_XYZW & (1 << 2 * width) - 1) << _PAYLOAD | width


def repeat(lane: Lane, width: i64) -> Lanes:
    if not width:
        return NO_LANES
    if lane & _CONSTANT:
        return lane - 1 + width
    swizzle = (lane >> _PAYLOAD & 3) * 0b01010101 & (1 << 2 * width) - 1
    return lane & _ONLY_NUMBER | swizzle << _PAYLOAD | width


def width_of(lanes: Lanes) -> i64:
    return lanes & _WIDTH


def number_of(lanes: Lanes) -> i64:
    """The number of the value that the first lane comes from."""
    return lanes >> NUMBER


def index_of(lane: Lane) -> i64:
    """The lane's index in a table that has four entries for each value."""
    return 4 * (lane >> NUMBER) + component_of(lane)


def component_of(lane: Lane) -> i64:
    if lane & _CONSTANT:
        return 0
    return lane >> _PAYLOAD & 3


def component_at(lanes: Lanes, at: i64) -> i64:
    """The component that the lane at position `at` reads. The lanes must be one vector."""
    if lanes & _CONSTANT:
        return 0
    return lanes >> _PAYLOAD + 2 * at & 3


def bits_of(lane: Lane) -> i64:
    """The bits of a constant lane, or 0 for any other lane."""
    if lane & _CONSTANT:
        return lane >> _PAYLOAD & _WORD
    return 0


def is_constant(lanes: Lanes) -> bool:
    return lanes & _CONSTANT != 0


def is_one_vector(lanes: Lanes) -> bool:
    """Whether all come from one value, or all are constants."""
    return lanes & _KIND != MIXED


def is_splat(lanes: Lanes) -> bool:
    if lanes & _KIND:
        return not lanes & MIXED
    swizzle = lanes >> _PAYLOAD & 255
    return not (swizzle ^ swizzle >> 2) & (1 << 2 * (lanes & _WIDTH)) - 1 >> 2


def is_in_order(lanes: Lanes) -> bool:
    """Whether they are the first components of one value, from x on."""
    width = lanes & _WIDTH
    return lanes & _BELOW_NUMBER == (_XYZW & (1 << 2 * width) - 1) << _PAYLOAD | width


def mask_of(lanes: Lanes) -> i64:
    """A mask of the components that the lanes read. The lanes must be one vector."""
    if lanes & _CONSTANT:
        return 1
    return _MASKS[1 << 2 * (lanes & _WIDTH) | lanes >> _PAYLOAD & 255]


def swizzle_of(lanes: Lanes) -> Swizzle:
    """The swizzle with which the lanes read their value. They must be one vector."""
    if lanes & _CONSTANT:
        return width_of(lanes)
    return lanes & _BELOW_NUMBER


def select_components(mask: i64, order: i64 = _XYZW) -> Swizzle:
    """The swizzle that keeps the places in `mask`, out of an `order` of two bits a place."""
    kept = width = NO_LANES
    if mask & 8:
        kept, width = order >> 6, 1
    if mask & 4:
        kept, width = kept << 2 | order >> 4 & 3, width + 1
    if mask & 2:
        kept, width = kept << 2 | order >> 2 & 3, width + 1
    if mask & 1:
        kept, width = kept << 2 | order & 3, width + 1
    return kept << _PAYLOAD | width


def with_component(swizzle: Swizzle, component: i64) -> Swizzle:
    return swizzle + (component << _PAYLOAD + 2 * (swizzle & _WIDTH)) + 1


def _spell_swizzles() -> vec[str]:
    """The text of every swizzle, indexed by its bits with a 1 bit above them to mark its width."""
    texts = [""] * 512
    for width in range(1, 5):
        for code, letters in enumerate(product("xyzw", repeat=width), 4**width):
            texts[code] = "." + "".join(letters)[::-1]
    return vec[str](texts)


_SWIZZLES: Final = _spell_swizzles()
_ASCENDING: Final = 0
_SHUFFLED: Final = 1
_REPEATING: Final = 2


def _order_of(swizzle: str) -> i64:
    distinct = len(set(swizzle)) if swizzle else 0  # the dot counts as one
    if distinct <= 2 or swizzle in ".xy .xz .xw .yz .yw .zw .xyzw .xyw .xzw .yzw":
        return _ASCENDING
    return _SHUFFLED if distinct == len(swizzle) else _REPEATING


_ORDERS: Final = vec[i64]([_order_of(each) for each in _SWIZZLES])
_MASKS: Final = vec[i64](
    [
        ("x" in each) | ("y" in each) << 1 | ("z" in each) << 2 | ("w" in each) << 3
        for each in _SWIZZLES
    ]
)


def spell_swizzle(lanes: Lanes) -> str:
    """The swizzle as text, such as `.zxy`. The lanes must be one vector."""
    return _SWIZZLES[1 << 2 * (lanes & _WIDTH) | lanes >> _PAYLOAD & 255]


def sources_of(
    a: Lanes = NO_LANES, b: Lanes = NO_LANES, c: Lanes = NO_LANES, d: Lanes = NO_LANES
) -> Sources:
    """The operands that are given, as a value's sources."""
    if not a:
        return NO_SOURCES
    if not b:
        return vec[Lanes]([a])
    if not c:
        return vec[Lanes]([a, b])
    return vec[Lanes]([a, b, c, d]) if d else vec[Lanes]([a, b, c])


NO_SOURCES: Final = vec[Lanes]()


@mypyc_attr(acyclic=True)
class LaneTable:
    """Takes operands apart and puts them together. It holds the lanes of those that are mixed."""

    def __init__(self) -> None:
        self._mixed = vec[Lane](capacity=32)

    def lane(self, lanes: Lanes, at: i64) -> Lane:
        if not lanes & _KIND:
            return lanes & _ONLY_NUMBER | (lanes >> 2 * at & _FIRST_COMPONENT | 1)
        if not lanes & MIXED:
            return lanes & ~_WIDTH | 1
        place = (lanes >> _PAYLOAD & _WORD) + at
        return self._mixed[place]

    def lane_for(self, lanes: Lanes, reader: Lane) -> Lane:
        """The lane at the place that the component of a value's lane names."""
        at = reader >> _PAYLOAD & 3
        if not lanes & _KIND:
            return lanes & _ONLY_NUMBER | (lanes >> 2 * at & _FIRST_COMPONENT | 1)
        return self.lane(lanes, at)

    def first(self, lanes: Lanes) -> Lane:
        if not lanes & _KIND:
            return lanes & _FIRST_LANE | 1
        return self.lane(lanes, 0)

    def each(self, lanes: Lanes) -> vec[Lane]:
        return vec[Lane]([self.lane(lanes, at) for at in range(width_of(lanes))])

    def extend(self, lanes: Lanes, lane: Lane) -> Lanes:
        """Returns the operand with one more lane at its end."""
        if not lanes:
            return lane
        if not lanes & MIXED and lanes >> NUMBER == lane >> NUMBER:
            if not lane & _CONSTANT:
                return lanes + ((lane & _FIRST_COMPONENT) << 2 * (lanes & _WIDTH)) + 1
            if lanes | _WIDTH == lane | _WIDTH:
                return lanes + 1
        return self._mix(lanes, lane)

    def _mix(self, lanes: Lanes, lane: Lane) -> Lanes:
        width, start = lanes & _WIDTH, lanes >> _PAYLOAD & _WORD
        if not lanes & MIXED or start + width != len(self._mixed):
            start = len(self._mixed)
            for at in range(width):
                self._mixed = append(self._mixed, self.lane(lanes, at))
        self._mixed = append(self._mixed, lane)
        kind = MIXED | lanes & lane & _CONSTANT
        return lanes & _ONLY_NUMBER | start << _PAYLOAD | kind | width + 1

    def join(self, lanes: Lanes, more: Lanes) -> Lanes:
        if not lanes:
            return more
        for at in range(width_of(more)):
            lanes = self.extend(lanes, self.lane(more, at))
        return lanes

    def gather(self, each: list[Lane]) -> Lanes:
        lanes = NO_LANES
        for lane in each:
            lanes = self.extend(lanes, lane)
        return lanes

    def pick(self, lanes: Lanes, swizzle: Swizzle) -> Lanes:
        """The lanes at the places that a swizzle, or an operand of one value, names."""
        if swizzle & _CONSTANT:
            swizzle &= _WIDTH
        swizzle, width = swizzle & _BELOW_NUMBER, lanes & _WIDTH
        unchanged = (_XYZW & (1 << 2 * width) - 1) << _PAYLOAD | width
        if lanes & _BELOW_NUMBER == unchanged:
            return lanes & _ONLY_NUMBER | swizzle
        if swizzle == unchanged:
            return lanes
        if swizzle & _WIDTH == 1:
            return self.lane_for(lanes, swizzle)
        picked = NO_LANES
        for at in range(swizzle & _WIDTH):
            picked = self.extend(picked, self.lane(lanes, swizzle >> _PAYLOAD + 2 * at & 3))
        return picked

    def load(self, table: vec[Lane], start: i64, swizzle: Swizzle) -> Lanes:
        """Picks from the four lanes that a table holds from `start` on."""
        place, width = start + (swizzle >> _PAYLOAD & 3), swizzle & _WIDTH
        lanes = table[place] if width else NO_LANES
        while (at := lanes & _WIDTH) < width:
            place = start + (swizzle >> _PAYLOAD + 2 * at & 3)
            lanes = self.extend(lanes, table[place])
        return lanes

    def constants(self, words: vec[i64], swizzle: Swizzle) -> Lanes:
        """Picks constants from a table of their bits."""
        lanes = NO_LANES
        for at in range(swizzle & _WIDTH):
            lanes = self.extend(lanes, constant(words[swizzle >> _PAYLOAD + 2 * at & 3]))
        return lanes

    def store(self, table: vec[Lane], start: i64, mask: i64, lanes: Lanes) -> None:
        """Writes the lanes to those of the four places from `start` on that the mask selects."""
        if lanes & _WIDTH == 1 and mask in (1, 2, 4, 8):
            table[start + (mask >> 1) - (mask >> 3)] = lanes
            return
        at: i64 = 0
        while mask:
            if mask & 1:
                table[start] = self.lane(lanes, at)
                at += 1
            mask, start = mask >> 1, start + 1

    def part(self, lanes: Lanes, start: i64, end: i64) -> Lanes:
        if not start and end == width_of(lanes):
            return lanes
        part = NO_LANES
        for at in range(start, end):
            part = self.extend(part, self.lane(lanes, at))
        return part

    def with_lane(self, lanes: Lanes, at: i64, lane: Lane) -> Lanes:
        return self.blend(lanes, repeat(lane, width_of(lanes)), 1 << at)

    def blend(self, lanes: Lanes, others: Lanes, mask: i64) -> Lanes:
        """Returns `lanes`, with the lane from `others` at each place that is set in the mask."""
        if mask == (1 << width_of(lanes)) - 1:
            return others
        blended = NO_LANES
        for at in range(width_of(lanes)):
            blended = self.extend(blended, self.lane(others if mask >> at & 1 else lanes, at))
        return blended

    def substitute(self, lanes: Lanes, by_number: vec[Lanes]) -> Lanes:
        """Reads, in place of each value that has an entry in the table, the lanes of that entry."""
        if lanes & _KIND != MIXED:
            number = lanes >> NUMBER
            if number < len(by_number) and (new := by_number[number]):
                return self.pick(new, lanes)
            return lanes
        start = lanes >> _PAYLOAD & _WORD
        for place in range(start, start + (lanes & _WIDTH)):
            number = self._mixed[place] >> NUMBER
            if number < len(by_number) and by_number[number]:
                break
        else:
            return lanes
        changed = NO_LANES
        for place in range(start, start + (lanes & _WIDTH)):
            changed = self.extend(changed, self.substitute(self._mixed[place], by_number))
        return changed

    def substitute_all(self, sources: Sources, by_number: vec[Lanes]) -> None:
        at: i64 = 0
        count = len(by_number)
        for lanes in sources:
            number = lanes >> NUMBER
            if lanes & MIXED or (number < count and by_number[number]):
                sources[at] = self.substitute(lanes, by_number)
            at += 1

    def run(self, rest: Lanes) -> Lanes:
        """The first run: the leading lanes of one value, which WGSL writes as one swizzle."""
        if rest & _KIND != MIXED:
            return rest
        run = NO_LANES
        for at in range(width_of(rest) - width_of(self.after_run(rest))):
            run = self.extend(run, self.lane(rest, at))
        return run

    def after_run(self, rest: Lanes) -> Lanes:
        """The lanes after the first run. The result is only fit for reading its value or runs."""
        if rest & _KIND != MIXED:
            return NO_LANES
        place, first = rest >> _PAYLOAD & _WORD, rest & _ONLY_NUMBER
        left = rest & _WIDTH
        while left > 1:
            place, left = place + 1, left - 1
            if (following := self._mixed[place] & _ONLY_NUMBER) != first:
                return following | place << _PAYLOAD | MIXED | left
        return NO_LANES

    def are_equal(self, one: Lanes, other: Lanes) -> bool:
        if not one & other & MIXED or (one ^ other) & _WIDTH:
            return one == other
        for at in range(one & _WIDTH):
            if self.lane(one, at) != self.lane(other, at):
                return False
        return True

    def hashed(self, seed: i64, sources: Sources) -> i64:
        """A hash that equal sources share."""
        seed %= _HASH_PRIME
        for lanes in sources:
            if lanes & MIXED:
                start = lanes >> _PAYLOAD & _WORD
                for place in range(start, start + (lanes & _WIDTH)):
                    seed = (8191 * seed + self._mixed[place]) % _HASH_PRIME
            else:
                seed = (8191 * seed + lanes) % _HASH_PRIME
        return seed * seed % _HASH_PRIME  # or evenly spaced sources would give evenly spaced hashes


def natural_order(lanes: Lanes) -> Swizzle:
    """The swizzle that sorts one value's lanes by component. Mixed lanes keep their order."""
    if is_in_order(lanes) or is_constant(lanes) or not is_one_vector(lanes):
        return in_order(0, width_of(lanes))
    order = NO_LANES
    for component in range(4):
        for at in range(width_of(lanes)):
            if component_at(lanes, at) == component:
                order = with_component(order, at)
    return order


def inverse(order: Swizzle) -> Swizzle:
    """The swizzle that puts lanes back, once they have been picked in this order."""
    return natural_order(order)


def is_shuffled(lanes: Lanes) -> bool:
    """Whether they are different components of one value, out of order, as `.zxy` is."""
    if lanes & _KIND:
        return False
    return _ORDERS[1 << 2 * (lanes & _WIDTH) | lanes >> _PAYLOAD & 255] == _SHUFFLED


def repeats_a_component(lanes: Lanes) -> bool:
    """Whether some component is read twice. The lanes must be one vector."""
    return width_of(select_components(mask_of(lanes))) < width_of(lanes)


def is_ascending(lanes: Lanes) -> bool:
    """Whether the components ascend, as in `.xz`. Splats, constants and mixed lanes count too."""
    if lanes & _KIND:
        return True
    return _ORDERS[1 << 2 * (lanes & _WIDTH) | lanes >> _PAYLOAD & 255] == _ASCENDING
