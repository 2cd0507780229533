"""`dispatch` and `draw`, for any WebGPU implementation that can carry out a plan."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dxbc2wgsl.errors import RunError
from dxbc2wgsl.gpu.device.plan import Capabilities, Pass, Plan
from dxbc2wgsl.gpu.run import drawing
from dxbc2wgsl.gpu.run.binder import Binder, Output
from dxbc2wgsl.gpu.run.derive import compile_for
from dxbc2wgsl.gpu.validate import pipelines
from dxbc2wgsl.linker import LinkedPair
from dxbc2wgsl.options import Options
from dxbc2wgsl.shader import Shader


def _counts(name: str, values: Sequence[int], length: int, most: int) -> tuple[int, ...]:
    given = np.array(values, object)
    if given.shape != (length,) or not all(
        isinstance(n, int | np.integer) and 0 <= n <= most for n in given
    ):
        message = f"{name} should be {length} whole numbers from 0 to {most}, not {values}"
        raise RunError("wrong-resource", message)
    return tuple(map(int, values))


class Backend(ABC):
    @property
    @abstractmethod
    def capabilities(self) -> Capabilities: ...

    @abstractmethod
    def execute(self, plan: Plan) -> list[bytes]:
        """The contents of each of `plan.reads`, tightly packed."""

    def dispatch(
        self,
        shader: bytes,
        resources: Mapping[str, Any] | None = None,
        groups: Sequence[int] = (1, 1, 1),
        *,
        options: Options | None = None,
    ) -> dict[str, Any]:
        """Runs a compute shader. Returns every UAV and counter, under the key it was given."""
        counts = _counts("groups", groups, 3, 65535)
        _, binder, step = self._prepare(
            {"compute": shader}, resources or {}, options or Options(), {}, counts
        )
        binder.plan.passes.append(step)
        return self._results(binder, binder.outputs)

    def draw(
        self,
        vertex: bytes | None,
        pixel: bytes,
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
    ) -> dict[str, Any]:
        """Draws a triangle list, or with no vertex shader one triangle over the whole target.

        Returns every target, UAV and counter, under the key it was given.
        """
        numbers = (count, instances, first_vertex, first_instance)
        counts = _counts("count, instances, first_vertex and first_instance", numbers, 4, 2**32 - 1)
        attachments = drawing.Targets(targets or {})
        options = options or Options()
        options = replace(
            options,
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
        shaders, binder, step = self._prepare(blobs, resources or {}, options, values, counts)
        plan = binder.plan
        if vertex is None:
            step.counts = (3, counts[1])
        else:
            read = counts[0] + counts[2]
            drawing.add_vertices(plan, step, shaders[0].reflection, vertices or {}, read)
        step.pipeline["primitive"] = {"frontFace": "cw"}
        attachments.attach(plan, step, shaders[-1].reflection, drawing.browser_blend(blend))
        plan.passes.append(step)
        return self._results(binder, binder.outputs | attachments.outputs(plan))

    def _prepare(
        self,
        blobs: dict[str, bytes],
        resources: Mapping[str, Any],
        options: Options,
        draw_values: dict[str, tuple[int, ...]],
        counts: tuple[int, ...],
    ) -> tuple[list[Shader], Binder, Pass]:
        compiled, options = compile_for(blobs, resources, options, self.capabilities)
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

    def _results(self, binder: Binder, outputs: dict[str, Output]) -> dict[str, Any]:
        binder.plan.reads = [output.source for output in outputs.values()]
        contents = zip(outputs.items(), self.execute(binder.plan), strict=True)
        return binder.untouched() | {key: output.decode(data) for (key, output), data in contents}
