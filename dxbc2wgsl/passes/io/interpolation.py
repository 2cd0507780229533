"""Lowers `interpolate`, which WGSL lacks.

The centroid is a second varying. Any other point follows from the value at the pixel's centre and
its derivatives, because value / w and 1 / w are both linear across the screen.
"""

from typing import Final

from dxbc2wgsl.ir import interface as io
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify, system_values
from dxbc2wgsl.ir.builder import Builder, replace_values
from dxbc2wgsl.ir.interface import InputRow, Interpolation
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import COMPONENTS, Block, Lane, Value
from dxbc2wgsl.ir.types import F32
from dxbc2wgsl.passes.io.inputs import pixel_builtin

_PERSPECTIVE_MODES: Final = (io.PERSPECTIVE, io.PERSPECTIVE_CENTROID, io.PERSPECTIVE_SAMPLE)


def lower_interpolation(entry: EntryPoint) -> None:
    replace_values(entry, (ops.INTERPOLATE, ops.INTERPOLATE_CENTROID), _lower)


def _lower(builder: Builder, value: Value) -> list[Lane]:
    source = value.detail
    assert isinstance(source, Interpolation)
    declared = next(row for row in builder.entry.interface.rows if row.register == source.register)
    has_perspective = declared.mode in _PERSPECTIVE_MODES
    if value.op is ops.INTERPOLATE_CENTROID:
        mode = io.PERSPECTIVE_CENTROID if has_perspective else io.LINEAR_CENTROID
    else:
        mode = io.PERSPECTIVE if has_perspective else io.LINEAR
    row = _under_mode(builder, declared, mode)
    lanes = [row.lanes[component] for component in source.components]
    return _displace(builder, lanes, value.sources[0], has_perspective) if value.sources else lanes


def _under_mode(builder: Builder, declared: InputRow, mode: int) -> InputRow:
    rows = builder.entry.interface.rows
    for row in rows:
        if row.register == declared.register and row.mode == mode:
            return row
    row = InputRow(declared.declared, mode, builder.zero)
    row.mask = declared.mask
    varying = builder.module.leaf(ops.EXTERNAL, F32, 4)
    for component in COMPONENTS[row.mask]:
        row.lanes[component] = Lane(varying, component)
    rows.append(row)
    return row


def _displace(
    builder: Builder, lanes: list[Lane], offset: list[Lane], has_perspective: bool
) -> list[Lane]:
    entry = builder.entry
    entry.diagnostics.warn(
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
        reciprocal_w = pixel_builtin(entry, system_values.POSITION)[3:]
        divisor = _plane(builder, reciprocal_w)
        lanes = simplify.compute(builder, ops.FMUL, [lanes, reciprocal_w * width])
    plane = _plane(builder, lanes)
    builder.block = current
    entry.blocks[0].values[:0] = opening.values

    lanes = _at(builder, plane, offset)
    if has_perspective:
        return simplify.compute(builder, ops.FDIV, [lanes, _at(builder, divisor, offset) * width])
    return lanes


def _plane(builder: Builder, lanes: list[Lane]) -> list[list[Lane]]:
    return [
        lanes,
        simplify.compute(builder, ops.DDX_FINE, [lanes]),
        simplify.compute(builder, ops.DDY_FINE, [lanes]),
    ]


def _at(builder: Builder, plane: list[list[Lane]], offset: list[Lane]) -> list[Lane]:
    lanes = plane[0]
    width = len(lanes)
    for axis in range(2):
        step = simplify.compute(builder, ops.FMUL, [plane[1 + axis], [offset[axis]] * width])
        lanes = simplify.compute(builder, ops.FADD, [lanes, step])
    return lanes
