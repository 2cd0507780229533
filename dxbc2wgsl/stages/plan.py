"""Writes the plan of a pipeline. docs/stages.md says how a host reads one.

Nothing is read back, so every buffer is sized for the most that the declarations allow. A draw is
cut into batches of input primitives that fit. One patch can give a geometry shader more than fits,
so what the tessellator gives is cut again, into slices.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Final, NamedTuple

from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.interface import record_size
from dxbc2wgsl.ir.primitives import Primitives
from dxbc2wgsl.options import Options
from dxbc2wgsl.reflection.shader import Shader
from dxbc2wgsl.stages import topologies
from dxbc2wgsl.stages.capture import Capture
from dxbc2wgsl.stages.drawing import Drawing
from dxbc2wgsl.stages.formulas import Formula, Number, data_of, divide_up, least, most
from dxbc2wgsl.stages.modules import Stage, generate
from dxbc2wgsl.wgsl.wrappers import WRAPPERS, Wrapper

VERSION: Final = 1
_GROUP: Final = 256  # threads
_MOST_GROUPS: Final = 65535
_MOST_THREADS: Final = 1 << 23  # well within the groups of one dimension
_CAPTURE_GROUPS: Final = 1024  # each of their threads copies as many vertices as it must
_SLACK: Final = 1 << 16  # bytes, for vertices shared with the next batch and for partial groups
# What the host says of a draw, and the topology's row.
_COUNT, _INSTANCES, _INDEX_BYTES, _MEMORY, _SIZE, _STEP, _CORNERS = map(
    Formula, "count instances index_bytes memory size step input_corners".split()
)
_DEFAULTS: Final = {
    "instances": 1,
    "index_bytes": 0,
    "index_count": 0,
    "first_index": 0,
    "base_vertex": 0,
    "base_instance": 0,
    "layers": 1,
    "viewports": 1,
    "memory": 1 << 27,
}


class Draft:
    """A plan while it is being written: its named values, its buffers' space, and its steps."""

    def __init__(self, modules: dict[str, Shader], options: Options) -> None:
        self.modules = modules
        self.values: dict[str, Any] = {}
        self.steps: list[dict[str, Any]] = []
        self.ends: dict[str, Formula] = {}  # of what has been placed in each buffer
        self._options = options

    def name(self, name: str, value: Number) -> Formula:
        assert name not in self.values
        self.values[name] = data_of(value)
        return Formula(name)

    def place(self, buffer: str, name: str, length: Number) -> Formula:
        """Sets aside elements of a buffer, and gives the address of the first."""
        start = self.name(name, self.ends.get(buffer, 0))
        self.ends[buffer] = start + length
        return start

    @contextmanager
    def repeat(self, name: str, times: Number) -> Iterator[Formula]:
        outer, self.steps = self.steps, []
        yield Formula(name)
        inner, self.steps = self.steps, outer
        if data_of(times) == 1:
            self.name(name, 0)
            outer += inner
        else:
            outer.append({"repeat": name, "times": data_of(times), "steps": inner})

    def dispatch(
        self,
        module: str,
        workgroups: Number,
        values: Mapping[str, Number],
        buffers: Mapping[str, str] | None = None,
    ) -> None:
        if module not in self.modules:
            self.modules[module] = generate(module, self._options)
        step = {"dispatch": module, "workgroups": data_of(workgroups)}
        wrapper = WRAPPERS[module.rstrip("0123")]  # "capture2" is the one for the third buffer
        self.steps.append(step | _bound(wrapper, values, buffers or {}))


def _bound(
    wrapper: Wrapper, values: Mapping[str, Number], buffers: Mapping[str, str]
) -> dict[str, Any]:
    """Each variable gets the buffer of its own name, unless `buffers` gives it another."""
    return {
        "buffers": {f"d3d_{name}": buffers.get(name, name) for name in wrapper.buffers.split()},
        "values": [data_of(values[name]) for name in wrapper.values.split()],
    }


class _List(NamedTuple):
    """Primitives, as the addresses of their records. Each field but the last two is an address."""

    list: Formula
    ids: Number
    total: Formula
    corners: Number
    most: Formula  # primitives

    def values(self) -> dict[str, Number]:
        return self._asdict()


