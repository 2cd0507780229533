"""Spares the memory traffic of buffer loads whose result a select throws away.

FXC turns `if (c) x = f(buffer[i])` into a load that always runs and a select. Where `c` is false
the load is pointed at element 0 instead, which stays in the cache.
"""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.memory import access_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Lane, Value, is_constant, is_splat


def narrow_speculative_loads(entry: EntryPoint) -> None:
    loaded = {value.block for value in entry.accesses if _is_buffer_load(value)}
    if not loaded:
        return
    builder = Builder(entry)
    in_phis = {
        lanes[0].value for block in entry.blocks for phi in block.phis for lanes in phi.sources
    }
    for block in entry.blocks:
        if block.index in loaded:
            builder.block = block
            _narrow(builder, in_phis)


def _is_buffer_load(value: Value) -> bool:
    return (
        value.op is ops.LOAD
        and access_of(value).memory.letter in ("t", "u")
        and not is_constant(value.sources[0])
    )


def _narrow(builder: Builder, in_phis: set[Value]) -> None:
    """Walks backwards, handing each select's test to the values that only one of its arms uses."""
    block = builder.block
    needed_if: dict[Value, tuple[Lane, bool]] = {}
    later: set[Value] = set()
    backwards = []
    for value in reversed(block.values):
        backwards.append(value)
        later.add(value)
        condition = needed_if.get(value) if value.uses == 1 and value not in in_phis else None
        if value.op is ops.SELECT and is_splat(value.sources[2]):
            for arm in (0, 1):
                for lane in value.sources[arm]:
                    needed_if[lane.value] = (value.sources[2][0], arm == 1)
        elif condition is None:
            continue
        elif _is_buffer_load(value) and condition[0].value not in later:
            backwards.append(_choose_element(builder, value, *condition))
        elif value.op.form == ops.ARITHMETIC and value.op.effect == ops.PURE:
            for lanes in value.sources:
                for lane in lanes:
                    needed_if[lane.value] = condition
    block.values = backwards[::-1]


def _choose_element(builder: Builder, load: Value, test: Lane, holds: bool) -> Value:
    first = [builder.zero]
    arms = [first, load.sources[0]] if holds else [load.sources[0], first]
    choice = builder.make(ops.SELECT, [*arms, [test]], 1)
    choice.origin, choice.uses = load.origin, 1
    if test.value.block != NO_BLOCK:
        test.value.uses += 1
    load.sources[0] = [Lane(choice, 0)]
    return choice
