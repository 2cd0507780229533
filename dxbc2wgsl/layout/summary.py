"""What is kept of a translation, to build its reflection from when that is asked for."""

from dxbc2wgsl.layout.interface import Signature
from dxbc2wgsl.layout.variables import Layout
from dxbc2wgsl.webgpu.pipelines import Stage


class Summary:
    """Of one entry point. It holds nothing that grows with the number of instructions."""

    def __init__(
        self, layout: Layout, signature: Signature, limits: dict[str, int], shader_model: str
    ) -> None:
        self.stage: Stage = layout.stage
        self.signature = signature
        self.shader_model = shader_model
        self.bindings = layout.bindings
        self.host_values = layout.module.host_values
        self.features = layout.module.features
        self.host_notes = layout.diagnostics.host_notes
        self.limits = limits
