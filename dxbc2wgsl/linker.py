"""Makes several shaders fit together: the varyings of a pair, and the bindings of any number."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from dxbc2wgsl.compiler import Blob, analyze, as_shader, finish, read_named, without_collector
from dxbc2wgsl.containers.embedded import EmbeddedShader
from dxbc2wgsl.errors import Error, UnsupportedError
from dxbc2wgsl.layout.bindings import number_bindings
from dxbc2wgsl.layout.linking import link_varyings
from dxbc2wgsl.layout.plans import Planner
from dxbc2wgsl.layout.resources import lay_out_resources
from dxbc2wgsl.options import Options
from dxbc2wgsl.reflection import Reflection
from dxbc2wgsl.reflection.bind_groups import Style, describe_groups
from dxbc2wgsl.shader import Shader


@dataclass(frozen=True, slots=True)
class LinkedPair:
    """A vertex and a fragment shader that fit in one pipeline."""

    vertex: Shader
    fragment: Shader

    def bind_group_layouts(self, style: Style = "webgpu") -> list[dict[str, Any]]:
        return bind_group_layouts([self.vertex.reflection, self.fragment.reflection], style)


def link(vertex: Blob, pixel: Blob, options: Options | None = None) -> LinkedPair:
    """Translates a vertex and a pixel shader so that their varyings match."""
    return without_collector(_link, as_shader(vertex), as_shader(pixel), options)


def _link(vertex: EmbeddedShader, pixel: EmbeddedShader, options: Options | None) -> LinkedPair:
    producer, consumer = read_named(vertex, options), read_named(pixel, options)
    if (producer.stage_name, consumer.stage_name) != ("vertex", "pixel"):
        raise UnsupportedError(
            "cannot-link",
            "linking takes a vertex shader and then a pixel shader, and these are a "
            f"{producer.stage_name} and a {consumer.stage_name} shader",
        )
    fragment = analyze(consumer, options)
    varyings = link_varyings(producer.outputs, fragment)
    layouts = [
        lay_out_resources(each.module) for each in (analyze(producer, options, varyings), fragment)
    ]
    number_bindings(layouts)
    return LinkedPair(finish(layouts[0], producer, vertex), finish(layouts[1], consumer, pixel))


def plan_bindings(blobs: Iterable[Blob], options: Options | None = None) -> Options:
    """Options with one map of bindings for all. A blob that does not translate adds nothing."""
    options = options or Options()
    planner = Planner(options)
    for blob in blobs:
        with suppress(Error):
            layout = lay_out_resources(
                analyze(read_named(as_shader(blob), options), options).module
            )
            number_bindings([layout])  # a clash inside one shader must not fail the plan for all
            planner.add(layout)
    return replace(options, bindings=planner.finish())


def bind_group_layouts(
    reflections: Iterable[Reflection], style: Style = "webgpu"
) -> list[dict[str, Any]]:
    """One descriptor for each group, which serves all of these shaders."""
    entries = ((each.group, each.layout) for shader in reflections for each in shader.bindings)
    return describe_groups(entries, style)
