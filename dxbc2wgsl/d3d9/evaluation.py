"""Runs a preshader here, for the state that an effect works out from its parameters."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Final

from dxbc2wgsl.d3d9.constant_table import words_of
from dxbc2wgsl.d3d9.preshaders import FLOAT, INPUT, LITERAL, Place, Preshader


def _products(*numbers: float) -> float:
    half = len(numbers) // 2
    return sum(a * b for a, b in zip(numbers[:half], numbers[half:], strict=True))


def _quotient(a: float, b: float) -> float:
    """Python raises an error where Direct3D, which follows IEEE 754, gives an infinity."""
    return a / b if b else a * math.copysign(math.inf, b)


# What each operation does to one lane.
_FUNCTIONS: Final[dict[str, Callable[..., float]]] = {
    "mov": lambda a: a,
    "neg": lambda a: -a,
    "rcp": lambda a: _quotient(1, a),
    "frc": lambda a: a % 1,
    "exp": lambda a: math.inf if a >= 1024 else 2.0**a,
    "log": lambda a: math.log2(abs(a) or 1),
    "rsq": lambda a: _quotient(1, abs(a) ** 0.5),
    "sin": math.sin,
    "cos": math.cos,
    "asin": math.asin,
    "acos": math.acos,
    "atan": math.atan,
    "min": min,
    "max": max,
    "lt": lambda a, b: a < b,
    "ge": lambda a, b: a >= b,
    "add": lambda a, b: a + b,
    "mul": lambda a, b: a * b,
    "atan2": math.atan2,
    "div": _quotient,
    "cmp": lambda a, b, c: b if a >= 0 else c,
    "movc": lambda a, b, c: b if a else c,
    "dot": _products,
    "dotswiz": _products,
}


def evaluate(preshader: Preshader, parameters: Mapping[str, Sequence[float]]) -> list[float]:
    """Runs a preshader and returns the floats that it writes. Parameters are in HLSL's order."""
    held: defaultdict[tuple[int, int], float] = defaultdict(float)
    held.update(((LITERAL, at), each) for at, each in enumerate(preshader.literals))
    for each in preshader.inputs:
        places = zip(words_of(each.type, each.rows), parameters.get(each.name, ()), strict=False)
        held.update(((INPUT, 4 * each.register + at), n) for at, n in places if at < 4 * each.rows)

    def read(place: Place, lane: int) -> float:
        rows = round(read(place.by, 0)) if place.by else 0
        return held[place.table, place.start + 4 * rows + lane % place.width]

    for step in preshader.steps:
        name, result, sources = step.name, step.result, step.sources
        for lane in range(result.width):
            lanes = range(sources[1].width) if name == "dot" else [lane]
            try:
                number = _FUNCTIONS[name](*(read(each, at) for each in sources for at in lanes))
            except (ArithmeticError, ValueError):
                number = math.nan
            held[result.table, result.start + lane] = float(number)
    count = max((at + 1 for table, at in held if table == FLOAT), default=1)
    return [held[FLOAT, at] for at in range(count)]
