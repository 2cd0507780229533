"""Binding schemes, plans and bind group layouts."""

import pytest

from dxbc2wgsl import Options, OptionsError, bind_group_layouts, link, plan_bindings, translate
from tests.support.assembler import assemble
from tests.support.triangles import stage

VERTEX, PIXEL = stage("bindings_vs"), stage("bindings_ps")
DETAILED, STRIPPED = stage("bindings_detail_ps"), stage("bindings_stripped_ps")
DENSE = Options(binding_scheme="dense")


def places(shader):
    """By register, checked against the WGSL."""
    found = {}
    for each in shader.reflection.bindings:
        declaration = f"@group({each.group}) @binding({each.binding}) var"
        [line] = [line for line in shader.wgsl.splitlines() if line.startswith(declaration)]
        assert f" {each.wgsl_name}: " in line
        key = f"{each.register}.space{each.space}" if each.space else each.register
        found[f"{key}.counter" if each.kind == "counter" else key] = each.group, each.binding
    assert list(found.values()) == sorted(found.values())
    return found


def test_fixed_slots_keep_stages_that_are_translated_apart_in_different_groups():
    assert places(translate(VERTEX)) == {"b1": (0, 1)}
    expected = {"b1": (1, 1), "s2": (1, 18), "t0": (1, 32), "u3": (1, 163), "u3.counter": (1, 227)}
    assert places(translate(PIXEL)) == places(translate(STRIPPED)) == expected
    assert places(link(VERTEX, PIXEL).fragment) == expected


def test_shifts_move_a_class_and_counters_give_way():
    found = places(translate(PIXEL, Options(shifts={"t": 227, "u": 0})))
    assert found == {
        "b1": (1, 1),
        "s2": (1, 18),
        "t0": (1, 227),
        "u3": (1, 3),
        "u3.counter": (1, 320),
    }


def test_spaces_and_registers_past_their_slots_take_spare_numbers():
    shader = assemble("""
        cs_5_1
        dcl_resource_raw T0[0:0], space=3
        dcl_resource_raw T1[900000:900000], space=0
        dcl_uav_raw U0[0:0], space=0
        dcl_temps 1
        dcl_thread_group 1, 1, 1
        ld_raw r0.x, l(0), T0[0].xxxx
        ld_raw r0.y, l(0), T1[900000].xxxx
        store_raw U0[0].xy, l(0), r0.xyxx
        ret""")
    assert places(translate(shader)) == {"u0": (0, 160), "t900000": (0, 320), "t0.space3": (0, 321)}


def test_dense_bindings_count_from_zero_and_a_pair_shares_one_group():
    order = ["b1", "t0", "s2", "u3", "u3.counter"]
    assert places(translate(PIXEL, DENSE)) == {key: (1, at) for at, key in enumerate(order)}
    pair = link(VERTEX, PIXEL, DENSE)
    assert places(pair.vertex) == {"b1": (0, 0)}
    assert places(pair.fragment) == {key: (0, at) for at, key in enumerate(order, 1)}


def test_the_most_specific_key_of_the_map_wins_and_the_scheme_fills_in_around_it():
    bindings = {"t0": (2, 9), "albedo": (2, 7), "vs:s2": (1, 0), "seen.counter": (1, 2)}
    found = places(translate(PIXEL, Options(binding_scheme="dense", bindings=bindings)))
    assert found == {"t0": (2, 7), "u3.counter": (1, 2), "b1": (1, 1), "s2": (1, 3), "u3": (1, 4)}


def test_host_values_can_be_placed():
    options = Options(base_vertex=True, bindings={"vs:host-values": (3, 5)})
    assert places(translate(stage("ids_vs"), options)) == {None: (3, 5)}


