"""Spares the memory traffic of buffer loads whose result a select throws away.

FXC turns `if (c) x = f(buffer[i])` into a load that always runs and a select. Where `c` is false
the load is pointed at element 0 instead, which stays in the cache. It needs use counts, and keeps
them right.

    a = load t0, i; b = select x, a, c
    ->  j = select 0, i, c; a = load t0, j; b = select x, a, c
"""

from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.lanes import ZERO, Lane, is_constant, is_splat, sources_of
from dxbc2wgsl.ir.memory import access_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Value, lane_of


def narrow_speculative_loads(entry: EntryPoint) -> None:
    if not entry.has(ops.SELECT):
        return
    loaded = {value.block for value in entry.accesses if _is_buffer_load(value)}
    if not loaded:
        return
    builder = Builder(entry)
    in_phis = {
        entry.ir.value(lane) for block in entry.blocks for phi in block.phis for lane in phi.sources
    }
    for block in entry.blocks:
        if block.index in loaded:
            builder.block = block
            _narrow(builder, in_phis)


def _is_buffer_load(value: Value) -> bool:
    return (
        value.op is ops.LOAD
        and access_of(value).memory.address_space in (spaces.READ_ONLY, spaces.READ_WRITE)
        and not is_constant(value.sources[0])
    )


def _narrow(builder: Builder, in_phis: set[Value]) -> None:
    """Walks backwards, handing each select's test to the values that only one of its arms uses."""
    ir, block = builder.ir, builder.block
    needed_if: dict[Value, tuple[Lane, bool]] = {}
    later: set[Value] = set()
    backwards = []
    for value in reversed(block.values):
        backwards.append(value)
        later.add(value)
        condition = needed_if.get(value) if value.uses == 1 and value not in in_phis else None
        if value.op is ops.SELECT and is_splat(value.sources[2]):
            for arm in (0, 1):
                for source in ir.values_in(sources_of(value.sources[arm])):
                    needed_if[source] = (ir.first(value.sources[2]), arm == 1)
        elif condition is None:
            continue
        elif _is_buffer_load(value) and ir.value(condition[0]) not in later:
            backwards.append(_choose_element(builder, value, *condition))
        elif value.op.form == ops.ARITHMETIC and value.op.effect == ops.PURE:
            for source in ir.values_in(value.sources):
                needed_if[source] = condition
    block.values = backwards[::-1]


def _choose_element(builder: Builder, load: Value, test: Lane, holds: bool) -> Value:
    element = load.sources[0]
    sources = sources_of(ZERO, element, test) if holds else sources_of(element, ZERO, test)
    choice = builder.make(ops.SELECT, sources, 1)
    choice.origin, choice.uses = load.origin, 1
    if builder.ir.value(test).block != NO_BLOCK:
        builder.ir.value(test).uses += 1
    load.sources[0] = lane_of(choice)
    return choice
