"""What is kept of a translation, to build its reflection from when that is asked for."""

from typing import Final, Literal

from dxbc2wgsl.bind_groups import VISIBILITY
from dxbc2wgsl.ir.memory import Memory
from dxbc2wgsl.ir.ports import INTERPOLATIONS, Port
from dxbc2wgsl.ir.types import F32, I32, U32
from dxbc2wgsl.layout.interface import Interface
from dxbc2wgsl.layout.members import members_of
from dxbc2wgsl.layout.slots import Layout, Slot
from dxbc2wgsl.reflection import Attribute, Binding, Member, Reflection, Stage

_SCALARS: Final[dict[int, Literal["f32", "i32", "u32"]]] = {F32: "f32", I32: "i32", U32: "u32"}


class Summary:
    """Holds nothing that grows with the number of instructions."""

    def __init__(self, layout: Layout, interface: Interface, limits: dict[str, int]) -> None:
        function = layout.function
        self.stage: Stage = function.stage
        self.entry_point = layout.entry_point
        self.major = function.program.major
        self.minor = function.program.minor
        self.slots = layout.slots
        self.interface = interface
        self.host_values = function.host_values
        self.workgroup_size = function.workgroup_size
        self.features = function.diagnostics.features
        self.host_notes = function.diagnostics.host_notes
        self.limits = limits

    def reflect(self) -> Reflection:
        parameters = self.interface.parameters
        results = self.interface.results
        x, y, z = self.workgroup_size
        return Reflection(
            stage=self.stage,
            entry_point=self.entry_point,
            shader_model=f"{self.major}.{self.minor}",
            bindings=tuple([_binding(slot, self.stage) for slot in self.slots]),
            host_values=tuple(self.host_values),
            inputs=_attributes(parameters),
            outputs=_attributes(results),
            builtins=tuple(sorted({port.builtin for port in parameters + results if port.builtin})),
            workgroup_size=(x, y, z) if self.stage == "compute" else None,
            features=tuple(sorted(set(self.features))),
            limits=self.limits,
            host_notes=tuple(self.host_notes),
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
