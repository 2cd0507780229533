"""Value numbering: finds what was built before by the same operation from the same sources."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.ir.lanes import NO_LANES, Lanes, Sources
from dxbc2wgsl.ir.nodes import Arena
from dxbc2wgsl.ir.operations import Operation

_FIRST_SIZE: Final = 64


@mypyc_attr(acyclic=True)
class _Built:
    def __init__(self, op: Operation, sources: Sources, tag: i64, key: i64, lanes: Lanes) -> None:
        self.op = op
        self.sources = sources
        self.tag = tag
        self.key = key
        self.lanes = lanes


_NO_SLOTS: Final = vec[_Built | None]([None])


@mypyc_attr(acyclic=True)
class Numbering:
    """A table from an operation, its sources and a tag to the lanes that were built for them.

    The tag stands for whatever else must match, such as the block or the resource that is read.

    A pass that leaves the block out of the tag must check that what it finds is in scope.
    """

    def __init__(self, ir: Arena) -> None:
        self._ir = ir
        # A hash table, at most half full. A dict would need an object for each key.
        self._slots = _NO_SLOTS
        self._count: i64 = 0
        self._tags: dict[object, i64] | None = None

    def tag(self, *facts: object) -> i64:
        """Returns a tag that is the same whenever the facts are."""
        if self._tags is None:
            self._tags = {}
        return self._tags.setdefault(facts, len(self._tags))

    def find(self, op: Operation, sources: Sources, tag: i64) -> Lanes:
        """The lanes that were added for this operation, sources and tag, or `NO_LANES`."""
        built = self._slots[self._slot(op, sources, tag, self._key(op, sources, tag))]
        if built is None:
            return NO_LANES
        return built.lanes

    def add(self, op: Operation, sources: Sources, tag: i64, lanes: Lanes) -> Lanes:
        """Records the lanes for this operation, sources and tag, and returns them."""
        self.exchange(op, sources, tag, lanes)
        return lanes

    def exchange(self, op: Operation, sources: Sources, tag: i64, lanes: Lanes) -> Lanes:
        """Adds the lanes, and returns what `find` would have given before."""
        if 2 * (self._count + 1) > len(self._slots):
            self._grow()
        key = self._key(op, sources, tag)
        slot = self._slot(op, sources, tag, key)
        built = self._slots[slot]
        if built is None:
            self._slots[slot] = _Built(op, sources, tag, key, lanes)
            self._count += 1
            return NO_LANES
        earlier, built.lanes = built.lanes, lanes
        return earlier

    def _key(self, op: Operation, sources: Sources, tag: i64) -> i64:
        key = op.number | tag << 8
        for lanes in sources:
            key = self._ir.hashed(key, lanes)
        return (key ^ key >> 40) >> 8

    def _slot(self, op: Operation, sources: Sources, tag: i64, key: i64) -> i64:
        """The slot that holds this entry, or else the empty slot where it belongs."""
        slots = self._slots
        slot = key & len(slots) - 1
        while (built := slots[slot]) is not None:
            is_alike = built.key == key and built.op is op and built.tag == tag
            if is_alike and self._ir.are_all_equal(built.sources, sources):
                break
            slot = slot + 1 & len(slots) - 1
        return slot

    def _grow(self) -> None:
        old = self._slots
        slots = self._slots = vec[_Built | None]([None] * max(_FIRST_SIZE, 4 * len(old)))
        for built in old:
            if built is not None:
                slots[self._slot(built.op, built.sources, built.tag, built.key)] = built
