import json
import os
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import pytest
from distributed import Client, LocalCluster

import dxbc2wgsl
from dxbc2wgsl import Config, Options, SamplerState
from tests.support import fixtures
from tests.support.assembler import assemble
from tests.support.command import MESH, TINT, lay_out, storing, tree
from tests.support.engines import monogame, samples, sprite, unity
from tests.support.engines.archives import zipped
from tests.support.engines.reading import manifest
from tests.support.pipelines import shader

SCHEMA = json.loads(Path(dxbc2wgsl.__file__).with_name("bundle.schema.json").read_text("utf-8"))
PASS = "Test/Sprite/0/FORWARD"
GAME = unity.assets(unity.shader(), unity.compute_shader())


def build(files, options=None, **settings):
    lay_out({f"game/{name}": content for name, content in files.items()})
    with ThreadPoolExecutor(1) as executor:
        return dxbc2wgsl.build("game", "out", options, executor=executor, **settings)


def config(text):
    Path("dxbc2wgsl.toml").write_text(text, "utf-8")
    return Config.load("dxbc2wgsl.toml")


def bindings(title, stage="fragment"):
    bundle = manifest()
    found = [
        bundle["bindings"][at] for at in bundle["programs"][title]["stages"][stage]["bindings"]
    ]
    return {each["name"]: each for each in found}


def module(title, stage="fragment"):
    return Path("out", manifest()["programs"][title]["stages"][stage]["module"])


def is_loadable():
    stages = [each for it in manifest()["programs"].values() for each in it["stages"].values()]
    return all("fn main" in Path("out", each["module"]).read_text("utf-8") for each in stages)


def test_every_format_gives_pipelines_and_a_manifest_that_fits_its_schema(monkeypatch):
    monkeypatch.setenv("NODE_PATH", str(fixtures.FOLDER.parent / "node_modules"))
    report = build(samples.FILES, validator="both")
    assert report.failures == []
    jsonschema.validate(manifest(), SCHEMA)
    sources = {
        each.split("#")[0] for it in manifest()["programs"].values() for each in it["sources"]
    }
    # These repeat a program of an earlier file exactly, under the same name.
    repeats = {"kni.xnb", "sprite.bundle", "sprite.mgfxo.gz", "sprite.xnb"}
    assert set(samples.FILES) - sources == repeats
    assert is_loadable()


def test_a_module_is_written_once_and_names_its_programs():
    report = build({"level0": GAME})
    assert list(manifest()["programs"]) == [PASS, f"{PASS}+FOG", "Tools/Fill+A+B"]
    assert (report.programs, report.modules, len(os.listdir("out/modules"))) == (3, 4, 4)
    assert module(PASS, "vertex") == module(f"{PASS}+FOG", "vertex")
    assert module(f"{PASS}+FOG").name.startswith("Test.Sprite.0.FORWARD+FOG.ps.")
    assert module(PASS, "vertex").read_text().startswith(f"// {PASS}, and 1 more variant\n")


def test_the_manifest_has_what_a_host_needs():
    build({"fx.fxo": sprite.EFFECT_5})
    bundle = manifest()
    program = bundle["programs"]["fx/Sprite/Main"]
    buffer = bindings("fx/Sprite/Main")["Globals"]
    members = {each["name"]: each for each in buffer["members"]}
    assert (members["Lights"]["stride"], members["ByRow"]["rowMajor"]) == (16, True)
    assert buffer["size"] == 80 and buffer["fullSize"] >= members["Quality"]["offset"] + 4
    assert bundle["defaults"][program["defaults"]]["Tint"] == [0.5, 0.25, 1, 1]
    assert bundle["renderStates"][program["renderState"]]["stencilReference"] == 9
    inputs = bundle["interfaces"][program["stages"]["vertex"]["interface"]]["inputs"]
    assert [each["semantic"] for each in inputs] == ["POSITION", "TEXCOORD"]
    groups = [bundle["bindGroupLayouts"][at]["entries"] for at in program["bindGroupLayouts"]]
    assert [[entry["binding"] for entry in each] for each in groups] == [[0], [0, 16, 32]]


@pytest.mark.parametrize("key", [None, "PictureSampler", "s0"])
def test_sampler_state_that_webgpu_lacks_is_emulated_unless_the_user_gives_other(key):
    options = Options(samplers={key: SamplerState()} if key else {})
    build({"fx.fxo": sprite.EFFECT_5}, options)
    state = bindings("fx/Sprite/Main")["PictureSampler"]["samplerState"]
    assert (state["addressModeU"], state["lodMaxClamp"]) == ("clamp-to-edge", 3)
    notes = [note["code"] for each in manifest()["interfaces"] for note in each["hostNotes"]]
    assert ("emulated-addressing" in notes) == (key is None)


