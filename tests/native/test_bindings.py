"""The example's host fills each kind of binding, and has only the header to go by."""

# ruff: noqa: E501 - the C keeps its own lines

from pathlib import Path
from typing import get_args

import pytest

import dxbc2wgsl
from dxbc2wgsl import Config, Options
from dxbc2wgsl.layout.variables import BindingKind
from tests.support import c
from tests.support.assembler import assemble
from tests.support.command import lay_out
from tests.support.fixtures import FOLDER, load

HELPERS = """
#include "host.h"
#define BUFFER(type, ...) host_buffer((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
#define RESULTS {"results", .buffer = results}
#define DISPATCH(program, groups, ...) do { \\
        Prepared prepared = host_prepare(&program, NULL, (Mesh){0}, (Targets){0}); \\
        host_dispatch(&prepared, RESOURCES(__VA_ARGS__), groups, 1, 1); \\
    } while (0)
"""
MAIN = """
    float found[32] = {0};
    host_open(&shaders_needs);
    WGPUBuffer results = host_buffer(NULL, sizeof found);
    %s
    if (results) host_read_buffer(results, found);
    for (int at = 0; at < 32; at++) printf("%%g ", found[at]);
"""
PAINTED = """
    WGPUTexture texture = host_texture(WGPUTextureFormat_RGBA8Unorm, 2, 1, WGPUTextureUsage_StorageBinding);
    D2WResource canvas = host_view("canvas", texture), picture = host_view("picture", texture);
    DISPATCH(shaders_paint, 1, canvas);
    (void)picture;
"""
POINTS = """
    Targets targets = {.color = host_texture(WGPUTextureFormat_R32Float, 8, 1, WGPUTextureUsage_RenderAttachment)};
    Mesh mesh = {"point-list", .vertices = BUFFER(float, 5, 6, 7, 8), .stride = 4};
    mesh.elements[0] = (Element){"value", 0, "float32", 0};
    mesh.elements[1] = (Element){"EXTRA", 0, "float32", 0};
    Prepared prepared = host_prepare(&shaders_points, NULL, mesh, targets);
    D2WDraw draw = d2w_draw(2);
    draw.base_vertex = 2;
    host_draw(&prepared, (D2WResources){0}, draw);
    host_read_texture(targets.color, found);
    results = NULL;
"""
ITEMS = """
    shaders_items_element items[2] = {[1] = {.id = 7, .frame = {{0, 0, 8}, {9}}}};
    D2WResource given = {"items", .buffer = host_buffer(items, sizeof items)};
"""
TABLE = assemble(
    f"""cs_5_0
    dcl_immediateConstantBuffer {{ {", ".join(f"{{{n}.0, 1, 2, {n}}}" for n in range(3000))} }}
    dcl_uav_structured u0, 16
    dcl_input vThreadID.x
    dcl_temps 1
    dcl_thread_group 1, 1, 1
    iadd r0.x, vThreadID.x, l(2999)
    store_structured u0.xyzw, l(0), l(0), icb[r0.x + 0].xyzw
    ret"""
)
PLAIN = {"vertex": "numbered_vs.dxbc", "pixel": "fetched_ps.dxbc"}
CANVAS = Options(formats={"canvas": "rgba8unorm"})
SMALL = Options(target="default")

