"""eval_centroid, eval_sample_index and eval_snapped, which interpolate an input again.

The centroid is a second varying. Any other point follows from the value at the pixel's centre and
its derivatives, because value / w and 1 / w are both linear across the screen.
"""

from typing import Final

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.ir import operations, ports, system_values
from dxbc2wgsl.ir.function import input_key
from dxbc2wgsl.ir.nodes import Block, Lane
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.ports import InputRow
from dxbc2wgsl.lift import operands, simplify
from dxbc2wgsl.lift.builder import COMPONENTS, Builder
from dxbc2wgsl.lift.stage_inputs import SAMPLE_OFFSET, add_components, builtin_lanes

_ADD: Final = operations.of_opcode("add")
_MULTIPLY: Final = operations.of_opcode("mul")
_DIVIDE: Final = operations.of_opcode("div")
_ALONG_X: Final = operations.of_opcode("deriv_rtx_fine")
_ALONG_Y: Final = operations.of_opcode("deriv_rty_fine")
_SNAPPED_OFFSET: Final = Operation("snapped_offset", F32, [I32], "$snapped_offset({0})")


def lift_evaluate(builder: Builder, instruction: Instruction) -> None:
    if builder.function.stage != "fragment":
        raise builder.malformed("wrong-stage", "only a pixel shader can interpolate an input")
    destination, source = instruction.operands[0], instruction.operands[1]
    mask = destination.mask
    if not mask:
        return
    offset = _offset(builder, instruction)
    if source.relative is None:
        lanes = _evaluate(builder, source.indices[0], source, mask, offset)
    else:
        chosen = operands.index(builder, source, 0)
        lanes = [builder.zero for _ in COMPONENTS[mask]]
        for register in operands.indexed_registers(builder, source):
            if _declared_row(builder, register) is not None:
                test = simplify.compute(
                    builder, operations.EQUAL, [[chosen], [builder.constant(register)]]
                )
                candidate = _evaluate(builder, register, source, mask, offset)
                lanes = simplify.select(builder, test * len(lanes), candidate, lanes)
    operands.write_result(
        builder, destination, operands.modify(builder, lanes, source.modifier, F32)
    )


def _offset(builder: Builder, instruction: Instruction) -> list[Lane] | None:
    """From the pixel's centre: two lanes, no lanes for the centre itself, None for the centroid."""
    function = builder.function
    samples = function.options.sample_count
    name = instruction.opcode.name
    if name == "eval_centroid":
        return [] if samples == 1 else None
    if name == "eval_snapped":
        grid = operands.read(builder, instruction.operands[2], 3, I32)
        return builder.emit(_SNAPPED_OFFSET, [grid], 2)
    if samples is None:
        function.diagnostics.warn(
            "guessed-sample-count",
            "eval_sample_index assumes that the render target has 4 samples: set sample_count",
            instruction.offset,
        )
    elif samples == 1:
        return []
    elif samples != 4:
        message = f"WebGPU's render targets have 1 or 4 samples, not {samples}: set sample_count"
        raise function.diagnostics.refuse("unsupported-instruction", message, instruction.offset)
    return builder.emit(SAMPLE_OFFSET, [operands.read(builder, instruction.operands[2], 1, U32)], 2)


def _declared_row(builder: Builder, register: int) -> InputRow | None:
    for row in builder.function.ports.rows:
        if row.register == register:
            return row
    return None


def _evaluate(
    builder: Builder, register: int, source: Operand, mask: int, offset: list[Lane] | None
) -> list[Lane]:
    declared = _declared_row(builder, register)
    if declared is None:
        raise builder.malformed("undeclared-register", "it names no interpolated input")
    components = [source.swizzle[at] for at in COMPONENTS[mask]]
    if declared.mode == ports.FLAT:
        lanes = builder.function.inputs[input_key(dxbc.INPUT, register)]
        return [lanes[component] for component in components]
    has_perspective = declared.mode in (
        ports.PERSPECTIVE,
        ports.PERSPECTIVE_CENTROID,
        ports.PERSPECTIVE_SAMPLE,
    )
    if offset is None:
        mode = ports.PERSPECTIVE_CENTROID if has_perspective else ports.LINEAR_CENTROID
    else:
        mode = ports.PERSPECTIVE if has_perspective else ports.LINEAR
    row = _under_mode(builder, declared, mode)
    lanes = [row.lanes[component] for component in components]
    return _displace(builder, lanes, offset, has_perspective) if offset else lanes


def _under_mode(builder: Builder, declared: InputRow, mode: int) -> InputRow:
    rows = builder.function.ports.rows
    for row in rows:
        if row.register == declared.register and row.mode == mode:
            return row
    row = InputRow(declared.register, mode, builder.zero, declared.declaration)
    add_components(row, declared.mask, F32)
    rows.append(row)
    return row


def _displace(
    builder: Builder, lanes: list[Lane], offset: list[Lane], has_perspective: bool
) -> list[Lane]:
    function = builder.function
    function.takes_derivatives = True
    function.diagnostics.warn(
        "approximate-interpolation",
        "the input is extrapolated from the pixel's centre with derivatives, which loses a few "
        "bits, and up to a pixel's change if the shader runs for each sample",
        builder.origin,
    )
    # Derivatives are taken at the shader's start, where every pixel of a quad is still running.
    current = builder.block
    opening = builder.block = Block(0, 0)
    width = len(lanes)
    divisor: list[list[Lane]] = []
    if has_perspective:
        position = system_values.row_of(system_values.PIXEL_INPUT, system_values.POSITION)
        reciprocal_w = builtin_lanes(builder, position)[3:]
        divisor = _plane(builder, reciprocal_w)
        lanes = simplify.compute(builder, _MULTIPLY, [lanes, reciprocal_w * width])
    plane = _plane(builder, lanes)
    builder.block = current
    function.blocks[0].values[:0] = opening.values

    lanes = _at(builder, plane, offset)
    if has_perspective:
        return simplify.compute(builder, _DIVIDE, [lanes, _at(builder, divisor, offset) * width])
    return lanes


def _plane(builder: Builder, lanes: list[Lane]) -> list[list[Lane]]:
    return [
        lanes,
        simplify.compute(builder, _ALONG_X, [lanes]),
        simplify.compute(builder, _ALONG_Y, [lanes]),
    ]


def _at(builder: Builder, plane: list[list[Lane]], offset: list[Lane]) -> list[Lane]:
    lanes = plane[0]
    width = len(lanes)
    for axis in range(2):
        step = simplify.compute(builder, _MULTIPLY, [plane[1 + axis], [offset[axis]] * width])
        lanes = simplify.compute(builder, _ADD, [lanes, step])
    return lanes
