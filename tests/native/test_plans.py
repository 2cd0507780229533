"""The header's functions take the same way through a plan as the Python host."""

import json
from pathlib import Path

import pytest

from dxbc2wgsl import Options, link
from dxbc2wgsl.driver.header.programs import header_text
from dxbc2wgsl.gpu.run.staged import unrolled
from dxbc2wgsl.stages.formulas import evaluate
from tests.support import c
from tests.support.assembler import assemble
from tests.support.pipelines import shader
from tests.web.adapter import bundle_files

PATCHES = {"hull": shader("squares_hs"), "domain": shader("squares_ds")}
CAPTURES = {f"so{at}": {"elements": ["SV_Position"]} for at in range(4)}
PASSING = assemble(
    """gs_5_0
    dcl_inputprimitive triangle
    dcl_outputtopology trianglestrip
    dcl_output_siv o0.xyzw, position
    dcl_maxout 3
    emit"""
)
PIPELINES = {
    "layers": {"pixel": shader("destination_ps"), "geometry": shader("routed_gs")},
    "captures": {"pixel": None, "capture": CAPTURES},
    "everything": {"pixel": None, "geometry": PASSING, "capture": CAPTURES} | PATCHES,
}
DRAWS = [
    {"count": 0},
    {"count": 12, "layers": 3, "viewports": 2, "base_vertex": -5},
    {"count": 4, "instances": 2, "index_bytes": 2, "index_count": 9, "memory": 1 << 19},
]
FOLLOW = """{
    D2WDraw draw = d2w_draw(0);
    draw.so_rows[0] = draw.so_rows[1] = draw.so_rows[2] = draw.so_rows[3] = 77, draw.so_stride[1] = 9;
    %s
    D2WRun run;
    if (d2w_start_plan(&run, shaders_case.plan, "none", &draw)) return 1;
    if (!d2w_start_plan(&run, shaders_case.plan, "%s", &draw)) return 1;
    for (D2WPlanBuffer each = 0; each <= D2W_ARGUMENTS; each++) printf("%%d ", (int)d2w_plan_buffer_size(&run, each));
    for (const D2WStep *step; (step = d2w_next_step(&run));) {
        uint32_t words[64];
        d2w_fill_step_values(&run, step, words);
        printf("\\n%%u %%u ", step->pipeline, d2w_step_workgroups(&run, step));
        if (step->kind != D2W_DISPATCH) printf("%%d %%d ", (int)run.draw.layer, (int)run.draw.viewport);
        for (size_t at = 0; at < step->value_count; at++) printf("%%u ", words[at]);
    }
    printf("\\n");
}"""  # noqa: E501


def followed(linked, values):
    yield [evaluate(each["size"], values) for each in linked.plan["buffers"].values()]
    for step, own in unrolled(linked.plan["steps"], values):
        if "dispatch" in step:
            formulas = [1 + [*linked.compute].index(step["dispatch"]), step["workgroups"]]
        else:
            formulas = [0, step["corners"], "layer", "viewport"]
        yield [evaluate(each, own) % 2**32 for each in formulas + step["values"]]


def write_header(linked):
    files = bundle_files(linked, Options())
    manifest = json.loads(files.pop("bundle.json"))
    Path("shaders.h").write_text(header_text("shaders", manifest, files.items()), "utf-8")


def test_the_examples_host_captures_indexed_vertices():
    write_header(link(shader("numbered_vs"), None, capture={"so1": CAPTURES["so1"]}))
    body = """
        float found[8], positions[] = {1, 2, 3, 4, 5, 6};
        host_open(&shaders_needs);
        Mesh mesh = {"point-list", .vertices = host_buffer(positions, 24), .stride = 8};
        mesh.elements[0] = (Element){"POSITION", 0, "float32x2", 0};
        mesh.indices = host_buffer((uint16_t[]){2, 0}, 4);
        Prepared prepared = host_prepare(&shaders_case, NULL, mesh, (Targets){0});
        D2WResource captured = {"so1", .buffer = host_buffer(NULL, sizeof found)};
        host_draw(&prepared, RESOURCES(captured), d2w_draw(2));
        host_read_buffer(captured.buffer, found);
        for (int at = 0; at < 8; at++) printf("%g ", found[at]);"""
    printed = c.run(".", body, c.EXAMPLE / "host.c", head='#include "host.h"')
    assert printed == b"5 6 0 1 1 2 0 1 "


@pytest.mark.parametrize("name", PIPELINES)
def test_c_takes_the_same_steps(name):
    linked = link(shader("numbered_vs"), **PIPELINES[name])
    write_header(linked)
    topology, row = [*linked.plan["topologies"].items()][-1]
    values = linked.plan["values"] | row | {f"so{at}_rows": 77 for at in range(4)}
    # A patch takes so much memory that the last of DRAWS has several batches. Points need more.
    draws = DRAWS + [{"count": 9000, "memory": 1 << 18}] * ("hull" not in PIPELINES[name])
    expected = [line for it in draws for line in followed(linked, values | it | {"so1_stride": 9})]
    settings = ("".join(f"draw.{key} = {each};" for key, each in it.items()) for it in draws)
    printed = c.run(".", "".join(FOLLOW % (each, topology) for each in settings))
    assert [[*map(int, line.split())] for line in printed.splitlines()] == expected
