"""Values, and the blocks that hold them."""

from __future__ import annotations

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i32, i64, mypyc_attr

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import (
    MIXED,
    NO_LANES,
    NO_SOURCES,
    NUMBER,
    ZERO,
    Lane,
    Lanes,
    LaneTable,
    Sources,
    bits_of,
    component_of,
    in_order,
    is_constant,
    is_one_vector,
    lane_at,
    number_of,
    width_of,
)
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.ir.types import CONCRETE

_TYPE_BITS: Final = 12


NO_BLOCK: Final[i64] = -1
NO_FAMILY: Final[i64] = -1
NO_READ: Final = -1
# The components that each mask of four bits selects.
COMPONENTS: Final = [[bit for bit in range(4) if mask >> bit & 1] for mask in range(16)]
# For each mask, the lowest bit of each of its components' fields in `Value.wanted`.
_COMPONENT_FIELDS: Final = vec[i64](
    [sum(1 << _TYPE_BITS * at for at in each) for each in COMPONENTS]
)


@mypyc_attr(acyclic=True)
class Detail:
    """What an operation needs besides its sources."""

    def __init__(self, resource: Resource | None) -> None:
        self.resource = resource

    def describe(self) -> str:
        return "" if self.resource is None else self.resource.label


@mypyc_attr(acyclic=True)
class Value:
    """One operation and its result.

    Passes that visit every value keep their working data in its fields. Other passes use tables.
    """

    def __init__(self, number: i64, op: Operation, sources: Sources, width: i64) -> None:
        # What most passes read comes first, so that compiled it takes the fewest cache lines.
        self.op = op
        self.sources = sources
        self.uses: i32 = 0  # from dead code elimination
        self.live_in: i32 = 0  # the last round of dead code elimination that found it live
        self.block: i64 = NO_BLOCK
        self.width = width  # 0 if it gives no result. Only `resize` may change it
        self.lanes: Lanes = in_order(number, width)  # the whole value, as an operand
        self.type: i64 = op.result & CONCRETE  # 0 until it is inferred or laid out
        self.number = number
        self.detail: Detail | None = None
        self.origin: i64 = 0  # the byte offset of the instruction behind it, if there is one
        # From type inference: the types that its uses read it as. See also `wanted_at`.
        self.wanted: i64 = 0
        # While unpacking: four bits for each component, marking the components read along with it.
        self.read_with: i64 = 0
        # While unpacking: the lanes that all its uses as a vector read, or all its lanes if those
        # uses differ.
        self.read_as: Lanes = NO_LANES
        # While printing: its name or, if it is inline, its expression and how loosely that binds.
        self.text = ""
        self.precedence: i64 = 0
        self.size: i32 = 1  # from inlining: the operations in its expression
        # From inlining: if its expression reads memory, the number of writes before that read in
        # its block.
        self.read_after: i32 = NO_READ
        self.is_mask = False  # every component is known to be all ones or zero
        self.is_inlined = False  # it may be written inside its only user
        self.is_assigned = False  # it is inlined as the whole right side of an assignment
        self.is_inline = False  # the printer did write it inside its user
        self.short_circuits = False  # the printer spells this `and` or `or` as && or ||
        self.follows_new = False  # while sharing: new values are to go just before it

    def resize(self, width: i64) -> None:
        self.width, self.lanes = width, in_order(self.number, width)

    def want(self, components: i64, types: i64) -> None:
        """Notes that the components in a mask are read as these types."""
        self.wanted |= types * _COMPONENT_FIELDS[components]

    def wanted_at(self, component: i64) -> i64:
        """The types that a component is read as. An external value's may be unrelated variables."""
        return self.wanted >> _TYPE_BITS * component & (1 << _TYPE_BITS) - 1


@mypyc_attr(acyclic=True)
class Phi(Value):
    """A phi, with a source for each predecessor. Out of SSA it is a variable, perhaps a vector."""

    def __init__(self, number: i64, sources: Sources, family: i64) -> None:
        super().__init__(number, ops.PHI, sources, 1)
        self.family = family  # shared by lanes that one instruction writes together, if any do
        self.is_divergent = False  # WGSL cannot tell that all threads of a group agree on it
        # Out of SSA: what the variable starts as. An edge that need not assign it has no source.
        self.initial: Lanes = NO_LANES
        self.continues: Phi | None = None  # after a loop: the loop's phi whose variable it keeps
        self.reuses_variable = False  # it shares the variable of the phi that is its initial value


