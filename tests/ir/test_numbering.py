from itertools import groupby

import pytest

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import NO_LANES, constant, in_order, lane_at, sources_of
from dxbc2wgsl.ir.nodes import Arena
from dxbc2wgsl.ir.numbering import Numbering

COUNT = 10_000
# Each gives the sources and the tag of entry n. They differ in one field only.
ENTRIES = {
    "value": lambda n: (sources_of(in_order(n, 4)), 0),
    "every eighth value": lambda n: (sources_of(in_order(8 * n, 4)), 0),
    "first source": lambda n: (sources_of(in_order(n, 4), in_order(1, 4)), 0),
    "last source": lambda n: (sources_of(in_order(1, 4), in_order(n, 4)), 0),
    "constant": lambda n: (sources_of(constant(n << 16)), 0),
    "tag": lambda n: (sources_of(in_order(1, 4)), n),
}


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
def test_similar_entries_are_told_apart_and_spread_over_the_table(entry):
    table = Numbering(Arena())
    for n in range(1, COUNT):
        assert table.exchange(ops.COPY, *entry(n), lane_at(n, 0)) == NO_LANES
    assert all(table.find(ops.COPY, *entry(n)) == lane_at(n, 0) for n in range(1, COUNT))
    # A search walks a whole run of full slots, so long runs make a large shader quadratic.
    assert max(len(list(run)) for is_full, run in groupby(table._slots, bool) if is_full) < 64
