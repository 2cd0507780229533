"""What the manual shows, and users may rely on. To remove an entry takes an upgrade step.

The codes and the reflection schema are pinned beside their own tests.
"""

import dataclasses
import inspect
import operator

import click
import pytest
from click.testing import CliRunner

import dxbc2wgsl
import dxbc2wgsl.gpu
from dxbc2wgsl_cli.main import commands
from tests.support.command import TINT, TRUNCATED

SIGNATURES = {
    "bind_group_layouts": "reflections, style='webgpu'",
    "build": (
        "inputs, output, options=None, *, only=(), exclude=(), validator=None, executor=None, "
        "workers=None, progress=None, cache=None, source_map=False, header=None"
    ),
    "extract": "source",
    "find_files": "paths, output=None, *, unity_version=''",
    "inspect": "blob, view='summary', after='lift', options=None",
    "link": (
        "vertex, pixel, options=None, *, geometry=None, hull=None, domain=None, capture=None, "
        "stream=0"
    ),
    "plan_bindings": "blobs, options=None",
    "translate": "blob, options=None",
    "translate_many": (
        "blobs, options=None, *, validator=None, executor=None, workers=None, on_warning=None, "
        "cache=None"
    ),
    "unmatched_keys": "blobs, options=None",
    "validate": "shader, validator='wgpu'",
    "gpu.dispatch": "shader, resources=None, groups=(1, 1, 1), *, options=None, timeout=60.0",
    "gpu.draw": (
        "vertex, pixel, resources=None, vertices=None, count=3, targets=None, *, instances=1, "
        "first_vertex=0, first_instance=0, layer=(0, 0), viewport=0, blend=None, "
        "options=None, timeout=60.0, geometry=None, hull=None, domain=None, "
        "topology='triangle-list', indices=None, layers=None, viewports=None, capture=None, "
        "stream=0, vertex_formats=None, instance_steps=None"
    ),
    "Cache": "folder=None, max_bytes=1073741824",
    "Cache.shaders": "file",
    "Config.load": "path",
    "Config.options_for": "path=None, **changes",
    "LinkedPair.bind_group_layouts": "style='webgpu'",
    "Reflection.bind_group_layouts": "style='webgpu'",
    "Reflection.from_json": "text",
    "Reflection.to_json": "",
}
CLASSES = {
    "Attribute": "blend_source components index interpolation location register semantic type",
    "Binding": (
        "binding dimension format group kind layer layout members name register size space "
        "stride wgsl_name parts data full_size"
    ),
    "BuildReport": (
        "excluded failures files files_read manifest modules programs removed skipped "
        "suggested_config unmatched_keys unpaired warnings written"
    ),
    "Cache": "close shaders",
    "Config": "load options_for programs",
    "EmbeddedProgram": (
        "defaults keywords render_state stages stream_output tags vertex_channels drawn_stream"
    ),
    "InputFile": "parse program programs reference shaders",
    "Selection": "excludes takes",
    "EmbeddedShader": "aliases blob name offset programs symbols table warnings",
    "HostNote": "code message register space",
    "HostValue": "kind offset register space words",
    "LinkedPair": "bind_group_layouts compute fragment plan vertex",
    "Member": "elements members name offset row_major size type stride",
    "Options": (
        "annotate array_sizes base_instance base_vertex binding_scheme bindings class_instances"
        " constant_buffer_sizes depth_textures dual_source_blending entry_point exact features "
        "formats guards host_texture_sizes limits constant_layouts names names_from paired_with "
        "sample_count samplers shifts unfilterable_textures "
        "attribute_types depth_compare target target_types "
        "alpha_test fog half_pixel projected_textures texture_shapes"
    ),
    "Reflection": (
        "bind_group_layouts bindings builtins entry_point features from_json host_notes "
        "host_values inputs limits outputs shader_model stage to_json workgroup_size thread_group "
        "source_stage"
    ),
    "SamplerState": "address border_color compare filter lod_bias",
    "Shader": "entry_point reflection source_map stage warnings wgsl",
    "ShaderWarning": "code disassembly message offset",
    "SourceLocation": "disassembly instructions offset",
}
ERRORS = [
    "Error",
    "MalformedError",
    "OptionsError",
    "RunError",
    "UnsupportedError",
    "ValidationError",
]
OPTION_FLAGS = (
    "--annotate --array-size --base-instance --base-vertex --binding --binding-scheme "
    "--class-instance --config --constant-buffer-size --depth-texture "
    "--dual-source-blending --entry-point --exact --features --format --guards --limit "
    "--host-texture-sizes --no-host-texture-sizes "
    "--no-annotate --no-base-instance --no-base-vertex --no-dual-source-blending --no-exact"
    " --no-guards --sample-count --sampler --shift --unfilterable-texture "
    "--attribute-type --depth-compare --target --target-type "
    "--alpha-test --fog --half-pixel --no-half-pixel --projected-texture --texture-shape "
    "--constant-layout --names-from --resource-name --unity-version "
)
STAGE_FLAGS = "--capture --domain --geometry --hull --stream "
BATCH_FLAGS = OPTION_FLAGS + (
    "--baseline --exclude --github --jobs --json --junit --only --quiet --strict "
    "--update-baseline --validator -j -q "
)
COMMANDS = {
    "preview": BATCH_FLAGS.replace("--validator ", "")
    + "--cache --no-cache --no-open --open --output --port --verbose -o -v",
    "build": BATCH_FLAGS
    + "--cache --header --no-cache --output --source-map --validate --verbose -o -v",
    "list": "--exclude --only --shaders --unity-version",
    "translate": BATCH_FLAGS + "--output --reflect --shared-bindings --source-map --validate -o",
    "check": BATCH_FLAGS + "--cache --no-cache --verbose -v",
    "link": OPTION_FLAGS
    + STAGE_FLAGS
    + "--name --output --quiet --source-map --validate --validator -o -q",
    "inspect": OPTION_FLAGS + "--after --view",
    "extract": "--output --quiet --unity-version -o -q",
    "run": OPTION_FLAGS
    + STAGE_FLAGS
    + "--instances --layers --topology "
    + "--count --groups --input --output --set --shape --size --timeout --vertex -i -o",
}

