"""The lanes that a pass has put in the place of values, and the operands that follow them."""

from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Lane, Value


class Replacements:
    def __init__(self) -> None:
        self._lanes: list[list[Lane] | None] = []  # by value number, up to the last replaced

    def is_empty(self) -> bool:
        return not self._lanes

    def add(self, value: Value, lanes: list[Lane]) -> None:
        while len(self._lanes) <= value.number:
            self._lanes.append(None)
        self._lanes[value.number] = lanes

    def current(self, lane: Lane) -> Lane:
        number = lane.value.number
        lanes = self._lanes[number] if number < len(self._lanes) else None
        return lane if lanes is None else lanes[lane.component]

    def apply_to(self, user: Value) -> None:
        if self.is_empty():
            return
        for lanes in user.sources:
            for at, lane in enumerate(lanes):
                replacement = self.current(lane)
                if replacement is not lane:
                    lanes[at] = replacement

    def apply_to_phis(self, entry: EntryPoint) -> None:
        """Last of all, since a loop's phi uses values from further down."""
        for block in entry.blocks:
            for phi in block.phis:
                self.apply_to(phi)
