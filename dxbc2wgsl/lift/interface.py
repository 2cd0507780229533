"""A shader's inputs and outputs, as `load_input`, `interpolate` and `store_output`."""

from typing import Final

from mypy_extensions import i64

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.diagnostics import Setting
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.dxbc.program import RegisterDeclaration
from dxbc2wgsl.ir import interface as io
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify, system_values
from dxbc2wgsl.ir.interface import Interpolation, StageRegister, components_with, element_at
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    NO_SOURCES,
    ZERO,
    Lanes,
    constant,
    is_splat,
    repeat,
    select_components,
    sources_of,
    width_of,
)
from dxbc2wgsl.ir.nodes import COMPONENTS
from dxbc2wgsl.ir.simplify import widen
from dxbc2wgsl.ir.system_values import SystemValue
from dxbc2wgsl.ir.types import BOOL
from dxbc2wgsl.lift import operands
from dxbc2wgsl.lift.builder import Lifter, input_key

_TARGETS: Final = 8
_INPUT_PLACES: Final = {
    dxbc.VERTEX: system_values.VERTEX_INPUT,
    dxbc.PIXEL: system_values.PIXEL_INPUT,
    dxbc.COMPUTE: system_values.COMPUTE_INPUT,
}
_BY_KIND: Final = {
    dxbc.INPUT_COVERAGE: system_values.COVERAGE,
    dxbc.OUTPUT_COVERAGE: system_values.COVERAGE,
    dxbc.INNER_COVERAGE: system_values.INNER_COVERAGE,
    dxbc.OUTPUT_DEPTH: system_values.DEPTH,
    dxbc.OUTPUT_DEPTH_GREATER_EQUAL: system_values.DEPTH_AT_LEAST,
    dxbc.OUTPUT_DEPTH_LESS_EQUAL: system_values.DEPTH_AT_MOST,
    dxbc.OUTPUT_STENCIL_REF: system_values.STENCIL,
    dxbc.THREAD_ID: system_values.THREAD_ID,
    dxbc.GROUP_ID: system_values.GROUP_ID,
    dxbc.THREAD_ID_IN_GROUP: system_values.LOCAL_ID,
    dxbc.THREAD_INDEX_IN_GROUP: system_values.LOCAL_INDEX,
}


def declare_interface(builder: Lifter) -> None:
    program, interface = builder.program, builder.entry.interface
    interface.input_signature, interface.output_signature = program.inputs, program.outputs
    for declaration in program.input_registers:
        builder.origin = declaration.offset
        _declare_input(builder, declaration)
    for declaration in program.output_registers:
        builder.origin = declaration.offset
        if program.stage == dxbc.PIXEL:
            _declare_pixel_output(builder, declaration)
        else:
            _declare_vertex_output(builder, declaration)
    builder.origin = 0
    if program.stage == dxbc.VERTEX:
        _store_whole_signature(builder)


def store_outputs(builder: Lifter) -> None:
    if builder.records is not None:
        builder.records.store_outputs(builder)
    for output in builder.entry.interface.stores:
        lanes = builder.held(output.register, select_components(output.mask))
        builder.append(ops.STORE_OUTPUT, sources_of(lanes), 0).detail = output


def _system_value(builder: Lifter, place: int, kind: int, number: int) -> SystemValue:
    row = system_values.find(place, _BY_KIND.get(kind, number))
    if kind == dxbc.CYCLE_COUNTER:
        row = system_values.CYCLE_COUNTER
    if row is None:
        message = f"a {system_values.PLACES[place]} cannot be this system value"
        raise builder.malformed("bad-declaration", message)
    builder.entry.interface.note_use(row, builder.origin)
    return row


def _declare_input(builder: Lifter, declaration: RegisterDeclaration) -> None:
    kind, number = declaration.kind, declaration.system_value
    source = StageRegister("v", declaration.register, declaration.mask, declaration.offset)
    if builder.program.stage == dxbc.PIXEL:
        source.mode = declaration.interpolation
        if number == system_values.SAMPLE_INDEX or source.mode >= io.PERSPECTIVE_SAMPLE:
            builder.entry.interface.is_per_sample = True
    row = None
    if number or kind != dxbc.INPUT:
        row = _system_value(builder, _INPUT_PLACES[builder.program.stage], kind, number)
    if row is not None and (row.builtin or row.support == "refused"):
        lanes = _load_system_value(builder, source, row)
    else:
        lanes = _load_element(builder, source)
    builder.declare_input(
        input_key(kind, source.register), source.mask if kind == dxbc.INPUT else 15, lanes
    )


def _load(builder: Lifter, source: StageRegister, type: i64, width: i64) -> Lanes:
    value = builder.append(ops.LOAD_INPUT, NO_SOURCES, width)
    value.detail, value.type, value.is_mask = source, type, type == BOOL
    builder.entry.interface.loads.append(value)
    return value.lanes


def _load_system_value(builder: Lifter, source: StageRegister, row: SystemValue) -> Lanes:
    for value in builder.entry.interface.loads:
        if isinstance(value.detail, StageRegister) and value.detail.system_value is row:
            value.detail.mask |= source.mask
            lanes = value.lanes
            break
    else:
        source.system_value = row
        lanes = _load(builder, source, row.type, row.width)
    return builder.ir.extend(lanes, ZERO) if row.width == 3 else widen(lanes, 4)


def _load_element(builder: Lifter, source: StageRegister) -> Lanes:
    element = source.element = element_at(builder.program.inputs, source.register, source.mask)
    if element is None or not io.is_varying(element):
        raise builder.malformed("bad-declaration", "the input signature does not list it")
    if builder.program.stage == dxbc.VERTEX:
        return _load(builder, source, element.type, 4)
    if source.mode == io.UNINTERPOLATED:
        raise builder.malformed("bad-declaration", "it has no interpolation mode")
    if builder.interpolation_modes.setdefault(source.register, source.mode) != source.mode:
        raise builder.malformed("bad-declaration", "a register has only one interpolation mode")
    return _load(builder, source, 0 if source.mode == io.FLAT else F32, 4)  # flat ones are bits


