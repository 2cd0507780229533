"""Gives a type to each value that only moves bits, or that takes an integer of either sign.

What flows in decides first, then what the uses want, then u32. A value is f32 only if all that
flows in is a float or every use reads it as one, for WGSL may change other bits held in an f32.
Both directions only ever add flags, so each value is visited a bounded number of times.
"""

from typing import Final

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.memory import Memory, access_of
from dxbc2wgsl.ir.nodes import Lane, Value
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

# Besides types, in Value.offered.
_NO_FLOAT: Final = 16
_NO_MASK: Final = 32
_ANY_BITS: Final = _NO_FLOAT | _NO_MASK
_SIGNS: Final = I32 | U32


def infer_types(function: Function) -> None:
    untyped: list[Value] = []
    demands = _Demands()
    for block in function.blocks:
        untyped.extend(block.merges)
        for value in block.values:
            if value.op.result & INFERRED:
                untyped.append(value)
            if value.op is ops.RETURN:
                for at, output in enumerate(function.outputs):
                    demands.add(value.sources[at], output.type)
            else:
                demands.add_fixed(value)
    demands.spread()
    undecided: list[Value] = []
    for value in untyped:
        # Its users are then read only as floats too, so what flows into it matters to none.
        if value.wanted == F32 and value.op.result == MOVED:
            value.type = F32
        else:
            undecided.append(value)
    if undecided:
        _spread_offers(undecided)
        for value in undecided:
            value.type = _decide(value)


def _passes_through(value: Value, at: int) -> bool:
    return value.op is ops.MERGE or value.op.sources[at] == SAME


class _Demands:
    """Carries what uses want backwards, through moves and through memory that no host sees."""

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
        rules = value.op.sources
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


def _spread_offers(untyped: list[Value]) -> None:
    """In program order, so that only what comes round a loop has to be visited again."""
    for number, value in enumerate(untyped):
        value.number = number
    users: list[list[Value]] = [[] for _ in untyped]
    changed: list[Value] = []
    for value in untyped:
        offered = 0
        for at, lanes in enumerate(value.sources):
            if _passes_through(value, at):
                for lane in lanes:
                    source = lane.value
                    if source.number < 0:
                        offered |= _offer_of(lane)
                        continue
                    if source.number >= value.number and not users[source.number]:
                        changed.append(source)
                    users[source.number].append(value)
                    offered |= source.offered
        value.offered = _through(value, offered)
    while changed:
        source = changed.pop()
        for value in users[source.number]:
            offered = _through(value, value.offered | source.offered)
            if offered & ~value.offered:
                value.offered |= offered
                changed.append(value)


def _offer_of(lane: Lane) -> int:
    if lane.value.op is not ops.CONSTANT:
        return lane.value.type or _ANY_BITS
    bits = lane.bits
    is_mask = bits == 0 or bits == 0xFFFFFFFF
    return (0 if is_mask else _NO_MASK) | (0 if survives_as_float(bits) else _NO_FLOAT)


def _through(value: Value, offered: int) -> int:
    """What the value offers, given what its sources do."""
    result = value.op.result
    if result == MOVED:
        return offered
    if result == LOGIC and not offered & ~(BOOL | _NO_FLOAT):
        return offered | _NO_FLOAT
    return offered & _SIGNS | _ANY_BITS


def _decide(value: Value) -> int:
    offered, wanted = value.offered, value.wanted
    if not offered & ~(BOOL | _NO_FLOAT) and (offered & BOOL or not wanted & ~(BOOL | LOGIC)):
        return BOOL
    is_all_floats = not offered & ~(F32 | _NO_MASK)
    if value.op.result == MOVED and is_all_floats and (offered | wanted) & F32:
        return F32
    for signs in (offered & _SIGNS, wanted & _SIGNS):
        if signs in (I32, U32):
            return signs
    return U32
