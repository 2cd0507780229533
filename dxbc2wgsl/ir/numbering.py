"""Value numbering: finds what was built before by the same operation from the same sources."""

from typing import Final

from librt.vecs import append, extend, vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.ir.lanes import NO_LANES, Lanes, Sources
from dxbc2wgsl.ir.nodes import Arena
from dxbc2wgsl.ir.operations import Operation

_FIRST_SIZE: Final = 64
# An entry is a run of numbers: these fields, and then its sources.
_KEY: Final = 0
_KIND: Final = 1  # the operation, the number of sources and the tag
_LANES: Final = 2
_SOURCES: Final = 3
_EMPTY: Final = 0
_NO_SLOTS: Final = vec[i64]([_EMPTY])


@mypyc_attr(acyclic=True)
class Numbering:
    """A table from an operation, its sources and a tag to the lanes that were built for them.

    The tag stands for whatever else must match, such as the block or the resource that is read.

    A pass that leaves the block out of the tag must check that what it finds is in scope.
    """

    def __init__(self, ir: Arena) -> None:
        self._ir = ir
        # A hash table, at most half full, of where each entry starts. A dict would need an object
        # for each key.
        self._slots = self._entries = _NO_SLOTS
        self._count: i64 = 0
        self._tags: dict[object, i64] | None = None

    def tag(self, *facts: object) -> i64:
        """Returns a tag that is the same whenever the facts are."""
        if self._tags is None:
            self._tags = {}
        return self._tags.setdefault(facts, len(self._tags))

    def find(self, op: Operation, sources: Sources, tag: i64) -> Lanes:
        """The lanes that were added for this operation, sources and tag, or `NO_LANES`."""
        kind = _kind(op, sources, tag)
        start = self._slots[self._slot(kind, sources, self._ir.hashed(kind, sources))]
        if start == _EMPTY:
            return NO_LANES
        return self._entries[start + _LANES]

    def add(self, op: Operation, sources: Sources, tag: i64, lanes: Lanes) -> Lanes:
        """Records the lanes for this operation, sources and tag, and returns them."""
        self.exchange(op, sources, tag, lanes)
        return lanes

    def exchange(self, op: Operation, sources: Sources, tag: i64, lanes: Lanes) -> Lanes:
        """Adds the lanes, and returns what `find` would have given before."""
        if 2 * (self._count + 1) > len(self._slots):
            self._grow()
        kind = _kind(op, sources, tag)
        key = self._ir.hashed(kind, sources)
        slot = self._slot(kind, sources, key)
        if (start := self._slots[slot]) != _EMPTY:
            earlier, self._entries[start + _LANES] = self._entries[start + _LANES], lanes
            return earlier
        self._slots[slot] = len(self._entries)
        entries = append(append(append(self._entries, key), kind), lanes)
        self._entries = extend(entries, sources)
        self._count += 1
        return NO_LANES

    def _slot(self, kind: i64, sources: Sources, key: i64) -> i64:
        """The slot that holds this entry, or else the empty slot where it belongs."""
        slots = self._slots
        slot = key & len(slots) - 1
        while (start := slots[slot]) != _EMPTY:
            if self._entries[start + _KEY] == key and self._is_entry(start, kind, sources):
                break
            slot = slot + 1 & len(slots) - 1
        return slot

    def _is_entry(self, start: i64, kind: i64, sources: Sources) -> bool:
        entries, first = self._entries, start + _SOURCES
        if entries[start + _KIND] != kind:
            return False
        return all(self._ir.are_equal(entries[first + i], sources[i]) for i in range(len(sources)))

    def _grow(self) -> None:
        old = self._slots
        slots = self._slots = vec[i64]([_EMPTY] * max(_FIRST_SIZE, 4 * len(old)))
        if not self._count:
            self._entries = vec[i64]([_EMPTY], capacity=_FIRST_SIZE)
        for start in old:
            if start != _EMPTY:
                slot = self._entries[start + _KEY] & len(slots) - 1
                while slots[slot] != _EMPTY:
                    slot = slot + 1 & len(slots) - 1
                slots[slot] = start


def _kind(op: Operation, sources: Sources, tag: i64) -> i64:
    return op.number | len(sources) << 8 | tag << 24
