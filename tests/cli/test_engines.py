"""The commands, on engines' files."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest

from tests.support.command import lay_out, tree
from tests.support.engines import monogame, samples, sprite, unity
from tests.support.engines.archives import zipped
from tests.support.engines.reading import TRIANGLE, WHITE, manifest

PASS = "Test/Sprite/0/FORWARD"
GAME = unity.assets(unity.shader(), unity.compute_shader())


def listed(result):
    return [line[15:] for line in result.stdout.splitlines()]


def test_translate_and_extract_name_their_outputs_after_the_engines_programs(cli):
    lay_out({"fx.mgfxo": monogame.effect(techniques=[monogame.technique("Foggy", 2)])})
    cli("translate", "fx.mgfxo", "-o", "out")
    cli("extract", "fx.mgfxo", "-o", "out")
    stems = "fx.1", "fx.Foggy_ps", "fx.Foggy_vs"  # no technique uses the second blob
    assert list(tree("out")) == [f"{stem}.{end}" for stem in stems for end in ("dxbc", "wgsl")]
    assert Path("out/fx.Foggy_ps.dxbc").read_bytes() == sprite.FOG
    text = Path("out/fx.Foggy_ps.wgsl").read_text()
    assert text.startswith("// Foggy\n") and "parameters.Tint" in text


def test_plain_and_compressed_shaders_are_named_alike(cli):
    lay_out({"game.assets": GAME})
    cli("translate", "game.assets", "-o", "out", "--format", "Results=r32uint")
    stem = "game.Test_Sprite_0_FORWARD"
    assert set(tree("out")) == {
        "game.Tools_Fill_A_B.wgsl",
        *(f"{stem}_{end}.wgsl" for end in ("vs", "ps", "FOG_ps")),
    }


def test_a_file_that_cannot_be_read_fails_even_in_a_folder(cli):
    other = unity.assets(unity.shader(platform=15))
    lay_out({"game/level0": other, "game/level1": unity.assets(), "game/a.cso": sprite.PIXEL})
    result = cli("translate", "game", "-o", "out", exits=1)
    assert "level0: [other-platform]" in result.stderr and "Skipped 1 file" in result.stderr
    cli("translate", "game", "-o", "out", "--exclude", "level0")


def test_an_unknown_version_gives_its_blobs_and_fails(cli):
    lay_out({"fx.mgfxo": b"MGFX\x63\1" + sprite.PIXEL})
    assert "[engine-version]" in cli("translate", "fx.mgfxo", "-o", "out", exits=1).stderr
    assert list(tree("out")) == ["fx.wgsl"]
    assert "[engine-version]" in cli("translate", "fx.mgfxo", exits=1).stderr


def test_exclude_leaves_a_shader_that_another_program_uses(cli):
    lay_out({"game.assets": GAME, "fx.mgfxo": monogame.effect()})
    cli(
        "translate",
        ".",
        "-o",
        "out",
        "--exclude",
        "FOG",
        "--exclude",
        "Tools",
        "--exclude",
        "Plain",
    )
    stem = "game.Test_Sprite_0_FORWARD"
    kept = "fx.Foggy_P0_ps", "fx.Plain_vs", f"{stem}_ps", f"{stem}_vs"
    assert list(tree("out")) == [f"{each}.wgsl" for each in kept]
    report = json.loads(
        cli("check", "--validator=dawn", "game.assets", "--exclude", "Test/*", "--json", "-").stdout
    )
    assert len(report["shaders"]) == 1


def test_shared_bindings_writes_the_merged_layout(cli):
    lay_out({"fx.mgfxo": monogame.effect()})
    cli("translate", "fx.mgfxo", "-o", "out", "--shared-bindings", "--binding-scheme", "dense")
    [group] = json.loads(Path("out/shared.layout.json").read_text())["bindGroupLayouts"]
    sizes = [entry.get("buffer", {}).get("minBindingSize") for entry in group["entries"]]
    assert sizes == [64, 112, None, None]


@pytest.mark.parametrize("name", samples.FILES)
def test_every_name_that_is_listed_is_taken_back(cli, name):
    lay_out({f"a#b/{name}": samples.FILES[name]})
    for reference in listed(cli("list", "a#b")) + listed(cli("list", "a#b", "--shaders")):
        assert "ret" in cli("inspect", reference, "--view", "disassembly").stdout


def test_a_name_that_cannot_be_printed_is_changed_to_one_that_can(cli):
    lay_out(
        {"a.zip": zipped({"x\x1b": monogame.effect(techniques=[monogame.technique("a\nb", 1)])})}
    )
    assert listed(cli("list", "a.zip")) == ["a.zip#x_#a_b", "a.zip#x_#2"]
    cli("link", "a.zip#x_#a_b")


@pytest.mark.parametrize("references", [["Plain"], ["Plain", "Plain"], ["Plain:vs", "1"]])
def test_link_takes_a_program_or_two_shaders(cli, references):
    lay_out({"fx.mgfxo": monogame.effect()})
    cli("link", *(f"fx.mgfxo#{each}" for each in references), "--name", "lit")
    assert "parameters.Tint" in Path("lit.fragment.wgsl").read_text()


def test_link_does_not_drop_a_stage_of_a_program(cli):
    variants = [*unity.PLAIN[:2], unity.Variant("progGeometry", sprite.GEOMETRY)]
    lay_out({"a": unity.assets(unity.shader(variants=variants))})
    cli("link", f"a#{PASS}", "-o", "whole", "--name", "a")
    assert {"a.plan.json", "a.compute.geometry.wgsl"} < set(tree("whole"))
    cli("link", f"a#{PASS}:vs", f"a#{PASS}:ps", "-o", "out")
    assert all("/" not in path for path in tree("out"))


def test_run_takes_a_program_and_constants_by_name(cli):
    lay_out({"game.assets": GAME})
    for name, array in {"white": WHITE, "corners": TRIANGLE, "uv": TRIANGLE[:, :2]}.items():
        np.save(name, array)
    identity = ",".join(map(str, np.eye(4, dtype=int).ravel()))
    flags = f"""--set Tint=1,0,0,1 --set Fog=0,0,1,0 --set Transform={identity} -i Picture=white.npy
        --vertex POSITION0=corners.npy --vertex TEXCOORD0=uv.npy --size 1x1 -o o0=drawn.npy"""
    cli("run", f"game.assets#{PASS}+FOG", *flags.split())
    assert np.load("drawn.npy").ravel().tolist() == [1, 0, 1, 1]


def test_a_wrong_name_is_told_the_nearest(cli):
    lay_out({"fx.mgfxo": monogame.effect()})
    assert "Did you mean 'Plain'" in cli("inspect", "fx.mgfxo#Plane", exits=2).stderr
    assert "dxbc2wgsl list" in cli("inspect", "fx.mgfxo", exits=2).stderr
    cli("inspect", "gone.mgfxo#Plain", exits=2)


def test_build_ends_with_one_summary(cli):
    lay_out({"game/level0": GAME, "game/a_vs.cso": sprite.VERTEX, "game/b_vs.cso": sprite.VERTEX})
    lay_out({"game/fx.fxo": sprite.EFFECT_5, "game/readme.txt": "hello"})
    lay_out({"game/cut.cso": sprite.PIXEL[:200]})
    result = cli(
        "build", "game", "-o", "out", "--validator=dawn", "--exclude", "Forgotten", exits=1
    )
    assert f"{os.path.join('game', 'cut.cso')}: [truncated]" in result.stderr
    assert result.stderr.count("[unpaired-shader]") == 1 and "[programs]" in result.stderr
    counts = r"11 programs built, 1 failed, 2 unpaired, 1 left out\. .* Skipped 1 file with no"
    assert re.match(counts, result.stderr.splitlines()[-1])
    assert len(manifest()["programs"]) == 11


def test_build_takes_the_config_and_the_flags(cli):
    lay_out({"a.cso": sprite.VERTEX, "b.cso": sprite.PIXEL})
    lay_out({"dxbc2wgsl.toml": '[programs]\nlit = { vertex = "a.cso", pixel = "b.cso" }'})
    assert cli("build", ".", "-o", "out", "--entry-point", "go", "-q").output == ""
    assert manifest()["programs"]["lit"]["stages"]["fragment"]["entryPoint"] == "go"
    assert "[no-shaders]" in cli("build", ".", "-o", "out", "--only", "dark", exits=1).stderr


def test_every_command_that_reads_a_file_takes_a_hidden_unity_version(cli):
    version = "2018.4.36f1"
    lay_out({"a": unity.assets(unity.shader(version), version=version, stamp="0.0.0")})
    assert "--unity-version" in cli("build", "a", "-o", "out", exits=1).output
    name = "a#Test/Sprite/0/FORWARD"
    for command in ("build a -o out", "list a", "extract a", f"link {name}", f"inspect {name}:ps"):
        cli(*command.split(), "--unity-version", version)
    assert "such as" in cli("list", "a", "--unity-version", "six", exits=2).stderr
