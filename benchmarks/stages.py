"""Times a geometry shader and tessellation against WebGPU that was written by hand.

    python benchmarks/stages.py [--small] [--passes] [SCENE...]

Both versions draw to one target, and must give the same picture. A time runs from the start of the
first pass to the end of the last, on the GPU's own clock, and is the median of the rounds.
"""

import argparse
import itertools
import statistics
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from runner import Array

import dxbc2wgsl
from dxbc2wgsl.gpu.device import wgpu_device, wgpu_executor
from dxbc2wgsl.gpu.device.work import Capabilities, Work
from dxbc2wgsl.gpu.run.backend import Backend

FOLDER = Path(__file__).with_name("scenes")
STATE: dict[str, Any] = {
    "targets": [{"format": "rgba8unorm"}],
    "depth_stencil": {
        "format": "depth32float",
        "depth_write_enabled": True,
        "depth_compare": "less",
    },
}
# Rows of a view from above and to one side.
TRANSFORM = np.array([[1.3, 0, 0, 0], [0, 1, 0.3, 0], [0, 0.5, -0.1, 0.7], [0, 0.4, 0, 1.4]])
U, V = np.meshgrid(*[np.linspace(0, 6, 256)] * 2)
WAVES = np.stack([np.sin(U), np.cos(V), np.sin(U + V), np.sin(U) * np.cos(V)], axis=-1)
GROUND = (WAVES * 127 + 128).astype(np.uint8)
SAMPLER = {"mag_filter": "linear", "min_filter": "linear"}


class Command(NamedTuple):
    name: str  # of a compute module, or "draw"
    pipeline: Any
    groups: list[Any]
    run: Callable[[Any], None]  # takes the pass


class Recorder(Backend):
    """Keeps the passes that `dxbc2wgsl.gpu` makes of a plan, so that they can be timed."""

    @property
    def capabilities(self) -> Capabilities:
        return wgpu_device.capabilities()

    def execute(self, work: Work) -> list[bytes]:
        self.work = work
        return wgpu_executor.execute(work)


class Scene(NamedTuple):
    size: tuple[float, float]  # the constant of that name
    widths: list[int]  # of the attributes, in floats
    topology: str
    vertices: Array
    twin_vertices: Array
    twin_indices: Array | None  # None draws a quad for each vertex

    def constants(self) -> Array:
        return np.array([*TRANSFORM.T.ravel(), *self.size, 0, 0], np.float32)


def sprites(extent: tuple[int, int], is_small: bool) -> Scene:
    count = 500 if is_small else 1_000_000
    low, high = (-1, -1, 0, 0, 0, 0, 1), (1, 1, 1, 1, 1, 1, 1)
    points = np.random.default_rng(1).uniform(low, high, (count, 7)).astype(np.float32)
    return Scene((5 / extent[0], 5 / extent[1]), [3, 4], "point-list", points, points, None)


def grid(squares: int) -> tuple[Array, Array]:
    """The points, and the four corners of each square."""
    steps = np.linspace(0, 1, squares + 1, dtype=np.float32)
    numbers = np.arange((squares + 1) ** 2, dtype=np.uint32).reshape(squares + 1, -1)
    corners = numbers[:-1, :-1].reshape(-1, 1) + np.array([0, 1, squares + 1, squares + 2], "u4")
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2), corners


def terrain(extent: tuple[int, int], is_small: bool) -> Scene:
    patches, factor = (2, 32) if is_small else (16, 64)
    coarse, corners = grid(patches)
    fine, squares = grid(patches * factor)
    triangles = squares[:, [0, 1, 2, 2, 1, 3]].ravel()
    return Scene((factor, 0), [2], "patch-list-4", coarse[corners.ravel()], fine, triangles)


SCENES = {"sprites": sprites, "terrain": terrain}