def test_a_program_has_the_features_of_its_render_state(monkeypatch):
    monkeypatch.setitem(unity.STATE, "zClip", unity.STATE["zClip"] | {"val": 0.0})
    assert build({"level0": unity.assets(unity.shader())}, validator="wgpu").failures == []
    assert manifest()["programs"][PASS]["features"] == manifest()["features"]
    assert manifest()["features"] == ["depth-clip-control"]


def test_numbers_that_json_lacks_are_text():
    tint = monogame.parameter("Tint", 1, 3, 1, 4, [float("inf"), float("nan"), 0, 1])
    build({"a.mgfxo": monogame.effect(tint=tint)})
    assert manifest()["defaults"] == [{"Tint": ["Infinity", "NaN", 0, 1]}]


def test_dense_bindings_are_planned_across_the_variants_of_a_pass():
    variants = [unity.Variant("progFragment", sprite.PIXEL, (), "A")]
    variants += [unity.Variant("progFragment", sprite.PIXEL, ("K",), "B")]
    build({"a": unity.assets(unity.shader(variants=variants))}, Options(binding_scheme="dense"))
    plain, other = bindings(PASS), bindings(f"{PASS}+K")
    assert plain["$Globals"]["binding"] == other["$Globals"]["binding"] == 0
    assert plain["A"]["binding"] != other["B"]["binding"]


@pytest.mark.parametrize(
    ("selection", "titles"),
    [
        ({"only": ["FOG"]}, [f"{PASS}+FOG"]),
        ({"only": ["test/sprite"], "exclude": ["F?G"]}, [PASS]),
        ({"only": ["Fill", "fx/a/Plain"]}, ["Tools/Fill+A+B", "fx/a/Plain"]),
        ({"only": ["game/fx/a.mgfxo#Foggy/P0"]}, ["fx/a/Foggy/P0"]),
        ({"exclude": ["fx", "Test/*"]}, ["Tools/Fill+A+B"]),
    ],
)
def test_selecting_by_name_keyword_and_path(selection, titles):
    build({"level0": GAME, "fx/a.mgfxo": monogame.effect()}, **selection)
    assert list(manifest()["programs"]) == titles


def test_one_bad_program_does_not_stop_the_rest():
    with_geometry = [*unity.PLAIN[:2], unity.Variant("progGeometry", VS)]
    objects = unity.shader(variants=with_geometry, name="Fur"), unity.shader()
    report = build({"a": unity.assets(*objects), "b.mgfxo": b"MGFX\x0a\x00", "c.txt": "notes"})
    assert sorted((name, error.code) for name, error in report.failures) == [
        (os.path.join("game", "a#Fur/0/FORWARD"), "cannot-link"),
        (os.path.join("game", "b.mgfxo"), "other-platform"),
    ]
    assert (report.programs, report.skipped) == (2, 1)


def test_one_name_for_two_programs_is_numbered_whatever_is_selected():
    other = unity.assets(unity.shader(variants=unity.PLAIN[:1]))
    build({"a": GAME, "second": other, "third": GAME}, only=["second"])
    assert list(manifest()["programs"]) == [f"{PASS}~2"]


@pytest.mark.parametrize(
    "name", ["../../up", "/tmp/root", "C:\\x", "NUL", "a\n}\u2028b*/", "é" * 900]
)
def test_no_name_chooses_where_we_write_or_becomes_code(name, tmp_path):
    effect = monogame.effect(techniques=[monogame.technique(name, 1)])
    files = {"a.zip": zipped({name: effect}), "b": unity.assets(unity.shader(name=name))}
    assert build(files, validator="wgpu").programs == 4
    jsonschema.validate(manifest(), SCHEMA)
    folders = {os.path.dirname(path) for path in tree(tmp_path)}
    assert folders == {"game", "out", "out/modules", "out/runtime"}


def test_only_its_own_stale_modules_are_removed():
    build({"level0": GAME})
    stale, edited = module(f"{PASS}+FOG"), module("Tools/Fill+A+B", "compute")
    edited.write_text(edited.read_text() + "// mine\n")
    theirs = {f"out/modules/copy.{stale.name}": stale.read_bytes(), "out/notes.wgsl": "mine"}
    lay_out(theirs)
    kept = module(PASS).stat().st_mtime_ns
    report = build({}, exclude=["FOG", "Tools"])
    assert (report.removed, stale.exists(), edited.exists()) == (1, False, True)
    assert all(map(os.path.exists, theirs)) and module(PASS).stat().st_mtime_ns == kept


