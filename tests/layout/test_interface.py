"""The entry point's signature, and what is said about it."""

import pytest

from dxbc2wgsl import (
    LinkedPair,
    MalformedError,
    Options,
    OptionsError,
    UnsupportedError,
    translate,
    validate,
)
from dxbc2wgsl.ir.system_values import SYSTEM_VALUES
from dxbc2wgsl.layout.names import Names
from dxbc2wgsl.passes.io.varyings import COMMON_NAMES
from tests.support.assembler import assemble
from tests.support.fixtures import FOLDER
from tests.support.triangles import stage

NAMES = sorted(path.stem for path in (FOLDER / "stages").glob("*.dxbc"))


def program(profile, *lines):
    return assemble("\n".join([profile, "dcl_globalFlags refactoringAllowed", *lines, "ret"]))


def codes(name, **options):
    return [warning.code for warning in translate(stage(name), Options(**options)).warnings]


@pytest.mark.parametrize("name", [name for name in NAMES if name != "early_write_ps"])
def test_each_stage_is_valid_alone(name):
    validate(translate(stage(name), Options(dual_source_blending=name == "two_sources_ps")), "both")


@pytest.mark.parametrize(
    ("vertex", "pixel"),
    [("ids_vs", "face_ps"), ("varyings_vs", "narrow_ps"), ("routing_vs", "routing_ps")],
)
def test_stages_translated_apart_fit_when_the_pixel_shader_does_not_warn(vertex, pixel):
    assert "needs-link" not in codes(pixel)
    validate(LinkedPair(translate(stage(vertex)), translate(stage(pixel))), "both")


def test_a_lone_stage_passes_whole_registers():
    outputs = translate(stage("varyings_vs")).reflection.outputs
    assert [(each.semantic, each.location, each.type, each.interpolation) for each in outputs] == [
        ("TEXCOORD", 1, "f32", None),
        ("FOG", 1, "f32", None),
        ("TEXCOORD", 2, "f32", None),
        ("WEIGHT", 3, "u32", "flat"),
        ("MATERIAL", 3, "u32", "flat"),
        ("OFFSET", 3, "u32", "flat"),
    ]
    assert {each.components for each in outputs} == {4}


def test_a_seventeenth_register_takes_the_positions_location():
    registers = range(1, 17)
    vertex = program(
        "vs_5_0", "dcl_output_siv o0.xyzw, position", *(f"dcl_output o{r}.x" for r in registers)
    )
    pixel = program(
        "ps_5_0",
        "dcl_input_ps_siv linear noperspective v0.x, position",
        *(f"dcl_input_ps linear v{r}.x" for r in registers),
        "dcl_output o0.x",
        "add o0.x, v15.x, v16.x",
    )
    pair = LinkedPair(translate(vertex), translate(pixel))
    assert [each.location for each in pair.fragment.reflection.inputs] == [15, 0]
    assert pair.vertex.reflection.outputs[-1].location == 0
    assert pair.vertex.reflection.limits == {}


@pytest.mark.parametrize(
    ("name", "expected", "remedy"),
    [
        ("ids_vs", ["guessed-base"] * 2, {"base_vertex": False, "base_instance": True}),
        ("two_sources_ps", ["guessed-targets"], {"dual_source_blending": False}),
        ("primitive_ps", ["needs-feature"], {"features": ["primitive-index"]}),
        ("clip_vs", ["needs-feature"], {"features": ["clip-distances"]}),
        ("sample_position_ps", ["approximate-position"], {"sample_count": 4}),
    ],
)
def test_each_default_taken_is_a_warning_that_an_option_silences(name, expected, remedy):
    assert codes(name) == expected
    assert codes(name, **remedy) == []


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("varyings_ps", "needs-link"),
        ("at_centroid_ps", "needs-link"),
        ("cull_vs", "needs-link"),
        ("routing_vs", "needs-link"),
        ("no_position_vs", "no-position"),
        ("early_ps", "late-depth-stencil"),
        ("snapped_ps", "approximate-interpolation"),
        ("at_sample_ps", "guessed-sample-count"),
    ],
)
def test_what_is_only_close_says_so(name, code):
    assert code in codes(name)


def test_centroid_position_and_per_sample_coverage_warn():
    pixel = program(
        "ps_5_0",
        "dcl_input_ps_siv linear noperspective centroid v0.x, position",
        "dcl_input_ps linear sample v1.x",
        "dcl_input vCoverage",
        "dcl_output o0.xy",
        "mov o0.x, v0.x",
        "utof o0.y, vCoverage",
    )
    found = [warning.code for warning in translate(pixel).warnings]
    assert found == ["approximate-position", "approximate-coverage"]
    assert not translate(pixel, Options(sample_count=1)).warnings


def test_precise_makes_the_position_invariant():
    assert "@invariant @builtin(position)" in translate(stage("precise_vs")).wgsl
    assert "@invariant" not in translate(stage("plain_vs")).wgsl


def test_force_early_depth_stencil_with_uav_writes_binds_the_depth_buffer():
    shader = translate(stage("early_write_ps"))
    assert {"early-depth-in-shader", "guessed-comparison"} <= {w.code for w in shader.warnings}
    bound = shader.reflection.bindings[-1]
    assert (bound.register, bound.group, bound.binding) == ("depth-buffer", 1, 289)
    assert bound.layout["texture"]["sampleType"] == "unfilterable-float"
    validate(shader, "both")
    options = Options(depth_compare="equal", bindings={"depth-buffer": (0, 7)}, sample_count=4)
    told = translate(stage("early_write_ps"), options)
    assert "guessed-comparison" not in {warning.code for warning in told.warnings}
    assert told.reflection.bindings[0].layout["texture"]["multisampled"]
    validate(told, "both")


