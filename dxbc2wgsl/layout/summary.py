"""What is kept of a translation, to build its reflection from when that is asked for."""

from dxbc2wgsl.layout.interface import Interface
from dxbc2wgsl.layout.slots import Layout
from dxbc2wgsl.webgpu.pipelines import Stage


class Summary:
    """Holds nothing that grows with the number of instructions."""

    def __init__(self, layout: Layout, interface: Interface, limits: dict[str, int]) -> None:
        function = layout.function
        self.stage: Stage = function.stage
        self.entry_point = layout.entry_point
        self.major = function.program.major
        self.minor = function.program.minor
        self.slots = layout.slots
        self.interface = interface
        self.host_values = function.host_values
        self.workgroup_size = function.workgroup_size
        self.features = function.features
        self.host_notes = function.diagnostics.host_notes
        self.limits = limits