def test_two_stages_can_share_a_binding():
    pair = link(VERTEX, PIXEL, Options(bindings={"Frame": (0, 0)}))
    [entry] = pair.bind_group_layouts()[0]["entries"]
    sizes = [shader.reflection.bindings[0].size for shader in (pair.vertex, pair.fragment)]
    assert entry["visibility"] == 3
    assert entry["buffer"]["minBindingSize"] == max(sizes)


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        (Options(shifts={"t": 1}), "binding-clash", "b1 and the fragment shader's t0"),
        (Options(bindings={"s2": (3, 0), "t0": (3, 0)}), "binding-clash", "group 3, binding 0"),
        (Options(bindings={"ps:b1": (0, 1)}), "binding-clash", "vertex shader's b1"),
        (Options(bindings={"vs:b1": (2, 0), "t0": (2, 0)}), "binding-clash", "different types"),
        (Options(bindings={"t0": (4, 0)}), "binding-out-of-range", "maxBindGroups"),
        (Options(shifts={"u": 997}), "binding-out-of-range", "maxBindingsPerBindGroup of 1001"),
    ],
)
def test_clashes_and_impossible_numbers_are_errors(options, code, words):
    with pytest.raises(OptionsError, match=words) as caught:
        link(VERTEX, PIXEL, options)
    assert caught.value.code == code


def by_name(shader):
    return {
        (each.name, each.kind): (each.group, each.binding) for each in shader.reflection.bindings
    }


def test_a_dense_plan_follows_names_across_permutations():
    blobs = [VERTEX, PIXEL, DETAILED, b"no shader"]
    options = plan_bindings(iter(blobs), DENSE)
    assert options == plan_bindings(reversed(blobs), DENSE)
    shaders = [translate(blob, options) for blob in blobs[:3]]
    assert by_name(shaders[1]).items() < by_name(shaders[2]).items()
    [group] = bind_group_layouts(shader.reflection for shader in shaders)
    assert [entry["binding"] for entry in group["entries"]] == list(range(7))
    assert by_name(link(VERTEX, PIXEL, options).fragment) == by_name(shaders[1])


def test_a_plan_keeps_what_the_options_pin_and_goes_by_register_without_names():
    options = plan_bindings([STRIPPED], Options(binding_scheme="dense", bindings={"s2": (0, 0)}))
    found = places(translate(STRIPPED, options))
    assert found == {"s2": (0, 0), "b1": (0, 1), "t0": (0, 2), "u3": (0, 3), "u3.counter": (0, 4)}


def test_a_plan_does_not_go_by_a_name_that_is_a_register_or_is_used_twice():
    for name in (b"u3\0\0\0\0\0", b"smooth\0"):
        blob = PIXEL.replace(b"albedo\0", name)
        assert len(set(places(translate(blob, plan_bindings([blob], DENSE))).values())) == 5


def test_a_plan_of_fixed_slots_keeps_them():
    options = plan_bindings([VERTEX, PIXEL, DETAILED])
    for blob in (VERTEX, PIXEL, DETAILED):
        assert places(translate(blob, options)) == places(translate(blob))


def test_permutations_with_different_types_in_a_slot_cannot_share_a_layout():
    with pytest.raises(OptionsError, match="group 1, binding 32"):
        bind_group_layouts(translate(blob).reflection for blob in (PIXEL, DETAILED))


def test_layouts_leave_gaps_empty_and_come_in_both_spellings():
    reflection = translate(PIXEL).reflection
    empty, group = reflection.bind_group_layouts()
    assert empty == {"entries": []}
    texture = group["entries"][2]
    assert (texture["binding"], texture["visibility"]) == (32, 2)
    assert texture["texture"]["viewDimension"] == "2d"
    texture["texture"].clear()
    respelled = reflection.bind_group_layouts("wgpu-py")[1]["entries"]
    assert respelled[2]["texture"]["sample_type"] == "float"
    assert respelled[0]["buffer"]["min_binding_size"] == reflection.bindings[0].size
    with pytest.raises(OptionsError, match="style"):
        reflection.bind_group_layouts("wgpu")


@pytest.mark.parametrize("scheme", ["slots", "dense"])
@pytest.mark.parametrize("key", ["albedo", "t0"])
def test_a_plan_never_outranks_what_the_options_map(scheme, key):
    options = plan_bindings(
        [PIXEL, DETAILED], Options(binding_scheme=scheme, bindings={key: (2, 0)})
    )
    assert places(translate(PIXEL, options))["t0"] == (2, 0)
    assert places(translate(DETAILED, options))["t1" if key == "albedo" else "t0"] == (2, 0)