def _declare_pixel_output(builder: Lifter, declaration: RegisterDeclaration) -> None:
    kind = declaration.kind
    if kind == dxbc.OUTPUT:
        output = StageRegister("o", declaration.register, 15, declaration.offset)
        output.element = element_at(builder.program.outputs, output.register, 15)
        if output.element is None or output.register >= _TARGETS:
            raise builder.malformed("bad-declaration", "it is no target of the signature")
    else:
        output = StageRegister("o", operands.unnumbered_register(kind), 1, declaration.offset)
        output.system_value = _system_value(builder, system_values.PIXEL_OUTPUT, kind, -1)
    if not builder.declared_outputs >> output.register & 1:
        builder.declared_outputs |= 1 << output.register
        builder.entry.interface.stores.append(output)


def _declare_vertex_output(builder: Lifter, declaration: RegisterDeclaration) -> None:
    number = declaration.system_value
    if number:
        _system_value(builder, system_values.VERTEX_OUTPUT, dxbc.OUTPUT, number)
    element = element_at(builder.program.outputs, declaration.register, declaration.mask)
    if declaration.kind != dxbc.OUTPUT or element is None or element.system_value != number:
        raise builder.malformed("bad-declaration", "the output signature does not list it")
    builder.declared_outputs |= 1 << declaration.register


def _store_whole_signature(builder: Lifter) -> None:
    """Stores every output in the signature, declared or not, since the next stage matches that."""
    signature = builder.program.outputs
    has_position = False
    for element in signature:
        is_position = element.system_value == system_values.POSITION
        if element.register >= io.DEPTH_REGISTER or (is_position and has_position):
            raise builder.malformed("bad-chunk", f"a vertex cannot hold this {element.name!a}")
        has_position = has_position or is_position
        if element.system_value:
            _system_value(builder, system_values.VERTEX_OUTPUT, dxbc.OUTPUT, element.system_value)
    clips = components_with(signature, system_values.CLIP_DISTANCE)
    if len(clips) + len(components_with(signature, system_values.CULL_DISTANCE)) > 8:
        raise builder.malformed("bad-chunk", "a vertex has at most 8 clip and cull distances")
    for register in io.registers_of(signature):
        builder.entry.interface.stores.append(StageRegister("o", register, 15, 0))


def lift_evaluate(builder: Lifter, instruction: Instruction) -> None:
    """eval_centroid, eval_sample_index and eval_snapped, which interpolate an input again."""
    builder.require_pixel_stage()
    destination, source = instruction.operands[0], instruction.operands[1]
    mask = destination.mask
    if not mask:
        return
    offset = _offset(builder, instruction)
    if source.relative is None:
        lanes = _interpolate(builder, source.indices[0], source, mask, offset)
    else:
        chosen = operands.index(builder, source, 0)
        lanes = repeat(ZERO, len(COMPONENTS[mask]))
        for register in operands.indexed_registers(builder, source):
            if register in builder.interpolation_modes:
                test = simplify.compute(builder, ops.IEQ, chosen, constant(register))
                candidate = _interpolate(builder, register, source, mask, offset)
                lanes = simplify.select(builder, repeat(test, width_of(lanes)), candidate, lanes)
    operands.write_result(
        builder, destination, operands.modify(builder, lanes, source.modifier, F32)
    )


def _offset(builder: Lifter, instruction: Instruction) -> Lanes | None:
    """The offset from the pixel's centre: two lanes, `NO_LANES` for 0, None for the centroid."""
    entry = builder.entry
    samples = entry.options.sample_count
    name = instruction.opcode.name
    if name == "eval_centroid":
        return NO_LANES if samples == 1 else None
    if name == "eval_snapped":
        grid = operands.read(builder, instruction.operands[2], 3, I32)
        return builder.emit(ops.SNAPPED_OFFSET, sources_of(grid), 2)
    if samples is None and not entry.leaves_sample_count():
        entry.diagnostics.warn(
            "guessed-sample-count",
            "eval_sample_index assumes that the render target has 4 samples: set sample_count",
            instruction.offset,
            Setting("sample_count", 4),
        )
    elif samples == 1:
        return NO_LANES
    elif samples not in (None, 4):
        message = f"WebGPU's render targets have 1 or 4 samples, not {samples}: set sample_count"
        raise entry.diagnostics.refuse("unsupported-instruction", message, instruction.offset)
    return builder.emit(
        ops.SAMPLEPOS,
        sources_of(
            operands.read(builder, instruction.operands[2], 1, U32), builder.sample_count(4)
        ),
        2,
    )


def _interpolate(
    builder: Lifter, register: int, source: Operand, mask: int, offset: Lanes | None
) -> Lanes:
    if register not in builder.interpolation_modes:
        raise builder.malformed("undeclared-register", "it names no interpolated input")
    swizzle = select_components(mask, source.order)
    if builder.interpolation_modes[register] == io.FLAT:
        return builder.ir.pick(builder.inputs[input_key(dxbc.INPUT, register)], swizzle)
    distinct = builder.ir.first(swizzle) if is_splat(swizzle) else swizzle
    op = ops.INTERPOLATE_CENTROID if offset is None else ops.INTERPOLATE
    detail = Interpolation(register, distinct)
    lanes = builder.emit(op, sources_of(offset or NO_LANES), width_of(distinct), detail)
    return widen(lanes, width_of(swizzle))
