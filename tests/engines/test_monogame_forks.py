"""KNI, and the fork of MonoGame that adds stages."""

import numpy as np
import pytest

from dxbc2wgsl import gpu, translate
from tests.support.engines import monogame, samples, sprite
from tests.support.engines.monogame import effect, kni, layouts, technique, xnb
from tests.support.engines.reading import draw_by_name, failure, programs, resources

TINT = [0.25, 0.5, 0.75, 1]
STATE = samples.MONOGAME_STATE
_, COMPUTE_FORK, STAGES_FORK = layouts.dialects(11)
FILES = {
    "KNI 11": kni(11, **STATE),
    "KNI 12": kni(**STATE),
    "in an XNB": xnb(kni(**STATE)),
    "named LZ4": xnb(kni(**STATE), 0xC0, method=layouts.NAMED_LZ4),
    "Brotli": xnb(kni(**STATE), 0xC1, method=layouts.NAMED_BROTLI),
    "compute fork": effect(dialect=COMPUTE_FORK, **STATE),
    "stages fork": effect(dialect=STAGES_FORK, **STATE),
    "fork of version 10": effect(dialect=layouts.dialects(10)[1], **STATE),
}


@pytest.mark.parametrize("name", FILES)
def test_it_gives_what_monogames_own_effect_does(name):
    assert programs(FILES[name])["Plain"] == programs(effect(**STATE))["Plain"]


def test_a_constant_set_by_name_reaches_the_shader():
    assert draw_by_name(*programs(kni())["Plain"].stages.values(), TINT) == TINT


def test_a_texture_with_no_parameter_takes_no_others_name():
    unnamed = monogame.shader(sprite.PIXEL)
    unnamed["samplers"][0]["parameter"] = -1
    found = programs(kni(techniques=[technique("Plain", 3)], more_shaders=[unnamed]))
    assert found["Plain"].stages["pixel"].table.names == {"b0": "Parameters"}


def test_a_pass_may_have_a_compute_shader_with_named_buffers():
    results = {"name": "", "stride": 4, "register": 0, "counter_register": 0, "type": 1}
    kernel = monogame.shader(sprite.COMPUTE) | {"samplers": []}
    kernel["resources"] = [results | {"parameter": 3}]
    techniques = [technique("Both", 1, compute=3), technique("Only", -1, vertex=-1, compute=3)]
    found = programs(effect(dialect=COMPUTE_FORK, techniques=techniques, more_shaders=[kernel]))
    assert list(found)[:3] == ["Both", "Both/compute", "Only"]
    shader = found["Only"].stages["compute"]
    given = resources([translate(shader)], {"Tint": TINT}, Picture=np.zeros(4, np.float32))
    assert gpu.dispatch(shader, given)["Picture"].tolist() == TINT


@pytest.mark.parametrize(
    ("data", "code", "cause"),
    [
        (kni(13), "engine-version", "version 13"),
        (kni(backends=[0x11, 0x12]), "other-platform", "KNI"),
        (xnb(kni(), 0xC0, method=9), "unsupported-compression", "KNI's method 9"),
        (effect()[:-4] + b"more" + b"MGFX", "engine-version", "a layout of its own"),
        (kni()[:-9], "bad-engine-file", "cut short"),
        (kni()[:999] + b"\xfe\xff\xff\xff\x07" * 999, "bad-engine-file", "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(data, code, cause):
    error = failure(data)
    assert error.code == code and cause in error.message