class Bench:
    def __init__(self, device: Any, extent: tuple[int, int]) -> None:
        self.device, self.extent = device, extent
        usage = "RENDER_ATTACHMENT|COPY_SRC"
        self.color = device.create_texture(size=extent, format="rgba8unorm", usage=usage)
        self.depth = device.create_texture(size=extent, format="depth32float", usage=usage)

    def upload(self, array: Array, usage: str) -> Any:
        return self.device.create_buffer_with_data(data=array.tobytes(), usage=usage)

    def bound(self, scene: Scene) -> list[Any]:
        """The constants, the ground and its sampler."""
        usage = "TEXTURE_BINDING|COPY_DST"
        ground = self.device.create_texture(size=(256, 256), format="rgba8unorm", usage=usage)
        rows = {"bytes_per_row": 1024}
        self.device.queue.write_texture({"texture": ground}, GROUND, rows, ground.size)
        sampler = self.device.create_sampler(**SAMPLER)
        return [self.upload(scene.constants(), "UNIFORM"), ground.create_view(), sampler]

    def translated(self, name: str, scene: Scene) -> tuple[list[Command], int]:
        """Also gives the bytes of the plan's buffers."""
        blobs: dict[str, Any] = {
            path.stem.rpartition("_")[2]: path.read_bytes()
            for path in FOLDER.glob(f"{name}_*.dxbc")
        }
        columns = np.split(scene.vertices, np.cumsum(scene.widths)[:-1], axis=1)
        shape, host = self.extent[::-1], Recorder()
        host.draw(
            **blobs,
            resources={"b0": scene.constants(), "t0": GROUND, "s0": SAMPLER},
            vertices=dict(zip(("POSITION", "COLOR"), columns, strict=False)),
            count=len(scene.vertices),
            topology=scene.topology,
            targets={"o0": np.zeros((*shape, 4), np.uint8), "depth": np.ones((*shape, 1), "f4")},
            options=dxbc2wgsl.Options(depth_compare="less"),
        )
        run = wgpu_executor.Run(host.work)
        commands = [
            Command(each.pipeline.get("label", "draw"), *run.bound(each), partial(run.issue, each))
            for each in host.work.passes
            if "label" in each.pipeline or each.indirect_buffer is not None
        ]
        return commands, sum(each.size for each in host.work.buffers)

    def twin(self, name: str, scene: Scene) -> list[Command]:
        module = self.device.create_shader_module(code=(FOLDER / f"{name}.wgsl").read_text("utf-8"))
        indices = scene.twin_indices
        attributes = [
            {"format": f"float32x{n}", "offset": 4 * sum(scene.widths[:at]), "shader_location": at}
            for at, n in enumerate(scene.widths)
        ]
        layout = {"array_stride": 4 * sum(scene.widths), "attributes": attributes}
        layout["step_mode"] = "instance" if indices is None else "vertex"
        pipeline = self.device.create_render_pipeline(
            layout="auto",
            vertex={"module": module, "entry_point": "vertex", "buffers": [layout]},
            fragment={"module": module, "entry_point": "fragment", "targets": STATE["targets"]},
            depth_stencil=STATE["depth_stencil"],
            primitive={"topology": "triangle-strip" if indices is None else "triangle-list"},
        )
        bound = self.bound(scene)[: 1 if indices is None else 3]
        entries = [{"binding": at, "resource": each} for at, each in enumerate(bound)]
        group = self.device.create_bind_group(
            layout=pipeline.get_bind_group_layout(0), entries=entries
        )
        vertices = self.upload(scene.twin_vertices, "VERTEX")
        index_buffer = None if indices is None else self.upload(indices, "INDEX")

        def run(on: Any) -> None:
            on.set_vertex_buffer(0, vertices)
            if indices is None:
                on.draw(4, len(scene.twin_vertices))
            else:
                on.set_index_buffer(index_buffer, "uint32")
                on.draw_indexed(len(indices))

        return [Command("draw", pipeline, [group], run)]

    def time(self, commands: list[Command], is_split: bool = False) -> Counter[str]:
        """Milliseconds in all, under "total", and if it is split also for each kind of pass."""
        kinds = itertools.groupby(commands, lambda c: c.name if is_split else c.name == "draw")
        passes = [list(group) for _, group in kinds]
        queries = self.device.create_query_set(type="timestamp", count=2 * len(passes))
        encoder, load = self.device.create_command_encoder(), "clear"
        for at, group in enumerate(passes):
            stamps = {"query_set": queries, "beginning_of_pass_write_index": 2 * at}
            stamps["end_of_pass_write_index"] = 2 * at + 1
            if group[0].name == "draw":
                on, load = self._render_pass(encoder, load, stamps), "load"
            else:
                on = encoder.begin_compute_pass(timestamp_writes=stamps)
            for command in group:
                on.set_pipeline(command.pipeline)
                for index, bind_group in enumerate(command.groups):
                    on.set_bind_group(index, bind_group)
                command.run(on)
            on.end()
        stamped = self.device.create_buffer(size=16 * len(passes), usage="QUERY_RESOLVE|COPY_SRC")
        encoder.resolve_query_set(queries, 0, 2 * len(passes), stamped, 0)
        self.device.queue.submit([encoder.finish()])
        ticks = np.frombuffer(self.device.queue.read_buffer(stamped), np.int64).reshape(-1, 2)
        times: Any = Counter(total=(ticks[-1, 1] - ticks[0, 0]) / 1e6)
        for group, (start, end) in zip(passes, ticks, strict=True):
            times[group[0].name] += (end - start) / 1e6
        return Counter(times)

    def _render_pass(self, encoder: Any, load: str, stamps: dict[str, Any]) -> Any:
        color = {"view": self.color.create_view(), "load_op": load, "store_op": "store"}
        depth = {"view": self.depth.create_view(), "depth_clear_value": 1.0}
        return encoder.begin_render_pass(
            color_attachments=[color],
            depth_stencil_attachment=depth | {"depth_load_op": load, "depth_store_op": "store"},
            timestamp_writes=stamps,
        )

    def picture(self, commands: list[Command]) -> Array:
        self.time(commands)
        rows = {"bytes_per_row": 4 * self.extent[0]}
        data = self.device.queue.read_texture({"texture": self.color}, rows, self.color.size)
        return np.frombuffer(data, np.uint8).reshape(-1, 4).astype(int)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=" or ".join(SCENES))
    parser.add_argument("--small", action="store_true", help="only to see that it works")
    parser.add_argument("--passes", action="store_true", help="also time each kind of pass")
    arguments = parser.parse_args()
    if unknown := set(arguments.scenes) - set(SCENES):
        parser.error(f"there is no scene {min(unknown)}")
    extent, rounds = ((128, 64), 1) if arguments.small else ((1920, 1080), 25)
    bench = Bench(wgpu_executor.device(), extent)
    print(bench.device.adapter.info["device"])
    for name in arguments.scenes or SCENES:
        scene = SCENES[name](extent, arguments.small)
        (ours, memory), twin = bench.translated(name, scene), bench.twin(name, scene)
        drawn, wanted = bench.picture(ours), bench.picture(twin)
        covered, wrong = wanted.any(axis=1).sum(), (abs(drawn - wanted) > 4).any(axis=1).sum()
        if covered < len(wanted) // 10 or wrong > covered // 100:
            print(f"{name}: {wrong} of {covered} covered pixels differ", file=sys.stderr)
            return 1
        times = [[bench.time(each)["total"] for each in (ours, twin)] for _ in range(rounds)]
        mine, theirs = map(statistics.median, zip(*times, strict=True))
        batches = sum(each.name == "draw" for each in ours)
        print(
            f"{name} {mine:.2f} ms, by hand {theirs:.2f} ms: {mine / theirs:.2f}x. Batches: "
            f"{batches}, in {memory / 2**20:.0f} MiB. {wrong} of {covered} covered pixels differ"
        )
        if arguments.passes:
            split = [bench.time(ours, is_split=True) for _ in range(rounds)]
            for kind in split[0]:
                print(f"  {kind} {statistics.median(each[kind] for each in split):.3f} ms")
    return 0


if __name__ == "__main__":
    sys.exit(main())
