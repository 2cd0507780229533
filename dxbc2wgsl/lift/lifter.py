"""Walks a program once, handing each instruction to its family."""

from typing import Final

from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.errors import Diagnostics, UnsupportedError
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.ports import Varying
from dxbc2wgsl.lift.arithmetic import lift_arithmetic, lift_move
from dxbc2wgsl.lift.buffers import lift_atomic, lift_buffer, lift_sync
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.flow import Flow
from dxbc2wgsl.lift.operands import read_index_early, unnumbered_register
from dxbc2wgsl.lift.stage_inputs import declare_inputs
from dxbc2wgsl.lift.targets import declare_targets
from dxbc2wgsl.lift.textures import lift_texture
from dxbc2wgsl.lift.vertex_outputs import declare_vertex_outputs
from dxbc2wgsl.options import Options
from dxbc2wgsl.webgpu.pipelines import Stage

_STAGES: Final[dict[int, Stage]] = {
    dxbc.PIXEL: "fragment",
    dxbc.VERTEX: "vertex",
    dxbc.COMPUTE: "compute",
}
_WAYS_OUT: Final = {
    dxbc.GEOMETRY: "a geometry shader, and WebGPU has no such stage: expand the primitives by "
    "instancing, or in a compute shader",
    dxbc.HULL: "a hull shader, and WebGPU has no tessellation: tessellate beforehand, or in a "
    "compute shader",
    dxbc.DOMAIN: "a domain shader, and WebGPU has no tessellation: tessellate beforehand, or in a "
    "compute shader",
}


def target_stage(program: Program) -> Stage:
    if program.stage not in _STAGES:
        raise UnsupportedError("unsupported-stage", f"this is {_WAYS_OUT[program.stage]}")
    return _STAGES[program.stage]


def lift(
    program: Program,
    stage: Stage,
    options: Options,
    diagnostics: Diagnostics,
    varyings: list[Varying] | None = None,
) -> Function:
    """A linked vertex shader is given the `varyings` that its partner takes."""
    function = Function(program, stage, options, diagnostics)
    function.ports.varyings = varyings
    builder = Builder(program, function)
    code = program.code
    if program.stage == dxbc.COMPUTE and not function.workgroup_size[0]:
        builder.origin = code[0].offset if code else 0
        raise builder.malformed("bad-declaration", "a compute shader needs `dcl_thread_group`")
    for output in program.output_registers:
        is_numbered = output.kind == dxbc.OUTPUT
        builder.declared_outputs |= 1 << (
            output.register if is_numbered else unnumbered_register(output.kind)
        )
    declare_inputs(builder, program.input_registers)
    if stage == "vertex":
        declare_vertex_outputs(builder, program.output_registers)
    elif program.output_registers:
        declare_targets(builder, program.output_registers)
    builder.origin = 0

    flow = Flow(builder, code)
    for position, instruction in enumerate(code):
        builder.origin, builder.saturates = instruction.offset, instruction.saturates()
        if instruction.opcode.family == opcodes.FLOW:
            flow.lift(instruction, position)
        elif flow.is_reachable:
            _lift_operation(builder, instruction)
    flow.finish()
    _warn_of_precision(program, function)
    return function


def _warn_of_precision(program: Program, function: Function) -> None:
    precise = next((each.offset for each in program.code if each.is_precise()), 0)
    # For shader model 4.0, fxc leaves the flag out whatever the source says.
    is_flag_meant = program.major > 4 or program.minor > 0 or function.options.exact
    if precise or (is_flag_meant and not program.allows_refactoring):
        function.is_precise = True
        function.diagnostics.warn(
            "precise-not-kept",
            "the shader asks that float operations not be fused or reordered, which WGSL cannot "
            "promise: results may differ in their last bits, and only a position is kept invariant",
            precise,
        )


def _lift_operation(builder: Builder, instruction: Instruction) -> None:
    family = instruction.opcode.family
    if len(instruction.opcode.destinations) == 2 and instruction.operands[1].relative is not None:
        read_index_early(builder, instruction.operands[1])
    if family == opcodes.ARITHMETIC:
        lift_arithmetic(builder, instruction)
    elif family == opcodes.MOVE:
        lift_move(builder, instruction)
    elif family == opcodes.TEXTURE:
        lift_texture(builder, instruction)
    elif family == opcodes.BUFFER:
        lift_buffer(builder, instruction)
    elif family == opcodes.ATOMIC:
        lift_atomic(builder, instruction)
    elif family == opcodes.SYNC:
        lift_sync(builder, instruction)
    elif family == opcodes.DOUBLE:
        # Rare families are imported here, so that start-up does not pay for them.
        from dxbc2wgsl.lift.doubles import lift_double

        lift_double(builder, instruction)
    elif family == opcodes.EVALUATE:
        from dxbc2wgsl.lift.evaluate import lift_evaluate

        lift_evaluate(builder, instruction)
    elif family == opcodes.DEBUG:
        raise builder.function.diagnostics.refuse(
            "unsupported-instruction",
            "WebGPU cannot stop a draw or a dispatch: compile the shader without abort()",
            instruction.offset,
        )
    elif family == opcodes.GEOMETRY_OR_HULL:
        raise builder.malformed("wrong-stage", "only a geometry or hull shader can do this")
