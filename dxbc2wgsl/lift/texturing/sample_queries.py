"""sampleinfo and samplepos, of a multisampled texture or of the rasterizer."""

from typing import Final

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.errors import OptionsError
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.operands import read
from dxbc2wgsl.lift.texturing.arithmetic import apply, query
from dxbc2wgsl.lift.texturing.operands import texture_of, write_texel, wrong_dimension

_POSITION: Final = Operation("samplepos", F32, [U32, U32], "$samplepos({0}, {1})")


def lift_sampleinfo(builder: Builder, instruction: Instruction) -> None:
    resource = instruction.operands[1]
    count = _sample_count(builder, resource)
    if instruction.result_format() == "float":
        count = apply(builder, "utof", count)
    write_texel(builder, instruction, resource, count + [builder.zero] * 3)


def lift_samplepos(builder: Builder, instruction: Instruction) -> None:
    _, resource, index = instruction.operands
    count = _sample_count(builder, resource)
    if resource.kind == dxbc.RASTERIZER and count[0].bits not in (1, 4):
        raise OptionsError(
            "bad-option", "sample_count: WebGPU defines sample positions only for 1 and 4 samples"
        )
    position = builder.emit(_POSITION, [read(builder, index, 1, U32), count], 2)
    write_texel(builder, instruction, resource, position + [builder.zero] * 2)


def _sample_count(builder: Builder, resource: Operand) -> list[Lane]:
    if resource.kind != dxbc.RASTERIZER:
        texture = texture_of(builder, resource)
        if not texture.dimension.is_multisampled:
            raise wrong_dimension(builder, texture)
        return query(builder, textures.SAMPLES, texture)
    count = builder.function.options.sample_count
    if count is None:
        builder.function.diagnostics.warn(
            "guessed-sample-count",
            "the render target is taken to have 1 sample. Set the sample_count option",
            builder.origin,
        )
    return [builder.constant(count or 1)]
