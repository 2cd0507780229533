import json
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import dxbc2wgsl
from dxbc2wgsl import Options, SamplerState
from dxbc2wgsl_cli.flags import option_flags
from tests.support.command import MESH, TINT, lay_out, tree

EVERY_FLAG = {
    "exact": ("--exact", True),
    "guards": ("--no-guards", False),
    "host_texture_sizes": ("--host-texture-sizes", True),
    "annotate": ("--annotate", True),
    "entry_point": ("--entry-point shade", "shade"),
    "binding_scheme": ("--binding-scheme dense", "dense"),
    "shifts": ("--shift t=010 --shift u=0x20", {"t": 10, "u": 32}),
    "bindings": ("--binding ps:t0.space1=2,3", {"ps:t0.space1": (2, 3)}),
    "names": ("--resource-name ps:t0=albedo", {"ps:t0": "albedo"}),
    "constant_layouts": ("--constant-layout b0=float4/**/tint", {"b0": "float4/**/tint"}),
    "names_from": ("--names-from tint.dxbc", (TINT,)),
    "formats": ("--format u0=rgba8unorm", {"u0": "rgba8unorm"}),
    "depth_textures": ("--depth-texture t1 --depth-texture shadow", ("t1", "shadow")),
    "unfilterable_textures": ("--unfilterable-texture t2", ("t2",)),
    "constant_buffer_sizes": ("--constant-buffer-size b0=256", {"b0": 256}),
    "array_sizes": ("--array-size t4=8", {"t4": 8}),
    "samplers": (
        "--sampler s0.space1.address=border,native,mirror-once --sampler s0.space1.lod-bias=-1 "
        "--sampler s1.border_color=0,0.5,0,1 --sampler s1.filter=nearest",
        {
            "s0.space1": SamplerState(address=("border", "native", "mirror-once"), lod_bias=-1),
            "s1": SamplerState(border_color=(0, 0.5, 0, 1), filter="nearest"),
        },
    ),
    "class_instances": ("--class-instance fp0=Lambert", {"fp0": "Lambert"}),
    "dual_source_blending": ("--dual-source-blending", True),
    "base_vertex": ("--base-vertex", True),
    "base_instance": ("--no-base-instance", False),
    "sample_count": ("--sample-count 4", 4),
    "attribute_types": ("--attribute-type BLENDINDICES=u32", {"BLENDINDICES": "u32"}),
    "target_types": ("--target-type o1=R8_UINT", {"o1": "R8_UINT"}),
    "depth_compare": ("--depth-compare less-equal", "less-equal"),
    "alpha_test": ("--alpha-test greater 128", ("greater", 128)),
    "fog": ("--fog exp2", "exp2"),
    "half_pixel": ("--half-pixel", True),
    "projected_textures": ("--projected-texture t1", ("t1",)),
    "texture_shapes": ("--texture-shape t0=cube", {"t0": "cube"}),
    "target": ("--target default", "default"),
    "features": ("--features clip-distances,shader-f16", ("clip-distances", "shader-f16")),
    "limits": ("--limit maxBindGroups=8", {"maxBindGroups": 8}),
}


def options_from(flags, path="a.dxbc"):
    @click.command()
    @option_flags
    def command(flags):
        found.append(flags.options_for(path))

    found = []
    CliRunner().invoke(command, flags.split(), catch_exceptions=False)
    return found[0]


@pytest.mark.parametrize("name", Options.__dataclass_fields__)
def test_each_option_has_a_flag_that_sets_it_alone(name):
    lay_out({"tint.dxbc": TINT})
    flags, value = EVERY_FLAG[name]
    assert options_from(flags) == Options(**{name: value})