# The kind, then the blobs or a program's stages, the options, the C, and the first results.
CASES = {
    "constant-buffer": (
        ["runtime/report_cs"],
        None,
        """shaders_Values values = {
            .scale = 1, .byColumn = {{2, 5}, {3, 6}, {4, 7}}, .byRow = {{8, 9, 10}, {11, 12, 13}},
            .steps = {{14, 15}, {16, 17}}, .mask = 0xf0000000,
            .lights_last = {.color = {18, 19, 20}, .isOn = 1, .cone = {21, {-22, 23}}},
        };
        DISPATCH(shaders_report_cs, 1, RESULTS, {"b0", .buffer = host_buffer(&values, sizeof values)});""",
        [*range(1, 18), 0, 0, 18, 19, 20, 0, 1, 21, -22, 23, 15, 0],
    ),
    "constant-buffer, with no padding to spare": (
        ["hosts/tight"],
        None,
        """shaders_Tight tight = {
            .weights[4] = 1, .afterWeights = 2, .afterBasis = 5, .pairs[0].narrow = -6,
            .pairs_last.narrow = 7, .afterPairs = 8, .small_ = 9,
        };
        const D2WMember *basis = d2w_find_member(d2w_find_binding(&shaders_tight, "cs:Tight", 0), "basis");
        float rows[9] = {0, 0, 3, 0, 0, 0, 4, 0, 0};
        if (d2w_set_member(basis, &tight, rows, 8) || !d2w_set_member(basis, &tight, rows, 9)) return 1;
        DISPATCH(shaders_tight, 1, RESULTS, {"Tight", .buffer = host_buffer(&tight, sizeof tight)});""",
        [1, 2, 3, 4, 5, -6, 7, 8, 9],
    ),
    "raw-buffer": (
        ["hosts/raw"],
        None,
        'DISPATCH(shaders_raw, 1, RESULTS, {"bytes", .buffer = BUFFER(float, 3, 4, 5, 6), .size = 12});',
        [4, 12],
    ),
    "structured-buffer": (
        ["hosts/structured"],
        None,
        ITEMS + "DISPATCH(shaders_structured, 1, RESULTS, given);",
        [7, 8, 9],
    ),
    "typed-buffer": (
        ["hosts/typed"],
        Options(formats={"shorts": "r16uint"}),
        """if (strcmp(d2w_find_binding(&shaders_typed, "shorts", 0)->format, "r16uint")) return 1;
        DISPATCH(shaders_typed, 1, RESULTS, {"shorts", .buffer = BUFFER(uint16_t, 4, 5, 6, 7), .extent = {3}});""",
        [6, 0, 3],
    ),
    "storage-texture": (
        ["hosts/paint"],
        CANVAS,
        PAINTED
        + """uint8_t texels[8];
        host_read_texture(texture, texels);
        found[0] = texels[0], found[1] = texels[4], results = NULL;""",
        [0, 255],
    ),
    "texture": (
        ["hosts/paint", "hosts/look"],
        CANVAS,
        PAINTED + "DISPATCH(shaders_look, 1, RESULTS, picture);",
        [1, 0],
    ),
    "sampler": (
        ["hosts/paint", "hosts/filtered"],
        CANVAS,
        PAINTED
        + """WGPUSamplerDescriptor wraps = d2w_sampler_descriptor(d2w_find_binding(&shaders_filtered, "s0", 0));
        wraps.addressModeU = WGPUAddressMode_Repeat;
        D2WResource sampler = host_sampler("smooth", wraps);
        DISPATCH(shaders_filtered, 1, RESULTS, picture, sampler);""",
        [0.75, 0],
    ),
    "buffer-texture": (
        ["hosts/update"],
        Options(formats={"image": "rgba32float"}),
        """results = host_buffer((float[32]){1, 2, 3, 4, 10, 20, 30, 40}, sizeof found);
        DISPATCH(shaders_update, 1, {"image", .buffer = results, .extent = {2, 2}});""",
        [1, 2, 3, 4, 10, 20, 30, 40, 12, 23, 34, 45],
    ),
    "counter": (
        ["runtime/append_cs"],
        None,
        """shaders_Values values = {.scale = 4};
        DISPATCH(shaders_append_cs, 1, {"list", .buffer = results}, {"list.counter", .buffer = BUFFER(uint32_t, 2)},
                 {"Values", .buffer = host_buffer(&values, sizeof values)});""",
        [0, 0, 4],
    ),
    "shared-buffer": (
        ["hosts/several"],
        Options(limits={"maxStorageBuffersPerShaderStage": 2}),
        ITEMS
        + """D2WResource bytes = {"bytes", .buffer = BUFFER(float, 1, 2, 3, 4), .offset = 4, .size = 8};
        DISPATCH(shaders_several, 1, RESULTS, given, bytes);""",
        [3, 0, 7, 2, 0],
    ),
    "groupshared": (["hosts/spill"], SMALL, "DISPATCH(shaders_spill, 2, RESULTS);", [1, 0, 11, 10]),
    "groupshared, or a raised limit": (
        ["hosts/spill"],
        None,
        "DISPATCH(shaders_spill, 2, RESULTS);",
        [1, 0, 11, 10],
    ),
    "table": ([], SMALL, 'DISPATCH(shaders_table, 1, {"u0", .buffer = results});', [2999]),
    "host-values": (PLAIN, None, POINTS, [7, 8, 0, 0]),
    "host-values, of a class instance": (
        ["hosts/choose"],
        None,
        """const D2WStage *stage = shaders_choose.pipelines->stages;
        if (!strstr(stage->notes->message, "Two")) return 1; /* it tells each class's number */
        uint32_t instance[5] = {0};
        for (instance[0] = 0; instance[0] < 2; instance[0]++) {
            DISPATCH(shaders_choose, 1, RESULTS, {"fp0", .words = instance});
            host_read_buffer(results, found);
            printf("%g ", found[0]);
        }""",
        [2, 1],
    ),
    "plan": (PLAIN | {"geometry": "relay_gs.dxbc"}, None, POINTS, [7, 8, 0, 0]),
}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """It is compiled with another header than those that it will be given programs of."""
    folder = tmp_path_factory.mktemp("host")
    dxbc2wgsl.build(FOLDER / "scale.dxbc", None, header=folder / "shaders.h", workers=1)
    c.output(
        "gcc", "-c", "-I", folder, "-I", c.WHEEL, c.EXAMPLE / "host.c", "-o", folder / "host.o"
    )
    return folder / "host.o"


def test_every_kind_has_a_case():
    assert {name.partition(",")[0] for name in CASES} == set(get_args(BindingKind))


@pytest.mark.parametrize("name", CASES)
def test_a_c_host_fills(name, host):
    blobs, options, code, expected = CASES[name]
    if isinstance(blobs, dict):
        stages = "".join(f'{stage} = "in/{file}"\n' for stage, file in blobs.items())
        lay_out({"dxbc2wgsl.toml": f"options.base_vertex = true\n[programs.points]\n{stages}"})
        options = Config.load("dxbc2wgsl.toml")
        blobs = [f"runtime/{Path(file).stem}" for file in blobs.values()]
    lay_out(
        {f"in/{Path(each).name}.dxbc": load(each) for each in blobs} or {"in/table.dxbc": TABLE}
    )
    assert dxbc2wgsl.build("in", None, options, header="shaders.h", workers=1).failures == []
    constant = "D2W_" + name.partition(",")[0].upper().replace("-", "_")
    data = Path("shaders.h").read_text("utf-8").partition("What the programs are made of")[2]
    assert (f", {constant}, " in data) != name.endswith("a raised limit")
    found = [float(each) for each in c.run(".", MAIN % code, host, head=HELPERS).split()]
    assert found[: len(expected)] == pytest.approx(expected, abs=0.01)
