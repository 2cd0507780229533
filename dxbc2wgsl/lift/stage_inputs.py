"""Gives each declared input its lanes, and turns WebGPU's builtins into Direct3D's values."""

from typing import Final

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.opcodes import REFUSED
from dxbc2wgsl.dxbc.program import RegisterDeclaration
from dxbc2wgsl.ir import operations, ports, system_values
from dxbc2wgsl.ir.function import input_key
from dxbc2wgsl.ir.nodes import Lane, Value
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.ports import BuiltinInput, InputRow, element_at
from dxbc2wgsl.ir.system_values import SystemValue
from dxbc2wgsl.ir.types import BOOL
from dxbc2wgsl.ir.varyings import is_varying
from dxbc2wgsl.lift.builder import COMPONENTS, Builder

_RECIPROCAL: Final = operations.of_opcode("rcp")
_FLOAT_ADD: Final = operations.of_opcode("add")
_PIXEL_CENTER: Final = Operation("pixel_center", F32, [F32], "floor({0}) + 0.5")
SAMPLE_OFFSET: Final = Operation("sample_offset", F32, [U32], "$samplepos({0}, 4u)")


def declare_inputs(builder: Builder, declarations: list[RegisterDeclaration]) -> None:
    function = builder.function
    place = system_values.COMPUTE_INPUT
    if function.stage == "vertex":
        place = system_values.VERTEX_INPUT
    elif function.stage == "fragment":
        place = system_values.PIXEL_INPUT
        for declaration in declarations:
            is_index = (
                bool(declaration.system_value)
                and declaration.system_value == system_values.SAMPLE_INDEX
            )
            if is_index or _mode(declaration) >= ports.PERSPECTIVE_SAMPLE:
                function.ports.is_per_sample = True

    for declaration in declarations:
        builder.origin = declaration.offset
        operand = declaration
        if operand.kind != dxbc.INPUT:
            row = system_value(builder, place, system_values.OWN_REGISTER + operand.kind)
            function.inputs[input_key(operand.kind, 0)] = builtin_lanes(builder, row)
            continue
        if declaration.system_value:
            row = system_value(builder, place, declaration.system_value)
            if row.builtin:
                _place(builder, declaration, _converted(builder, row, declaration))
                continue
        _place(builder, declaration, _declare_row(builder, declaration, place))


def system_value(builder: Builder, place: int, number: int) -> SystemValue:
    diagnostics = builder.function.diagnostics
    if number == system_values.OWN_REGISTER + dxbc.CYCLE_COUNTER:
        message = "WebGPU has no cycle counter: time the pass with timestamp queries"
        raise diagnostics.refuse("unsupported-system-value", message, builder.origin)
    row = system_values.find(place, number)
    if row is None:
        message = f"a {system_values.PLACES[place]} cannot be this system value"
        raise builder.malformed("bad-declaration", message)
    if row.support == REFUSED:
        message = f"WebGPU has nothing like {row.semantic}: {row.remark}"
        raise diagnostics.refuse("unsupported-system-value", message, builder.origin)
    return row


def builtin_lanes(builder: Builder, row: SystemValue) -> list[Lane]:
    """Four lanes, as WebGPU gives them."""
    builtins = builder.function.ports.builtins
    for builtin in builtins:
        if builtin.row is row:
            return builtin.lanes
    value = _external(row.type)
    value.is_mask = row.type == BOOL
    if row.width == 1:
        lanes = [Lane(value, 0)] * 4
    else:
        lanes = [Lane(value, at) if at < row.width else builder.zero for at in range(4)]
    builtins.append(
        BuiltinInput(
            row,
            lanes,
            next(
                (each for each in builder.program.input_registers if each.offset == builder.origin),
                None,
            ),
        )
    )
    return lanes


def _external(type: int) -> Value:
    """With a type of 0, the layout chooses one to suit its uses."""
    value = Value(operations.EXTERNAL, [], 4, 0)
    value.type = type
    return value


def _mode(declaration: RegisterDeclaration) -> int:
    return declaration.interpolation


def _place(builder: Builder, declaration: RegisterDeclaration, lanes: list[Lane]) -> None:
    """A register may be declared in several parts. The rest of it reads as 0."""
    operand = declaration
    key = input_key(dxbc.INPUT, operand.register)
    register = builder.function.inputs.get(key)
    if register is None:
        zero = builder.zero
        register = [zero, zero, zero, zero]
        builder.function.inputs[key] = register
    for component in COMPONENTS[operand.mask]:
        register[component] = lanes[component]


def _declare_row(builder: Builder, declaration: RegisterDeclaration, place: int) -> list[Lane]:
    function = builder.function
    operand = declaration
    register = operand.register
    element = element_at(function.program.inputs, register, operand.mask)
    if element is None or not is_varying(element):
        raise builder.malformed("bad-declaration", "the input signature does not list it")
    if place == system_values.VERTEX_INPUT:
        mode = ports.UNINTERPOLATED
        type = element.type
    else:
        mode = _mode(declaration)
        type = 0 if mode == ports.FLAT else F32
        if mode == ports.UNINTERPOLATED:
            raise builder.malformed("bad-declaration", "it has no interpolation mode")

    row: InputRow | None = None
    for earlier in function.ports.rows:
        if earlier.register == register:
            row = earlier
    if row is None:
        row = InputRow(register, mode, builder.zero, declaration)
        function.ports.rows.append(row)
    elif row.mode != mode:
        raise builder.malformed("bad-declaration", "a register has only one interpolation mode")
    add_components(row, operand.mask, type)
    return row.lanes


def add_components(row: InputRow, mask: int, type: int) -> None:
    value = _external(type)
    for component in COMPONENTS[mask & ~row.mask]:
        row.lanes[component] = Lane(value, component)
    row.mask |= mask


def _converted(builder: Builder, row: SystemValue, declaration: RegisterDeclaration) -> list[Lane]:
    function = builder.function
    lanes = builtin_lanes(builder, row)
    if row.number == system_values.POSITION:
        return _position(builder, lanes, declaration)
    if row.number == system_values.VERTEX_ID and function.options.base_vertex:
        base = function.host_value("base-vertex", ["base_vertex"])
    elif row.number == system_values.INSTANCE_ID and function.options.base_instance:
        base = function.host_value("base-instance", ["base_instance"])
    else:
        return lanes
    return builder.emit(operations.SUBTRACT, [[lanes[0]], base], 1) * 4


def _position(builder: Builder, given: list[Lane], declaration: RegisterDeclaration) -> list[Lane]:
    function = builder.function
    lanes = given.copy()
    if declaration.mask & 8:
        lanes[3] = builder.emit(_RECIPROCAL, [[given[3]]], 1)[0]
    samples = function.options.sample_count
    if not function.ports.is_per_sample or samples == 1:
        return lanes
    # When a shader runs for each sample, WebGPU may give the sample's position or the pixel's.
    at_sample = _mode(declaration) >= ports.PERSPECTIVE_SAMPLE
    if at_sample and samples != 4:
        return lanes
    point = builder.emit(_PIXEL_CENTER, [given[:2]], 2)
    if at_sample:
        index = system_values.row_of(system_values.PIXEL_INPUT, system_values.SAMPLE_INDEX)
        offset = builder.emit(SAMPLE_OFFSET, [builtin_lanes(builder, index)[:1]], 2)
        point = builder.emit(_FLOAT_ADD, [point, offset], 2)
    return point + lanes[2:]
