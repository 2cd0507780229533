"""Makes several shaders fit together: the varyings of a pair, and the bindings of any number."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from dxbc2wgsl.collector import without_collector
from dxbc2wgsl.compiler.steps import WRITES_UAV, analyze, describe, finish
from dxbc2wgsl.diagnostics import Error, UnsupportedError
from dxbc2wgsl.files.embedded import Blob, EmbeddedShader, as_shader
from dxbc2wgsl.ir.system_values import PRIMITIVE_ID
from dxbc2wgsl.layout.bindings import number_bindings
from dxbc2wgsl.layout.linking import Junction, link_varyings
from dxbc2wgsl.layout.resources import lay_out_resources
from dxbc2wgsl.layout.shared_bindings import SharedBindings
from dxbc2wgsl.options import Options
from dxbc2wgsl.reflection.bind_groups import Style, describe_groups
from dxbc2wgsl.reflection.records import Reflection
from dxbc2wgsl.reflection.shader import Shader, mapped_by

if TYPE_CHECKING:  # few pipelines need these, and they are slow to import
    from dxbc2wgsl.stages.drawing import Drawing, Drawn
    from dxbc2wgsl.stages.pipeline import PreRasterization

Capture = Mapping[str, Mapping[str, Any]] | Sequence[str] | None


@dataclass(frozen=True, slots=True)
class LinkedPair:
    """A vertex and a fragment shader that fit in one pipeline.

    If there is a `plan`, the modules in `compute` run first as it says, and `vertex` only hands on
    what they have made. See docs/stages.md.
    """

    vertex: Shader
    fragment: Shader
    compute: Mapping[str, Shader] = field(default_factory=dict, compare=False)
    plan: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)

    def bind_group_layouts(self, style: Style = "webgpu") -> list[dict[str, Any]]:
        return bind_group_layouts([self.vertex.reflection, self.fragment.reflection], style)


def link(
    vertex: Blob,
    pixel: Blob | None,
    options: Options | None = None,
    *,
    geometry: Blob | None = None,
    hull: Blob | None = None,
    domain: Blob | None = None,
    capture: Capture = None,
    stream: int = 0,
) -> LinkedPair:
    """Translates the shaders of one pipeline so that each fits the next.

    `capture` declares stream output, and `stream` is the one that is drawn.
    """
    given = {"vertex": vertex, "hull": hull, "domain": domain, "geometry": geometry, "pixel": pixel}
    shaders = {stage: as_shader(blob) for stage, blob in given.items() if blob is not None}
    return without_collector(_link, shaders, options or Options(), capture, stream)


def _link(
    blobs: dict[str, EmbeddedShader], options: Options, capture: Capture, stream: int
) -> LinkedPair:
    reason = ""
    if blobs.keys() == {"vertex", "pixel"} and capture is None and stream == 0:
        given = blobs["vertex"], blobs["pixel"], options
        try:
            pair = _link_pair(*given, False)
            mapped_by(pair.vertex, traced_in_pair, *given, "vertex")
            mapped_by(pair.fragment, traced_in_pair, *given, "fragment")
            return pair
        except UnsupportedError as error:
            reason = _reason_for_compute(error, blobs["pixel"], options)
    pixel = blobs.pop("pixel", None)
    first = link_pre_rasterization(blobs, options, capture, stream, reason)
    drawing = link_pixel_shader(first.drawn, pixel, options)
    passes = first.passes(drawing)
    return LinkedPair(drawing.vertex, drawing.fragment, passes.modules, passes.plan)


def link_pre_rasterization(
    blobs: Mapping[str, EmbeddedShader],
    options: Options,
    capture: Capture,
    stream: int,
    reason: str = "",
) -> PreRasterization:
    """A `reason` is why these run in compute, if the caller would not expect that."""
    from dxbc2wgsl.stages.modules import warn_of_plan
    from dxbc2wgsl.stages.pipeline import PreRasterization

    shaders = {stage: describe(blob, options) for stage, blob in blobs.items()}
    if reason:
        warn_of_plan(shaders["vertex"], reason)
    first = PreRasterization(shaders, options, capture, stream)
    for stage in blobs.keys() & first.modules.keys():
        mapped_by(first.modules[stage], traced_in_compute, blobs[stage], options)
    return first


def link_pixel_shader(drawn: Drawn, pixel: EmbeddedShader | None, options: Options) -> Drawing:
    from dxbc2wgsl.stages.drawing import link_drawing

    drawing = link_drawing(drawn, describe(pixel, options) if pixel else None, options)
    if pixel:
        mapped_by(drawing.fragment, traced_in_drawing, tuple(drawn), pixel, options)
    return drawing


def traced_in_pair(vertex: Blob, pixel: Blob, options: Options, stage: str) -> Shader:
    pair = _link_pair(vertex, pixel, options, True)
    return pair.vertex if stage == "vertex" else pair.fragment


def traced_in_compute(blob: Blob, options: Options) -> Shader:
    from dxbc2wgsl.stages.modules import Stage

    return Stage(describe(blob, options, True), options).translate()


def traced_in_drawing(drawn: tuple[Any, ...], pixel: Blob, options: Options) -> Shader:
    from dxbc2wgsl.stages.drawing import Drawn, link_drawing

    return link_drawing(Drawn(*drawn), describe(pixel, options, True), options).fragment


def _reason_for_compute(refusal: UnsupportedError, pixel: Blob, options: Options) -> str:
    """Raises the refusal again, unless running the vertex shader in compute gets round it."""
    if refusal.code == WRITES_UAV:
        return refusal.message
    reads_id = any(each.system_value == PRIMITIVE_ID for each in describe(pixel).reads())
    lacks_id = "primitive-index" not in (options.features or ())
    if refusal.code == "missing-feature" and reads_id and lacks_id:
        return "the pixel shader reads SV_PrimitiveID, and the target lacks primitive-index"
    raise refusal


def _link_pair(first: Blob, second: Blob, options: Options, is_traced: bool) -> LinkedPair:
    vertex, pixel = describe(first, options, is_traced), describe(second, options, is_traced)
    if (vertex.stage, pixel.stage) != ("vertex", "pixel"):
        raise UnsupportedError(
            "cannot-link",
            "linking takes a vertex shader and then a pixel shader, and these are a "
            f"{vertex.stage} and a {pixel.stage} shader. Any other stage is given under its own "
            "name",
        )
    fragment = analyze(pixel, options)
    varyings = link_varyings(Junction("vertex", vertex.outputs(), pixel), fragment)
    layouts = [
        lay_out_resources(each.module) for each in (analyze(vertex, options, varyings), fragment)
    ]
    number_bindings(layouts)
    return LinkedPair(finish(layouts[0], vertex), finish(layouts[1], pixel))


def plan_bindings(blobs: Iterable[Blob], options: Options | None = None) -> Options:
    """Options with one map of bindings for all. A blob that does not translate adds nothing."""
    options = options or Options()
    return replace(options, bindings=share_bindings(((each, options) for each in blobs), options))


def share_bindings(
    shaders: Iterable[tuple[Blob, Options]], numbering: Options
) -> dict[str, tuple[int, int]]:
    """Each shader is laid out with its own options, and all are numbered by `numbering`."""
    shared = SharedBindings(numbering)
    for blob, options in shaders:
        with suppress(Error):
            entry = analyze(describe(blob, options), options)
            layout = lay_out_resources(entry.module)
            number_bindings([layout])  # a clash inside one shader must not fail all the others
            shared.add(layout)
    return shared.finish()


def bind_group_layouts(
    reflections: Iterable[Reflection], style: Style = "webgpu"
) -> list[dict[str, Any]]:
    """One descriptor for each group, which serves all of these shaders."""
    entries = ((each.group, each.layout) for shader in reflections for each in shader.bindings)
    return describe_groups(entries, style)
