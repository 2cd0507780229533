"""Records the lanes that replace values in a pass, and updates the operands that read them."""

from librt.vecs import vec
from mypy_extensions import mypyc_attr

from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    NO_SOURCES,
    Lane,
    Lanes,
    component_of,
    width_of,
)
from dxbc2wgsl.ir.nodes import Arena, Block, Value


@mypyc_attr(acyclic=True)
class Replacements:
    def __init__(self, ir: Arena) -> None:
        self._ir = ir
        self._lanes = NO_SOURCES  # by value number; it grows on demand

    def is_empty(self) -> bool:
        return len(self._lanes) == 0

    def add(self, value: Value, lanes: Lanes) -> None:
        self._ir.note_folded(value, lanes)
        known = self._lanes
        if value.number >= len(known):
            count = len(self._ir.values)
            grown = self._lanes = vec[Lanes]([NO_LANES] * (count + len(known)))
            for at in range(len(known)):
                grown[at] = known[at]
        self._lanes[value.number] = lanes

    def add_part(self, first: Lane, lanes: Lanes) -> None:
        """Replaces some components of a value: one for each lane, starting at `first`."""
        ir, value = self._ir, self._ir.value(first)
        if width_of(lanes) < value.width:
            old, start = self.current(value.lanes), component_of(first)
            after = ir.part(old, start + width_of(lanes), value.width)
            lanes = ir.join(ir.join(ir.part(old, 0, start), lanes), after)
        self.add(value, lanes)

    def current(self, lanes: Lanes) -> Lanes:
        return self._ir.substitute(lanes, self._lanes)

    def apply_to(self, user: Value) -> None:
        if len(self._lanes):
            self._ir.substitute_all(user.sources, self._lanes)

    def apply_to_phis(self, blocks: list[Block]) -> None:
        """Updates the phis. Call it last, since a loop's phi uses values from later blocks."""
        if self.is_empty():
            return
        for block in blocks:
            for phi in block.phis:
                self.apply_to(phi)
                if phi.initial:
                    phi.initial = self.current(phi.initial)

    def apply_in(self, block: Block) -> None:
        """Updates a block's values, but not its phis."""
        if len(self._lanes):
            for value in block.values:
                self._ir.substitute_all(value.sources, self._lanes)

    def apply_everywhere(self, blocks: list[Block]) -> None:
        if not self.is_empty():
            for block in blocks:
                self.apply_in(block)
            self.apply_to_phis(blocks)