def test_a_target_can_have_no_features():
    assert options_from("--features none") == Options(features=())


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--shift=t", "of the form b|t|s|u=N"),
        ("--shift=t=ten", "of the form"),
        ("--shift=x=1", "Choose from b, t, s, u"),
        ("--binding=t0=1", "the group and the binding"),
        ("--limit=maxBindGroup=8", "Did you mean 'maxBindGroups'?"),
        ("--sampler=s0=1", "of the form"),
        ("--sampler=s0.lodbias=1", "Did you mean 'lod_bias'?"),
        ("--sampler=s0.lod_bias=nan", "finite"),
    ],
)
def test_a_wrong_flag_is_wrong_usage(cli, flag, message):
    assert message in cli("translate", "-", flag, stdin=TINT, exits=2).stderr


def test_the_config_nearest_the_input_applies_and_flags_win():
    lay_out(
        {
            "dxbc2wgsl.toml": "[options]\nannotate = true",
            "game/dxbc2wgsl.toml": "[options]\nexact = true\nshifts = { t = 1, s = 2 }",
            "other.toml": "[options]\nguards = false",
        }
    )
    inside = "game/deep/a.dxbc"
    assert options_from("", inside) == Options(exact=True, shifts={"t": 1, "s": 2})
    assert options_from("--no-exact --shift t=9", inside) == Options(shifts={"t": 9, "s": 2})
    assert options_from("--config other.toml", inside) == Options(guards=False)
    assert options_from("", "../outside.dxbc") == Options(annotate=True)


def test_identical_blobs_keep_their_own_options(cli):
    config = '[files."b.*"]\nentry_point = "other"'
    lay_out({"in/a.dxbc": TINT, "in/b.dxbc": TINT, "in/dxbc2wgsl.toml": config})
    cli("translate", "in", "-o", "out")
    assert tree("out") == {
        "a.wgsl": dxbc2wgsl.translate(TINT).wgsl.encode(),
        "b.wgsl": dxbc2wgsl.translate(TINT, Options(entry_point="other")).wgsl.encode(),
    }


def test_a_wrong_config_anywhere_stops_the_run_before_it_writes(cli):
    lay_out({"in/a.dxbc": TINT, "in/z/b.dxbc": MESH, "in/z/dxbc2wgsl.toml": "[options]\nexakt = 1"})
    result = cli("translate", "in", "-o", "out", exits=2)
    assert str(Path("z/dxbc2wgsl.toml")) in result.stderr
    assert "Did you mean 'exact'?" in result.stderr
    assert tree("out") == {}


@pytest.mark.parametrize(
    "arguments",
    [
        "translate in/tint.dxbc",
        "translate in -o out",
        "translate in -o out --shared-bindings",
        "link in/mesh.dxbc in/tint.dxbc",
        "check in --strict --validator=dawn",
    ],
)
def test_a_key_that_matches_nothing_is_said_once_and_fails_nothing(cli, arguments):
    lay_out({"in/mesh.dxbc": MESH, "in/tint.dxbc": TINT})
    lay_out({"dxbc2wgsl.toml": "[options]\nbindings = { Material = [1, 9] }"})
    output = cli(*arguments.split(), "--format", "albdo=rgba8unorm").output
    (line,) = [line for line in output.splitlines() if "unmatched-key" in line]
    assert "'albdo'" in line and "The nearest is 'albedo'" in line


def test_a_key_that_matches_nothing_is_in_every_report(cli):
    lay_out({"a.dxbc": TINT})
    output = cli(
        "check",
        "--validator=dawn",
        "a.dxbc",
        "--format=x=r8unorm",
        "--json=j",
        "--junit=u",
        "--github",
    ).stdout
    assert "::warning title=unmatched-key::" in output
    assert json.loads(Path("j").read_text())["warnings"][0]["code"] == "unmatched-key"
    assert "[unmatched-key]" in Path("u").read_text()


def test_an_option_that_fails_one_shader_does_not_stop_shared_bindings(cli):
    lay_out({"in/mesh.dxbc": MESH, "in/tint.dxbc": TINT})
    flags = ["--shared-bindings", "--format=albedo=r32uint"]
    assert "tint.dxbc: [bad-option]" in cli("translate", "in", "-oout", *flags, exits=1).stderr
    assert Path("out/mesh.wgsl").exists()
