"""What the caller tells us because DXBC leaves it out.

Options that concern one resource are keyed by register (`t0`, `t0.space1`) or by HLSL name. A
prefix of `vs:`, `hs:`, `ds:`, `gs:`, `ps:` or `cs:` limits a key to one stage.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Final, Literal, get_args

from dxbc2wgsl.options import checks as check
from dxbc2wgsl.options.checks import Comparison
from dxbc2wgsl.options.checks import frozen as frozen
from dxbc2wgsl.options.keys import MIDDLE_STAGES
from dxbc2wgsl.webgpu.formats import find_format, format_names
from dxbc2wgsl.webgpu.limits import DEFAULT_LIMITS, FEATURES, LIMITS

if TYPE_CHECKING:
    from dxbc2wgsl.options.samplers import SamplerState as SamplerState
else:

    def __getattr__(name):
        if name != "SamplerState":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(".samplers", __name__).SamplerState


Fog = Literal["none", "vertex", "linear", "exp", "exp2"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """See docs/options.md."""

    leaves_choices = False  # not a field: see BundleOptions

    exact: bool = False  # add the NaN and denormal guards
    guards: bool = True  # bounds-check memory accesses
    # Texture loads are checked against sizes from the host. None means yes only in a bundle.
    host_texture_sizes: bool | None = None
    annotate: bool = False  # put the disassembly in comments
    entry_point: str = "main"

    binding_scheme: Literal["slots", "dense"] = "slots"
    shifts: Mapping[str, int] = field(default_factory=dict)  # "b", "t", "s", "u" -> first binding
    bindings: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # key -> group, binding

    names: Mapping[str, str] = field(default_factory=dict)  # key -> the name that it is to have
    constant_layouts: Mapping[str, str] = field(default_factory=dict)  # key -> HLSL
    names_from: Sequence[bytes] = ()  # blobs with a reflection chunk

    formats: Mapping[str, str] = field(default_factory=dict)  # key -> WebGPU or DXGI format name
    depth_textures: Collection[str] = ()
    unfilterable_textures: Collection[str] = ()
    constant_buffer_sizes: Mapping[str, int] = field(default_factory=dict)  # key -> bytes
    array_sizes: Mapping[str, int] = field(default_factory=dict)  # unbounded ranges, MS layers
    samplers: Mapping[str, "SamplerState"] = field(default_factory=dict)
    # "fp0" or the interface variable's name -> class name or function table ("ft2").
    class_instances: Mapping[str, str] = field(default_factory=dict)

    dual_source_blending: bool | None = None  # None guesses that o0 and o1 are two targets
    # None guesses that the draw's base is 0, False promises it, True reads it from the host.
    base_vertex: bool | None = None
    base_instance: bool | None = None
    sample_count: int | None = None  # of the render target
    # Semantic, or "o0" to "o7" -> "f32", "i32", "u32" or a format: what the pipeline has there.
    attribute_types: Mapping[str, str] = field(default_factory=dict)
    target_types: Mapping[str, str] = field(default_factory=dict)
    depth_compare: Comparison | None = None  # for [earlydepthstencil] with a UAV write

    # Only for Direct3D 9, whose device did these. None leaves it to an effect's pass.
    alpha_test: tuple[Comparison, int] | None = None  # with a reference from 0 to 255
    fog: Fog | None = None
    half_pixel: bool = False  # move positions half a pixel right and down
    projected_textures: Collection[str] = ()  # up to ps_1_3
    texture_shapes: Mapping[str, str] = field(default_factory=dict)  # key -> "2d", "3d" or "cube"

    # "default" fills in `features` and `limits` with exactly what every WebGPU device has.
    target: Literal["default"] | None = None
    features: Collection[str] | None = None  # optional features on the target; None allows any
    limits: Mapping[str, int] = field(default_factory=dict)  # WebGPU limit name -> the target's

    def __post_init__(self) -> None:
        for name in ("exact", "guards", "annotate", "half_pixel"):
            check.instance(name, getattr(self, name), bool, "true or false")
        for name in ("host_texture_sizes", "dual_source_blending", "base_vertex", "base_instance"):
            if getattr(self, name) is not None:
                check.instance(name, getattr(self, name), bool, "true or false")
        check.identifier("entry_point", self.entry_point)
        check.one_of("binding_scheme", self.binding_scheme, ("slots", "dense"))
        if self.sample_count is not None:
            check.integer("sample_count", self.sample_count, 1)
        if self.features is not None:
            for feature in check.names("features", self.features):
                check.capability("features", feature, FEATURES, "[a-z0-9]+(-[a-z0-9]+)+")
        for kind, shift in check.table("shifts", self.shifts).items():
            check.one_of("shifts", kind, ("b", "t", "s", "u"))
            check.integer(f"shifts.{kind}", shift, 0)
        for limit, value in check.table("limits", self.limits).items():
            check.capability("limits", limit, LIMITS, "m(ax|in)[A-Z][A-Za-z0-9]+")
            check.integer(f"limits.{limit}", value, 0, 2**64 - 1)
        self._check_resources()
        self._check_pipeline()
        self._check_device()
        if self.target is not None:
            check.one_of("target", self.target, ("default",))
            object.__setattr__(self, "features", self.features or ())
            object.__setattr__(self, "limits", {**DEFAULT_LIMITS, **self.limits})
        check.own_contents(self)

    def paired_with(
        self,
        pixel: "Options",
        *,
        geometry: "Options | None" = None,
        hull: "Options | None" = None,
        domain: "Options | None" = None,
    ) -> "Options":
        """For `link`: these options for the vertex shader, and those for the other stages."""
        from dxbc2wgsl.options.pairs import for_all

        given = {"vs:": self, "hs:": hull, "ds:": domain, "gs:": geometry, "ps:": pixel}
        stages = {prefix: vars(each) for prefix, each in given.items() if each is not None}
        are_alike = all(each == vars(self) for each in stages.values())
        return self if are_alike else Options(**for_all(stages))

    def _check_pipeline(self) -> None:
        if self.depth_compare is not None:
            check.one_of("depth_compare", self.depth_compare, get_args(Comparison))
        for name in ("attribute_types", "target_types"):
            for key, type in check.table(name, getattr(self, name)).items():
                check.instance(f"A key of {name}", key, str, "a name")
                if not (isinstance(type, str) and find_format(type)):
                    check.one_of(f"{name}.{key}", type, ["f32", "i32", "u32", *format_names()])
        for key in self.target_types:
            check.one_of("target_types", key, [f"o{slot}" for slot in range(8)])

    def _check_device(self) -> None:
        if self.alpha_test is not None:
            what = "values, a comparison and a reference"
            comparison, reference = check.row("alpha_test", self.alpha_test, 2, what)
            check.one_of("alpha_test", comparison, get_args(Comparison))
            check.integer("The reference of alpha_test", reference, 0, 255)
        if self.fog is not None:
            check.one_of("fog", self.fog, get_args(Fog))
        for where, shape in check.by_resource("texture_shapes", self.texture_shapes):
            check.one_of(where, shape, ("2d", "3d", "cube"))

    def _check_resources(self) -> None:
        for where, name in check.by_resource("names", self.names):
            check.resource_key(where, name)
        for where, text in check.by_resource("constant_layouts", self.constant_layouts):
            check.instance(where, text, str, "HLSL declarations")
            from dxbc2wgsl.options.constants import parse

            parse(where, text)
        for blob in check.names("names_from", self.names_from):
            check.instance("Each of names_from", blob, bytes, "a blob")
        for name in ("depth_textures", "unfilterable_textures", "projected_textures"):
            for key in check.names(name, getattr(self, name)):
                check.resource_key(name, key)
        for name in ("constant_buffer_sizes", "array_sizes"):
            for where, size in check.by_resource(name, getattr(self, name)):
                check.integer(where, size, 1)
        for name in ("formats", "class_instances"):
            for where, text in check.by_resource(name, getattr(self, name)):
                check.instance(where, text, str, "a name")
        for where, slot in check.by_resource("bindings", self.bindings):
            for index in check.row(where, slot, 2, "numbers, the group and the binding"):
                check.integer(where, index, 0)
        for where, state in check.by_resource("samplers", self.samplers):
            from dxbc2wgsl.options.samplers import SamplerState

            check.instance(where, state, SamplerState, "a SamplerState")


DEFAULTS: Final = Options()


class BundleOptions(Options):
    """What these leave open is not guessed, but left for the draw to choose.

    The module is still written for the commonest case. wgsl/choices.py lists what a host can then
    change in it. Only a manifest carries that list, so this is no option of `translate`.
    """

    leaves_choices = True


def for_pipeline(by_stage: Mapping[str, Options]) -> Options:
    """One `Options` in which each stage of a pipeline keeps its own."""
    first, *others = by_stage.values()
    if all(each is first for each in others):
        return first
    middle = {stage: by_stage[stage] for stage in MIDDLE_STAGES if stage in by_stage}
    return first.paired_with(by_stage.get("pixel", first), **middle)


def has_keys(options: Options) -> bool:
    """Whether any option may name a resource. If none does, no key can be unmatched."""
    return any(value and isinstance(value, dict | tuple) for value in vars(options).values())