class _Cost(NamedTuple):
    """The memory and the threads that one primitive needs."""

    rows: Formula  # of records
    words: Formula  # of lists
    threads: Formula

    def plus(self, other: "_Cost") -> "_Cost":
        rows, words = self.rows + other.rows, self.words + other.words
        return _Cost(rows, words, most(self.threads, other.threads))

    def fitting(self, wanted: Formula, memory: Formula) -> Formula:
        room = most(memory, _SLACK) - _SLACK
        limit = room // most(self.rows * 16, self.words * 4)
        return most(least(wanted, limit, Formula(_MOST_THREADS) // self.threads), 1)


def write_plan(
    draft: Draft, stages: dict[str, Stage], captures: list[Capture], drawing: Drawing, stream: int
) -> dict[str, Any]:
    planner = _Planner(draft, stages)
    runs = planner.find_runs()
    with draft.repeat("batch", planner.batches):
        primitives = planner.assemble(runs)
        if "hull" in stages:
            primitives = planner.tessellate(primitives)
        share = planner.slice_of(primitives)
        with draft.repeat("slice", planner.slices(primitives, share)) as number:
            has_geometry = "geometry" in stages
            streams = planner.expand(primitives, share, number) if has_geometry else [primitives]
            for index, each in enumerate(streams):
                _capture(draft, each, [capture for capture in captures if capture.stream == index])
            if system_values.POSITION in drawing.written:
                _draw(draft, streams[stream], drawing)
    buffers = {
        "records": {"size": data_of(draft.ends["records"] * 16), "usage": ["STORAGE"]},
        "lists": {"size": data_of(draft.ends["lists"] * 4), "usage": ["STORAGE", "INDEX"]},
        "runs": {"size": data_of(draft.ends["runs"] * 4), "usage": ["STORAGE"]},
        "arguments": {"size": 20, "usage": ["STORAGE", "INDIRECT"]},
    }
    return {
        "version": VERSION,
        "topologies": _topologies(stages, bool(captures)),
        "captures": {
            f"so{e.buffer}": {"stream": e.stream, "words": len(e.words)} for e in captures
        },
        "values": _DEFAULTS | draft.values,
        "buffers": buffers,
        "steps": draft.steps,
    }


def _topologies(stages: dict[str, Stage], is_captured: bool) -> dict[str, dict[str, int]]:
    """The topologies that the pipeline takes, each with its values for the plan."""
    first = stages.get("hull") or stages.get("geometry")
    if first is None:
        rows = topologies.PRIMITIVES | (topologies.PATCHES if is_captured else {})
    else:
        rows = topologies.PATCHES if first.primitives.takes_patches else topologies.PRIMITIVES
        if rows is topologies.PRIMITIVES and first.primitives.inputs == 1:
            # Direct3D leaves this undefined, but games rely on getting each one's first vertex.
            return {name: row.values(True) | {"input_corners": 1} for name, row in rows.items()}
        rows = {name: row for name, row in rows.items() if row.size == first.primitives.inputs}
    return {name: row.values(keeps_adjacent=first is not None) for name, row in rows.items()}


def _most_tessellated(hull: Primitives) -> tuple[int, int]:
    """The most points, and the most primitives, that the tessellator makes of one patch."""
    segments = hull.most_segments
    if hull.domain == "isoline":
        points, primitives = segments * (segments + 1), segments * segments
    elif hull.domain == "quad":
        points, primitives = (segments + 1) ** 2, 2 * segments * segments
    else:
        rings = (segments + 1) // 2
        points, primitives = 3 * rings * (rings + 1) + 1, 6 * rings * rings
    return points, points if hull.corners == 1 else primitives


def _most_emitted(geometry: Primitives) -> int:
    """The most primitives that one invocation of a geometry shader can emit."""
    return max(geometry.most_vertices - geometry.corners + 1, 0)


class _Planner:
    def __init__(self, draft: Draft, stages: dict[str, Stage]) -> None:
        self._draft = draft
        self._stages = stages
        self._is_sliced = "hull" in stages and "geometry" in stages
        self._memory = _MEMORY // 2 if self._is_sliced else _MEMORY
        cost = _Cost(_STEP * stages["vertex"].size, _CORNERS + 1, _STEP)
        if "hull" in stages:
            cost = cost.plus(self._patch_cost())
        elif "geometry" in stages:
            cost = cost.plus(self._geometry_cost())
        self._total = draft.name("positions", _COUNT * _INSTANCES)
        wanted = divide_up(self._total, _STEP)
        wanted = least(wanted, _MOST_GROUPS) if "hull" in stages else wanted
        self._primitives = draft.name("batch_primitives", cost.fitting(wanted, self._memory))
        self._positions = draft.name("batch_positions", self._primitives * _STEP)
        self.batches = divide_up(self._total, self._positions)
        names = "count index_bytes index_count first_index base_vertex base_instance size step"
        self._draw: dict[str, Number] = {name: Formula(name) for name in names.split()}

    def _patch_layout(self) -> dict[str, int]:
        hull = self._stages["hull"]
        return {
            "constants": record_size(hull.shader.patch_constants()),
            "points": hull.primitives.output_points,
            "point_size": hull.size,
        }

    def _patch_rows(self) -> int:
        layout = self._patch_layout()
        return 2 + layout["constants"] + layout["points"] * layout["point_size"]

    def _patch_cost(self) -> _Cost:
        hull = self._stages["hull"].primitives
        points, primitives = _most_tessellated(hull)
        rows = self._patch_rows() + points * self._stages["domain"].size
        return _Cost(Formula(rows), Formula(2 + primitives * (hull.corners + 1)), Formula(1))

    def _geometry_cost(self) -> _Cost:
        stage = self._stages["geometry"]
        declared = stage.primitives
        emitted, streams = _most_emitted(declared), max(declared.streams) + 1
        words = 1 + emitted + streams * (2 + emitted * declared.corners)
        threads = Formula(declared.instances)
        return _Cost(threads * (declared.most_vertices * stage.size), threads * words, threads)

    def _scan(
        self, buffer: str, name: str, groups: Formula, rows: int = 1
    ) -> tuple[Formula, Formula, Formula]:
        """Room for a number from each thread, for the sum of each group, and for the total."""
        place = self._draft.place
        return (
            place(buffer, f"{name}_scan", groups * (_GROUP * rows)),
            place(buffer, f"{name}_sums", groups * rows),
            place(buffer, f"{name}_total", rows),
        )

    def _add_up(
        self,
        buffer: str,
        sums: Formula,
        total: Formula,
        groups: Formula,
        rows: int = 1,
        op: int = 0,
    ) -> None:
        values: dict[str, Number] = {"sums": sums, "groups": groups, "total": total}
        self._draft.dispatch("totals", rows, values | {"is_maximum": op}, {"lists": buffer})

    def find_runs(self) -> dict[str, Number]:
        """With indices, where the cuts are is only known on the GPU."""
        draft = self._draft
        is_indexed = draft.name("is_indexed", least(_INDEX_BYTES, 1))
        groups = draft.name("index_groups", (_COUNT // _GROUP + 1) * is_indexed)
        starts, start_sums, last_start = self._scan("runs", "start", groups)
        numbers, number_sums, total = self._scan("runs", "number", groups)
        values = self._draw | {"starts": starts, "start_sums": start_sums}
        values |= {"numbers": numbers, "number_sums": number_sums}
        with draft.repeat("indexing", is_indexed):
            draft.dispatch("cuts", groups, values)
            self._add_up("runs", start_sums, last_start, groups, op=1)
            draft.dispatch("ends", groups, values)
            self._add_up("runs", number_sums, total, groups)
        return values

    def assemble(self, runs: dict[str, Number]) -> _List:
        draft, size = self._draft, self._stages["vertex"].size
        start = draft.name("start", Formula("batch") * self._positions)
        first = draft.name("first", start % _COUNT)
        reach = most(Formula("reach_back"), Formula("is_indexed") * _SIZE, first % _SIZE)
        behind = draft.name("behind", least(first, reach))
        ahead = self._positions + Formula("reach_ahead")
        shaded = draft.name("shaded", behind + least(ahead, self._total - start))
        draft.place("records", "vertex_records", (ahead + _SIZE + 1) * size)
        values = {"first": first - behind, "positions": shaded, "instance": start // _COUNT}
        draft.dispatch("vertex", divide_up(shaded, _GROUP), self._draw | values)

        result = _List(
            draft.place("lists", "input_list", self._primitives * _CORNERS),
            draft.place("lists", "input_ids", self._primitives),
            draft.place("lists", "input_total", 1),
            _CORNERS,
            self._primitives,
        )
        positions = least(self._positions, self._total - start)
        more: dict[str, Number] = {"first": first, "positions": positions, "behind": behind}
        more |= {"alternates": Formula("alternates"), "vertex_size": size}
        draft.dispatch("assemble", divide_up(positions, _GROUP), runs | result.values() | more)
        return result

    def tessellate(self, patches: _List) -> _List:
        draft, hull = self._draft, self._stages["hull"].primitives
        most_points, most_primitives = _most_tessellated(hull)
        groups = draft.name("patch_groups", divide_up(patches.most, _GROUP))
        scan, sums, total = self._scan("lists", "patch", groups)
        values = patches.values() | self._patch_layout() | {"scan": scan, "sums": sums}
        values["input_size"] = self._stages["vertex"].size
        values["patches"] = draft.place("records", "patches", patches.most * self._patch_rows())
        draft.dispatch("hull", groups, values)
        self._add_up("lists", sums, total, groups)

        primitives = draft.name("tessellated", patches.most * most_primitives)
        result = _List(
            draft.place("lists", "tessellated_list", primitives * hull.corners),
            draft.place("lists", "tessellated_ids", primitives),
            total,
            hull.corners,
            primitives,
        )
        rows = patches.most * (most_points * self._stages["domain"].size)
        values["records"] = draft.place("records", "domain_records", rows)
        values |= {"new_list": result.list, "new_ids": result.ids, "corners": hull.corners}
        values |= {"most_points": most_points, "is_reversed": int(hull.is_counterclockwise)}
        draft.dispatch("domain", patches.most, values)
        return result

    def slice_of(self, primitives: _List) -> Formula:
        if not self._is_sliced:
            return primitives.most
        fitting = self._geometry_cost().fitting(primitives.most, self._memory)
        return self._draft.name("slice_primitives", fitting)

    def slices(self, primitives: _List, share: Formula) -> Number:
        return divide_up(primitives.most, share) if self._is_sliced else 1

    def expand(self, inputs: _List, share: Formula, number: Formula) -> list[_List]:
        """Runs the geometry shader on one slice, and gives a list for each stream."""
        draft, stage = self._draft, self._stages["geometry"]
        declared = stage.primitives
        emitted, streams = _most_emitted(declared), max(declared.streams) + 1
        threads = draft.name("geometry_threads", share * declared.instances)
        groups = draft.name("geometry_groups", divide_up(threads, _GROUP))
        scan, sums, total = self._scan("lists", "geometry", groups, streams)
        rows = threads * (declared.most_vertices * stage.size)
        values = inputs.values() | {"scan": scan, "sums": sums, "groups": groups}
        values |= {"skipped": number * share, "primitives": share}
        values["input_size"] = self._stages.get("domain", self._stages["vertex"]).size
        values["marks"] = draft.place("lists", "marks", groups * (_GROUP * (1 + emitted)))
        values["records"] = draft.place("records", "geometry_records", rows)
        draft.dispatch("geometry", groups, values)
        self._add_up("lists", sums, total, groups, streams)

        size = draft.name("stream_size", threads * (emitted * declared.corners))
        first = draft.place("lists", "stream_lists", size * streams)
        values |= {"list": first, "list_size": size, "corners": declared.corners}
        values |= {"vertex_size": stage.size, "most_vertices": declared.most_vertices}
        draft.dispatch("compact", groups, values)
        return [
            _List(first + size * stream, 0, total + stream, declared.corners, threads * emitted)
            for stream in range(streams)
        ]


def _capture(draft: Draft, primitives: _List, captures: list[Capture]) -> None:
    """Adds the steps that write one stream to its stream-output buffers."""
    values = primitives.values() | {f"room{buffer}": 0 for buffer in range(4)}
    values |= {f"room{each.buffer}": Formula(f"so{each.buffer}_rows") for each in captures}
    values["buffers"] = sum(1 << each.buffer for each in captures)
    groups = least(divide_up(primitives.most * primitives.corners, _GROUP), _CAPTURE_GROUPS)
    for each in captures:
        name = f"so{each.buffer}"
        stride = draft.name(f"{name}_stride", len(each.words))
        own = {"groups": groups, "stride": stride}
        draft.dispatch(f"capture{each.buffer}", groups, values | own, {"capture": name})
    if captures:
        draft.dispatch("advance", 1, values)


def _draw(draft: Draft, primitives: _List, drawing: Drawing) -> None:
    first = primitives.list if drawing.is_indexed else 0
    draft.dispatch("arguments", 1, primitives.values() | {"first": first})
    layers = Formula("layers") if system_values.TARGET_INDEX in drawing.written else 1
    viewports = Formula("viewports") if system_values.VIEWPORT_INDEX in drawing.written else 1
    with draft.repeat("layer", layers) as layer, draft.repeat("viewport", viewports) as viewport:
        values = primitives.values() | {"layer": layer, "layers": layers, "viewport": viewport}
        step = {"draw": "indexed" if drawing.is_indexed else "plain"}
        step["corners"] = data_of(primitives.corners)
        draft.steps.append(step | _bound(drawing.wrapper, values, {}))
