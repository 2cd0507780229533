"""Every field of `Options` as a flag, laid over whichever dxbc2wgsl.toml applies."""

import functools
import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import click

import dxbc2wgsl
from dxbc2wgsl import Config, Options, OptionsError
from dxbc2wgsl.driver.protection import Protection
from dxbc2wgsl.options.config import changed, split_reference

from .common import FILE_OR_FOLDER

CONFIG_NAME = "dxbc2wgsl.toml"
_FILE = click.Path(exists=True, dir_okay=False)
Command = Callable[..., None]
Decorator = Callable[[Command], Command]


class GroupedHelp(click.Command):
    """For a command with so many flags that its help needs headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from .help import write_flags

        write_flags(self, ctx, formatter)


class OptionFlags(Config):
    """The options for each file: those of its nearest config, changed by the flags."""

    def __init__(self, config_path: str | None, changes: dict[str, Any]) -> None:
        super().__init__()
        self._defaults = Config(self._common)
        # Checking options costs a tenth of a translation, and most files share theirs.
        self._with_flags = functools.cache(lambda base: changed(base, changes) if changes else base)
        try:
            self._with_flags(self._defaults.options_for())
        except OptionsError as error:
            raise click.UsageError(error.message) from None
        self._named = None if config_path is None else Config.load(config_path)
        self._by_folder: dict[str, Config | None] = {}
        self._of_folder = functools.cache(self._nearest)

    def configs(self) -> list[Config]:
        """The config files that have been read so far."""
        return [*dict.fromkeys(filter(None, (self._named, *self._by_folder.values())))]

    @property
    def programs(self) -> Mapping[str, Mapping[str, str]]:
        return {name: each for config in self.configs() for name, each in config.programs.items()}

    def nearest(self, path: str) -> Config:
        return self._named or self._of_folder(os.path.dirname(split_reference(path)[0]))

    def _nearest(self, folder: str) -> Config:
        return self._above(os.path.abspath(folder)) or self._above(self.folder) or self._defaults

    def options_for(self, path: Any = None, **changes: Any) -> Options:
        return self._with_flags(self.nearest(path).options_for(path, **changes))

    def _above(self, folder: str) -> Config | None:
        if folder not in self._by_folder:
            path, parent = os.path.join(folder, CONFIG_NAME), os.path.dirname(folder)
            is_here = os.path.lexists(path)
            above = None if is_here or parent == folder else self._above(parent)
            self._by_folder[folder] = Config.load(path) if is_here else above
        return self._by_folder[folder]

    def protection(self, inputs: Iterable[str]) -> Protection:
        return Protection([*inputs, *(config.path for config in self.configs())])


def together(*flags: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda inner, flag: flag(inner), flags[::-1], command)


def _integer(text: str) -> int:
    return int(text, 16 if text.lower().startswith("0x") else 10)


def _listed(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def _table(flag: str, name: str, form: str, parse: Callable[[str], Any], text: str) -> Decorator:
    def gather(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
        table = {}
        for pair in pairs:
            try:
                key, value = pair.split("=")
                table[key.strip()] = parse(value.strip())
            except ValueError:
                raise click.BadParameter(f"{pair!r} is not of the form {form}.") from None
        return table

    return click.option(flag, name, metavar=form, multiple=True, callback=gather, help=text)


def _samplers(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    states: dict[str, dict[str, Any]] = {}
    for pair in pairs:
        try:
            left, text = pair.split("=")
            key, field = left.replace("-", "_").rsplit(".", 1)
            states.setdefault(key, {})[field] = _sampler_value(field, text)
        except ValueError:
            example = "s0.lod_bias=1 or s0.address=border,border,native"
            raise click.BadParameter(f"{pair!r} is not of the form of {example}.") from None
    return states


def _sampler_value(field: str, text: str) -> object:
    match field:
        case "address":
            return _listed(text)
        case "border_color":
            return [float(word) for word in _listed(text)]
        case "lod_bias":
            return float(text)
    return text


def _blobs(_: click.Context, __: click.Parameter, paths: tuple[str, ...]) -> tuple[bytes, ...]:
    return tuple(shader.blob for path in paths for shader in dxbc2wgsl.extract(path))


def _slot(text: str) -> list[int]:
    return [_integer(word) for word in _listed(text)]


def _switch(flag: str, text: str) -> Decorator:
    return click.option(f"--{flag}/--no-{flag}", default=None, help=text)


def _keys(flag: str, name: str, text: str, metavar: str = "KEY") -> Decorator:
    return click.option(flag, name, metavar=metavar, multiple=True, help=text)


def _keep_unity_version(context: click.Context, _: click.Parameter, text: str | None) -> None:
    if text is not None and not re.fullmatch(r"[1-9]\d{0,3}\.\d\d?\.\d{1,3}([a-z]\d\d?)?", text):
        raise click.BadParameter(f"{text!r} is not a version such as 2022.3.20f1.")
    context.meta["unity_version"] = text or ""


def unity_version() -> str:
    return str(click.get_current_context().meta.get("unity_version", ""))


unity_flag: Decorator = click.option(
    "--unity-version",
    metavar="VERSION",
    is_eager=True,  # other arguments need it as they are parsed
    expose_value=False,
    callback=_keep_unity_version,
    help="The version of a Unity build that hides it, such as 2022.3.20f1.",
)
# docs/make_flags.py copies these texts into the manual.
_FLAGS: list[Decorator] = [
    unity_flag,
    click.option(
        "--config", type=_FILE, help=f"Use this file instead of the nearest {CONFIG_NAME}."
    ),
    _switch("exact", "Treat NaN and denormals as Direct3D does, at some cost in speed."),
    _switch("guards", "Read 0 out of range, and drop such writes. This is on by default."),
    _switch(
        "host-texture-sizes",
        "Check texture loads against sizes that the host supplies, which saves a query. "
        "This is on by default only in a bundle.",
    ),
    _switch("annotate", "Put the disassembly in comments."),
    click.option("--entry-point", metavar="NAME", help="The WGSL function's name (default: main)."),
    click.option(
        "--binding-scheme",
        type=click.Choice(["slots", "dense"]),
        help="Derive each binding from its register (the default), or count them from 0.",
    ),
    _table(
        "--shift",
        "shifts",
        "b|t|s|u=N",
        _integer,
        "In the slots scheme, the binding of b0, t0, s0 or u0.",
    ),
    _table(
        "--binding",
        "bindings",
        "KEY=GROUP,BINDING",
        _slot,
        "Place one resource, whatever the scheme.",
    ),
    _table("--resource-name", "names", "KEY=NAME", str, "Name a resource of a stripped blob."),
    _table(
        "--constant-layout",
        "constant_layouts",
        "KEY=HLSL",
        str,
        "A constant buffer's variables, as HLSL declares them.",
    ),
    click.option(
        "--names-from",
        type=_FILE,
        multiple=True,
        callback=_blobs,
        help="Borrow names from a blob that has its reflection chunk, such as a debug build.",
    ),
    _table(
        "--format",
        "formats",
        "KEY=FORMAT",
        str,
        "The format of a texture or a typed buffer, by its WebGPU or DXGI name.",
    ),
    _keys("--depth-texture", "depth_textures", "The host binds a depth texture here."),
    _keys(
        "--unfilterable-texture",
        "unfilterable_textures",
        "The host binds a texture here that WebGPU cannot filter.",
    ),
    _table(
        "--constant-buffer-size",
        "constant_buffer_sizes",
        "KEY=BYTES",
        _integer,
        "The size of a constant buffer that is read past its declared end.",
    ),
    _table(
        "--array-size",
        "array_sizes",
        "KEY=N",
        _integer,
        "The size of an unbounded resource array, or the layers of a multisampled array.",
    ),
    click.option(
        "--sampler",
        "samplers",
        metavar="KEY.FIELD=VALUE",
        multiple=True,
        callback=_samplers,
        help="Sampler state to emulate: address, border_color, lod_bias, filter or compare.",
    ),
    _table(
        "--class-instance",
        "class_instances",
        "KEY=CLASS",
        str,
        "Fix the class of an HLSL interface. Otherwise the host chooses at run time.",
    ),
    _switch("dual-source-blending", "Targets 0 and 1 are the two sources of one blend."),
    _switch("base-vertex", "Read the draw's base vertex from the host, or promise that it is 0."),
    _switch("base-instance", "The same for the draw's base instance."),
    click.option("--sample-count", type=int, metavar="N", help="The render target's sample count."),
    _table(
        "--attribute-type",
        "attribute_types",
        "SEMANTIC=TYPE",
        str,
        "What the vertex data holds, if not the input's own type: f32, i32, u32 or a format.",
    ),
    _table("--target-type", "target_types", "o0=TYPE", str, "The same for a render target."),
    click.option(
        "--depth-compare",
        metavar="FUNCTION",
        help="The depth test, by its WebGPU name, of an [earlydepthstencil] shader that writes a "
        "UAV.",
    ),
    click.option(
        "--alpha-test",
        type=(str, int),
        metavar="FUNCTION 0-255",
        help="The alpha test, by its WebGPU name, and its reference, as in `greater 128`.",
    ),
    click.option("--fog", metavar="MODE", help="Fog: none, vertex, linear, exp or exp2."),
    _switch("half-pixel", "Move positions half a pixel right and down."),
    _keys(
        "--projected-texture",
        "projected_textures",
        "Up to ps_1_3, divide this texture's coordinates by w.",
    ),
    _table(
        "--texture-shape",
        "texture_shapes",
        "KEY=SHAPE",
        str,
        "A texture's shape in ps_1_x: 2d, 3d or cube.",
    ),
    click.option(
        "--target",
        type=click.Choice(["default"]),
        help="Fit shaders to WebGPU's default limits, with no optional feature.",
    ),
    click.option(
        "--features",
        metavar="A,B|none",
        help="The optional WebGPU features that the target has (default: any).",
    ),
    _table(
        "--limit", "limits", "NAME=N", _integer, "A limit of the target, such as maxBindGroups."
    ),
]


def option_flags(command: Command) -> Command:
    """Adds the flags to a command, which receives them as `flags: OptionFlags`."""

    @functools.wraps(command)
    def with_flags(config: str | None, **arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in Options.__dataclass_fields__}
        changes = {name: value for name, value in given.items() if value not in (None, (), {})}
        if "features" in changes:
            changes["features"] = [word for word in _listed(given["features"]) if word != "none"]
        command(flags=OptionFlags(config, changes), **arguments)

    return together(*_FLAGS)(with_flags)


validator_flag: Decorator = click.option(
    "--validator",
    type=click.Choice(["wgpu", "dawn", "both"]),
    help="Validate with this. The default is wgpu; dawn needs Node and no GPU driver.",
)
validate_flags: Decorator = together(
    click.option(
        "--validate", is_flag=True, help="Make real pipelines, and write only what passes."
    ),
    validator_flag,
)
selection_flags: Decorator = together(
    _keys("--only", "only", "Take only programs whose name, keyword or path matches.", "PATTERN"),
    _keys("--exclude", "exclude", "Leave out the programs that match.", "PATTERN"),
)
paths_argument: Decorator = click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=FILE_OR_FOLDER
)
source_map_flag: Decorator = click.option(
    "--source-map", is_flag=True, help="Also write a source map for each module."
)
quiet_flag: Decorator = click.option("-q", "--quiet", is_flag=True, help="Print only errors.")
