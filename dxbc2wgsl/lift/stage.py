"""Declares what a shader reads and returns."""

from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.stage_inputs import declare_inputs
from dxbc2wgsl.lift.targets import declare_targets
from dxbc2wgsl.lift.vertex_outputs import declare_vertex_outputs


def declare_interface(builder: Builder) -> None:
    """Fills in the function's inputs, outputs and ports."""
    function = builder.function
    outputs = function.output_declarations
    declare_inputs(builder, function.input_declarations)
    if function.stage == "vertex":
        declare_vertex_outputs(builder, outputs)
    elif outputs:
        declare_targets(builder, outputs)
    builder.instruction = None
