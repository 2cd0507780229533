"""Builds a shader's reflection."""

from functools import lru_cache
from typing import Final, Literal

from dxbc2wgsl import datatypes
from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir.interface import Port
from dxbc2wgsl.ir.memory import ConstantBuffer, Memory
from dxbc2wgsl.layout.declared import (
    DeclaredMemory,
)
from dxbc2wgsl.layout.variables import BoundVariable, Summary
from dxbc2wgsl.reflection.records import Attribute, Binding, HostNote, HostValue, Member, Reflection
from dxbc2wgsl.webgpu.pipelines import INTERPOLATIONS, VISIBILITY, Stage

_SCALARS: Final[dict[int, Literal["f32", "i32", "u32"]]] = {F32: "f32", I32: "i32", U32: "u32"}
# A game's shaders repeat most of their members, and finding a record is quicker than making one.
_shared_member: Final = lru_cache(4096)(Member)


def reflect(summary: Summary) -> Reflection:
    parameters = summary.signature.parameters
    results = summary.signature.results
    x, y, z = summary.signature.workgroup_size
    width, height, depth = summary.thread_group
    is_split = summary.stage == "compute" and (width, height, depth) != (x, y, z) and width > 0
    return Reflection(
        stage=summary.stage,
        entry_point=summary.signature.name,
        shader_model=summary.shader_model,
        bindings=tuple([_binding(bound, bound, summary.stage) for bound in summary.bindings]),
        host_values=tuple(
            HostValue(kind=kind, offset=offset, words=words, register=register, space=space)
            for kind, offset, words, register, space in summary.host_values
        ),
        inputs=_attributes(parameters),
        outputs=_attributes(results),
        builtins=tuple(sorted({port.builtin for port in parameters + results if port.builtin})),
        workgroup_size=(x, y, z) if summary.stage == "compute" else None,
        thread_group=(width, height, depth) if is_split else None,
        features=tuple(sorted(set(summary.features))),
        limits=summary.limits,
        source_stage=summary.source_stage if summary.signature.is_called else None,
        host_notes=tuple(
            HostNote(code=code, message=message, register=register, space=space)
            for code, message, register, space in summary.host_notes
        ),
    )


def _binding(bound: BoundVariable, holder: BoundVariable, stage: Stage) -> Binding:
    """`holder` is the shared buffer that it is a part of, or else the variable itself."""
    resource = bound.resource
    members: tuple[Member, ...] = ()
    if resource is not None and resource.variables is not None and bound.kind != "counter":
        variables, alignment = resource.variables, datatypes.CONSTANT_ALIGNMENT
        if isinstance(resource, Memory) and bound.kind == "structured-buffer":
            alignment = datatypes.STRUCTURED_ALIGNMENT
            if len(variables) == 1:  # the element, which is reported by its fields if it has any
                variables = _fields(variables[0].type) or variables
        members = tuple([_member(variable, alignment) for variable in variables])
    full_size = None
    if isinstance(resource, ConstantBuffer):
        end = max([16 * resource.length, *(each.offset + each.size for each in members)])
        full_size = end + -end % datatypes.CONSTANT_ALIGNMENT
    return Binding(
        name=None if resource is None else resource.name,
        wgsl_name=bound.wgsl_name,
        register=None if resource is None else resource.label,
        space=0 if resource is None else resource.space,
        group=holder.group,
        binding=holder.binding,
        kind=bound.kind,
        layout={"binding": holder.binding, "visibility": VISIBILITY[stage], **holder.entry()},
        dimension=None if bound.dimension is None else bound.dimension.name,
        format=bound.format,
        size=bound.size,
        full_size=full_size,
        stride=bound.stride,
        layer=bound.layer,
        members=members,
        parts=tuple([_binding(part, bound, stage) for part in bound.parts]),
        data=tuple(bound.declared.contents) if isinstance(bound.declared, DeclaredMemory) else (),
    )


def _fields(type: datatypes.DataType) -> list[datatypes.Member]:
    element, _ = datatypes.split_array(type)
    return element.members if isinstance(element, datatypes.Struct) else []


def _member(member: datatypes.Member, alignment: int) -> Member:
    element, count = datatypes.split_array(member.whole or member.type)
    element_size = datatypes.hlsl_size(element, alignment)
    return _shared_member(
        name=member.name,
        type=element.name,
        offset=member.offset,
        size=member.size or datatypes.hlsl_size(member.type, alignment),
        elements=count,
        stride=element_size + -element_size % alignment if count else 0,
        row_major=isinstance(element, datatypes.Matrix) and element.is_row_major,
        members=tuple([_member(field, alignment) for field in _fields(element)]),
    )


def _attributes(ports: list[Port]) -> tuple[Attribute, ...]:
    return tuple(
        [
            Attribute(
                semantic=element.name,
                index=element.index,
                register=element.register,
                location=port.location,
                type=_SCALARS[port.type],
                components=port.width,
                interpolation=INTERPOLATIONS[port.mode] or None,
                blend_source=None if port.blend_source < 0 else port.blend_source,
            )
            for port in ports
            for element in port.elements
        ]
    )
