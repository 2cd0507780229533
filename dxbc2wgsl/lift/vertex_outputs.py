"""A vertex shader's results. They follow its signature, since that is what a partner matches."""

from dxbc2wgsl.datatypes import F32, SignatureElement
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.program import RegisterDeclaration
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.function import Function, Output
from dxbc2wgsl.ir.ports import Port, Varying, element_at, slots_of
from dxbc2wgsl.ir.routing import NOWHERE, drop_misrouted, has_clip_feature, slots_with
from dxbc2wgsl.ir.types import type_name
from dxbc2wgsl.ir.varyings import register_port
from dxbc2wgsl.lift.builder import DEPTH_REGISTER, Builder
from dxbc2wgsl.lift.stage_inputs import system_value


def declare_vertex_outputs(builder: Builder, declarations: list[RegisterDeclaration]) -> None:
    function = builder.function
    signature = function.program.outputs
    for declaration in declarations:
        builder.origin = declaration.offset
        operand = declaration
        number = declaration.system_value if declaration.system_value else system_values.NONE
        if number:
            system_value(builder, system_values.VERTEX_OUTPUT, number)
        element = None
        if operand.kind == dxbc.OUTPUT:
            element = element_at(signature, operand.register, operand.mask)
        if element is None or element.system_value != number:
            raise builder.malformed("bad-declaration", "the output signature does not list it")
    builder.origin = 0

    position: SignatureElement | None = None
    registers = 0  # a bit for each that holds a varying
    present = 0  # a bit for each system value
    for element in signature:
        number = element.system_value
        is_position = number == system_values.POSITION
        if element.register >= DEPTH_REGISTER or (is_position and position is not None):
            raise builder.malformed("bad-chunk", f"a vertex cannot hold this {element.name!a}")
        if is_position:
            position = element
            continue
        if number:
            system_value(builder, system_values.VERTEX_OUTPUT, number)
            present |= 1 << number
        registers |= 1 << element.register

    _add_position(function, position, present)
    if present:
        _add_distances(builder)
    varyings = function.ports.varyings
    if varyings is not None:
        for varying in varyings:
            _add_linked(function, varying)
        return
    register = 0
    while registers >> register:
        if registers >> register & 1:
            port = register_port(signature, register)
            function.ports.results.append(port)
            function.outputs.append(Output(slots_of(register, 15), port.type))
        register += 1


def _add_position(function: Function, element: SignatureElement | None, present: int) -> None:
    port = Port("position", F32, 4)
    port.builtin = "position"
    function.ports.results.append(port)
    if element is None:
        port.pieces = [NOWHERE]
        function.diagnostics.warn(
            "no-position",
            "the shader writes no SV_Position, so it draws nothing: it was written for stream "
            "output, or for a geometry or hull shader, and WebGPU has none of these",
        )
        return
    function.outputs.append(Output(slots_of(element.register, 15), F32))
    if present and function.ports.varyings is None:
        drop_misrouted(function, port)


def _add_distances(builder: Builder) -> None:
    function = builder.function
    clips = slots_with(function.program.outputs, system_values.CLIP_DISTANCE)
    culls = slots_with(function.program.outputs, system_values.CULL_DISTANCE)
    if len(clips) + len(culls) > 8:
        raise builder.malformed("bad-chunk", "a vertex has at most 8 clip and cull distances")
    is_linked = function.ports.varyings is not None
    if culls and not is_linked:
        function.diagnostics.warn(
            "needs-link",
            "SV_CullDistance culls nothing until this shader is linked with its pixel shader",
        )
    if clips and has_clip_feature(function.options):
        port = Port("clip_distances", F32, len(clips))
        port.builtin = "clip_distances"
        port.pieces = [f"array<f32, {len(clips)}>(", *[", "] * (len(clips) - 1), ")"]
        function.ports.results.append(port)
        function.outputs += [Output([slot], F32) for slot in clips]
        function.features.append("clip-distances")
    elif clips and not is_linked:
        raise function.diagnostics.refuse(
            "missing-feature",
            "without the feature clip-distances, the pixel shader has to apply SV_ClipDistance: "
            "link the two shaders, or add the feature to the `features` option",
        )


def _add_linked(function: Function, varying: Varying) -> None:
    shared = varying.port
    port = Port(shared.name, shared.type, shared.width)
    port.location = shared.location
    port.mode = shared.mode
    port.elements = shared.elements
    function.ports.results.append(port)
    function.outputs.append(Output(varying.slots, port.type))
    if varying.test == system_values.CULL_DISTANCE:
        type = type_name(F32, port.width)
        port.pieces = [type + "(", f" >= {type}())"]
