"""The arithmetic of a plan. It is on whole numbers, and is data so that any host can do it.

A formula is a number, a name, or a list of an operator and two formulas.
"""

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, Final

_OPERATORS: Final[dict[str, Callable[[int, int], int]]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "min": min,
    "max": max,
}
_IDENTITIES: Final = {"+": 0, "-": 0, "*": 1, "/": 1}


def evaluate(formula: Any, values: Mapping[str, Any]) -> int:
    if isinstance(formula, int):
        return formula
    if isinstance(formula, str):
        return evaluate(values[formula], values)
    name, left, right = formula
    return _OPERATORS[name](evaluate(left, values), evaluate(right, values))


class Formula:
    """Builds one with Python's operators."""

    def __init__(self, data: Any) -> None:
        self.data = data

    def __add__(self, other: "Number") -> "Formula":
        return _apply("+", self, other)

    def __sub__(self, other: "Number") -> "Formula":
        return _apply("-", self, other)

    def __mul__(self, other: "Number") -> "Formula":
        return _apply("*", self, other)

    def __floordiv__(self, other: "Number") -> "Formula":
        return _apply("/", self, other)

    def __mod__(self, other: "Number") -> "Formula":
        return _apply("%", self, other)


Number = Formula | int


def data_of(number: Number) -> Any:
    return number.data if isinstance(number, Formula) else number


def _apply(name: str, first: Number, second: Number) -> Formula:
    left, right = data_of(first), data_of(second)
    if isinstance(left, int) and isinstance(right, int):
        return Formula(_OPERATORS[name](left, right))
    if right == _IDENTITIES.get(name):
        return Formula(left)
    if left == _IDENTITIES.get(name) and name in "+*":
        return Formula(right)
    return Formula([name, left, right])


def least(first: Formula, *others: Number) -> Formula:
    return reduce(lambda left, right: _apply("min", left, right), others, first)


def most(first: Formula, *others: Number) -> Formula:
    return reduce(lambda left, right: _apply("max", left, right), others, first)


def divide_up(dividend: Formula, divisor: Number) -> Formula:
    return (dividend + (divisor - 1)) // divisor
