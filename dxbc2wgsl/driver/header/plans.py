"""A plan as C data: its formulas in one list, each after its operands, and its steps in another."""

from collections.abc import Sequence
from typing import Any, Final

from dxbc2wgsl.driver.bundle.members import Json
from dxbc2wgsl.driver.header.source import Source
from dxbc2wgsl.driver.header.spelling import braces, constant

_OPERATORS: Final = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder"}
_DRAW_FIELDS: Final = """
    count instances base_vertex base_instance index_bytes index_count first_index layers viewports
    memory
""".split()
_OF_DRAW: Final = {name: f"offsetof(D2WDraw, {name})" for name in _DRAW_FIELDS} | {
    f"so{at}_{what}": f"offsetof(D2WDraw, so_{what}) + {8 * at}"
    for at in range(4)
    for what in ("rows", "stride")
}
_MADE: Final = ("records", "lists", "runs", "arguments")  # in the order of D2WPlanBuffer


def plan_pointer(source: Source, plan: Json, passes: Sequence[str]) -> str:
    """`passes` are the names of the program's pipelines after its own."""
    return _Plan(source, plan, passes).pointer()


class _Plan:
    def __init__(self, source: Source, plan: Json, passes: Sequence[str]) -> None:
        self._source, self._plan, self._passes = source, plan, passes
        self._of_topology = list(next(iter(plan["topologies"].values()), ()))
        self._loops = ["layer", "viewport"]
        self._formulas: dict[str, int] = {}
        self._named: dict[str, int] = {}
        self._steps: list[str] = []

    def pointer(self) -> str:
        source, plan = self._source, self._plan
        self._add_steps(plan["steps"])
        sizes = [self._formula(plan["buffers"][name]["size"]) for name in _MADE]
        topologies = [
            braces(
                source.text(name), source.array("uint32_t", map(row.get, self._of_topology), ", ")
            )
            for name, row in plan["topologies"].items()
        ]
        fits = f"{len(self._formulas)} <= D2W_MOST_FORMULAS && {len(self._loops)} <= D2W_MOST_LOOPS"
        source.lines.append(f'static_assert({fits}, "D2WRun has room for the plan");')
        return source.one(
            "D2WPlan",
            source.counted("D2WFormula", self._formulas),
            source.counted("D2WTopology", topologies),
            source.counted("D2WStep", self._steps),
            braces(*sizes),
            braces(*(plan["captures"].get(f"so{at}", {}).get("words", 0) for at in range(4))),
        )

    def _add(self, operator: str, left: object, right: int = 0) -> int:
        text = f"{{{constant(operator)}, {left}, {right}}}"
        return self._formulas.setdefault(text, len(self._formulas))

    def _formula(self, formula: Any) -> int:
        if isinstance(formula, int):
            return self._add("number", formula)
        if isinstance(formula, str):
            if formula not in self._named:
                self._named[formula] = self._value(formula)
            return self._named[formula]
        operator, left, right = formula
        return self._add(_OPERATORS.get(operator, operator), *map(self._formula, (left, right)))

    def _value(self, name: str) -> int:
        if name in self._loops:
            return self._add("of-loop", self._loops.index(name))
        if name in self._of_topology:
            return self._add("of-topology", self._of_topology.index(name))
        if name not in _OF_DRAW:
            return self._formula(self._plan["values"][name])
        given = self._add("of-draw", _OF_DRAW[name])
        if name.endswith("_stride"):  # a draw that leaves it 0 has its vertices packed
            return self._add("max", given, self._formula(self._plan["values"][name]))
        return given

    def _add_steps(self, steps: list[Json]) -> None:
        for step in steps:
            if "repeat" in step:
                self._add_loop(step)
                continue
            if "dispatch" in step:
                kind, count = "dispatch", step["workgroups"]
                pipeline = 1 + self._passes.index(step["dispatch"])
            else:
                kind = "draw-indexed" if step["draw"] == "indexed" else "draw"
                count, pipeline = step["corners"], 0
            source = self._source
            buffers = (braces(source.text(k), constant(v)) for k, v in step["buffers"].items())
            self._steps.append(
                braces(
                    *(constant(kind), pipeline, self._formula(count), 0, 0),
                    source.counted("D2WStepBuffer", buffers, ", "),
                    source.words(map(self._formula, step["values"])),
                )
            )

    def _add_loop(self, step: Json) -> None:
        self._loops += [step["repeat"]] * (step["repeat"] not in self._loops)
        times, loop = self._formula(step["times"]), self._loops.index(step["repeat"])

        def end(kind: str, other: int) -> str:
            return braces(constant(kind), 0, times, loop, other, "NULL, 0, NULL, 0")

        first = len(self._steps)
        self._steps.append("")
        self._add_steps(step["steps"])
        self._steps[first] = end("repeat", len(self._steps))
        self._steps.append(end("end-repeat", first))