def test_a_shader_that_writes_coverage_tells_of_alpha_to_coverage():
    pixel = assemble("ps_5_0\ndcl_output oMask\nmov oMask, l(5)\nret")
    assert [note.code for note in translate(pixel).reflection.host_notes] == ["alpha-to-coverage"]


def test_a_lone_vertex_shader_cannot_clip_without_the_feature():
    with pytest.raises(UnsupportedError, match="link the two"):
        translate(stage("clip_vs"), Options(features=()))


REFUSALS = [
    ("SV_ShadingRate", "vs_5_0", "dcl_output_siv o0.x, shading_rate"),
    ("SV_InnerCoverage", "ps_5_0", "dcl_input vInnerCoverage"),
    ("SV_Barycentrics", "ps_5_0", "dcl_input_ps_siv linear v0.xyz, barycentrics"),
    ("SV_ShadingRate", "ps_5_0", "dcl_input_ps_sgv constant v0.x, shading_rate"),
    ("SV_StencilRef", "ps_5_0", "dcl_output oStencilRef"),
]


@pytest.mark.parametrize(
    ("named", "profile", "line"),
    [*REFUSALS, ("cycle counter", "vs_5_0", "dcl_input vCycleCounter.x")],
)
def test_system_values_that_webgpu_lacks_are_refused(named, profile, line):
    with pytest.raises(UnsupportedError, match=named) as caught:
        translate(program(profile, line))
    assert caught.value.code == "unsupported-system-value"
    assert caught.value.disassembly == line


def test_every_refused_row_is_tried():
    refused = [row.semantic for row in SYSTEM_VALUES if row.support == "refused"]
    assert refused == [semantic for semantic, _, _ in REFUSALS]


@pytest.mark.parametrize(
    "lines",
    [
        ("vs_5_0", "dcl_input_sgv v0.x, is_front_face"),
        ("vs_5_0", "dcl_output_siv o0.x, vertex_id"),
        ("vs_5_0", "dcl_output_siv o0.xyzw, position", "dcl_output_siv o1.xyzw, position"),
        ("vs_5_0", *(f"dcl_output_siv o{r}.xyz, clip_distance" for r in range(3))),
        ("vs_5_0", "dcl_input v0.x", "dcl_output o0.x", "eval_centroid o0.x, v0.x"),
        ("ps_5_0", "dcl_input v0.x"),
        ("ps_5_0", "dcl_input_ps linear v0.x", "dcl_input_ps constant v0.y"),
        ("ps_5_0", "dcl_input_ps_sgv constant v0.x, vertex_id"),
        ("ps_5_0", "dcl_output o8.x"),
        ("ps_5_0", "dcl_output o0.x", "eval_centroid o0.x, v3.x"),
    ],
)
def test_impossible_declarations_are_malformed(lines):
    with pytest.raises(MalformedError):
        translate(program(*lines))


@pytest.mark.parametrize("name", ["varyings_vs", "varyings_ps"])
@pytest.mark.parametrize("tag", [b"ISGN", b"OSGN"])
def test_declarations_need_their_signature(name, tag):
    with pytest.raises(MalformedError, match="signature"):
        translate(stage(name).replace(tag, b"NONE"))


def test_semantics_that_are_no_identifiers_stay_text():
    blob = stage("varyings_vs")
    for old, new in [(b"FOG", b"out"), (b"WEIGHT", b"*/\n {;"), (b"OFFSET", b"select")]:
        blob = blob.replace(old, new)
    shader = translate(blob)
    assert "*/\n {;" in [each.semantic for each in shader.reflection.outputs]
    validate(shader, "both")


def test_thread_ids_are_separate_parameters():
    shader = program(
        "cs_5_0",
        "dcl_uav_raw u0",
        "dcl_input vThreadGroupID.x",
        "dcl_input vThreadID.x",
        "dcl_input vThreadIDInGroupFlattened",
        "dcl_thread_group 8, 2, 1",
        "store_raw u0.x, vThreadGroupID.x, vThreadIDInGroupFlattened",
    )
    text = translate(shader).wgsl
    assert "@compute @workgroup_size(8, 2)\n" in text
    assert "@builtin(workgroup_id) group_id: vec3u," in text
    assert "global_invocation_id" not in text


def test_the_entry_point_may_have_any_free_name():
    assert "fn position(" in translate(stage("plain_vs"), Options(entry_point="position")).wgsl
    with pytest.raises(OptionsError, match="entry_point"):
        translate(stage("plain_vs"), Options(entry_point="loop"))


def test_dual_source_blending_takes_only_two_float_targets():
    options = Options(dual_source_blending=True)
    outputs = translate(stage("white_ps"), options).reflection.outputs
    assert [(each.location, each.blend_source) for each in outputs] == [(0, 0)]
    with pytest.raises(OptionsError, match="dual_source_blending"):
        translate(stage("varyings_ps"), options)


def test_the_names_that_skip_mending_are_legal():
    names = COMMON_NAMES | {row.name for row in SYSTEM_VALUES if row.builtin}
    assert [name for name in names if Names().claim(name) != name] == []
