"""Carries out work on wgpu."""

import functools
import json
from typing import Any

from dxbc2wgsl.gpu.device.wgpu_device import adapter, capabilities, create_pipeline, respell
from dxbc2wgsl.gpu.device.work import Buffer, Descriptor, Pass, Texture, Work


@functools.cache
def device() -> Any:
    """With every standard feature that the adapter has, and the adapter's limits."""
    return adapter().request_device_sync(required_features=sorted(capabilities().features))


@functools.lru_cache(maxsize=64)
def _pipeline(descriptor: str) -> tuple[Any, list[Any]]:
    return create_pipeline(device(), json.loads(descriptor))


def execute(work: Work) -> list[bytes]:
    run = Run(work)
    encoder = device().create_command_encoder()
    for step in work.passes:
        run.encode(encoder, step)
    device().queue.submit([encoder.finish()])
    return [run.read(kind, index) for kind, index in work.reads]


def _rows(texture: Texture, size: tuple[int, int, int]) -> Descriptor:
    return {"bytes_per_row": size[0] * texture.texel_bytes, "rows_per_image": size[1]}


def _upload(texture: Texture) -> Any:
    made = device().create_texture(**respell(texture.descriptor))
    for mip, level in enumerate(texture.levels):
        destination = {"texture": made, "mip_level": mip}
        device().queue.write_texture(
            destination, level.data, _rows(texture, level.size), level.size
        )
    return made


def _buffer(buffer: Buffer) -> Any:
    if buffer.size:
        return device().create_buffer(label=buffer.label, size=buffer.size, usage=buffer.usage)
    return device().create_buffer_with_data(
        label=buffer.label, data=buffer.data, usage=buffer.usage
    )


class Run:
    """The buffers and textures of some work, on the device."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self.buffers = [_buffer(each) for each in work.buffers]
        self.textures = [_upload(texture) for texture in work.textures]

    def bound(self, step: Pass) -> tuple[Any, list[Any]]:
        """Its pipeline and its bind groups."""
        pipeline, layouts = _pipeline(json.dumps(step.pipeline))
        return pipeline, [
            device().create_bind_group(layout=layout, entries=list(map(self._entry, entries)))
            for layout, entries in zip(layouts, step.groups, strict=True)
        ]

    def encode(self, encoder: Any, step: Pass) -> None:
        pipeline, groups = self.bound(step)
        computes = "compute" in step.pipeline
        recorder = encoder.begin_compute_pass() if computes else self._render_pass(encoder, step)
        recorder.set_pipeline(pipeline)
        for index, group in enumerate(groups):
            recorder.set_bind_group(index, group)
        self.issue(step, recorder)
        recorder.end()

    def issue(self, step: Pass, recorder: Any) -> None:
        if step.vertex_buffer is not None:
            recorder.set_vertex_buffer(0, self.buffers[step.vertex_buffer])
        if step.viewport:
            recorder.set_viewport(*step.viewport)
        if step.indirect_buffer is None:
            computes = "compute" in step.pipeline
            (recorder.dispatch_workgroups if computes else recorder.draw)(*step.counts)
        elif step.index_buffer is None:
            recorder.draw_indirect(self.buffers[step.indirect_buffer], 0)
        else:
            recorder.set_index_buffer(self.buffers[step.index_buffer], "uint32")
            recorder.draw_indexed_indirect(self.buffers[step.indirect_buffer], 0)

    def read(self, kind: str, index: int) -> bytes:
        if kind == "buffer":
            return bytes(device().queue.read_buffer(self.buffers[index]))
        made = self.textures[index]
        rows = _rows(self.work.textures[index], made.size)
        return bytes(device().queue.read_texture({"texture": made}, rows, made.size))

    def _render_pass(self, encoder: Any, step: Pass) -> Any:
        colors = [
            {"view": self._view(view), "load_op": "load", "store_op": "store"}
            for view in step.colors
        ]
        depth = step.depth and {
            "view": self._view(step.depth),
            "depth_load_op": "load",
            "depth_store_op": "store",
        }
        return encoder.begin_render_pass(color_attachments=colors, depth_stencil_attachment=depth)

    def _view(self, view: Descriptor) -> Any:
        descriptor = respell(view)
        return self.textures[descriptor.pop("texture")].create_view(**descriptor)

    def _entry(self, entry: Descriptor) -> Descriptor:
        if "buffer" in entry:
            resource = self.buffers[entry["buffer"]]
        elif "sampler" in entry:
            resource = device().create_sampler(**respell(entry["sampler"]))
        else:
            resource = self._view(entry["view"])
        return {"binding": entry["binding"], "resource": resource}
