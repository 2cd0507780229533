"""Walks a program once, handing each instruction to its family."""

from typing import Final

from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc import program as dxbc
from dxbc2wgsl.dxbc.program import Instruction, Program
from dxbc2wgsl.errors import UnsupportedError
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.ports import Varying
from dxbc2wgsl.lift.arithmetic import lift_arithmetic, lift_move
from dxbc2wgsl.lift.buffers import lift_atomic, lift_buffer, lift_sync
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.flow import Flow
from dxbc2wgsl.lift.header import lift_declaration, warn_of_precision
from dxbc2wgsl.lift.operands import read_index_early
from dxbc2wgsl.lift.rewrite import rewrite
from dxbc2wgsl.lift.stage import declare_interface
from dxbc2wgsl.lift.textures import lift_texture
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


def lift(program: Program, options: Options, varyings: list[Varying] | None = None) -> Function:
    """A linked vertex shader is given the `varyings` that its partner takes."""
    if program.stage not in _STAGES:
        raise UnsupportedError("unsupported-stage", f"this is {_WAYS_OUT[program.stage]}")
    function = Function(program, _STAGES[program.stage], options)
    function.ports.varyings = varyings
    builder = Builder(function)
    code = []
    for instruction in program.instructions:
        if instruction.opcode.family == opcodes.DECLARATION:
            builder.instruction = instruction
            lift_declaration(builder, instruction)
        else:
            code.append(instruction)
    builder.instruction = None
    if program.stage == dxbc.COMPUTE and not function.workgroup_size[0]:
        builder.instruction = code[0] if code else None
        raise builder.malformed("bad-declaration", "a compute shader needs `dcl_thread_group`")
    declare_interface(builder)
    code = rewrite(builder, code)

    flow = Flow(builder, code)
    for position, instruction in enumerate(code):
        builder.instruction = instruction
        if instruction.opcode.family == opcodes.FLOW:
            flow.lift(instruction, position)
        elif flow.is_reachable:
            _lift_operation(builder, instruction)
    flow.finish()
    warn_of_precision(function, code)
    return function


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
            instruction,
        )
    elif family == opcodes.GEOMETRY_OR_HULL:
        raise builder.malformed("wrong-stage", "only a geometry or hull shader can do this")
