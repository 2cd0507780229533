"""How the input assembler cuts a run of vertices into primitives."""

from typing import Final, NamedTuple


class Topology(NamedTuple):
    size: int  # vertices in a primitive, the adjacent ones too
    step: int  # from one primitive to the next
    corners: int  # vertices that are left once the adjacent ones are dropped

    def values(self, keeps_adjacent: bool) -> dict[str, int]:
        is_strip = self.step < self.size
        return {
            "size": self.size,
            "step": self.step,
            "input_corners": self.size if keeps_adjacent else self.corners,
            "alternates": int(is_strip and self.corners == 3),
            # How far a primitive may reach from the vertex that finishes it, if it is in a strip.
            "reach_back": self.size + 1 if is_strip else 0,
            "reach_ahead": int(is_strip and self.size == 6),
        }


PRIMITIVES: Final = {
    "point-list": Topology(1, 1, 1),
    "line-list": Topology(2, 2, 2),
    "line-strip": Topology(2, 1, 2),
    "triangle-list": Topology(3, 3, 3),
    "triangle-strip": Topology(3, 1, 3),
    "line-list-adjacency": Topology(4, 4, 2),
    "line-strip-adjacency": Topology(4, 1, 2),
    "triangle-list-adjacency": Topology(6, 6, 3),
    "triangle-strip-adjacency": Topology(6, 2, 3),
}
PATCHES: Final = {f"patch-list-{n}": Topology(n, n, n) for n in range(1, 33)}
