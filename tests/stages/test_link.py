"""What `link` and `translate` make of these stages, and what they refuse."""

import json
import pickle
import random

import pytest

import dxbc2wgsl
from dxbc2wgsl import Options, link, translate
from dxbc2wgsl.stages.capture import from_effect
from tests.robustness.mutations import mutate
from tests.support.assembler import assemble
from tests.support.fixtures import FOLDER, load
from tests.support.pipelines import shader

VERTEX, HULL, DOMAIN = shader("numbered_vs"), shader("squares_hs"), shader("squares_ds")
PATCHES = {"hull": HULL, "domain": DOMAIN}


def codes(shader):
    return {each.code for each in shader.warnings}


def test_a_plain_pair_has_no_plan():
    pair = link(load("mesh"), load("tint"))
    assert (pair.plan, pair.compute) == (None, {})


@pytest.mark.parametrize("scheme", ["slots", "dense"])
def test_every_module_is_valid_within_the_default_limits(scheme):
    options = Options(binding_scheme=scheme, entry_point="go", annotate=True)
    pixel, capture = shader("destination_ps"), {"so2": {"elements": ["SV_Position"]}}
    for linked in (
        link(VERTEX, pixel, options, geometry=shader("routed_gs"), capture=capture),
        link(VERTEX, shader("primitive_id_ps"), options, **PATCHES),
    ):
        dxbc2wgsl.validate(linked, "both")
        assert not any(each.reflection.limits for each in linked.compute.values())
        assert json.loads(json.dumps(linked.plan)) == linked.plan
        assert pickle.loads(pickle.dumps(linked)).plan == linked.plan


def test_a_lone_shader_is_the_module_that_linking_gives():
    linked = link(VERTEX, None, geometry=shader("measure_gs"), **PATCHES)
    for stage, blob in {**PATCHES, "geometry": shader("measure_gs")}.items():
        alone = translate(blob)
        assert alone.wgsl == linked.compute[stage].wgsl
        assert (alone.stage, alone.reflection.source_stage) == ("compute", stage)
        assert [each.code for each in alone.reflection.host_notes] == ["needs-plan"]


def test_lines_are_mapped_to_instructions():
    alone = translate(shader("strips_gs"))
    lines = alone.wgsl.split("\n")
    emits = [lines[n - 1] for n, at in alone.source_map.items() if "emit" in at.disassembly]
    assert any("d3d_emit(0u);" in line for line in emits)


def test_options_name_a_resource_by_its_own_stage():
    options = Options(bindings={"hs:b0": (2, 7), "cs:b0": (1, 1), "ds:Scale": (0, 304)})
    modules = link(VERTEX, None, options, **PATCHES).compute
    for stage, place in (("hull", (2, 7)), ("domain", (0, 304))):
        bindings = modules[stage].reflection.bindings
        assert [(each.group, each.binding) for each in bindings if each.register] == [place]
        assert len({(each.group, each.binding) for each in bindings}) == len(bindings)


def test_stages_that_run_in_compute_are_planned_apart():
    planned = dxbc2wgsl.plan_bindings([HULL, DOMAIN, load("scale")]).bindings
    assert {planned[f"{prefix}:b0.space0"] for prefix in ("hs", "ds", "cs")} == {(0, 0)}


def test_a_caller_is_warned_of_a_plan_that_it_did_not_ask_for():
    assert "runs-in-compute" in codes(translate(shader("visit_vs")))
    for linked in (
        link(shader("visit_vs"), load("stages/white_ps")),
        link(VERTEX, shader("primitive_id_ps"), Options(features=[])),
    ):
        assert linked.plan and "runs-in-compute" in codes(linked.compute["vertex"])
    assert link(VERTEX, shader("primitive_id_ps")).plan is None


def test_stages_that_disagree_on_a_register_are_linked_with_a_warning():
    linked = link(shader("copy_vs"), None, geometry=shader("strips_gs"))
    assert "mismatched-varying" in codes(linked.compute["geometry"])
    assert not codes(link(VERTEX, None, geometry=shader("streams_gs")).compute["geometry"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"hull": HULL}, "come together"),
        ({"geometry": HULL}, "a hull shader was given as the geometry shader"),
        ({**PATCHES, "geometry": shader("report_adjacent_gs")}, "primitives of 3 vertices"),
        ({"geometry": shader("strips_gs"), "pixel": shader("primitive_id_ps")}, "has to pass on"),
        ({"stream": 1}, "no such stream"),
        ({"capture": {"so4": {}}}, "so4"),
        ({"capture": {"so0": {"elements": "ID"}}}, "must list semantics"),
        ({"capture": {"so0": {"elements": ["COLOR"]}}}, "That has 'SV_Position0', 'ID0'"),
        ({"capture": {"so0": {"elements": ["ID.z"]}}}, "has 2 components"),
        ({"capture": {"so0": {"elements": [500, 500]}}}, "may have 512"),
    ],
)
def test_what_does_not_fit_is_refused(arguments, message):
    with pytest.raises(dxbc2wgsl.Error, match=message):
        link(VERTEX, **{"pixel": None, **arguments})


@pytest.mark.parametrize(
    ("listing", "message"),
    [
        ("gs_4_0\nret", "needs `dcl_inputprimitive`"),
        ("gs_4_0\ndcl_inputprimitive point\ndcl_maxout 2000\nret", "cannot be 2000"),
        ("gs_5_0\ndcl_inputprimitive point\ndcl_maxout 1\nemit_stream m2", "undeclared stream"),
        ("gs_5_0\ndcl_inputprimitive point\ndcl_maxout 1\nhs_fork_phase", "does not belong"),
    ],
)
def test_a_bad_declaration_is_malformed(listing, message):
    with pytest.raises(dxbc2wgsl.MalformedError, match=message):
        translate(assemble(listing))


def test_damaged_shaders_raise_only_our_errors():
    blobs = [path.read_bytes() for path in sorted(FOLDER.glob("pipelines/*_[ghd]s.dxbc"))]
    chooser, outcomes = random.Random(3), set()
    for _ in range(400):
        try:
            outcomes.add(translate(mutate(chooser.choice(blobs), chooser)).stage)
        except dxbc2wgsl.Error as error:
            outcomes.add(error.code)
    assert {"compute", "bad-declaration"} < outcomes


def test_an_effect_declares_stream_output_as_text():
    assert from_effect(["SV_Position.xy; $SKIP.x; 1: COLOR2", "", "3:ID, 3:$SKIP;"]) == {
        "so0": {"stream": 0, "elements": ["SV_Position.xy", 1]},
        "so1": {"stream": 0, "elements": ["COLOR2"]},
        "so3": {"stream": 2, "elements": ["ID", 4]},
    }
