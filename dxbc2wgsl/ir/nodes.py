"""Values, lanes and blocks.

An operand is a list of one to four lanes, each a component of some value. Lanes are shared between
operands, so pointing a lane at another value changes all of its uses at once. Blocks refer to each
other by index, and values do not know their users, so that only loops make reference cycles.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from dxbc2wgsl.ir import operations
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.ir.types import CONCRETE

if TYPE_CHECKING:
    # Half the size of an int when compiled. What a large shader costs extra is mostly its memory.
    from mypy_extensions import i32

NO_BLOCK: Final = -1


class Detail:
    """What an operation needs besides its sources."""

    def __init__(self, resource: Resource | None) -> None:
        self.resource = resource

    def describe(self) -> str:
        return "" if self.resource is None else self.resource.label


class Value:
    def __init__(self, op: Operation, sources: list[list[Lane]], width: int, origin: int) -> None:
        self.op = op
        self.sources = sources
        self.origin = origin  # the byte offset of the instruction behind it, or 0
        self.detail: Detail | None = None
        self.width: i32 = width  # 0 if it gives no result
        self.type: i32 = op.result & CONCRETE  # 0 until it is inferred or laid out
        self.block: i32 = NO_BLOCK
        self.is_mask = False  # every component is known to be all ones or zero
        # Set by the passes.
        self.is_live = False
        self.varies = False  # between the threads of a group, for all that WGSL can tell
        self.is_inlined = False
        self.is_assigned = False  # inlined, and all that its statement assigns
        self.uses: i32 = 0
        self.number: i32 = -1  # among the values whose type depends on what flows in
        self.offered: i32 = 0  # types of what flows in
        self.wanted: i32 = 0  # types that its uses ask for
        self.weight: i32 = 1  # operations in its expression, with those inlined
        self.epoch: i32 = -1  # writes before the memory read in its expression, if there is one
        # Set by the emitter.
        self.precedence: i32 = 0
        self.text = ""  # its name or, if inlined, its expression
        self.float_text = ""  # the name of its bits as f32, if many uses want them so


class Lane:
    def __init__(self, value: Value, component: int) -> None:
        self.value = value
        self.bits = 0  # of a constant
        self.component: i32 = component
        self.wanted: i32 = 0  # of an external value: types that its uses ask for, 0 if it has none


class Merge(Value):
    """A phi, with a source for each predecessor. Scalar until the schedule groups siblings."""

    def __init__(self, sources: list[list[Lane]], family: int, origin: int) -> None:
        super().__init__(operations.MERGE, sources, 1, origin)
        self.family: i32 = family  # shared by lanes that one instruction writes together
        # What its variable starts as. The schedule empties the sources that this makes idle.
        self.initial: list[Lane] = NO_LANES
        self.takes_over = False  # the variable of the merge that is its initial value
        self.is_read = False  # further on, while `coalesce` walks backwards


NO_LANES: Final[list[Lane]] = []
NO_SOURCES: Final[list[list[Lane]]] = []
_NO_MERGES: Final[list[Merge]] = []


class Block:
    """Its last value is its terminator. One with no predecessor holds nothing else."""

    def __init__(self, index: int, depth: int) -> None:
        self.index: i32 = index
        self.depth: i32 = depth  # constructs around it
        # Most blocks have no merge, so these two start out shared: replace them, never append.
        self.merges: list[Merge] = _NO_MERGES
        self.merge_lanes: list[Lane] = NO_LANES  # one a merge, until siblings are grouped
        self.values: list[Value] = []
        self.predecessors: list[int] = []
        self.target: i32 = NO_BLOCK  # the successor whose merges it feeds
        self.edge: i32 = 0  # its place among that block's predecessors
        self.join: i32 = NO_BLOCK  # if it opens a construct, the block after that construct


class Labels(Detail):
    """Of a case."""

    def __init__(self) -> None:
        super().__init__(None)
        self.selectors: list[int] = []
        self.is_default = False

    def describe(self) -> str:
        return " ".join([str(bits) for bits in self.selectors] + ["default"] * self.is_default)


class Barrier(Detail):
    def __init__(self, waits: bool, orders_groupshared: bool, orders_uavs: bool) -> None:
        super().__init__(None)
        self.waits = waits  # otherwise it is only a fence
        self.orders_groupshared = orders_groupshared
        self.orders_uavs = orders_uavs

    def describe(self) -> str:
        return "g" * self.orders_groupshared + "u" * self.orders_uavs + "t" * self.waits


def find_successors(blocks: list[Block]) -> list[list[int]]:
    """Of each block, in order. Translating never needs them, so blocks do not hold them."""
    successors: list[list[int]] = [[] for _ in blocks]
    for block in blocks:
        for source in block.predecessors:
            successors[source].append(block.index)
    return successors


def named(text: str, type: int, width: int) -> Value:
    """A value that WGSL text already holds. The text must bind as tightly as a name."""
    value = Value(operations.NAMED, [], width, 0)
    value.text = text
    value.type = type
    return value


def external_lanes(count: int) -> list[Lane]:
    value = Value(operations.EXTERNAL, [], count, 0)
    return [Lane(value, component) for component in range(count)]


def is_constant(lanes: list[Lane]) -> bool:
    return all(lane.value.op is operations.CONSTANT for lane in lanes)


def is_splat(lanes: list[Lane]) -> bool:
    first = lanes[0]
    return all(lane is first for lane in lanes)


def is_whole(lanes: list[Lane], value: Value) -> bool:
    for at, lane in enumerate(lanes):
        if lane.value is not value or lane.component != at:
            return False
    return len(lanes) == value.width


def is_mask(lanes: list[Lane]) -> bool:
    for lane in lanes:
        if lane.value.op is operations.CONSTANT:
            if lane.bits != 0 and lane.bits != 0xFFFFFFFF:
                return False
        elif not lane.value.is_mask:
            return False
    return True