CONFIG_VERSION_1 = """
version = 1
[options]
binding_scheme = "dense"
[files."a/**"]
bindings = { "ps:t0" = [1, 2] }
samplers.s0 = { address = ["border", "native", "native"], lod_bias = 0.5 }
"""


def parameters(function):
    """Without annotations, which a compiled function lacks."""
    signature = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return str(inspect.Signature([p for p in bare if p.name != "self"]))[1:-1]


def attributes(kind):
    fields = [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    return {name for name in [*fields, *dir(kind)] if not name.startswith("_")}


def flags(command):
    options = [param for param in command.params if isinstance(param, click.Option)]
    return {name for option in options for name in option.opts + option.secondary_opts}


def test_the_names():
    functions = [name for name in SIGNATURES if "." not in name]
    assert set(dxbc2wgsl.__all__) == {*functions, *CLASSES, *ERRORS, "COMPILED", "__version__"}
    assert dxbc2wgsl.gpu.__all__ == ["dispatch", "draw"]


@pytest.mark.parametrize("name", SIGNATURES)
def test_the_signatures(name):
    assert parameters(operator.attrgetter(name)(dxbc2wgsl)) == SIGNATURES[name]


@pytest.mark.parametrize("name", CLASSES)
def test_the_attributes(name):
    assert attributes(getattr(dxbc2wgsl, name)) >= set(CLASSES[name].split())


@pytest.mark.parametrize("name", ERRORS)
def test_the_errors(name):
    error = getattr(dxbc2wgsl, name)("a-code", "text", 4, "ret")
    assert isinstance(error, dxbc2wgsl.Error)
    assert vars(error) == {"code": "a-code", "message": "text", "offset": 4, "disassembly": "ret"}


def test_the_defaults():
    defaults = dataclasses.asdict(dxbc2wgsl.Options())
    assert {name: value for name, value in defaults.items() if value} == {
        "guards": True,
        "entry_point": "main",
        "binding_scheme": "slots",
    }
    unset = [name for name, value in defaults.items() if value is None]
    assert unset == [
        "host_texture_sizes",
        "dual_source_blending",
        "base_vertex",
        "base_instance",
        "sample_count",
        "depth_compare",
        "alpha_test",
        "fog",
        "target",
        "features",
    ]


def test_the_commands_and_their_flags():
    context = click.Context(commands)
    found = {name: commands.get_command(context, name) for name in commands.list_commands(context)}
    assert {name: flags(command) for name, command in found.items()} == {
        name: set(text.split()) for name, text in COMMANDS.items()
    }


@pytest.mark.parametrize(
    ("arguments", "blob", "code"),
    [("translate -", TINT, 0), ("translate -", TRUNCATED, 1), ("translate", b"", 2), ("x", b"", 2)],
    ids=["success", "failure", "no-path", "no-command"],
)
def test_the_exit_codes(arguments, blob, code):
    result = CliRunner().invoke(commands, arguments, input=blob, catch_exceptions=False)
    assert result.exit_code == code


def test_the_config_format(tmp_path):
    (tmp_path / "dxbc2wgsl.toml").write_text(CONFIG_VERSION_1)
    config = dxbc2wgsl.Config.load(tmp_path / "dxbc2wgsl.toml")
    sampler = dxbc2wgsl.SamplerState(address=("border", "native", "native"), lod_bias=0.5)
    assert config.options_for(tmp_path / "a/b.dxbc") == dxbc2wgsl.Options(
        binding_scheme="dense", bindings={"ps:t0": (1, 2)}, samplers={"s0": sampler}
    )