@mypyc_attr(acyclic=True)
class Arena(LaneTable):
    """The values of a module, by number. Passes call it `ir`."""

    def __init__(self, instructions: i64 = 0) -> None:
        super().__init__()
        # Few shaders need more room than this, and making more touches every value.
        self.values = vec[Value](capacity=2 * instructions + 32)
        # Only for a source map: each value that was replaced, and what took its place.
        self.folded: list[tuple[Value, Lanes]] | None = None
        self.add(ops.CONSTANT, NO_SOURCES, 1)  # value 0 stands for every constant

    def add(self, op: Operation, sources: Sources, width: i64) -> Value:
        value = Value(len(self.values), op, sources, width)
        self.values = append(self.values, value)
        return value

    def note_folded(self, value: Value, into: Lanes) -> None:
        if self.folded is not None:
            self.folded.append((value, into))

    def add_phi(self, sources: Sources, family: i64) -> Phi:
        phi = Phi(len(self.values), sources, family)
        self.values = append(self.values, phi)
        return phi

    def value(self, lanes: Lanes) -> Value:
        """The value that the first lane comes from."""
        # `number_of` is written out to spare the pure Python build a call. Compiled, the local
        # variable spares a reference count.
        number = lanes >> NUMBER
        return self.values[number]

    def take_run(self, rest: Lanes) -> tuple[Value, Lanes]:
        """The value of the first run, and the lanes after that run."""
        number = rest >> NUMBER
        if rest & MIXED:
            return self.values[number], self.after_run(rest)
        return self.values[number], NO_LANES

    def op(self, lanes: Lanes) -> Operation:
        number = lanes >> NUMBER
        return self.values[number].op

    def source(self, lane: Lane, at: i64) -> Lane:
        """The lane of source `at` that this lane came from, in a component-wise operation."""
        number = lane >> NUMBER
        return self.lane_for(self.values[number].sources[at], lane)

    def wanted(self, lane: Lane) -> i64:
        """The types that a lane of an external value is read as."""
        return self.value(lane).wanted_at(component_of(lane))

    def is_mask(self, lanes: Lanes) -> bool:
        if is_one_vector(lanes) and not is_constant(lanes):
            return self.value(lanes).is_mask
        for at in range(width_of(lanes)):
            lane = self.lane(lanes, at)
            if not (self.value(lane).is_mask or lane == ZERO or bits_of(lane) == 0xFFFFFFFF):
                return False
        return True

    def are_all_equal(self, ours: Sources, theirs: Sources) -> bool:
        if len(ours) != len(theirs):
            return False
        return all(self.are_equal(ours[at], theirs[at]) for at in range(len(ours)))

    def values_in(self, sources: Sources) -> list[Value]:
        """The values that the sources read, once for each run of lanes from one value."""
        values: list[Value] = []
        for lanes in sources:
            while lanes:
                value, lanes = self.take_run(lanes)
                values.append(value)
        return values


@mypyc_attr(acyclic=True)
class Reference(Detail):
    """A variable of the module or a parameter, or a fixed part of one."""

    def __init__(self, path: str) -> None:
        super().__init__(None)
        self.path = path

    def describe(self) -> str:
        return self.path


_NO_PHIS: Final[list[Phi]] = []


@mypyc_attr(acyclic=True)
class Block:
    """A basic block, whose last value is its terminator. An unreachable one holds nothing else."""

    def __init__(self, index: i64, depth: i64) -> None:
        self.index = index
        self.depth = depth  # constructs around it
        self.phis: list[Phi] = _NO_PHIS  # most blocks share this empty list, so never append to it
        self.values: list[Value] = []
        self.predecessors = vec[i64]()
        self.target: i64 = NO_BLOCK  # the successor whose phis it feeds
        self.edge: i64 = 0  # its position among the predecessors of `target`
        self.join: i64 = NO_BLOCK  # if it opens a construct, the block after that construct


class Labels(Detail):
    """The labels of one case of a switch."""

    def __init__(self) -> None:
        super().__init__(None)
        self.selectors: list[int] = []
        self.is_default = False

    def describe(self) -> str:
        return " ".join([str(bits) for bits in self.selectors] + ["default"] * self.is_default)


class Counter(Detail):
    """A loop's counter. Each iteration sets the phi to `op` of the phi and the loop's source."""

    def __init__(self, phi: Phi, update: Value) -> None:
        super().__init__(None)
        self.phi = phi
        self.op = update.op
        self.origin = update.origin
        self.was_packed = update.width > 1  # FXC stepped it along with something else
        self.outlives_loop = False

    def describe(self) -> str:
        return "counter " + self.op.name


class Callee(Detail):
    """The function that a call names. It is defined by the generated code around the shader."""

    def __init__(self, name: str) -> None:
        super().__init__(None)
        self.name = name

    def describe(self) -> str:
        return self.name


class Barrier(Detail):
    def __init__(self, waits: bool, orders_groupshared: bool, orders_uavs: bool) -> None:
        super().__init__(None)
        self.waits = waits  # otherwise it is only a fence
        self.orders_groupshared = orders_groupshared
        self.orders_uavs = orders_uavs

    def describe(self) -> str:
        return "g" * self.orders_groupshared + "u" * self.orders_uavs + "t" * self.waits


def find_successors(blocks: list[Block]) -> list[list[int]]:
    """The successors of each block. Translation never needs them, so blocks do not store them."""
    successors: list[list[int]] = [[] for _ in blocks]
    for block in blocks:
        for source in block.predecessors:
            successors[source].append(block.index)
    return successors


def lane_of(value: Value, component: i64 = 0) -> Lane:
    return lane_at(value.number, component)


def is_of(lanes: Lanes, value: Value) -> bool:
    """Whether the first lane is one of the value's."""
    return number_of(lanes) == value.number
