"""Checks that each stage is given what it reads. Stages meet at their registers."""

from collections.abc import Iterable

from dxbc2wgsl.datatypes import SignatureElement
from dxbc2wgsl.diagnostics import ShaderWarning, UnsupportedError
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.disassembler import diagnostics_for
from dxbc2wgsl.dxbc.program import Program, RegisterDeclaration
from dxbc2wgsl.ir.interface import element_at
from dxbc2wgsl.stages.modules import Stage


def cannot_link(message: str) -> UnsupportedError:
    return UnsupportedError("cannot-link", message)


def check_stage(name: str, program: Program) -> None:
    if program.stage_name != name:
        raise cannot_link(f"a {program.stage_name} shader was given as the {name} shader")


def check_stages(stages: dict[str, Stage]) -> None:
    vertex, hull, domain = stages["vertex"], stages.get("hull"), stages.get("domain")
    last = vertex
    if hull and domain:
        _check_patches(hull, domain)
        _check_inputs(vertex, hull, dxbc.INPUT, dxbc.INPUT_CONTROL_POINT)
        _check_inputs(hull, domain, dxbc.INPUT_CONTROL_POINT)
        if not hull.primitives.phases[0].offset:  # the control points pass through
            _check_inputs(vertex, domain, dxbc.INPUT_CONTROL_POINT)
        constants = [e for e in domain.program.input_registers if e.kind == dxbc.PATCH_CONSTANT]
        wanted, given = domain.program.patch_constants, hull.program.patch_constants
        check_registers("hull", given, domain.program, wanted, constants)
        last = domain
    elif hull or domain:
        raise cannot_link("a hull shader and a domain shader come together, and one is missing")
    if geometry := stages.get("geometry"):
        _check_inputs(last, geometry, dxbc.INPUT)
        taken = geometry.primitives
        if hull and taken.inputs == 1 and not taken.takes_patches:
            taken.inputs = hull.primitives.corners  # a shader for points reads the first of them
        if hull and (taken.takes_patches or taken.inputs != hull.primitives.corners):
            raise cannot_link(
                f"the tessellator gives primitives of {hull.primitives.corners} vertices, and the "
                f"geometry shader takes {'patches' if taken.takes_patches else taken.inputs}"
            )


def _check_patches(hull: Stage, domain: Stage) -> None:
    given = hull.primitives.domain, hull.primitives.output_points
    wanted = domain.primitives.domain, domain.primitives.inputs
    if given[0] != wanted[0] or wanted[1] not in (0, given[1]):
        raise cannot_link(
            f"the hull shader gives {given[0]} patches of {given[1]} control points, and the "
            f"domain shader takes {wanted[0]} patches of {wanted[1]}"
        )


def _check_inputs(producer: Stage, consumer: Stage, *kinds: int) -> None:
    program = consumer.program
    read = [each for each in program.input_registers if each.kind in kinds]
    check_registers(producer.name, producer.program.outputs, program, program.inputs, read)


def check_registers(
    producer: str,
    outputs: list[SignatureElement],
    consumer: Program,
    inputs: list[SignatureElement],
    read: Iterable[RegisterDeclaration],
) -> None:
    """A warning goes into the consumer's own."""
    diagnostics = diagnostics_for(consumer)
    for declaration in read:
        wanted = element_at(inputs, declaration.register, declaration.mask)
        if wanted is None:
            continue
        given = element_at(outputs, wanted.register, wanted.mask)
        if given is None or _semantic(given).lower() != _semantic(wanted).lower():
            held = "nothing, so it gets 0" if given is None else ascii(_semantic(given))
            message = (
                f"the {consumer.stage_name} shader reads {_semantic(wanted)!a} from register "
                f"{wanted.register}, where the {producer} shader writes {held}. Stages meet by "
                "register: check that the two shaders belong together"
            )
            if all(each.message != message for each in consumer.warnings):
                place = declaration.offset, diagnostics.quote(declaration.offset)
                consumer.warnings.append(ShaderWarning("mismatched-varying", message, *place))


def _semantic(element: SignatureElement) -> str:
    return f"{element.name}{element.index}"
