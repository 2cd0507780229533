"""Checks that each stage is given what it reads."""

from dxbc2wgsl.datatypes import SignatureElement
from dxbc2wgsl.diagnostics import ShaderWarning, UnsupportedError
from dxbc2wgsl.ir.description import Description, Read
from dxbc2wgsl.ir.interface import element_at
from dxbc2wgsl.layout.linking import Junction
from dxbc2wgsl.stages.modules import Stage


def cannot_link(message: str) -> UnsupportedError:
    return UnsupportedError("cannot-link", message)


def check_stage(name: str, shader: Description) -> None:
    if shader.stage != name:
        raise cannot_link(f"a {shader.stage} shader was given as the {name} shader")


def _check_inputs(producer: Stage, consumer: Stage) -> None:
    shader = consumer.shader
    junction = Junction(producer.name, producer.shader.outputs(), shader)
    check_reads(junction, shader, shader.inputs(), shader.reads())


def check_reads(
    junction: Junction, consumer: Description, inputs: list[SignatureElement], reads: list[Read]
) -> None:
    """Adds a warning to the consumer for each input that the stage before does not match."""
    for read in reads:
        wanted = element_at(inputs, read.register, read.mask)
        message = junction.mismatch(wanted) if wanted else ""
        if message and all(each.message != message for each in consumer.warnings):
            place = read.origin, consumer.quote(read.origin)
            consumer.warnings.append(ShaderWarning("mismatched-varying", message, *place))


def check_stages(stages: dict[str, Stage]) -> None:
    vertex, hull, domain = stages["vertex"], stages.get("hull"), stages.get("domain")
    last = vertex
    if hull and domain:
        _check_patches(hull, domain)
        _check_inputs(vertex, hull)
        _check_inputs(hull, domain)
        if not hull.primitives.phases[0].offset:  # the control points pass through
            _check_inputs(vertex, domain)
        shader = domain.shader
        junction = Junction("hull", hull.shader.patch_constants(), shader)
        check_reads(junction, shader, shader.patch_constants(), shader.reads(of_patch=True))
        last = domain
    elif hull or domain:
        raise cannot_link("a hull shader and a domain shader come together, and one is missing")
    if geometry := stages.get("geometry"):
        _check_inputs(last, geometry)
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
