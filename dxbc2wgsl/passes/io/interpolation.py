"""Lowers `interpolate`, which WGSL lacks.

The centroid is a second varying. Any other point follows from the value at the pixel's centre and
its derivatives, because value / w and 1 / w are both linear across the screen.
It needs the inputs lowered, and may add rows to them.

    interpolate [v1.x] offset
    ->  v1.x + ddx(v1.x) * offset.x + ddy(v1.x) * offset.y
"""

from typing import Final

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.ir import interface as io
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.builder import Builder, replace_values
from dxbc2wgsl.ir.interface import InputRow, Interpolation
from dxbc2wgsl.ir.lanes import Lanes
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Block, Value
from dxbc2wgsl.ir.simplify import apply
from dxbc2wgsl.passes.io.inputs import pixel_builtin

_PERSPECTIVE_MODES: Final = (io.PERSPECTIVE, io.PERSPECTIVE_CENTROID, io.PERSPECTIVE_SAMPLE)


def lower_interpolation(entry: EntryPoint) -> None:
    replace_values(entry, [ops.INTERPOLATE, ops.INTERPOLATE_CENTROID], _lower)


def _lower(builder: Builder, value: Value) -> Lanes:
    source = value.detail
    assert isinstance(source, Interpolation)
    declared = next(row for row in builder.entry.interface.rows if row.register == source.register)
    has_perspective = declared.mode in _PERSPECTIVE_MODES
    if value.op is ops.INTERPOLATE_CENTROID:
        mode = io.PERSPECTIVE_CENTROID if has_perspective else io.LINEAR_CENTROID
    else:
        mode = io.PERSPECTIVE if has_perspective else io.LINEAR
    row = _under_mode(builder, declared, mode)
    lanes = builder.ir.pick(row.lanes, source.swizzle)
    return (
        _displace(builder, lanes, value.sources[0], has_perspective)
        if len(value.sources)
        else lanes
    )


def _under_mode(builder: Builder, declared: InputRow, mode: int) -> InputRow:
    rows = builder.entry.interface.rows
    for row in rows:
        if row.register == declared.register and row.mode == mode:
            return row
    row = InputRow(declared.declared, mode)
    row.mask = declared.mask
    varying = builder.module.leaf(ops.EXTERNAL, F32, 4)
    row.lanes = builder.ir.blend(row.lanes, varying.lanes, row.mask)
    rows.append(row)
    return row


def _displace(builder: Builder, lanes: Lanes, offset: Lanes, has_perspective: bool) -> Lanes:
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
    divisor: list[Lanes] = []
    if has_perspective:
        reciprocal_w = builder.ir.lane(pixel_builtin(entry, system_values.POSITION), 3)
        divisor = _plane(builder, reciprocal_w)
        lanes = apply(builder, ops.FMUL, lanes, reciprocal_w)
    plane = _plane(builder, lanes)
    builder.block = current
    entry.blocks[0].values[:0] = opening.values

    lanes = _at(builder, plane, offset)
    if has_perspective:
        return apply(builder, ops.FDIV, lanes, _at(builder, divisor, offset))
    return lanes


def _plane(builder: Builder, lanes: Lanes) -> list[Lanes]:
    return [lanes, apply(builder, ops.DDX_FINE, lanes), apply(builder, ops.DDY_FINE, lanes)]


def _at(builder: Builder, plane: list[Lanes], offset: Lanes) -> Lanes:
    lanes = plane[0]
    for axis in range(2):
        step = apply(builder, ops.FMUL, plane[1 + axis], builder.ir.lane(offset, axis))
        lanes = apply(builder, ops.FADD, lanes, step)
    return lanes
