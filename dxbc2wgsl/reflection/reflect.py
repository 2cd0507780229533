"""Builds a shader's reflection."""

from typing import Final, Literal

from dxbc2wgsl import datatypes
from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir.memory import Memory
from dxbc2wgsl.ir.ports import INTERPOLATIONS, Port
from dxbc2wgsl.layout.slots import Slot
from dxbc2wgsl.layout.summary import Summary
from dxbc2wgsl.reflection import Attribute, Binding, HostNote, HostValue, Member, Reflection
from dxbc2wgsl.webgpu.pipelines import VISIBILITY, Stage

_SCALARS: Final[dict[int, Literal["f32", "i32", "u32"]]] = {F32: "f32", I32: "i32", U32: "u32"}


def reflect(summary: Summary) -> Reflection:
    parameters = summary.interface.parameters
    results = summary.interface.results
    x, y, z = summary.workgroup_size
    return Reflection(
        stage=summary.stage,
        entry_point=summary.entry_point,
        shader_model=f"{summary.major}.{summary.minor}",
        bindings=tuple([_binding(slot, summary.stage) for slot in summary.slots]),
        host_values=tuple(
            HostValue(kind=kind, offset=offset, words=words, register=register, space=space)
            for kind, offset, words, register, space in summary.host_values
        ),
        inputs=_attributes(parameters),
        outputs=_attributes(results),
        builtins=tuple(sorted({port.builtin for port in parameters + results if port.builtin})),
        workgroup_size=(x, y, z) if summary.stage == "compute" else None,
        features=tuple(sorted(set(summary.features))),
        limits=summary.limits,
        host_notes=tuple(
            HostNote(code=code, message=message, register=register, space=space)
            for code, message, register, space in summary.host_notes
        ),
    )


def _binding(slot: Slot, stage: Stage) -> Binding:
    resource = slot.resource
    members: tuple[Member, ...] = ()
    if resource is not None and resource.variables is not None and slot.kind != "counter":
        variables, alignment = resource.variables, datatypes.CONSTANT_ALIGNMENT
        if isinstance(resource, Memory) and slot.kind == "structured-buffer":
            alignment = datatypes.STRUCTURED_ALIGNMENT
            if len(variables) == 1:  # the element, which is reported by its fields if it has any
                variables = _fields(variables[0].type) or variables
        members = tuple([_member(variable, alignment) for variable in variables])
    return Binding(
        name=None if resource is None else resource.name,
        wgsl_name=slot.wgsl_name,
        register=None if resource is None else resource.label,
        space=0 if resource is None else resource.space,
        group=slot.group,
        binding=slot.binding,
        kind=slot.kind,
        layout={"binding": slot.binding, "visibility": VISIBILITY[stage], **slot.entry},
        dimension=slot.dimension,
        format=slot.format,
        size=slot.size,
        stride=slot.stride,
        layer=slot.layer,
        members=members,
    )


def _fields(type: datatypes.DataType) -> list[datatypes.Member]:
    element, _ = datatypes.split_array(type)
    return element.members if isinstance(element, datatypes.Struct) else []


def _member(member: datatypes.Member, alignment: int) -> Member:
    element, count = datatypes.split_array(member.type)
    return Member(
        name=member.name,
        type=element.name,
        offset=member.offset,
        size=member.size or datatypes.hlsl_size(member.type, alignment),
        elements=count,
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
