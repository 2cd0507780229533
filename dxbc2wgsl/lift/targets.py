"""A pixel shader's results: render targets, depth and coverage."""

from typing import Final

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.program import RegisterDeclaration
from dxbc2wgsl.errors import OptionsError
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.function import Function, Output
from dxbc2wgsl.ir.ports import Port, element_at, slots_of
from dxbc2wgsl.lift.builder import COVERAGE_REGISTER, DEPTH_REGISTER, Builder
from dxbc2wgsl.lift.stage_inputs import system_value

_TARGETS: Final = 8
_NAMES: Final = [f"target{register}" for register in range(_TARGETS)]


def declare_targets(builder: Builder, declarations: list[RegisterDeclaration]) -> None:
    function = builder.function
    declared = 0  # a bit for each place in the register file
    for declaration in declarations:
        builder.origin = declaration.offset
        operand = declaration
        if operand.kind == dxbc.OUTPUT:
            register = operand.register
            element = element_at(function.program.outputs, register, 15)
            if element is None or register >= _TARGETS:
                raise builder.malformed("bad-declaration", "it is no target of the signature")
            port = Port(_NAMES[register], element.type, 4)
            port.location = register
            port.elements = [element]
        else:
            number = system_values.OWN_REGISTER + operand.kind
            row = system_value(builder, system_values.PIXEL_OUTPUT, number)
            register = COVERAGE_REGISTER if operand.kind == dxbc.OUTPUT_COVERAGE else DEPTH_REGISTER
            port = Port(row.name, row.type, 1)
            port.builtin = row.builtin
        if not declared >> register & 1:
            declared |= 1 << register
            _add(function, port, register)

    targets = declared & (1 << _TARGETS) - 1
    if function.options.dual_source_blending and targets:
        _blend_two_sources(function, targets)
    elif function.options.dual_source_blending is None and targets == 3 and _are_floats(function):
        function.diagnostics.warn(
            "guessed-targets",
            "o0 and o1 are taken to be two render targets: set dual_source_blending to say "
            "whether they are two sources for one",
        )


def _add(function: Function, port: Port, register: int) -> None:
    function.ports.results.append(port)
    function.outputs.append(Output(slots_of(register, (1 << port.width) - 1), port.type))


def _are_floats(function: Function) -> bool:
    return all(port.type == F32 for port in function.ports.results if not port.builtin)


def _blend_two_sources(function: Function, targets: int) -> None:
    if targets > 3 or not _are_floats(function):
        raise OptionsError(
            "bad-option",
            "dual_source_blending is for a pixel shader whose only targets are o0 and o1, both "
            "of floats; leave it off for this one",
        )
    for register in range(2):
        if not targets >> register & 1:  # WGSL wants both
            port = Port(_NAMES[register], F32, 4)
            port.location = register
            _add(function, port, register)
    for port in function.ports.results:
        if not port.builtin:
            port.blend_source = port.location
            port.location = 0
    function.features.append("dual-source-blending")
