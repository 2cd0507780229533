"""Walks a program once, handing each instruction to the function that lifts its family."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import NO_SOURCES
from dxbc2wgsl.ir.module import EntryPoint, Module
from dxbc2wgsl.lift.arithmetic import lift_arithmetic, lift_move
from dxbc2wgsl.lift.buffers import lift_atomic, lift_buffer, lift_sync
from dxbc2wgsl.lift.builder import Lifter
from dxbc2wgsl.lift.doubles import lift_double
from dxbc2wgsl.lift.flow import Flow
from dxbc2wgsl.lift.interface import declare_interface, lift_evaluate
from dxbc2wgsl.lift.operands import read_index_early
from dxbc2wgsl.lift.textures import (
    FORMS,
    lift_load,
    lift_lod,
    lift_resinfo,
    lift_sample,
    lift_sampleinfo,
    lift_samplepos,
    lift_store,
)
from dxbc2wgsl.webgpu.pipelines import Stage

if TYPE_CHECKING:
    from dxbc2wgsl.lift.records import Records

_TEXTURE_LIFTERS: Final[dict[str, Callable[[Lifter, Instruction], None]]] = {
    "store_uav_typed": lift_store,
    "resinfo": lift_resinfo,
    "lod": lift_lod,
    "sampleinfo": lift_sampleinfo,
    "samplepos": lift_samplepos,
}


def lift(
    program: Program, module: Module, target_stage: Stage, records: Records | None = None
) -> EntryPoint:
    """Adds a rewritten program to a module, as an entry point that does what Direct3D would."""
    entry = EntryPoint(module, module.options.entry_point, program.stage_name, target_stage)
    entry.workgroup_size, entry.tests_depth_early = program.thread_group, program.tests_depth_early
    module.source_names = program.source_names
    builder = Lifter(program, entry)
    code = program.code
    if program.stage == dxbc.COMPUTE and not entry.workgroup_size[0]:
        builder.origin = code[0].offset if code else 0
        raise builder.malformed("bad-declaration", "a compute shader needs `dcl_thread_group`")
    builder.records = records
    if records is None:
        declare_interface(builder)
    else:
        records.declare(builder)

    flow = Flow(builder, code)
    for position, instruction in enumerate(code):
        builder.origin = instruction.offset
        builder.saturates = instruction.saturates()
        if instruction.is_precise() and not entry.first_precise:
            entry.first_precise = instruction.offset
        if instruction.opcode.family == opcodes.FLOW:
            flow.lift(instruction, position)
        elif flow.is_reachable:
            _lift_operation(builder, instruction)
    flow.finish()
    # For shader model 4.0, fxc never sets refactoringAllowed, so its absence means nothing.
    is_flag_meant = program.major > 4 or program.minor > 0 or entry.options.exact
    entry.is_precise = entry.first_precise > 0 or (is_flag_meant and not program.allows_refactoring)
    return entry


def _lift_operation(builder: Lifter, instruction: Instruction) -> None:
    family = instruction.opcode.family
    builder.early_operand = None  # equal operands are one object, so a stale one could match
    if instruction.opcode.results == 2 and instruction.second.relative is not None:
        read_index_early(builder, instruction.second)
    if family == opcodes.ARITHMETIC:
        lift_arithmetic(builder, instruction)
    elif family == opcodes.MOVE:
        lift_move(builder, instruction)
    elif family == opcodes.BUFFER:
        lift_buffer(builder, instruction)
    elif family == opcodes.TEXTURE:
        form = FORMS.get(instruction.opcode.number)
        if form is not None:
            lift_sample(builder, instruction, form)
        else:
            _TEXTURE_LIFTERS.get(instruction.opcode.name, lift_load)(builder, instruction)
    elif family == opcodes.ATOMIC:
        lift_atomic(builder, instruction)
    elif family == opcodes.SYNC:
        lift_sync(builder, instruction)
    elif family == opcodes.DOUBLE:
        lift_double(builder, instruction)
    elif family == opcodes.EVALUATE:
        lift_evaluate(builder, instruction)
    elif family == opcodes.DEBUG:
        builder.append(ops.ABORT, NO_SOURCES, 0)
    elif family == opcodes.GEOMETRY_OR_HULL:
        if builder.records is None:
            raise builder.malformed("wrong-stage", "only a geometry or hull shader can do this")
        builder.records.emit_or_cut(builder, instruction)