def test_a_build_that_stops_at_any_write_leaves_the_last_bundle(monkeypatch):
    build({"level0": GAME})
    before, rename = manifest(), os.replace
    for allowed in range(3):
        budget = iter(range(allowed))

        def rename_or_stop(*paths, budget=budget):
            if next(budget, None) is None:
                raise KeyboardInterrupt
            rename(*paths)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(os, "replace", rename_or_stop)
            build({}, Options(entry_point=f"main{allowed}"))
        assert manifest() == before and is_loadable()
    build({})
    assert len([name for name in tree("out") if "runtime" not in name]) == 5


def test_a_build_of_nothing_leaves_the_last_bundle():
    build({"level0": GAME})
    before = tree("out")
    assert build({}, only=["nothing"]).manifest is None and tree("out") == before


VS, PS = sprite.VERTEX, sprite.PIXEL


@pytest.mark.parametrize(
    ("vertex", "pixel", "title"),
    [
        ("sky.vso", "sky.pso", "sky"),
        ("vs_sky_box.bin", "fs_sky_box.bin", "sky_box"),
        ("fx/SkyVS.cso", "fx/SkyPS.cso", "fx/Sky"),
        ("vs/sky.dxbc", "ps/sky.dxbc", "sky"),
        ("sky.vert.cso", "sky.frag.cso", "sky"),
        ("vs_pixel_art.cso", "ps_pixel_art.cso", "pixel_art"),
        ("VertexShader.cso", "PixelShader.cso", "Shader"),
    ],
)
def test_loose_blobs_are_paired_by_name(vertex, pixel, title):
    report = build({vertex: VS, pixel: PS, "other_vs.cso": VS, "other_ps.cso": sprite.FOG})
    assert sorted(manifest()["programs"]) == sorted([title, "other"]) and not report.warnings
    assert manifest()["programs"][title]["sources"] == [vertex, pixel]


def test_what_does_not_fit_is_listed_and_built_alone():
    report = build({"a_vs.cso": VS, "a_ps.cso": TINT})
    assert sorted(map(os.path.basename, report.unpaired)) == ["a_ps.cso", "a_vs.cso"]
    assert list(manifest()["programs"]["a_ps"]["stages"]) == ["fragment"]


def test_the_only_fit_is_taken_with_a_warning():
    report = build({"mesh.cso": MESH, "tint.cso": TINT})
    assert list(report.warnings) == ["guessed-pair"]
    assert list(tomllib.loads(report.suggested_config)["programs"]) == ["tint"]
    assert not build({}, config(report.suggested_config)).warnings


def test_a_loose_geometry_shader_is_not_dropped_from_its_program():
    report = build({"fur_vs.cso": VS, "fur_gs.cso": sprite.GEOMETRY, "fur_ps.cso": PS})
    assert (report.failures, report.programs) == ([], 1)
    bundle = manifest()
    jsonschema.validate(bundle, SCHEMA)
    program, linked = bundle["programs"]["fur"], dxbc2wgsl.link(VS, PS, geometry=sprite.GEOMETRY)
    assert bundle["plans"][program["plan"]] == linked.plan
    assert list(program["compute"]) == list(linked.compute)
    for name, entry in program["compute"].items():
        shader = linked.compute[name]
        assert Path("out", entry["module"]).read_text("utf-8").endswith(shader.wgsl)
        layouts = [bundle["bindGroupLayouts"][at] for at in entry["bindGroupLayouts"]]
        assert layouts == shader.reflection.bind_group_layouts()


def test_an_effect_gives_its_stream_output_to_the_plan():
    build({"fx.fxo": sprite.EFFECT_5}, only=["Captured"])
    assert [each["captures"] for each in manifest()["plans"]] == [
        {"so0": {"stream": 0, "words": 2}}
    ]


def test_the_config_lists_programs_and_gives_each_stage_its_options():
    settings = config("""
        [programs]
        lit = { vertex = "game/a.cso", pixel = "game/b.cso" }
        mixed = { vertex = "game/a.cso", pixel = "game/fx.mgfxo#Foggy/P0" }
        lost = { vertex = "game/a.cso", pixel = "game/gone.cso" }
        swapped = { vertex = "game/b.cso" }
        [files."a.cso"]
        names.b0 = "Camera"
    """)
    report = build({"a.cso": VS, "b.cso": PS, "fx.mgfxo": monogame.effect()}, settings)
    assert list(manifest()["programs"]) == ["lit", "mixed", "fx/Plain", "fx/Foggy/P0"]
    assert [error.code for _, error in report.failures] == ["unreadable-file", "cannot-link"]
    assert "Camera" in bindings("lit", "vertex") and "Camera" not in bindings("lit")
    assert "Picture" in bindings("mixed")


