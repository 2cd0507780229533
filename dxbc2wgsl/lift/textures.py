"""Hands each instruction on a texture or a typed buffer to the file that lifts it."""

from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.ir.textures import Texture
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.operands import write
from dxbc2wgsl.lift.texturing.arithmetic import query
from dxbc2wgsl.lift.texturing.operands import wrong_dimension
from dxbc2wgsl.lift.texturing.sampling import FORMS, lift_sample
from dxbc2wgsl.lift.texturing.size_queries import lift_resinfo
from dxbc2wgsl.lift.texturing.texels import lift_load, lift_store, lift_update


def lift_texture(builder: Builder, instruction: Instruction) -> None:
    form = FORMS.get(instruction.opcode.number)
    name = instruction.opcode.name
    if form is not None:
        lift_sample(builder, instruction, form)
    elif name == "store_uav_typed":
        lift_store(builder, instruction)
    elif name == "resinfo":
        lift_resinfo(builder, instruction)
    elif name == "lod":
        # Rare queries are imported here, so that start-up does not pay for them.
        from dxbc2wgsl.lift.texturing.level_of_detail import lift_lod

        lift_lod(builder, instruction)
    elif name == "sampleinfo":
        from dxbc2wgsl.lift.texturing.sample_queries import lift_sampleinfo

        lift_sampleinfo(builder, instruction)
    elif name == "samplepos":
        from dxbc2wgsl.lift.texturing.sample_queries import lift_samplepos

        lift_samplepos(builder, instruction)
    else:
        lift_load(builder, instruction)


def lift_typed_atomic(builder: Builder, instruction: Instruction, resource: Resource) -> None:
    assert isinstance(resource, Texture)
    if not instruction.opcode.wgsl:
        raise builder.malformed("bad-operand", "only a structured buffer has a counter")
    lift_update(builder, instruction, resource)


def lift_typed_length(builder: Builder, instruction: Instruction, resource: Resource) -> None:
    assert isinstance(resource, Texture)
    if not resource.dimension.is_buffer:
        raise wrong_dimension(builder, resource)
    write(builder, instruction.operands[0], query(builder, textures.ELEMENTS, resource) * 4)
