"""Builds a shader's reflection."""

from typing import Final, Literal

from dxbc2wgsl.bind_groups import VISIBILITY
from dxbc2wgsl.ir.memory import Memory
from dxbc2wgsl.ir.ports import INTERPOLATIONS, Port
from dxbc2wgsl.ir.types import F32, I32, U32
from dxbc2wgsl.kinds import Stage
from dxbc2wgsl.layout.members import members_of
from dxbc2wgsl.layout.slots import Slot
from dxbc2wgsl.layout.summary import Summary
from dxbc2wgsl.reflection import Attribute, Binding, HostNote, HostValue, Member, Reflection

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
    if resource is not None and resource.buffer is not None and slot.kind != "counter":
        is_structured = isinstance(resource, Memory) and slot.kind == "structured-buffer"
        members = members_of(resource.buffer, is_structured)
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
