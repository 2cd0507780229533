"""Gives a type to each value that only moves bits, or that takes an integer of either sign.

What flows in decides first, then what the uses want, then u32. A value is f32 only if all that
flows in is a float or every use reads it as one, for WGSL may change other bits held in an f32.
Both directions only ever add flags, so each value is visited a bounded number of times.
It needs dead code gone, since a dead use would ask for a type. Loads and inputs are left with the
types that they are `wanted` as, from which the layout chooses.

    a: ? = select x, y, c; b: f32 = fmul a, 2.0
    ->  a: f32 = select x, y, c; b: f32 = fmul a, 2.0
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.graph import Graph
from dxbc2wgsl.ir.lanes import (
    Lane,
    Lanes,
    bits_of,
    is_constant,
    mask_of,
    number_of,
    width_of,
)
from dxbc2wgsl.ir.memory import Memory, access_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Arena, Value
from dxbc2wgsl.ir.textures import texture_access_of
from dxbc2wgsl.ir.types import (
    BOOL,
    EITHER_SIGN,
    INFERRED,
    INTEGER,
    LOADED,
    LOGIC,
    MOVED,
    SAME,
    STORED,
    survives_as_float,
)

# A value's offer says what flows into it: a set of types, and these two flags for bits that may not
# be a float and bits that may not be a mask.
_NO_FLOAT: Final = 16
_NO_MASK: Final = 32
_ANY_BITS: Final[i64] = _NO_FLOAT | _NO_MASK
# These stand in place of an offer, for a value that has a type already or has not been reached.
_TYPED: Final = -1
_UNSEEN: Final = -2
_SIGNS: Final = I32 | U32


def infer_types(entry: EntryPoint) -> None:
    untyped: list[Value] = []
    demands = _Demands(entry.ir)
    for block in entry.blocks:
        if block.phis:
            untyped.extend(block.phis)
        for value in block.values:
            if value.op.result & INFERRED:
                untyped.append(value)
            if value.op is ops.RETURN:
                for at, output in enumerate(entry.interface.outputs):
                    demands.add(value.sources[at], output.type)
            else:
                demands.add_fixed(value)
    demands.spread()
    undecided: list[Value] = []
    for value in untyped:
        # Every use reads it as a float, so it is one whatever flows in.
        if value.wanted == F32 and value.op.result == MOVED:
            value.type = F32
        else:
            undecided.append(value)
    if undecided:
        offers = _spread_offers(entry.ir, undecided)
        for value in undecided:
            value.type = _decide(value, offers[value.number])


def _passes_through(value: Value, at: i64) -> bool:
    return value.op is ops.PHI or value.op.sources[at] == SAME


@mypyc_attr(acyclic=True)
class _Demands:
    """Passes the types that uses read backwards, through moves and through private memory."""

    def __init__(self, ir: Arena) -> None:
        self._ir = ir
        self._changed: list[Value] = []
        self._stored: dict[Memory, list[Lanes]] = {}

    def add(self, lanes: Lanes, wanted: i64) -> None:
        ir = self._ir
        while lanes:
            value, rest = ir.take_run(lanes)
            if value.op is ops.EXTERNAL:
                value.want(mask_of(ir.run(lanes)), wanted)
            elif wanted & ~value.wanted and value.op.result & (INFERRED | LOADED):
                value.wanted |= wanted
                self._changed.append(value)
            lanes = rest

    def add_fixed(self, value: Value) -> None:
        rules, sources = value.op.sources, value.sources
        if value.op.form == ops.TEXTURE:
            rules = texture_access_of(value).types
        elif value.op is ops.ATOMIC:
            access_of(value).memory.wanted |= U32
        for at, lanes in enumerate(sources):
            rule = rules[at]
            if (
                rule == STORED
                and value.op is ops.STORE
                and access_of(value).memory.address_space is not spaces.READ_WRITE
            ):
                self._stored.setdefault(access_of(value).memory, []).append(lanes)
            elif rule != SAME:
                self.add(lanes, rule)

    def spread(self) -> None:
        for memory in self._stored:
            self._add_stored(memory, memory.wanted)
        self._drain()
        for memory in self._stored:
            if not memory.wanted:
                self._add_stored(memory, STORED)
        self._drain()

    def _add_stored(self, memory: Memory, wanted: i64) -> None:
        for lanes in self._stored[memory]:
            self.add(lanes, wanted)

    def _drain(self) -> None:
        while self._changed:
            value = self._changed.pop()
            result, wanted = value.op.result, value.wanted
            if value.op is ops.LOAD:
                memory = access_of(value).memory
                if wanted & ~memory.wanted and memory in self._stored:
                    self._add_stored(memory, wanted)
                memory.wanted |= wanted
            elif result != LOADED:
                if result != MOVED:
                    wanted = wanted & _SIGNS | (EITHER_SIGN if result == INTEGER else LOGIC)
                for at in range(len(value.sources)):
                    if _passes_through(value, at):
                        self.add(value.sources[at], wanted)


def _spread_offers(ir: Arena, untyped: list[Value]) -> vec[i64]:
    """Returns each value's offer, by its number. Only what comes round a loop is visited twice."""
    offers = vec[i64]([_TYPED] * len(ir.values))
    for value in untyped:
        offers[value.number] = _UNSEEN
    users = Graph(len(ir.values))
    changed: list[Value] = []
    is_queued = vec[bool]([False] * len(ir.values))
    for value in untyped:
        offered: i64 = 0
        for at in range(len(value.sources)):
            if not _passes_through(value, at):
                continue
            for place in range(width_of(value.sources[at])):
                lane = ir.lane(value.sources[at], place)
                offer = offers[number_of(lane)]
                if offer == _TYPED:
                    offered |= _offer_of(ir, lane)
                    continue
                users.add(number_of(lane), value.number)
                if offer != _UNSEEN:
                    offered |= offer
                elif not is_queued[number_of(lane)]:
                    is_queued[number_of(lane)] = True
                    changed.append(ir.value(lane))
        offers[value.number] = _through(value, offered)
    while changed:
        source = changed.pop().number
        for user in users.targets(source):
            offered = _through(ir.values[user], offers[user] | offers[source])
            if offered & ~offers[user]:
                offers[user] |= offered
                changed.append(ir.values[user])
    return offers


def _offer_of(ir: Arena, lane: Lane) -> i64:
    if not is_constant(lane):
        type = ir.value(lane).type
        return type if type else _ANY_BITS
    return (0 if ir.is_mask(lane) else _NO_MASK) | (
        0 if survives_as_float(bits_of(lane)) else _NO_FLOAT
    )


def _through(value: Value, offered: i64) -> i64:
    """What flows out of a value, given what flows into it."""
    result = value.op.result
    if result == MOVED:
        return offered
    if result == LOGIC and not offered & ~(BOOL | _NO_FLOAT):
        return offered | _NO_FLOAT
    return offered & _SIGNS | _ANY_BITS


def _decide(value: Value, offered: i64) -> i64:
    wanted = value.wanted
    if not offered & ~(BOOL | _NO_FLOAT) and (offered & BOOL or not wanted & ~(BOOL | LOGIC)):
        return BOOL
    is_all_floats = not offered & ~(F32 | _NO_MASK)
    if value.op.result == MOVED and is_all_floats and (offered | wanted) & F32:
        return F32
    signs = offered & _SIGNS
    if not signs or signs == _SIGNS:
        signs = wanted & _SIGNS
    return I32 if signs == I32 else U32
