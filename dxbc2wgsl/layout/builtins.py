"""Tells the caller where WebGPU's builtins and fixed stages differ from Direct3D's."""

from dxbc2wgsl.diagnostics import Setting
from dxbc2wgsl.ir import interface as io
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.interface import BuiltinInput, StageRegister
from dxbc2wgsl.ir.module import EntryPoint


def report_builtin(entry: EntryPoint, builtin: BuiltinInput, used: int) -> None:
    """Reports what the host must know of a builtin. `used` has a bit for each component read."""
    number = builtin.row.number
    options = entry.options
    if number == system_values.POSITION:
        if options.sample_count != 1 and _is_position_approximate(entry, builtin.declared, used):
            entry.diagnostics.warn(
                "approximate-position",
                "WebGPU chooses where in the pixel SV_Position is measured, which may be half a "
                "pixel from Direct3D's point: set sample_count to 1 if the render target has one",
                builtin.declared.origin if builtin.declared else 0,
                Setting("sample_count", 1),
            )
    elif number == system_values.VERTEX_ID:
        _report_base(entry, builtin, "base_vertex", options.base_vertex)
    elif number == system_values.INSTANCE_ID:
        _report_base(entry, builtin, "base_instance", options.base_instance)
    elif number == system_values.PRIMITIVE_ID:
        entry.module.require_feature("primitive-index")
    elif number == system_values.IS_FRONT_FACE:
        entry.diagnostics.note(
            "front-face",
            'set frontFace to "cw", or to "ccw" where Direct3D had FrontCounterClockwise',
        )
    elif number == system_values.COVERAGE and (
        entry.interface.is_per_sample and options.sample_count != 1
    ):
        entry.diagnostics.warn(
            "approximate-coverage",
            "the shader runs for each sample, so SV_Coverage may hold only that sample's bit "
            "where Direct3D gives the whole pixel's",
            builtin.declared.origin if builtin.declared else 0,
        )


def _is_position_approximate(entry: EntryPoint, declared: StageRegister | None, used: int) -> bool:
    if declared is None:  # only interpolation reads it, and that pass has warned
        return False
    mode = declared.mode
    if mode == io.LINEAR_CENTROID or mode == io.PERSPECTIVE_CENTROID:
        return True
    is_unknown = entry.options.sample_count != 4 and not entry.leaves_sample_count()
    if mode >= io.PERSPECTIVE_SAMPLE and is_unknown:
        return True
    return entry.interface.is_per_sample and used > 3  # only x and y are corrected


def _report_base(entry: EntryPoint, builtin: BuiltinInput, option: str, base: bool | None) -> None:
    if base:
        return
    semantic = builtin.row.semantic
    arguments = "firstVertex and baseVertex" if option == "base_vertex" else "firstInstance"
    entry.diagnostics.note("zero-base", f"draw with {arguments} 0, or {semantic} will be off")
    if base is None and not entry.options.leaves_choices:  # the runtime moves the buffers instead
        entry.diagnostics.warn(
            "guessed-base",
            f"{semantic} is right only in draws with {arguments} 0: set {option} to true to "
            "have the host supply the base, or to false to promise that it is 0",
            builtin.declared.origin if builtin.declared else 0,
            Setting(option, False),
        )
