import dataclasses
import pickle

import pytest

from dxbc2wgsl import Options, OptionsError, SamplerState


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"exact": "false"}, "exact must be true or false, not 'false'"),
        ({"base_vertex": 3}, "base_vertex must be true or false"),
        ({"entry_point": "main() {} fn x"}, "identifier"),
        ({"entry_point": "__main"}, "identifier"),
        ({"entry_point": "main\n"}, "identifier"),
        ({"binding_scheme": "Dense"}, "Did you mean 'dense'?"),
        ({"shifts": {"t": -1}}, "shifts.t must be a whole number from 0"),
        ({"shifts": {"t": True}}, "whole number"),
        ({"shifts": {"x": 1}}, "Choose from b, t, s, u."),
        ({"bindings": {"t0": 3}}, "bindings.t0 must be a list of 2"),
        ({"bindings": {"t0": (0, 1.5)}}, "whole number"),
        ({"formats": ["rgba8unorm"]}, "formats must be a table"),
        ({"formats": {"u0": 28}}, "formats.u0 must be a name"),
        ({"formats": {0: "r32float"}}, "a register or an HLSL name"),
        ({"formats": {"fs:u0": "r32float"}}, "Choose from vs, hs, ds, gs, ps, cs."),
        ({"depth_textures": "t0"}, "a list of names"),
        ({"depth_textures": ["t0 "]}, "a register or an HLSL name"),
        ({"constant_buffer_sizes": {"b0": 0}}, "from 1"),
        ({"array_sizes": {"t0": "8"}}, "whole number"),
        ({"samplers": {"s0": {"lod_bias": 1}}}, "a SamplerState"),
        ({"sample_count": 0}, "from 1"),
        ({"features": ["clip_distances"]}, "Did you mean 'clip-distances'?"),
        ({"limits": {"max_bind_groups": 8}}, "Did you mean 'maxBindGroups'?"),
    ],
)
def test_a_wrong_option_is_named(values, message):
    with pytest.raises(OptionsError) as caught:
        Options(**values)
    assert caught.value.code == "bad-option"
    assert message in caught.value.message


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"address": "border"}, "a list of 3"),
        ({"address": ("border", "native", "mirror_once")}, "Did you mean 'mirror-once'"),
        ({"border_color": (0, 0, 0)}, "a list of 4"),
        ({"border_color": (0, 0, 0, 1e39)}, "finite"),
        ({"lod_bias": float("nan")}, "finite"),
        ({"compare": "less_equal"}, "Did you mean 'less-equal'"),
        ({"filter": "point"}, "linear, nearest"),
    ],
)
def test_a_wrong_sampler_state_is_named(values, message):
    with pytest.raises(OptionsError, match=message):
        SamplerState(**values)


def test_options_keep_every_form_of_key_on_the_way_to_a_worker():
    keys = ["t0", "t0.space1", "ps:u0.counter", "$Globals", "Post::source", "shadows[2]", "光"]
    options = Options(bindings={key: (0, n) for n, key in enumerate(keys)}, features=set())
    assert list(pickle.loads(pickle.dumps(options)).bindings) == keys


def test_options_own_what_they_were_given():
    def given():
        return {
            "shifts": {"t": 8},
            "bindings": {"t0": [0, 1]},
            "formats": {"u0": "r32float"},
            "depth_textures": ["t1"],
            "unfilterable_textures": {"t2", "t3"},
            "constant_buffer_sizes": {"b0": 16},
            "array_sizes": {"t4": 2},
            "samplers": {"s0": SamplerState()},
            "class_instances": {"fp0": "ft0"},
            "features": ["clip-distances"],
            "limits": {"maxBindGroups": 8},
        }

    values = given()
    options = Options(**values)
    values["bindings"]["t0"][1] = 9
    for value in values.values():
        value.clear()
    assert options == Options(**given())
    assert options == pickle.loads(pickle.dumps(options)) == dataclasses.replace(options)
    assert dataclasses.asdict(options)["bindings"] == {"t0": (0, 1)}


def test_a_sampler_state_owns_its_lists():
    address, color = ["border"] * 3, [0, 0, 0, 1]
    state = SamplerState(address=address, border_color=color)
    address[0], color[0] = "native", 1
    assert (state.address, state.border_color) == (("border",) * 3, (0, 0, 0, 1))
