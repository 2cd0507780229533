"""`dispatch` and `draw`, for any WebGPU implementation that can carry out a plan."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Final

import numpy as np

from dxbc2wgsl.compiler import Blob
from dxbc2wgsl.errors import OptionsError, RunError
from dxbc2wgsl.gpu.device.plan import Capabilities, Pass, Plan
from dxbc2wgsl.gpu.run import completion, drawing
from dxbc2wgsl.gpu.run.binder import Binder, Output
from dxbc2wgsl.gpu.run.derive import DrawData, compile_for
from dxbc2wgsl.gpu.validate import pipelines
from dxbc2wgsl.ir.resources import DEPTH_BUFFER
from dxbc2wgsl.linker import LinkedPair
from dxbc2wgsl.options import Options
from dxbc2wgsl.shader import Shader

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
    def execute(self, plan: Plan) -> list[bytes]:
        """The contents of each of `plan.reads`, tightly packed."""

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
        binder.plan.passes.append(step)
        return self._results(binder, binder.outputs, timeout)

    def draw(
        self,
        vertex: Blob | None,
        pixel: Blob,
        resources: Mapping[str, Any] | None = None,
        vertices: Mapping[str, Any] | None = None,
        count: int = 3,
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
    ) -> dict[str, Any]:
        """Draws a triangle list, or with no vertex shader one triangle over the whole target.

        Returns every target, UAV and counter, under the key it was given.
        """
        numbers = (count, instances, first_vertex, first_instance)
        counts = _counts("count, instances, first_vertex and first_instance", numbers, 4, 2**32 - 1)
        attachments = drawing.Targets(targets or {})
        options = options or Options()
        draw = DrawData(vertices or {}, targets or {})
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
            sample_count=options.sample_count or attachments.samples,
        )
        blobs = {"fragment": pixel} if vertex is None else {"vertex": vertex, "fragment": pixel}
        values = {
            "base-vertex": counts[2:3],
            "base-instance": counts[3:],
            "render-target-index": _counts("layer", layer, 2, 2048),
            "viewport-index": _counts("viewport", [viewport], 1, 15),
        }
        shaders, binder, step = self._prepare(blobs, resources or {}, options, values, counts, draw)
        plan = binder.plan
        if vertex is None:
            step.counts = (3, counts[1])
        else:
            read = counts[0] + counts[2]
            drawing.add_vertices(plan, step, shaders[0].reflection, vertices or {}, read)
        step.pipeline["primitive"] = {"frontFace": "cw"}
        attachments.attach(plan, step, shaders[-1].reflection, drawing.browser_blend(blend), test)
        plan.passes.append(step)
        return self._results(binder, binder.outputs | attachments.outputs(plan), timeout)

    def _prepare(
        self,
        blobs: Mapping[str, Blob],
        resources: Mapping[str, Any],
        options: Options,
        draw_values: dict[str, tuple[int, ...]],
        counts: tuple[int, ...],
        draw: DrawData,
    ) -> tuple[list[Shader], Binder, Pass]:
        compiled, options = compile_for(blobs, resources, options, self.capabilities, draw)
        self._check_adapter(compiled)
        shaders = pipelines.shaders_of(compiled)
        pipeline = pipelines.describe(compiled)
        binder = Binder(resources, options, draw_values)
        groups = binder.groups([shader.reflection for shader in shaders], len(pipeline["groups"]))
        return shaders, binder, Pass(pipeline, groups, counts)

    def _check_adapter(self, compiled: Shader | LinkedPair) -> None:
        if lacking := self.capabilities.shortfall(*pipelines.requirements(compiled)):
            message = f"the shader cannot run here, because the adapter lacks {lacking}"
            raise RunError("adapter-too-limited", message)

    def _results(
        self, binder: Binder, outputs: dict[str, Output], timeout: float | None
    ) -> dict[str, Any]:
        plan = binder.plan
        plan.timeout = _seconds(timeout)
        plan.reads = [output.source for output in outputs.values()]
        expected = completion.add_mark(plan)
        *results, mark = self.execute(plan)
        if mark != expected:
            self.abandon_device()
            message = "the GPU did not finish the work, perhaps because another process hung it"
            raise RunError("device-lost", f"{message}. The next call starts a new device")
        contents = zip(outputs.items(), results, strict=True)
        return binder.untouched() | {key: output.decode(data) for (key, output), data in contents}
