"""What `build --header` writes, and where."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import dxbc2wgsl
from dxbc2wgsl.driver.bundle.members import with_shape
from dxbc2wgsl.driver.header.programs import header_text
from dxbc2wgsl.driver.header.spelling import enum
from dxbc2wgsl.webgpu.formats import all_formats, storage_feature
from dxbc2wgsl.webgpu.limits import FEATURES
from dxbc2wgsl_cli.main import commands
from tests.driver.test_build import GAME, PASS, SCHEMA, build
from tests.support import c
from tests.support.command import SCALE, TRUNCATED, lay_out, tree
from tests.support.engines import samples
from tests.support.engines.reading import manifest
from tests.support.fixtures import load

NAMES = [
    *("default", "class", "_Bool", "near", "uint32_t", "NULL", "EOF", "INT8_MAX", "offsetof"),
    *("a b", "a_b", "a__b", "9", "", "__FILE__", "padding0", "größe", "D2W_AT", "long" * 2000),
    *('"; */ broken\\', "/* ??/", "line\nbreak\r", "%s\u202e", "programs", "needs"),
]


def cli(*arguments, exits=0):
    result = CliRunner().invoke(commands, ["build", "-j1", *arguments], catch_exceptions=False)
    assert result.exit_code == exits, result.output
    return result.output


def member(name, offset, type="float", size=4, **more):
    fields = {"elements": 0, "stride": 0, "rowMajor": False, "members": []} | more
    return with_shape({"name": name, "type": type, "offset": offset, "size": size, **fields}, 16)


def edited(names, members, wgsl=""):
    """Writes the header of a bundle whose one program has many names, and these constants."""
    build({"scale.dxbc": SCALE})
    bundle = manifest()
    [program] = bundle["programs"].values()
    bundle["programs"] = dict.fromkeys(names, program)
    bundle["bindings"][0] |= {"name": names[-1], "members": members, "fullSize": 256}
    modules = [(program["stages"]["compute"]["module"], wgsl)]
    Path("shaders.h").write_text(header_text("shaders", bundle, modules), "ascii")


def compiles_everywhere(source):
    for compiler in c.COMPILERS:
        c.check(compiler, source)


def test_the_headers_of_every_engine_compile_together():
    build(samples.FILES, header="3d game.h")
    dxbc2wgsl.build(c.EXAMPLE.parent / "web/hlsl", None, header="web.h", workers=1)
    Path("both.c").write_text('#include "3d game.h"\n#include "web.h"\n#include "web.h"\n')
    compiles_everywhere("both.c")
    c.check("gcc", "web.h")  # where it is the main file, whatever is unused is a warning


def test_names_stay_text():
    edited(NAMES, [member(name, 4 * at) for at, name in enumerate(NAMES, 1)])
    compiles_everywhere("shaders.h")
    printed = c.run(
        ".",
        """const D2WBinding *buffer = d2w_find_binding(&shaders_a_b, "b0", 0);
        for (size_t at = 0; at < shaders_program_count; at++)
            printf("%s|%s|", shaders_programs[at]->name, buffer->members[at].name);
        printf("%s|", shaders_a_b.name);
        printf("%d|%d", (int)offsetof(shaders_needs_2_cs_needs, a_b), EOF);""",
    )
    expected = [*(name for name in NAMES for _ in "12"), "a_b", str(4 + 4 * NAMES.index("a_b"))]
    assert printed.decode().split("|") == [*expected, "-1"]


def test_a_long_module_is_whole_and_no_literal_is_too_long():
    wgsl = "".join(f'// {at} "é" \\ ??) \t\n' for at in range(9000)) + "é" * 9000
    edited(["long"], [], wgsl)
    c.check("gcc", "shaders.h")  # -Wpedantic allows 4,095 bytes, which is less than MSVC does
    printed = c.run(".", "fputs(d2w_wgsl(shaders_long.pipelines->stages->module), stdout);")
    assert printed.decode() == wgsl


def test_members_that_a_damaged_file_misplaces_are_left_out():
    fields = [member("inner", 0, "double", 8), member("last", 8)]
    members = [
        member("first", 0, "float4", 16),
        member("inside", 4),
        member("odd", 18),
        member("object", 32, "Texture2D", 0),
        member("mixed", 32, "Mixed", 12, members=fields),
        member("kept", 44),
        member("endless", 48, elements=2**32 - 1, stride=16),
        member("past", 2**32 - 4),
    ]
    edited(["damaged"], members)
    compiles_everywhere("shaders.h")
    placed = re.findall(r"^D2W_AT\(\w+, (\w+), (\d+)", Path("shaders.h").read_text(), re.MULTILINE)
    assert placed[:5] == [
        *zip(("inner", "last", "first", "mixed", "kept"), "0 8 0 32 44".split(), strict=True)
    ]


def test_a_struct_that_has_lost_direct3ds_offsets_does_not_compile():
    edited(["moved"], [member("second", 4)])
    Path("shaders.h").write_text(
        Path("shaders.h").read_text().replace("padding0[4]", "padding0[8]")
    )
    with pytest.raises(AssertionError, match="Direct3D..?s offset"):
        c.check("gcc", "shaders.h")


def test_a_variant_has_the_engines_defaults_and_state():
    build({"level0": GAME}, header="shaders.h")
    printed = c.run(
        ".",
        f"""const D2WProgram *program = shaders_find_program("{PASS}");
        const D2WBinding *globals = d2w_find_binding(program, "ps:$Globals", 0);
        shaders_Test_Sprite_0_FORWARD_ps_Globals values;
        if (globals->full_size != sizeof values || shaders_find_program("absent")) return 1;
        d2w_fill_constants(globals, &values);
        printf("%g %g ", values.Tint[1], d2w_find_binding(program, "Picture", 0)->default_color[3]);
        WGPUColorTargetState first = d2w_color_target_state(program->state, 0, 0);
        printf("%d ", first.blend->color.srcFactor == WGPUBlendFactor_SrcAlpha);
        printf("%d ", (int)d2w_color_target_state(program->state, 1, 0).writeMask);
        printf("%d ", program->state->is_depth_reversed);
        printf("%d", (int)d2w_find_input(program, "TexCoord", 0)->location);""",
    )
    assert printed == b"0.5 1 1 0 1 1"


def test_every_word_has_its_name_in_webgpu_h():
    definitions = SCHEMA["$defs"]
    words = {
        "BlendFactor": definitions["BlendFactor"]["enum"],
        "BlendOperation": definitions["BlendComponent"]["properties"]["operation"]["enum"],
        "CompareFunction": definitions["Compare"]["enum"],
        "StencilOperation": definitions["StencilFace"]["properties"]["failOp"]["enum"],
        "AddressMode": definitions["SamplerState"]["properties"]["addressModeU"]["enum"],
        "FrontFace": ["cw", "ccw"],
        "TextureViewDimension": ["1d", "2d", "2d-array", "3d", "cube", "cube-array"],
        "FeatureName": [each for each in FEATURES if each != "subgroup-size-control"],
        "TextureFormat": [
            each.name
            for each in all_formats()
            if each.bytes and storage_feature(each, "write-only") is not None
            if not re.match("rgb(8|16)", each.name)
        ],
    }
    known = set(re.findall(r"\w+", (c.WHEEL / "webgpu.h").read_text("utf-8")))
    assert {enum(type, word) for type in words for word in words[type]} - known == set()


def test_a_header_warns_of_what_a_bundle_leaves_to_the_draw():
    names = ("hosts/typed", "choices/samples_ps", "choices/sources_ps", "choices/cover_vs")
    files = {f"{Path(each).name}.dxbc": load(each) for each in names}
    assert not any(code.startswith("guessed") for code in build(files).warnings)
    report = build(files, header="shaders.h")
    assert "base_vertex = false" in report.suggested_config
    warnings = report.warnings
    guessed = {code.removeprefix("guessed-") for code in warnings if code.startswith("guessed")}
    assert guessed == {"format", "sample-count", "targets", "base"}
    assert warnings["guessed-format"][0].message.startswith("shorts is taken to be r32uint")
    settings = {"sample_count": 1, "base_vertex": False, "dual_source_blending": False}
    options = dxbc2wgsl.Options(formats={"shorts": "r16uint"}, **settings)
    assert list(build(files, options, header="shaders.h").warnings) == ["unpaired-shader"]


def test_a_header_alone_leaves_no_folder_and_follows_its_inputs():
    lay_out({"in/scale.dxbc": SCALE})
    assert "in/shaders.h: 1 module." in cli("in", "--header", "in/shaders.h")
    first = tree(".")
    assert list(first) == ["in/scale.dxbc", "in/shaders.h"]
    for _ in range(2):  # the header is now among the inputs, and then the run is in the cache
        Path("in/shaders.h").write_bytes(first["in/shaders.h"].decode().encode("utf-16"))
        cli("in", "--header", "in/shaders.h")
        assert tree(".") == first
    Path("in/scale.dxbc").write_bytes(TRUNCATED)
    assert "Nothing was written" in cli("in", "--header", "in/shaders.h", exits=1)
    assert Path("in/shaders.h").read_bytes() == first["in/shaders.h"]


def test_a_header_that_was_deleted_is_written_again_from_the_cache():
    lay_out({"scale.dxbc": SCALE})
    for _ in range(2):
        cli("scale.dxbc", "-o", "out", "--header", "shaders.h")
        Path("shaders.h").unlink()


@pytest.mark.parametrize("header", ["mine.h", "scale.dxbc", "out/bundle.json"])
def test_nothing_else_is_overwritten(header):
    lay_out({"scale.dxbc": SCALE, "mine.h": "int mine;"})
    assert "would-overwrite" in cli("scale.dxbc", "-o", "out", "--header", header, exits=1)
    assert Path("mine.h").read_text() == "int mine;" and Path("scale.dxbc").read_bytes() == SCALE
    assert not Path("out").exists() or json.loads(Path("out/bundle.json").read_bytes())


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--header", ""],
        ["--header", "-"],
        ["--header", "a.h", "--json", "./a.h"],
        ["--header", "a.h", "--source-map"],
    ],
    ids=str,
)
def test_wrong_usage_writes_nothing(flags):
    lay_out({"scale.dxbc": SCALE})
    cli("scale.dxbc", *flags, exits=2)
    assert list(tree(".")) == ["scale.dxbc"]
