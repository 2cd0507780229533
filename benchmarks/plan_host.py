"""A small host that follows the plan of a linked pipeline on wgpu, as docs/stages.md describes.

It prepares a draw once, and can then record it any number of times.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from dxbc2wgsl import LinkedPair, Shader
from dxbc2wgsl.stages.formulas import evaluate

TOPOLOGIES = {1: "point-list", 2: "line-list", 3: "triangle-list"}


class Command(NamedTuple):
    name: str  # of a compute module, or "draw"
    pipeline: Any
    groups: list[Any]
    run: Callable[[Any], None]  # takes the pass


class PlanHost:
    """`resources` has the shaders' own by register, and the host's buffers by the plan's names."""

    def __init__(
        self, device: Any, linked: LinkedPair, resources: dict[str, Any], state: dict[str, Any]
    ) -> None:
        assert linked.plan
        self.device, self.linked, self.plan = device, linked, linked.plan
        self.resources, self.state = dict(resources), state
        self.bytes = 0

    def prepare(self, topology: str, **draw: int) -> list[Command]:
        values = {**self.plan["values"], **self.plan["topologies"][topology], **draw}
        for name, buffer in self.plan["buffers"].items():
            size, usage = evaluate(buffer["size"], values), "|".join(buffer["usage"])
            self.resources[name] = self.device.create_buffer(size=size, usage=usage)
            self.bytes += size
        return list(self._commands(self.plan["steps"], values))

    def _commands(self, steps: list[Any], values: dict[str, Any]) -> Iterator[Command]:
        for step in steps:
            if "repeat" in step:
                for number in range(evaluate(step["times"], values)):
                    yield from self._commands(step["steps"], values | {step["repeat"]: number})
            else:
                yield (
                    self._dispatch(step, values) if "dispatch" in step else self._draw(step, values)
                )

    def _dispatch(self, step: Any, values: dict[str, Any]) -> Command:
        shader = self.linked.compute[step["dispatch"]]
        layout, groups = self._bind(shader.reflection, [shader], step, values)
        pipeline = self.device.create_compute_pipeline(layout=layout, compute=self._stage(shader))
        count = evaluate(step["workgroups"], values)
        return Command(step["dispatch"], pipeline, groups, lambda on: on.dispatch_workgroups(count))

    def _draw(self, step: Any, values: dict[str, Any]) -> Command:
        vertex, fragment = self.linked.vertex, self.linked.fragment
        layout, groups = self._bind(self.linked, [vertex, fragment], step, values)
        pipeline = self.device.create_render_pipeline(
            layout=layout,
            vertex=self._stage(vertex),
            fragment=self._stage(fragment) | {"targets": self.state["targets"]},
            depth_stencil=self.state["depth_stencil"],
            primitive={"topology": TOPOLOGIES[evaluate(step["corners"], values)]},
        )

        def run(on: Any) -> None:
            if step["draw"] == "indexed":
                on.set_index_buffer(self.resources["lists"], "uint32")
                on.draw_indexed_indirect(self.resources["arguments"], 0)
            else:
                on.draw_indirect(self.resources["arguments"], 0)

        return Command("draw", pipeline, groups, run)

    def _stage(self, shader: Shader) -> dict[str, Any]:
        module = self.device.create_shader_module(code=shader.wgsl)
        return {"module": module, "entry_point": shader.entry_point}

    def _bind(
        self, owner: Any, shaders: list[Shader], step: Any, values: dict[str, Any]
    ) -> tuple[Any, list[Any]]:
        device = self.device
        layouts = [
            device.create_bind_group_layout(**g) for g in owner.bind_group_layouts("wgpu-py")
        ]
        entries: list[list[Any]] = [[] for _ in layouts]
        for binding in (each for shader in shaders for each in shader.reflection.bindings):
            if name := binding.register or step["buffers"].get(binding.wgsl_name):
                resource = self.resources[name]
            else:
                words = np.array([evaluate(each, values) for each in step["values"]], np.uint32)
                data = words.tobytes().ljust(binding.size or 0, b"\0")
                resource = device.create_buffer_with_data(data=data, usage="UNIFORM")
            entries[binding.group].append({"binding": binding.binding, "resource": resource})
        groups = [
            device.create_bind_group(layout=layout, entries=each)
            for layout, each in zip(layouts, entries, strict=True)
        ]
        return device.create_pipeline_layout(bind_group_layouts=layouts), groups
