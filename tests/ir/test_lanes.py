"""An operand in an integer must behave as the list of lanes that it stands for."""

from itertools import groupby

from hypothesis import given, settings
from hypothesis import strategies as st
from librt.vecs import vec
from mypy_extensions import i64

from dxbc2wgsl.ir import lanes as L

LANE = st.one_of(
    st.builds(L.constant, st.sampled_from([0, 1, 0x3F800000, 0xFFFFFFFF])),
    st.builds(L.lane_at, st.sampled_from([1, 2, 2**26 - 1]), st.integers(0, 3)),
)
LISTS = st.lists(LANE, min_size=1, max_size=4)
often = settings(max_examples=500, derandomize=True, deadline=None)


@often
@given(LISTS)
def test_an_operand_holds_its_lanes(each):
    table = L.LaneTable()
    lanes = table.gather(each)
    assert list(table.each(lanes)) == each
    assert L.is_constant(lanes) == all(map(L.is_constant, each))
    assert L.is_splat(lanes) == (len(set(each)) == 1)
    assert L.is_one_vector(lanes) == (len(set(map(L.number_of, each))) == 1)


@often
@given(LISTS, LISTS)
def test_operands_are_equal_if_their_lanes_are(ours, theirs):
    table = L.LaneTable()
    one, other, again = table.gather(ours), table.gather(theirs), table.gather(ours)
    assert table.are_equal(one, other) == (ours == theirs)
    assert table.are_equal(one, again)
    assert table.hashed(0, L.sources_of(one)) == table.hashed(0, L.sources_of(again))


@often
@given(LISTS, st.data())
def test_picking_and_replacing_lanes(each, data):
    table = L.LaneTable()
    lanes = table.gather(each)
    places = data.draw(st.lists(st.integers(0, len(each) - 1), min_size=1, max_size=4))
    swizzle = table.gather([L.lane_at(9, place) for place in places])
    assert list(table.each(table.pick(lanes, swizzle))) == [each[place] for place in places]
    at, lane = places[0], data.draw(LANE)
    assert list(table.each(table.with_lane(lanes, at, lane))) == [*each[:at], lane, *each[at + 1 :]]
    assert list(table.each(lanes)) == each


@often
@given(LISTS)
def test_the_runs_of_an_operand_are_its_neighbours_of_one_value(each):
    table, runs = L.LaneTable(), []
    rest = table.gather(each)
    while rest:
        runs.append(list(table.each(table.run(rest))))
        rest = table.after_run(rest)
    assert runs == [list(run) for _, run in groupby(each, L.number_of)]


@often
@given(LISTS, st.dictionaries(st.integers(1, 3), st.lists(LANE, min_size=4, max_size=4)))
def test_substituting_changes_each_lane_of_a_replaced_value(each, replaced):
    table = L.LaneTable()
    by_number = vec[i64]([table.gather(replaced.get(number, [])) for number in range(4)])
    sources = L.sources_of(L.ZERO, table.gather(each))
    table.substitute_all(sources, by_number)
    assert sources[0] == L.ZERO
    assert list(table.each(sources[1])) == [
        replaced[number][L.component_of(lane)]
        if (number := L.number_of(lane)) in replaced
        else lane
        for lane in each
    ]


def test_a_swizzle_reads_the_components_that_selected_it():
    assert [L.mask_of(L.select_components(mask)) for mask in range(16)] == list(range(16))


def test_a_swizzle_is_spelled_in_order():
    assert L.spell_swizzle(L.select_components(0b1101, order=0b00_01_10_11)) == ".wyx"
