import pickle

import pytest

from dxbc2wgsl import translate
from tests.support.engines import monogame, sprite
from tests.support.engines.monogame import effect, parameter, technique, xnb
from tests.support.engines.reading import draw_by_name, failure, programs

TINT = [0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize("data", [effect(), xnb(effect()), xnb(effect(), 0x40)], ids=len)
def test_a_constant_set_by_name_reaches_the_shader(data):
    assert draw_by_name(*programs(data)["Plain"].stages.values(), TINT) == TINT


@pytest.mark.parametrize("version", range(4, 12))
def test_every_version_gives_techniques_passes_and_defaults(version):
    found = programs(effect(version))
    assert list(found) == ["Plain", "Foggy/P0"]
    assert found["Foggy/P0"].stages["pixel"].blob == sprite.FOG
    assert found["Plain"].defaults == {"Tint": (1, 0.5, 0.25, 1)}
    bindings = translate(found["Plain"].stages["pixel"]).reflection.bindings
    assert [each.name for each in bindings] == ["Parameters", "PictureSampler", "Picture"]


@pytest.mark.parametrize(("version", "none"), [(8, 255), (10, -1)])
def test_a_pass_may_have_no_pixel_shader(version, none):
    found = programs(effect(version, techniques=[technique("", none)]))
    assert list(found["technique0"].stages) == ["vertex"]


def test_arrays_and_structs_are_laid_out_as_hlsl_does():
    fields = [parameter("a", 1, 3, 1, 3, [1, 2, 3]), parameter("b", 1, 2, 1, 2, [4, 5])]
    element = parameter("", 4, 0, 0, 0, members=fields)
    found = programs(effect(tint=parameter("Tint", 4, 0, 0, 0, elements=[element] * 2)))["Plain"]
    tint = translate(found.stages["pixel"]).reflection.bindings[0].members[1]
    assert (tint.elements, tint.size, [each.offset for each in tint.members]) == (2, 56, [0, 16])
    assert found.defaults["Tint"] == (1, 2, 3, 4, 5) * 2
    sent_to_a_worker = pickle.loads(pickle.dumps(found.stages["pixel"]))
    assert translate(sent_to_a_worker).reflection == translate(found.stages["pixel"]).reflection


def test_state_is_given_in_the_words_of_webgpu():
    blend = {"color_source": 4, "color_destination": 5, "color_function": 2, "sample_mask": 3}
    blend |= {"alpha_source": 0, "alpha_destination": 1, "alpha_function": 0}
    blend |= {"factor": [255, 0, 0, 255], "write_masks": [7, 15, 15, 15]}
    depth = {each.name: 0 for each in monogame.layouts.DEPTH_STENCIL.subcons}
    depth |= {"depth_enable": True, "depth_function": 3, "stencil_enable": True, "reference": 2}
    depth |= {"front_function": 4, "front_pass": 5, "back_pass": 1, "read_mask": 2**31 - 1}
    raster = {"cull": 2, "depth_bias": 0.5, "fill": 1, "slope_bias": 2}
    raster |= {"multisample": False, "scissor": False}
    lit = technique("Lit", 1, blend=blend, depth_stencil=depth, rasterizer=raster)
    state = programs(effect(techniques=[lit]))["Lit"].render_state
    color = {"srcFactor": "src-alpha", "dstFactor": "one-minus-src-alpha"}
    assert state["targets"][0]["blend"]["color"] == color | {"operation": "reverse-subtract"}
    assert [each["writeMask"] for each in state["targets"]] == [7, 15]
    assert (state["blendConstant"], state["multisample"]) == ([1, 0, 0, 1], {"mask": 3})
    face = {
        "compare": "equal",
        "failOp": "keep",
        "depthFailOp": "keep",
        "passOp": "increment-clamp",
    }
    assert state["depthStencil"] == {
        "depthCompare": "less-equal",
        "depthWriteEnabled": False,
        "stencilFront": face,
        "stencilBack": face,
        "stencilReadMask": 255,
        "stencilWriteMask": 0,
        "depthBias": 2**22,
        "depthBiasSlopeScale": 2,
    }
    assert state["primitive"] == {"frontFace": "cw", "cullMode": "back"} and state["wireframe"]


def test_a_sampler_keeps_its_state():
    state = {"address": [3, 2, 0], "border_color": [255, 0, 0, 255], "filter": 2}
    state |= {"max_anisotropy": 4, "max_mip_level": 1, "lod_bias": -0.5}
    table = programs(effect(sampler_state=state))["Plain"].stages["pixel"].table
    assert table.samplers["s0"] == {
        **dict.fromkeys(("minFilter", "magFilter", "mipmapFilter"), "linear"),
        **{"addressModeU": "border", "addressModeV": "mirror-repeat", "addressModeW": "repeat"},
        **{"maxAnisotropy": 4, "borderColor": [1, 0, 0, 1], "lodMinClamp": 1, "lodBias": -0.5},
    }


@pytest.mark.parametrize(
    ("data", "code", "cause"),
    [
        (effect(profile=0), "other-platform", "Windows build"),
        (b"MGFX\x63" + effect()[5:], "engine-version", "version 99"),
        (effect()[:-20], "bad-engine-file", "cut short"),
        (effect(techniques=[technique("Lost", 7)]), "bad-engine-file", "not there"),
        (xnb(effect(), 0x80), "bad-engine-file", "LZX"),
        (xnb(effect(), 0x40)[:-1], "bad-engine-file", "promises"),
        (xnb(b"\xfe\xff\x09\x01"), "other-platform", "Windows build"),
        (xnb(b"MGFX, said aloud", reader="SoundEffectReader"), "not-a-shader", "no shader"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(data, code, cause):
    error = failure(data)
    assert error.code == code and cause in error.message