def test_variants_that_share_their_first_stages_are_linked_as_each_would_be_alone():
    pixels = {"a": PS, "b": sprite.FOG, "c": TINT}
    files = {"v.cso": VS, "g.cso": sprite.GEOMETRY} | {f"{n}.cso": e for n, e in pixels.items()}
    stages = 'vertex = "game/v.cso", geometry = "game/g.cso"'
    lines = [f'{name} = {{ {stages}, pixel = "game/{name}.cso" }}' for name in pixels]
    build(files, config("\n".join(["[programs]", *lines])))
    for name, pixel in pixels.items():
        linked = dxbc2wgsl.link(VS, pixel, geometry=sprite.GEOMETRY)
        assert manifest()["plans"][manifest()["programs"][name]["plan"]] == linked.plan
        assert module(name).read_text("utf-8").endswith(linked.fragment.wgsl)
        assert module(name, "vertex").read_text("utf-8").endswith(linked.vertex.wgsl)


def test_variants_that_share_their_last_stage_are_linked_as_each_would_be_alone():
    vertex, names = shader("numbered_vs"), ("strips_gs", "routed_gs", "report_triangle_gs")
    files = {"v.cso": vertex} | {f"{name}.cso": shader(name) for name in names}
    lines = [f'{n} = {{ vertex = "game/v.cso", geometry = "game/{n}.cso" }}' for n in names]
    build(files, config("\n".join(["[programs]", *lines])))
    drawn = [dxbc2wgsl.link(vertex, None, geometry=shader(name)).vertex.wgsl for name in names]
    assert len(set(drawn)) > 1
    for name, wgsl in zip(names, drawn, strict=True):
        assert module(name, "vertex").read_text("utf-8").endswith(wgsl)


def test_a_source_map_counts_the_lines_of_a_long_header():
    build(
        {f"{name}_{stage}.cso": e for name in "abc" for stage, e in (("vs", VS), ("ps", PS))},
        source_map=True,
    )
    lines = module("a").read_text("utf-8").split("\n")
    source_map = Path("out/maps", module("a").name).with_suffix(".map.json")
    entries = json.loads(source_map.read_bytes())["lines"]
    (sample,) = (each for each in entries if each["disassembly"].startswith("sample"))
    assert lines[2] == "// c" and "textureSample" in lines[sample["line"] - 1]


@pytest.mark.parametrize(
    ("options", "kinds"),
    [(None, ["texture-size"]), (Options(exact=True), ["texture-size"])]
    + [(Options(host_texture_sizes=False), []), (Options(target="default"), ["texture-size"])],
)
def test_texture_sizes_come_from_the_host_unless_the_user_says_otherwise(options, kinds):
    """Even for a shader that takes all of the target's uniform buffers itself."""
    lines = ["ps_5_0", "dcl_resource_texture2d (float,float,float,float) t0", "dcl_output o0.xyzw"]
    lines += [f"dcl_constantbuffer cb{n}[1], immediateIndexed" for n in range(12)] + ["dcl_temps 1"]
    lines += [f"iadd r0.xyzw, r0.xyzw, cb{n}[0].xyzw" for n in range(12)]
    loading = assemble("\n".join([*lines, "ld o0.xyzw, r0.xyzw, t0.xyzw", "ret"]))
    build({"a.cso": loading}, options)
    assert [each["kind"] for each in manifest()["interfaces"][0]["hostValues"]] == kinds
    assert dxbc2wgsl.translate(loading, options).reflection.host_values == ()


def test_a_dask_cluster_builds_the_same_bundle():
    files = {"level0": GAME, "fx.fxo": sprite.EFFECT_5}
    expected = build(files | {f"{n}.cso": storing(n) for n in range(70)})
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 2}
    with LocalCluster(n_workers=1, **settings) as cluster, Client(cluster) as client:
        executor = client.get_executor(pure=False)
        with dxbc2wgsl.Cache() as cache:
            report = dxbc2wgsl.build("game", "far", executor=executor, cache=cache)
    assert tree("far") == tree("out") and str(report.failures) == str(expected.failures)
