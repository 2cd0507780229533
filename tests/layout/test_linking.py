import re

import pytest

from dxbc2wgsl import Options, UnsupportedError, link, validate
from tests.support.triangles import stage


def test_a_pair_has_one_named_varying_for_each_semantic():
    pair = link(stage("varyings_vs"), stage("varyings_ps"))
    for declaration in [
        "@location(0) texcoord0: vec2f,",
        "@location(1) fog: f32,",
        "@location(2) @interpolate(linear) texcoord1: f32,",
        "@location(3) @interpolate(flat) weight: u32,",
        "@location(5) @interpolate(flat) offset: i32,",
    ]:
        assert declaration in pair.vertex.wgsl
        assert declaration in pair.fragment.wgsl
    assert pair.vertex.reflection.outputs == pair.fragment.reflection.inputs
    assert pair.vertex.warnings == pair.fragment.warnings == ()


def test_what_the_pixel_shader_does_not_read_is_not_computed():
    vertex = link(stage("varyings_vs"), stage("narrow_ps")).vertex
    assert [each.semantic for each in vertex.reflection.inputs] == ["POSITION", "TEXCOORD"]
    assert [each.components for each in vertex.reflection.outputs] == [1]


def test_semantics_match_whatever_their_case():
    pair = link(stage("varyings_vs").replace(b"FOG", b"Fog"), stage("varyings_ps"))
    assert "fog: f32" in pair.vertex.wgsl
    assert pair.fragment.warnings == ()


@pytest.mark.parametrize(
    ("vertex", "pixel", "words"),
    [
        ("varyings_vs", "shifted_ps", "'TEXCOORD0' from v0.xy, and .* writes it to o1.xy"),
        ("plain_vs", "narrow_ps", "'TEXCOORD0' from v1.x, and .* does not write it"),
    ],
)
def test_a_pair_that_does_not_match_links_with_a_warning(vertex, pixel, words):
    pair = link(stage(vertex), stage(pixel))
    warning = pair.fragment.warnings[0]
    assert warning.code == "mismatched-varying"
    assert re.search(words, warning.message)
    validate(pair, "both")


def test_stages_in_the_wrong_order_are_refused():
    with pytest.raises(UnsupportedError, match="these are a pixel and a vertex shader") as caught:
        link(stage("narrow_ps"), stage("plain_vs"))
    assert caught.value.code == "cannot-link"


def test_varyings_are_packed_to_fit_the_targets_limit():
    options = Options(limits={"maxInterStageShaderVariables": 3})
    pair = link(stage("varyings_vs"), stage("varyings_ps"), options)
    assert {each.location for each in pair.fragment.reflection.inputs} == {0, 1, 2}
    validate(pair, "both")


def test_clipping_by_discard_warns_unless_the_target_has_one_sample():
    blobs = stage("clip_vs"), stage("white_ps")
    [warning] = link(*blobs, Options(features=())).fragment.warnings
    assert warning.code == "approximate-clipping"
    assert not link(*blobs, Options(features=(), sample_count=1)).fragment.warnings


def test_routing_tells_the_host_what_to_do():
    reflection = link(stage("routing_vs"), stage("white_ps")).fragment.reflection
    values = [(each.kind, each.offset, each.words) for each in reflection.host_values]
    assert values == [("render-target-index", 0, 2), ("viewport-index", 8, 1)]
    assert [note.code for note in reflection.host_notes] == ["draw-for-each-index"] * 2
