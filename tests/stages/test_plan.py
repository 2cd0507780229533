"""A plan stays within WebGPU's default limits, however large the draw."""

import re
from collections import defaultdict

import numpy as np
import pytest

from dxbc2wgsl import RunError, gpu, link
from dxbc2wgsl.stages.formulas import evaluate
from dxbc2wgsl.wgsl.wrappers import WRAPPERS, capture_facts, wrapper_text
from tests.support.assembler import assemble
from tests.support.pipelines import blank, draw, into, shader

PATCHES = {"hull": shader("squares_hs"), "domain": shader("squares_ds")}
WIDEST = assemble(
    """gs_5_0
    dcl_inputprimitive triangle
    dcl_gsinstances 32
    dcl_outputtopology trianglestrip
    dcl_output o31.x
    dcl_maxout 1024
    emit"""
)
PIPELINES = {
    "none": {},
    "strips": {"geometry": shader("strips_gs")},
    "streams": {"geometry": shader("streams_gs")},
    "adjacent": {"geometry": shader("report_adjacent_gs")},
    "widest": {"geometry": WIDEST},
    "patches": PATCHES,
    "patches and widest": PATCHES | {"geometry": WIDEST},
}


def dispatches(steps):
    for step in steps:
        yield from dispatches(step.get("steps", []))
        yield from [step] * ("dispatch" in step)


@pytest.mark.parametrize("name", PIPELINES)
@pytest.mark.parametrize(("count", "instances"), [(1, 1), (16_000_000, 1), (1000, 4_000_000)])
def test_buffers_and_dispatches_fit(name, count, instances):
    plan = link(shader("numbered_vs"), None, capture={}, **PIPELINES[name]).plan
    for row in plan["topologies"].values():
        draw = {"count": count, "instances": instances, "index_bytes": 4, "batch": 0, "slice": 0}
        values = plan["values"] | row | draw
        for buffer in plan["buffers"].values():
            assert 0 < evaluate(buffer["size"], values) <= 128 << 20
        assert 0 < max(evaluate(s["workgroups"], values) for s in dispatches(plan["steps"])) < 65536


def test_a_draw_of_nothing_leaves_all_as_it_was():
    results = draw(gpu, 0, indices=np.uint16([0]), capture={"so0": into(2, 2, "ID", offset=1)})
    assert results["so0.count"].tolist() == [1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"topology": "fan"}, "take the topology point-list"),
        ({"geometry": shader("report_adjacent_gs")}, "adjacency, not 'triangle-list'"),
        ({"indices": np.int64([1])}, "uint16 or uint32"),
        ({"indices": np.uint16([1]), "count": 17_000_000}, "make several"),
        ({"capture": {"so0": {"elements": ["ID"]}}}, "`buffer`"),
        ({"capture": {"so0": into(2, 1, "ID")}}, "2 or more words"),
        ({"capture": {"so0": into(2, 2, "ID", offset=3)}}, "offset"),
        ({"vertex_formats": {"POSITION": "float8"}}, "cannot be 'float8'"),
        ({"instance_steps": {"COLOR": 1}}, "not among the vertices"),
        ({"instance_steps": {"POSITION": -1}}, "whole number"),
        ({"viewports": [(0, 0, 1)]}, "1 to 16 rows"),
        ({"layers": 3, "targets": {"o0": blank(2)}}, "has 2 layers, not 3"),
        ({"vertex": None, "topology": "point-list"}, "needs a vertex shader"),
        (
            {
                "topology": "patch-list-3",
                "capture": {"so0": into(3, 2, "ID")},
                "targets": {"o0": blank()},
            },
            "captured but not drawn",
        ),
    ],
)
def test_a_wrong_draw_says_why(arguments, message):
    with pytest.raises(RunError, match=message):
        draw(gpu, **{"count": 3, **arguments})


@pytest.mark.parametrize("name", WRAPPERS)
def test_each_pass_declares_what_its_text_uses(name):
    wrapper = WRAPPERS[name]
    facts = defaultdict(lambda: "1", domain="quad", **capture_facts(0, [0]))
    code = re.sub("//.*", "", wrapper_text(wrapper, "main", facts))
    buffers = "records lists runs arguments attributes vertices indices filled capture".split()
    assert wrapper.buffers.split() == [each for each in buffers if f"d3d_{each}[" in code]
    assert wrapper.values.split() == list(dict.fromkeys(re.findall(r"d3d_pass\.(\w+)", code)))
    assert set(re.findall(r"@workgroup_size\((\d+)", code)) <= {str(wrapper.threads)}
    assert set(re.findall(r"(d3d_tess_\w+)\(", code)) <= set(
        re.findall(r"(?:fn|struct) (\w+)", code)
    )
