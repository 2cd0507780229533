"""Follows the plan of a linked pipeline, by turning its steps into work for a device."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Final

import numpy as np

from dxbc2wgsl.compiler.linker import LinkedPair
from dxbc2wgsl.diagnostics import RunError
from dxbc2wgsl.gpu.device import work as device
from dxbc2wgsl.gpu.device.work import Descriptor, Pass
from dxbc2wgsl.gpu.run import assembly
from dxbc2wgsl.gpu.run.binder import Binder, Output
from dxbc2wgsl.gpu.run.formats import Array
from dxbc2wgsl.gpu.run.resources import as_array, as_rows
from dxbc2wgsl.gpu.validate import pipelines
from dxbc2wgsl.reflection.shader import Shader
from dxbc2wgsl.stages.formulas import evaluate

_USAGES: Final = {
    "STORAGE": device.BUFFER_STORAGE,
    "INDEX": device.BUFFER_INDEX,
    "INDIRECT": device.BUFFER_INDIRECT,
}
_DRAWN: Final = {1: "point-list", 2: "line-list", 3: "triangle-list"}
_MOST_INDICES: Final = 16_000_000  # their runs then fill a binding of the default size
_MOST_VERTICES: Final = 1 << 31
_MOST_MEMORY: Final = 1 << 27
_MOST_PASSES: Final = 100_000


@dataclass(kw_only=True)
class Draw:
    """The arguments of `draw` that a plan is concerned with."""

    vertices: Mapping[str, Any]
    vertex_formats: Mapping[str, str]
    instance_steps: Mapping[str, int]
    indices: Any
    topology: str
    capture: Mapping[str, Mapping[str, Any]]
    counts: tuple[int, ...]  # of vertices and of instances, and the first of each
    memory: int | None  # bytes in one buffer
    layer_count: int
    drawn: Array | None  # the count, where the GPU is to read it
    layers: Mapping[int, int]  # those that are bound, and where each is in the targets
    viewports: Mapping[int, tuple[float, ...] | None]


def _wrong(message: str) -> RunError:
    return RunError("wrong-resource", message)


def declaration(capture: Any) -> dict[str, dict[str, Any]]:
    """What `link` is to know of the `capture` that `draw` was given."""
    entries = capture.values() if isinstance(capture, Mapping) else [None]
    if not all(isinstance(each, Mapping) and "buffer" in each for each in entries):
        raise _wrong("capture should map so0 to so3 each to a dict of `elements` and `buffer`")
    own = ("buffer", "offset")
    return {name: {k: v for k, v in each.items() if k not in own} for name, each in capture.items()}


def as_count(count: Any, vertices: Mapping[str, Any], indices: Any) -> tuple[Any, Array | None]:
    """For `DrawAuto` the GPU reads the count, and the host knows only how large it may be."""
    if not (isinstance(count, np.ndarray) and count.shape == (1,)):
        return count, None
    if count.dtype != np.uint32 or indices is not None:
        raise _wrong("a count in an array is the uint32 of a capture, and draws with no indices")
    return max((len(as_rows(*each)) for each in vertices.items()), default=int(count[0])), count


def as_viewports(given: Sequence[Sequence[float]]) -> dict[int, tuple[float, ...] | None]:
    try:
        rows = np.array(given, float)
    except (TypeError, ValueError):
        rows = np.empty(0)
    if rows.ndim != 2 or rows.shape[1] != 6 or not 0 < len(rows) <= 16:
        raise _wrong("viewports should be 1 to 16 rows of x, y, width, height, near and far depth")
    return dict(enumerate(map(tuple, rows.tolist())))


class Interpreter:
    def __init__(self, linked: LinkedPair, binder: Binder, draw: Draw) -> None:
        assert linked.plan is not None
        self._linked, self._plan, self._binder, self._draw = linked, linked.plan, binder, draw
        self._work = binder.work
        self._buffers: dict[str, int] = {}
        self._uniforms: dict[bytes, int] = {}
        self._templates: dict[str, Pass] = {}
        row = self._plan["topologies"].get(str(draw.topology))
        if row is None:
            taken = ", ".join(list(self._plan["topologies"])[:10])
            raise _wrong(f"these shaders take the topology {taken}, not {draw.topology!r}")
        self._values = {**self._plan["values"], **row}
        names = ("count", "instances", "base_vertex", "base_instance")
        self._values |= zip(names, draw.counts, strict=True)
        self._values |= {"layers": draw.layer_count, "viewports": max(draw.viewports) + 1}
        self._values["memory"] = min(draw.memory or _MOST_MEMORY, _MOST_MEMORY)
        self._add_inputs()
        self._add_captures()
        for name, buffer in self._plan["buffers"].items():
            usage = sum(_USAGES[each] for each in buffer["usage"])
            size = evaluate(buffer["size"], self._values)
            self._buffers[name] = self._work.add_buffer(name, usage, b"", size)

    def _upload(self, name: str, data: bytes, usage: int = device.BUFFER_STORAGE) -> int:
        self._buffers[name] = self._work.add_buffer(name, usage, data + bytes(-len(data) % 4))
        return self._buffers[name]

    def _add_inputs(self) -> None:
        draw, shader = self._draw, self._linked.compute["vertex"].reflection
        data, table = assembly.pack_vertices(
            shader, draw.vertices, draw.vertex_formats, draw.instance_steps
        )
        if draw.drawn is not None:
            table[0, 0] = draw.drawn[0]
        self._upload("vertices", data)
        self._upload("attributes", table.tobytes(), device.BUFFER_UNIFORM)
        most, indices = _MOST_VERTICES, np.zeros(1, np.uint32)
        if draw.indices is not None:
            most, indices = _MOST_INDICES, assembly.as_indices(draw.indices)
            self._values |= {"index_bytes": indices.itemsize, "index_count": len(indices)}
        if draw.counts[0] > most:
            raise _wrong(f"count may be at most {most:,} in such a draw: make several of it")
        self._upload("indices", indices.tobytes())

    def _add_captures(self) -> None:
        filled = np.zeros(4, "<u4")
        for name, entry in self._draw.capture.items():
            array, words = as_array(name, entry["buffer"]), self._plan["captures"][name]["words"]
            if array.ndim != 2 or array.itemsize != 4 or array.shape[1] < words:
                wanted = f"(vertices, {words} or more words) of a 32-bit dtype"
                raise _wrong(f"{name} should be {wanted}, not {array.shape} of {array.dtype}")
            offset = entry.get("offset", 0)
            if not (isinstance(offset, int | np.integer) and 0 <= offset <= len(array)):
                raise _wrong(f"the offset of {name} should be 0 to {len(array)}, not {offset!r}")
            filled[int(name[2])] = offset
            self._values |= {f"{name}_rows": len(array), f"{name}_stride": array.shape[1]}
            source = ("buffer", self._upload(name, array.tobytes()))
            self._binder.outputs[name] = Output(source, array)
        source = ("buffer", self._upload("filled", filled.tobytes()))
        for name in self._draw.capture:
            count = Output(source, filled[:1], first_byte=4 * int(name[2]))
            self._binder.outputs[f"{name}.count"] = count

    def run(self, render: Pass | None) -> None:
        """`render` is the draw with its attachments, or None if nothing is drawn."""
        for step, values in unrolled(self._plan["steps"], self._values):
            if "dispatch" in step:
                self._dispatch(step, values)
            elif render is not None:
                self._render(step, values, render)
            if len(self._work.passes) > _MOST_PASSES:
                raise _wrong(f"the draw takes over {_MOST_PASSES:,} passes: make several of it")

    def _dispatch(self, step: Descriptor, values: dict[str, Any]) -> None:
        name = step["dispatch"]
        shader = self._linked.compute[name]
        if name not in self._templates:
            pipeline = pipelines.describe(shader) | {"label": name}
            groups = self._binder.groups([shader.reflection], len(pipeline["groups"]))
            self._templates[name] = Pass(pipeline, groups, ())
        made = self._bound(self._templates[name], shader, step, values)
        made.counts = (evaluate(step["workgroups"], values), 1, 1)
        self._work.passes.append(made)

    def _render(self, step: Descriptor, values: dict[str, Any], render: Pass) -> None:
        layer, viewport = evaluate("layer", values), evaluate("viewport", values)
        if layer not in self._draw.layers or viewport not in self._draw.viewports:
            return
        corners = evaluate(step["corners"], values)
        has_patches = self._draw.topology.startswith("patch")
        if has_patches and self._linked.compute.keys().isdisjoint({"hull", "geometry"}):
            raise _wrong("bare patches can be captured but not drawn: give no targets")
        made = self._bound(render, self._linked.vertex, step, values)
        primitive = render.pipeline["primitive"] | {"topology": _DRAWN[corners]}
        made.pipeline = render.pipeline | {"primitive": primitive}
        made.indirect_buffer = self._buffers["arguments"]
        made.index_buffer = self._buffers["lists"] if step["draw"] == "indexed" else None
        made.viewport = self._draw.viewports[viewport]
        view = {"dimension": "2d", "baseArrayLayer": self._draw.layers[layer], "arrayLayerCount": 1}
        made.colors = [each | view for each in render.colors]
        made.depth = render.depth and render.depth | view
        self._work.passes.append(made)

    def _bound(
        self, template: Pass, shader: Shader, step: Descriptor, values: dict[str, Any]
    ) -> Pass:
        """With the plan's buffers added to those of the caller."""
        groups = [list(entries) for entries in template.groups]
        for binding in shader.reflection.bindings:
            if binding.kind == "plan":
                name = step["buffers"].get(binding.wgsl_name)
                buffer = self._buffers[name] if name else self._uniform(step["values"], values)
                groups[binding.group].append({"binding": binding.binding, "buffer": buffer})
        return replace(template, groups=groups)

    def _uniform(self, formulas: list[Any], values: dict[str, Any]) -> int:
        words = [evaluate(each, values) & assembly.ALL_ONES for each in formulas]
        data = np.array(words + [0] * (-len(words) % 4), "<u4").tobytes()
        if data not in self._uniforms:
            self._uniforms[data] = self._work.add_buffer("values", device.BUFFER_UNIFORM, data)
        return self._uniforms[data]


def unrolled(
    steps: list[Descriptor], values: dict[str, Any]
) -> Iterator[tuple[Descriptor, dict[str, Any]]]:
    for step in steps:
        if "repeat" in step:
            for number in range(evaluate(step["times"], values)):
                yield from unrolled(step["steps"], values | {step["repeat"]: number})
        else:
            yield step, values
