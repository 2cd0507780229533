"""Declares what a shader reads and returns."""

from typing import Final

from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.evaluate import lift_evaluate
from dxbc2wgsl.lift.stage_inputs import declare_inputs
from dxbc2wgsl.lift.targets import declare_targets
from dxbc2wgsl.lift.vertex_outputs import declare_vertex_outputs

__all__ = ["declare_interface", "lift_evaluate"]

_FIRST_OUTPUT: Final = opcodes.BY_NAME["dcl_output"].number


def declare_interface(builder: Builder) -> None:
    """Fills in the function's inputs, outputs and ports."""
    function = builder.function
    inputs = []
    outputs = []
    for declaration in function.stage_declarations:
        if declaration.opcode.number < _FIRST_OUTPUT:
            inputs.append(declaration)
        else:
            outputs.append(declaration)
    declare_inputs(builder, inputs)
    if function.stage == "vertex":
        declare_vertex_outputs(builder, outputs)
    elif outputs:
        declare_targets(builder, outputs)
    builder.instruction = None
