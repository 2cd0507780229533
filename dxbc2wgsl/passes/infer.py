"""Gives a type to each value that only moves bits, or that takes an integer of either sign.

What flows in decides first, then what the uses want, then u32. A value is f32 only if all that
flows in is a float or every use reads it as one, for WGSL may change other bits held in an f32.
Both directions only ever add flags, so each value is visited a bounded number of times.
"""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import Memory, access_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Lane, Value
from dxbc2wgsl.ir.textures import TextureAccess
from dxbc2wgsl.ir.types import (
    BOOL,
    EITHER_SIGN,
    F32,
    I32,
    INFERRED,
    INTEGER,
    LOADED,
    LOGIC,
    MOVED,
    SAME,
    STORED,
    U32,
    survives_as_float,
)

# What flows into a value is a set of types, and of these two facts about its bits.
_NO_FLOAT: Final = 16
_NO_MASK: Final = 32
_ANY_BITS: Final = _NO_FLOAT | _NO_MASK
_SIGNS: Final = I32 | U32


def infer_types(entry: EntryPoint) -> None:
    untyped: list[Value] = []
    demands = _Demands()
    for block in entry.blocks:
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
        offers = _spread_offers(undecided, entry.module.value_count)
        for at, value in enumerate(undecided):
            value.type = _decide(value, offers[at])


def _passes_through(value: Value, at: int) -> bool:
    return value.op is ops.PHI or value.op.sources[at] == SAME


class _Demands:
    """Passes the types that uses read backwards, through moves and through private memory."""

    def __init__(self) -> None:
        self._changed: list[Value] = []
        self._stored: dict[Memory, list[Lane]] = {}

    def add(self, lanes: list[Lane], wanted: int) -> None:
        for lane in lanes:
            value = lane.value
            if value.op is ops.EXTERNAL:
                lane.wanted |= wanted
            elif value.op.result & (INFERRED | LOADED) and wanted & ~value.wanted:
                value.wanted |= wanted
                self._changed.append(value)

    def add_fixed(self, value: Value) -> None:
        rules = value.detail.types if isinstance(value.detail, TextureAccess) else value.op.sources
        if value.op is ops.ATOMIC:
            access_of(value).memory.wanted |= U32
        for at, lanes in enumerate(value.sources):
            rule = rules[at]
            if rule == STORED and value.op is ops.STORE and access_of(value).memory.letter != "u":
                self._stored.setdefault(access_of(value).memory, []).extend(lanes)
            elif rule != SAME:
                self.add(lanes, rule)

    def spread(self) -> None:
        for memory, lanes in self._stored.items():
            self.add(lanes, memory.wanted)
        self._drain()
        for memory, lanes in self._stored.items():
            if not memory.wanted:
                self.add(lanes, STORED)
        self._drain()

    def _drain(self) -> None:
        while self._changed:
            value = self._changed.pop()
            result, wanted = value.op.result, value.wanted
            if value.op is ops.LOAD:
                memory = access_of(value).memory
                if wanted & ~memory.wanted and memory in self._stored:
                    self.add(self._stored[memory], wanted)
                memory.wanted |= wanted
            elif result != LOADED:
                if result != MOVED:
                    wanted = wanted & _SIGNS | (EITHER_SIGN if result == INTEGER else LOGIC)
                for at, lanes in enumerate(value.sources):
                    if _passes_through(value, at):
                        self.add(lanes, wanted)


def _spread_offers(untyped: list[Value], value_count: int) -> list[int]:
    """What flows into each. In program order, so only what comes round a loop is visited again."""
    places = [-1] * value_count
    for place, value in enumerate(untyped):
        places[value.number] = place
    offers = [0] * len(untyped)
    users: list[list[int]] = [[] for _ in untyped]
    changed: list[int] = []
    for place, value in enumerate(untyped):
        offered = 0
        for at, lanes in enumerate(value.sources):
            if _passes_through(value, at):
                for lane in lanes:
                    source = places[lane.value.number]
                    if source < 0:
                        offered |= _offer_of(lane)
                        continue
                    if source >= place and not users[source]:
                        changed.append(source)
                    users[source].append(place)
                    offered |= offers[source]
        offers[place] = _through(value, offered)
    while changed:
        source = changed.pop()
        for place in users[source]:
            offered = _through(untyped[place], offers[place] | offers[source])
            if offered & ~offers[place]:
                offers[place] |= offered
                changed.append(place)
    return offers


def _offer_of(lane: Lane) -> int:
    if lane.value.op is not ops.CONSTANT:
        return lane.value.type or _ANY_BITS
    bits = lane.bits
    is_mask = bits == 0 or bits == 0xFFFFFFFF
    return (0 if is_mask else _NO_MASK) | (0 if survives_as_float(bits) else _NO_FLOAT)


def _through(value: Value, offered: int) -> int:
    """What flows out of a value, given what flows into it."""
    result = value.op.result
    if result == MOVED:
        return offered
    if result == LOGIC and not offered & ~(BOOL | _NO_FLOAT):
        return offered | _NO_FLOAT
    return offered & _SIGNS | _ANY_BITS


def _decide(value: Value, offered: int) -> int:
    wanted = value.wanted
    if not offered & ~(BOOL | _NO_FLOAT) and (offered & BOOL or not wanted & ~(BOOL | LOGIC)):
        return BOOL
    is_all_floats = not offered & ~(F32 | _NO_MASK)
    if value.op.result == MOVED and is_all_floats and (offered | wanted) & F32:
        return F32
    signs = offered & _SIGNS if offered & _SIGNS in (I32, U32) else wanted & _SIGNS
    return I32 if signs == I32 else U32
