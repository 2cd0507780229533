"""Runs any WGSL on a case's inputs, checks what it wrote, and times it with timestamp queries."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

Array = NDArray[Any]

FULL_SCREEN = """
@vertex fn main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}"""


@dataclass(frozen=True)
class Constants:
    data: bytes


@dataclass(frozen=True)
class Buffer:
    data: Array


@dataclass(frozen=True)
class Texture:
    data: Array  # height, width, channels
    format: str


@dataclass(frozen=True)
class Sampler:
    arguments: dict[str, Any]


Resource = Constants | Buffer | Texture | Sampler


@dataclass(frozen=True)
class Case:
    resources: dict[str, Resource]  # by HLSL name, in the order of their bindings in group 0
    expected: dict[str, Array]  # by buffer, or "target" for a pixel shader
    groups: tuple[int, int] | None = None  # None for a pixel shader
    tolerance: float = 1e-3


def open_device() -> Any:
    adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    return adapter.request_device_sync(required_features=["timestamp-query", "float32-filterable"])


class Runner:
    """Holds one set of resources, so that the versions of a shader are timed on the same memory."""

    def __init__(self, device: Any, case: Case) -> None:
        self.device = device
        self.case = case
        self.bound = {name: self._create(resource) for name, resource in case.resources.items()}
        if case.groups is None:
            height, width, _ = case.expected["target"].shape
            self.target = device.create_texture(
                size=(width, height, 1), format="rgba32float", usage="RENDER_ATTACHMENT|COPY_SRC"
            )
        self.queries = device.create_query_set(type="timestamp", count=2)
        self.timestamps = device.create_buffer(size=16, usage="QUERY_RESOLVE|COPY_SRC")

    def _create(self, resource: Resource) -> Any:
        if isinstance(resource, Sampler):
            return self.device.create_sampler(**resource.arguments)
        if isinstance(resource, Constants):
            rows = resource.data + bytes(-len(resource.data) % 16)
            return self.device.create_buffer_with_data(data=rows, usage="UNIFORM")
        data = np.ascontiguousarray(resource.data)
        if isinstance(resource, Buffer):
            return self.device.create_buffer(size=data.nbytes, usage="STORAGE|COPY_SRC|COPY_DST")
        size = (data.shape[1], data.shape[0], 1)
        texture = self.device.create_texture(
            size=size, format=resource.format, usage="TEXTURE_BINDING|COPY_DST"
        )
        layout = {"bytes_per_row": data[0].nbytes}
        self.device.queue.write_texture({"texture": texture}, data, layout, size)
        return texture.create_view()

    def compile(self, wgsl: str, host_values: bytes) -> tuple[Any, Any]:
        """A pipeline and its bind group. Any host values are bound after the resources."""
        stage = {"module": self.device.create_shader_module(code=wgsl)}
        if self.case.groups:
            pipeline = self.device.create_compute_pipeline(layout="auto", compute=stage)
        else:
            pipeline = self.device.create_render_pipeline(
                layout="auto",
                vertex={"module": self.device.create_shader_module(code=FULL_SCREEN)},
                fragment={**stage, "targets": [{"format": "rgba32float"}]},
            )
        bound = list(self.bound.values())
        if host_values:
            bound.append(self._create(Constants(host_values)))
        entries = [{"binding": n, "resource": each} for n, each in enumerate(bound)]
        layout = pipeline.get_bind_group_layout(0)
        return pipeline, self.device.create_bind_group(layout=layout, entries=entries)

    def time(self, compiled: tuple[Any, Any], repeats: int) -> float:
        """Timestamp ticks for one run, averaged over a pass that holds `repeats` of them."""
        encoder = self.device.create_command_encoder()
        writes = {
            "query_set": self.queries,
            "beginning_of_pass_write_index": 0,
            "end_of_pass_write_index": 1,
        }
        if self.case.groups:
            commands = encoder.begin_compute_pass(timestamp_writes=writes)
        else:
            target = {"view": self.target.create_view(), "load_op": "clear", "store_op": "store"}
            commands = encoder.begin_render_pass(
                color_attachments=[target], timestamp_writes=writes
            )
        commands.set_pipeline(compiled[0])
        commands.set_bind_group(0, compiled[1])
        for _ in range(repeats):
            if self.case.groups:
                commands.dispatch_workgroups(*self.case.groups)
            else:
                commands.draw(3)
        commands.end()
        encoder.resolve_query_set(self.queries, 0, 2, self.timestamps, 0)
        self.device.queue.submit([encoder.finish()])
        start, end = self.device.queue.read_buffer(self.timestamps).cast("Q")
        return float(end - start) / repeats

    def check(self, compiled: tuple[Any, Any], label: str) -> None:
        """Run once from the case's inputs, and raise unless the results are NumPy's."""
        queue = self.device.queue
        for name, resource in self.case.resources.items():
            if isinstance(resource, Buffer):
                queue.write_buffer(self.bound[name], 0, resource.data)
        self.time(compiled, 1)
        for name, expected in self.case.expected.items():
            if self.case.groups:
                data = queue.read_buffer(self.bound[name])
            else:
                layout = {"bytes_per_row": 16 * self.target.width}
                data = queue.read_texture({"texture": self.target}, layout, self.target.size)
            found = np.frombuffer(data, np.float32 if expected.dtype.kind == "f" else np.uint32)
            np.testing.assert_allclose(
                found, expected.ravel(), 0, self.case.tolerance, err_msg=f"{label}: {name}"
            )
