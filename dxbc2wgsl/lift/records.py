"""The inputs and outputs of a stage that runs in compute, as calls to the code around it.

Vertices pass between such stages as records in a buffer, with four words for each register.
wgsl/stages/ defines the functions that are called.
"""

from typing import Final

from librt.vecs import vec

from dxbc2wgsl.datatypes import SignatureElement
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.dxbc.program import Program, RegisterDeclaration
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.interface import element_at, registers_of
from dxbc2wgsl.ir.lanes import (
    NO_SOURCES,
    ZERO,
    Lane,
    Lanes,
    constant,
    repeat,
    select_components,
    sources_of,
)
from dxbc2wgsl.ir.nodes import Callee
from dxbc2wgsl.ir.primitives import Primitives
from dxbc2wgsl.lift.builder import Lifter, input_key
from dxbc2wgsl.lift.operands import index

_SCALARS: Final = {
    dxbc.PRIMITIVE_ID: "primitive_id",
    dxbc.GEOMETRY_INSTANCE_ID: "instance_id",
    dxbc.OUTPUT_CONTROL_POINT_ID: "instance_id",
    dxbc.FORK_INSTANCE_ID: "instance_id",
    dxbc.JOIN_INSTANCE_ID: "instance_id",
}
_VECTORS: Final = {
    dxbc.INPUT: "input",
    dxbc.INPUT_CONTROL_POINT: "input",
    dxbc.OUTPUT_CONTROL_POINT: "control_point",
    dxbc.PATCH_CONSTANT: "patch_constant",
    dxbc.DOMAIN_POINT: "location",
}
_GENERATED: Final = {system_values.VERTEX_ID: "vertex_id", system_values.INSTANCE_ID: "instance_id"}


class Records:
    def __init__(self, program: Program, primitives: Primitives) -> None:
        self._program = program
        self._primitives = primitives
        self._attributes: dict[SignatureElement, Lanes] = {}  # a vertex shader's

    def declare(self, builder: Lifter) -> None:
        program, interface = self._program, builder.entry.interface
        interface.fetched = self._attributes
        for declaration in program.input_registers:
            builder.origin = declaration.offset
            if declaration.kind == dxbc.CYCLE_COUNTER:
                interface.note_use(system_values.CYCLE_COUNTER, declaration.offset)
                builder.inputs[input_key(declaration.kind, 0)] = repeat(ZERO, 4)
            elif program.stage == dxbc.VERTEX:
                self._declare_attribute(builder, declaration)
            elif declaration.kind == dxbc.INPUT and program.stage == dxbc.DOMAIN:
                raise builder.malformed("bad-declaration", "a domain shader has no such input")
        constants = registers_of(program.patch_constants)
        for declaration in program.output_registers:
            builder.origin = declaration.offset
            self._check_output(builder, declaration, constants)
            builder.declared_outputs |= 1 << declaration.register
            if declaration.system_value == system_values.SHADING_RATE:
                row = system_values.row_of(system_values.VERTEX_OUTPUT, declaration.system_value)
                interface.note_use(row, declaration.offset)
        builder.origin = 0

    def _check_output(
        self, builder: Lifter, declaration: RegisterDeclaration, constants: list[int]
    ) -> None:
        """Records are sized by the signatures, so nothing else may be stored."""
        is_constant = self._phase_at(declaration.offset) > 0
        listed = constants if is_constant else registers_of(self._program.outputs)
        if declaration.kind != dxbc.OUTPUT or declaration.register not in listed:
            raise builder.malformed("bad-declaration", "the output signature does not list it")

    def _declare_attribute(self, builder: Lifter, declaration: RegisterDeclaration) -> None:
        element = element_at(self._program.inputs, declaration.register, declaration.mask)
        if declaration.system_value in _GENERATED:
            lanes = repeat(self._read(builder, _GENERATED[declaration.system_value], [], 1), 4)
        elif element is None or declaration.system_value:
            raise builder.malformed("bad-declaration", "the input signature does not list it")
        else:
            lanes = self._read(builder, "attribute", [constant(declaration.register)], 4)
            self._attributes[element] = lanes
        builder.declare_input(input_key(dxbc.INPUT, declaration.register), declaration.mask, lanes)

    def supplies(self, kind: int) -> bool:
        if self._program.stage == dxbc.VERTEX:
            return False
        return kind in _SCALARS or kind in _VECTORS or kind == dxbc.STAGE_TEST

    def read(self, builder: Lifter, operand: Operand) -> Lanes:
        """All four lanes of an input."""
        kind, stage = operand.kind, self._program.stage
        indices = [index(builder, operand, at) for at in range(len(operand.indices))]
        if kind == dxbc.STAGE_TEST and stage == dxbc.HULL:
            return repeat(
                builder.emit(ops.CALL_TEST, vec[Lanes](indices), 1, Callee("is_phase")), 4
            )
        if kind == dxbc.STAGE_TEST:
            return repeat(builder.emit(ops.CALL_TEST, NO_SOURCES, 1, Callee("is_full")), 4)
        if kind in _SCALARS:
            return repeat(self._read(builder, _SCALARS[kind], [], 1), 4)
        if stage == dxbc.DOMAIN and kind == dxbc.INPUT:
            raise builder.malformed("undeclared-register", "it reads what is not a declared input")
        if stage == dxbc.DOMAIN and kind == dxbc.INPUT_CONTROL_POINT:
            kind = dxbc.OUTPUT_CONTROL_POINT  # as the hull shader calls it
        return self._read(builder, _VECTORS[kind], indices, 4)

    def _read(self, builder: Lifter, name: str, arguments: list[Lane], width: int) -> Lanes:
        numbered, sources = builder.numbered, vec[Lanes](arguments)
        tag = numbered.tag(name, builder.block)
        return numbered.find(ops.CALL_READ, sources, tag) or numbered.add(
            ops.CALL_READ, sources, tag, builder.emit(ops.CALL_READ, sources, width, Callee(name))
        )

    def emit_or_cut(self, builder: Lifter, instruction: Instruction) -> None:
        name = instruction.opcode.name
        if self._program.stage != dxbc.GEOMETRY or name.startswith("hs_"):
            raise builder.malformed("wrong-stage", "it does not belong in this stage, or not here")
        stream = instruction.operands[0].indices[0] if instruction.operands else 0
        if stream not in self._primitives.streams:
            raise builder.malformed("undeclared-register", "it names an undeclared stream")
        if "emit" in name:
            outputs = [each for each in self._program.outputs if each.stream == stream]
            _store(builder, registers_of(outputs))
            builder.emit(ops.CALL_WRITE, sources_of(constant(stream)), 0, Callee("emit"))
        if "cut" in name:
            builder.emit(ops.CALL_WRITE, NO_SOURCES, 0, Callee("cut"))

    def store_outputs(self, builder: Lifter) -> None:
        """Stores the outputs at a `ret`. A geometry shader stores them at each emit instead."""
        if self._program.stage == dxbc.HULL:
            phase = self._phase_at(builder.origin)
            _store(builder, sorted(self._primitives.phases[phase].outputs) if phase >= 0 else [])
        elif self._program.stage != dxbc.GEOMETRY:
            _store(builder, registers_of(self._program.outputs))

    def _phase_at(self, offset: int) -> int:
        phases = self._primitives.phases
        return max((n for n, phase in enumerate(phases) if 0 < phase.offset <= offset), default=-1)


def _store(builder: Lifter, registers: list[int]) -> None:
    for register in registers:
        lanes = builder.held(register, select_components(15))
        builder.emit(ops.CALL_WRITE, sources_of(constant(register), lanes), 0, Callee("output"))
