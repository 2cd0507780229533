"""Limits above WebGPU's defaults: reported, warned of, and held against the target's."""

import pytest

from dxbc2wgsl import Options, UnsupportedError, translate
from tests.support.assembler import assemble


def each(count, line):
    return "\n".join(line.replace("#", str(number)) for number in range(count))


def compute(body, threads="1, 1, 1"):
    return f"cs_5_0\ndcl_uav_raw u0\ndcl_temps 1\ndcl_thread_group {threads}\n{body}"


STORE = "store_raw u0.x, l(0), r0.x"
TEXTURE = "dcl_resource_texture2d (float,float,float,float)"
PROGRAMS = {
    ("maxComputeInvocationsPerWorkgroup", 512): compute("", "32, 16, 1"),
    ("maxComputeWorkgroupSizeY", 300): compute("", "1, 300, 1"),
    ("maxComputeWorkgroupStorageSize", 20000): compute(
        "dcl_tgsm_raw g0, 20000\nstore_raw g0.x, l(8), l(1)\nld_raw r0.x, l(4), g0.xxxx\n" + STORE
    ),
    ("maxUniformBuffersPerShaderStage", 13): compute(
        each(13, "dcl_constantbuffer cb#[1], immediateIndexed\nstore_raw u0.x, l(0), cb#[0].x")
    ),
    ("maxStorageBuffersPerShaderStage", 9): compute(
        each(8, "dcl_resource_raw t#\nld_raw r0.x, l(0), t#.xxxx\n" + STORE)
    ),
    ("maxSampledTexturesPerShaderStage", 17): compute(
        each(17, f"{TEXTURE} t#\nld r0.x, l(0), t#.xyzw\n" + STORE)
    ),
    ("maxStorageTexturesPerShaderStage", 5): "cs_5_0\ndcl_thread_group 1, 1, 1\n"
    + each(
        5, "dcl_uav_typed_texture2d (uint,uint,uint,uint) u#\nstore_uav_typed u#.xyzw, l(0), l(1)"
    ),
    ("maxVertexAttributes", 17): "vs_5_0\ndcl_temps 1\ndcl_output_siv o0.xyzw, position\n"
    + each(17, "dcl_input v#.x\nadd r0.x, r0.x, v#.x\nmov o0.x, r0.x"),
    ("maxInterStageShaderVariables", 20): "vs_5_0\n" + each(20, "dcl_output o#.x"),
    # The face counts as a variable.
    ("maxInterStageShaderVariables", 17): "ps_5_0\ndcl_input_ps_sgv constant v16.x, is_front_face\n"
    + each(16, "dcl_input_ps linear v#.x\ndiscard_nz v#.x\ndiscard_nz v16.x"),
}


@pytest.mark.parametrize(("limit", "needed"), PROGRAMS)
def test_a_limit_above_the_default(limit, needed):
    blob = assemble(PROGRAMS[limit, needed] + "\nret")

    def warnings(shader):
        return [each for each in shader.warnings if f"{limit} of {needed}" in each.message]

    shader = translate(blob)
    assert shader.reflection.limits[limit] == needed
    assert [each.code for each in warnings(shader)] == ["needs-limit"]

    shader = translate(blob, Options(limits={limit: needed}))
    assert shader.reflection.limits[limit] == needed
    assert not warnings(shader)

    smaller = Options(limits={limit: needed - 1})
    if limit.startswith(("maxCompute", "maxUniform", "maxStorage")):  # these are made to fit
        assert translate(blob, smaller).reflection.limits.get(limit, 0) < needed
    else:
        with pytest.raises(UnsupportedError, match=f"{limit} of {needed}") as caught:
            translate(blob, smaller)
        assert caught.value.code == "target-limit"


def test_a_target_may_be_below_the_defaults():
    blob = assemble("ps_5_0\ndcl_uav_raw u1\nstore_raw u1.x, l(0), l(1)\nret")
    assert translate(blob).reflection.limits == {}
    with pytest.raises(UnsupportedError, match="maxStorageBuffersInFragmentStage of 1"):
        translate(blob, Options(limits={"maxStorageBuffersInFragmentStage": 0}))


def test_far_more_than_the_default_is_refused_until_the_target_is_said_to_have_it():
    body = each(40, "dcl_resource_raw t#\nld_raw r0.x, l(0), t#.xxxx\n" + STORE)
    blob = assemble(compute(body) + "\nret")
    with pytest.raises(UnsupportedError, match="`limits` option"):
        translate(blob)
    limits = {"maxStorageBuffersPerShaderStage": 41}
    assert translate(blob, Options(limits=limits)).reflection.limits == limits
