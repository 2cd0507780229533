"""The lanes that a pass has put in the place of values, and the operands that follow them."""

from typing import Final

from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Lane, Value

_NOTHING: Final[list[list[Lane] | None]] = [None]


class Replacements:
    def __init__(self) -> None:
        self._lanes: list[list[Lane] | None] = []  # by value number, as far as is needed

    def is_empty(self) -> bool:
        return not self._lanes

    def add(self, value: Value, lanes: list[Lane]) -> None:
        if value.number >= len(self._lanes):
            self._lanes += _NOTHING * (2 * value.number + 1 - len(self._lanes))
        self._lanes[value.number] = lanes

    def _of(self, value: Value) -> list[Lane] | None:
        return self._lanes[value.number] if value.number < len(self._lanes) else None

    def current(self, lane: Lane) -> Lane:
        lanes = self._of(lane.value)
        return lane if lanes is None else lanes[lane.component]

    def apply_to(self, user: Value) -> None:
        if self.is_empty():
            return
        for lanes in user.sources:
            previous: Value | None = None
            replacement: list[Lane] | None = None
            for at, lane in enumerate(lanes):
                if lane.value is not previous:
                    previous = lane.value
                    replacement = self._of(previous)
                if replacement is not None:
                    lanes[at] = replacement[lane.component]

    def apply_to_phis(self, entry: EntryPoint) -> None:
        """Last of all, since a loop's phi uses values from further down."""
        for block in entry.blocks:
            for phi in block.phis:
                self.apply_to(phi)
