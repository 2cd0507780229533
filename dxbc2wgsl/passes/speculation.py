"""Spares the memory traffic of buffer loads whose result a select throws away.

FXC turns `if (c) x = f(buffer[i])` into a load that always runs and a select. Where `c` is false
the load is pointed at element 0 instead, which stays in the cache.
"""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.memory import access_of
from dxbc2wgsl.ir.nodes import NO_BLOCK, Block, Lane, Value, is_constant, is_splat


def narrow_speculative_loads(function: Function) -> None:
    loaded = {value.block for value in function.accesses if _is_buffer_load(value)}
    if not loaded:
        return
    merged = {
        lanes[0].value
        for block in function.blocks
        for merge in block.merges
        for lanes in merge.sources
    }
    for block in function.blocks:
        if block.index in loaded:
            _narrow(block, merged)


def _is_buffer_load(value: Value) -> bool:
    return (
        value.op is ops.LOAD
        and access_of(value).memory.letter in ("t", "u")
        and not is_constant(value.sources[0])
    )


def _narrow(block: Block, merged: set[Value]) -> None:
    """Walks backwards, handing each select's test to the values that only one of its arms uses."""
    needed_if: dict[Value, tuple[Lane, bool]] = {}
    later: set[Value] = set()
    backwards = []
    for value in reversed(block.values):
        backwards.append(value)
        later.add(value)
        condition = needed_if.get(value) if value.uses == 1 and value not in merged else None
        if value.op is ops.SELECT and is_splat(value.sources[2]):
            for arm in (0, 1):
                for lane in value.sources[arm]:
                    needed_if[lane.value] = (value.sources[2][0], arm == 1)
        elif condition is None:
            continue
        elif _is_buffer_load(value) and condition[0].value not in later:
            backwards.append(_choose_element(value, *condition))
        elif value.op.form == ops.PATTERN and value.op.effect == ops.PURE:
            for lanes in value.sources:
                for lane in lanes:
                    needed_if[lane.value] = condition
    block.values = backwards[::-1]


def _choose_element(load: Value, test: Lane, holds: bool) -> Value:
    first = [Lane(Value(ops.CONSTANT, [], 1, 0), 0)]
    arms = [first, load.sources[0]] if holds else [load.sources[0], first]
    choice = Value(ops.SELECT, [*arms, [test]], 1, load.origin)
    choice.block, choice.is_live, choice.uses = load.block, True, 1
    if test.value.block != NO_BLOCK:
        test.value.uses += 1
    load.sources[0] = [Lane(choice, 0)]
    return choice
