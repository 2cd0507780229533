"""Tells the caller where WebGPU's builtins and fixed stages differ from Direct3D's."""

from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.program import RegisterDeclaration
from dxbc2wgsl.ir import operations, ports, system_values
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.ports import BuiltinInput


def report_builtin(function: Function, builtin: BuiltinInput, used: int) -> None:
    """`used` has a bit for each component that is read."""
    number = builtin.row.number
    options = function.options
    if number == system_values.POSITION:
        if options.sample_count != 1 and _is_position_approximate(function, builtin.origin, used):
            function.diagnostics.warn(
                "approximate-position",
                "WebGPU chooses where in the pixel SV_Position is measured, which may be half a "
                "pixel from Direct3D's point: set sample_count to 1 if the render target has one",
                builtin.origin.offset if builtin.origin else 0,
            )
    elif number == system_values.VERTEX_ID:
        _report_base(function, builtin, "base_vertex", options.base_vertex)
    elif number == system_values.INSTANCE_ID:
        _report_base(function, builtin, "base_instance", options.base_instance)
    elif number == system_values.PRIMITIVE_ID:
        function.features.append("primitive-index")
    elif number == system_values.IS_FRONT_FACE:
        function.diagnostics.note(
            "front-face",
            'set frontFace to "cw", or to "ccw" where Direct3D had FrontCounterClockwise',
        )
    elif number == system_values.OWN_REGISTER + dxbc.INPUT_COVERAGE and (
        function.ports.is_per_sample and options.sample_count != 1
    ):
        function.diagnostics.warn(
            "approximate-coverage",
            "the shader runs for each sample, so SV_Coverage may hold only that sample's bit "
            "where Direct3D gives the whole pixel's",
            builtin.origin.offset if builtin.origin else 0,
        )


def _is_position_approximate(
    function: Function, origin: RegisterDeclaration | None, used: int
) -> bool:
    if (
        origin is None or not origin.system_value
    ):  # only an evaluation reads it, and that has warned
        return False
    mode = origin.interpolation
    if mode == ports.LINEAR_CENTROID or mode == ports.PERSPECTIVE_CENTROID:
        return True
    if mode >= ports.PERSPECTIVE_SAMPLE and function.options.sample_count != 4:
        return True
    return function.ports.is_per_sample and used > 3  # x and y are put right, z and w are not


def _report_base(function: Function, builtin: BuiltinInput, option: str, base: bool | None) -> None:
    if base:
        return
    semantic = builtin.row.semantic
    arguments = "firstVertex and baseVertex" if option == "base_vertex" else "firstInstance"
    function.diagnostics.note("zero-base", f"draw with {arguments} 0, or {semantic} will be off")
    if base is None:
        function.diagnostics.warn(
            "guessed-base",
            f"{semantic} is right only in draws with {arguments} 0: set {option} to true to "
            "have the host supply the base, or to false to promise that it is 0",
            builtin.origin.offset if builtin.origin else 0,
        )


def _first_uav_write(function: Function) -> Value | None:
    for value in function.accesses:
        detail = value.detail
        if value.op.effect == operations.WRITES and detail is not None:
            resource = detail.resource
            if resource is not None and resource.letter == "u":
                return value
    return None


def report_early_tests(function: Function) -> None:
    if not function.program.tests_depth_early:
        return
    write = _first_uav_write(function)
    if write is not None:
        raise function.diagnostics.refuse(
            "early-depth-stencil",
            "WebGPU has no [earlydepthstencil], so hidden pixels would write this UAV too: drop "
            "the attribute, and compare with a depth texture in the shader",
            write.origin,
        )
    function.diagnostics.warn(
        "late-depth-stencil",
        "WebGPU has no [earlydepthstencil]: a pixel that the shader discards or uncovers no "
        "longer writes depth and stencil, nor counts in an occlusion query",
    )
