"""`dispatch` and `draw`, for any WebGPU implementation that can carry out work."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Final

import numpy as np

from dxbc2wgsl.compiler.linker import LinkedPair
from dxbc2wgsl.diagnostics import OptionsError, RunError
from dxbc2wgsl.files.embedded import Blob
from dxbc2wgsl.gpu.device.work import Capabilities, Pass, Work
from dxbc2wgsl.gpu.run import completion, drawing, staged
from dxbc2wgsl.gpu.run.binder import Binder, Output
from dxbc2wgsl.gpu.run.derive import DrawData, compile_for
from dxbc2wgsl.gpu.run.formats import Array
from dxbc2wgsl.gpu.validate import pipelines
from dxbc2wgsl.ir.resources import DEPTH_BUFFER
from dxbc2wgsl.options import Options
from dxbc2wgsl.reflection.shader import Shader

_TIMEOUT: Final = 60.0


def _counts(name: str, values: Sequence[int], length: int, most: int) -> tuple[int, ...]:
    given = np.array(values, object)
    if given.shape != (length,) or not all(
        isinstance(n, int | np.integer) and 0 <= n <= most for n in given
    ):
        message = f"{name} should be {length} whole numbers from 0 to {most}, not {values}"
        raise RunError("wrong-resource", message)
    return tuple(map(int, values))


def _seconds(timeout: float | None) -> float | None:
    if timeout is None:
        return None
    if isinstance(timeout, bool) or not (isinstance(timeout, Real) and timeout > 0):
        raise OptionsError("bad-option", f"timeout must be seconds above 0, not {timeout!r}.")
    return float(timeout) if timeout < threading.TIMEOUT_MAX else None


class Backend(ABC):
    @property
    @abstractmethod
    def capabilities(self) -> Capabilities: ...

    @abstractmethod
    def execute(self, work: Work) -> list[bytes]:
        """The contents of each of `work.reads`, tightly packed."""

    def abandon_device(self) -> None:  # noqa: B027 - not every backend keeps one
        """Called when the device has dropped work, and cannot be trusted with more."""

    def dispatch(
        self,
        shader: Blob,
        resources: Mapping[str, Any] | None = None,
        groups: Sequence[int] = (1, 1, 1),
        *,
        options: Options | None = None,
        timeout: float | None = _TIMEOUT,
    ) -> dict[str, Any]:
        """Runs a compute shader. Returns every UAV and counter, under the key it was given."""
        counts = _counts("groups", groups, 3, 65535)
        _, binder, step = self._prepare(
            {"compute": shader},
            resources or {},
            options or Options(),
            {"groups": counts},
            counts,
            DrawData(),
        )
        binder.work.passes.append(step)
        return self._results(binder, binder.outputs, timeout)

    def draw(
        self,
        vertex: Blob | None,
        pixel: Blob | None,
        resources: Mapping[str, Any] | None = None,
        vertices: Mapping[str, Any] | None = None,
        count: int | Array = 3,
        targets: Mapping[str, Any] | None = None,
        *,
        instances: int = 1,
        first_vertex: int = 0,
        first_instance: int = 0,
        layer: Sequence[int] = (0, 0),
        viewport: int = 0,
        blend: Mapping[str, Mapping[str, str]] | None = None,
        options: Options | None = None,
        timeout: float | None = _TIMEOUT,
        geometry: Blob | None = None,
        hull: Blob | None = None,
        domain: Blob | None = None,
        topology: str = "triangle-list",
        indices: Array | None = None,
        layers: int | None = None,
        viewports: Sequence[Sequence[float]] | None = None,
        capture: Mapping[str, Mapping[str, Any]] | None = None,
        stream: int = 0,
        vertex_formats: Mapping[str, str] | None = None,
        instance_steps: Mapping[str, int] | None = None,
    ) -> dict[str, Any]:
        """Draws, or with no vertex shader covers the whole target with one triangle.

        Returns every target, UAV, counter and captured buffer, under the key it was given.
        """
        count, drawn = staged.as_count(count, vertices or {}, indices)
        numbers = (count, instances, first_vertex, first_instance)
        counts = _counts("count, instances, first_vertex and first_instance", numbers, 4, 2**32 - 1)
        values = {
            "base-vertex": counts[2:3],
            "base-instance": counts[3:],
            "render-target-index": _counts("layer", layer, 2, 2048),
            "viewport-index": _counts("viewport", [viewport], 1, 15),
        }
        if layers is not None:
            [layers] = _counts("layers", [layers], 1, 2048)
        stages = {"vertex": vertex, "hull": hull, "domain": domain, "geometry": geometry}
        blobs = {name: b for name, b in (stages | {"fragment": pixel}).items() if b is not None}
        extras = (indices, layers, viewports, capture, vertex_formats, instance_steps, drawn)
        is_plain = topology == "triangle-list" and all(each is None for each in extras)
        if vertex is None and not (is_plain and stream == 0 and list(blobs) == ["fragment"]):
            raise RunError("missing-resource", "such a draw needs a vertex shader")
        linking: dict[str, Any] = {}
        if stream != 0 or not is_plain:
            linking = {"capture": staged.declaration(capture or {}), "stream": stream}
        draw = DrawData(vertices or {}, targets or {}, linking)
        attachments = drawing.Targets(draw.targets, layers) if pixel or targets else None
        options = options or Options()
        # With no depth buffer, every pixel passes.
        test = (
            options.depth_compare if options.depth_compare and "depth" in draw.targets else "always"
        )
        if test != "always":
            resources = {DEPTH_BUFFER: draw.targets["depth"], **(resources or {})}
        options = replace(
            options,
            depth_compare=test,
            base_vertex=options.base_vertex or counts[2] > 0,
            base_instance=options.base_instance or counts[3] > 0,
            sample_count=options.sample_count or (attachments.samples if attachments else 1),
        )
        compiled, binder, step = self._prepare(
            blobs, resources or {}, options, values, counts, draw
        )
        work, shaders = binder.work, pipelines.shaders_of(compiled)
        step.pipeline["primitive"] = {"frontFace": "cw"}
        if attachments:
            blending = drawing.browser_blend(blend)
            attachments.attach(work, step, shaders[-1].reflection, blending, test)
        if isinstance(compiled, LinkedPair) and compiled.plan:
            arguments = staged.Draw(
                vertices=draw.vertices,
                vertex_formats=vertex_formats or {},
                instance_steps=instance_steps or {},
                indices=indices,
                topology=topology,
                capture=capture or {},
                counts=counts,
                drawn=drawn,
                layers={n: n for n in range(layers)} if layers else {layer[0]: 0},
                layer_count=layers or layer[1] or 1,
                viewports={viewport: None} if viewports is None else staged.as_viewports(viewports),
                memory=options.limits.get("maxStorageBufferBindingSize"),
            )
            staged.Interpreter(compiled, binder, arguments).run(step if attachments else None)
        else:
            if vertex is None:
                step.counts = (3, counts[1])
            else:
                read = counts[0] + counts[2]
                drawing.add_vertices(work, step, shaders[0].reflection, draw.vertices, read)
            work.passes.append(step)
        outputs = binder.outputs | (attachments.outputs(work) if attachments else {})
        return self._results(binder, outputs, timeout)

    def _prepare(
        self,
        blobs: Mapping[str, Blob],
        resources: Mapping[str, Any],
        options: Options,
        draw_values: dict[str, tuple[int, ...]],
        counts: tuple[int, ...],
        draw: DrawData,
    ) -> tuple[Shader | LinkedPair, Binder, Pass]:
        words = dict(resources)
        compiled, options = compile_for(blobs, words, options, self.capabilities, draw)
        self._check_adapter(compiled)
        shaders = pipelines.shaders_of(compiled)[-2:]  # a plan's passes are bound as they come
        pipeline = pipelines.describe(compiled)
        binder = Binder(words, options, draw_values)
        arrays = ((key, each) for key, each in resources.items() if isinstance(each, np.ndarray))
        binder.dtypes = {key: each.dtype for key, each in arrays if each is not words[key]}
        groups = binder.groups([shader.reflection for shader in shaders], len(pipeline["groups"]))
        return compiled, binder, Pass(pipeline, groups, counts)

    def _check_adapter(self, compiled: Shader | LinkedPair) -> None:
        if lacking := self.capabilities.shortfall(*pipelines.requirements(compiled)):
            message = f"the shader cannot run here, because the adapter lacks {lacking}"
            raise RunError("adapter-too-limited", message)

    def _results(
        self, binder: Binder, outputs: dict[str, Output], timeout: float | None
    ) -> dict[str, Any]:
        work = binder.work
        work.timeout = _seconds(timeout)
        work.reads = [output.source for output in outputs.values()]
        expected = completion.add_mark(work)
        *results, mark = self.execute(work)
        if mark != expected:
            self.abandon_device()
            message = "the GPU did not finish the work, perhaps because another process hung it"
            raise RunError("device-lost", f"{message}. The next call starts a new device")
        contents = zip(outputs.items(), results, strict=True)
        arrays = {key: output.decode(data) for (key, output), data in contents}
        arrays |= {k: arrays[k].astype(binder.dtypes[k]) for k in arrays.keys() & binder.dtypes}
        return binder.untouched() | arrays
