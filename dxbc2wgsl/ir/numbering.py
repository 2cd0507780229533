"""Value numbering: finds what was built before by the same operation from the same sources."""

from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.ir.lanes import NO_LANES, Lanes, Sources
from dxbc2wgsl.ir.nodes import Arena
from dxbc2wgsl.ir.operations import Operation


@mypyc_attr(acyclic=True)
class _Built:
    def __init__(self, op: Operation, sources: Sources, lanes: Lanes) -> None:
        self.op = op
        self.sources = sources
        self.lanes = lanes


@mypyc_attr(acyclic=True)
class Numbering:
    """A `tag` tells apart what differs in anything else, such as its block or what it reads.

    A pass that does not put the block in the tag checks that what it finds is in scope.
    """

    def __init__(self, ir: Arena) -> None:
        self._ir = ir
        self._built: dict[int, _Built] = {}
        self._tags: dict[object, i64] = {}

    def tag(self, *facts: object) -> i64:
        """The same number for the same facts."""
        return self._tags.setdefault(facts, len(self._tags))

    def find(self, op: Operation, sources: Sources, tag: i64) -> Lanes:
        """No lanes if there is none."""
        built = self._built.get(self._key(op, sources, tag))
        if built is not None and built.op is op and self._ir.are_all_equal(built.sources, sources):
            return built.lanes
        return NO_LANES

    def add(self, op: Operation, sources: Sources, tag: i64, lanes: Lanes) -> Lanes:
        """Returns the lanes."""
        self._built[self._key(op, sources, tag)] = _Built(op, sources, lanes)
        return lanes

    def _key(self, op: Operation, sources: Sources, tag: i64) -> i64:
        """For equal sources, no two tags give the same key."""
        key = op.number
        for lanes in sources:
            key = self._ir.hashed(key, lanes)
        return key ^ tag
