"""What a geometry, hull or domain shader declares of the primitives that it takes and gives."""

from typing import Final

MOST_SEGMENTS: Final = 64


class Phase:
    """One phase of a hull shader: its control point phase, a fork phase or a join phase."""

    def __init__(self, offset: int, instances: int) -> None:
        self.offset = offset
        self.instances = instances
        self.outputs: set[int] = set()  # registers


class Primitives:
    """A stage's primitives. A vertex shader declares none, and keeps the defaults."""

    def __init__(self) -> None:
        self.inputs = 0  # vertices or control points
        self.takes_patches = False
        self.corners = 0  # the vertices in each primitive that it outputs
        # These are for a geometry shader.
        self.most_vertices = 0
        self.instances = 1
        self.streams = [0]
        # These are for a hull shader. A domain shader has `domain` too.
        self.domain = ""
        self.output_points = 0
        self.partitioning = 0  # D3D_TESSELLATOR_PARTITIONING
        self.is_counterclockwise = False
        self.largest_factor = MOST_SEGMENTS  # the declared one, rounded up
        self.most_segments = MOST_SEGMENTS  # along an edge, once the tessellator has rounded it
        self.factors: list[int] = []  # each is 4 * register + component
        self.phases = [Phase(0, 0)]  # the control point phase is first, even if there is none
