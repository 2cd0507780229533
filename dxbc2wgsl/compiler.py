"""The steps from a blob to WGSL, in order."""

from collections.abc import Callable
from typing import Final

from dxbc2wgsl.collector import CollectorPause
from dxbc2wgsl.dxbc.disassembler import diagnostics_for
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.dxbc.reader import read_program
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.ports import Varying
from dxbc2wgsl.layout.bindings import number_bindings
from dxbc2wgsl.layout.interface import lay_out_interface
from dxbc2wgsl.layout.requirements import check_requirements
from dxbc2wgsl.layout.resources import lay_out_resources
from dxbc2wgsl.layout.slots import Layout
from dxbc2wgsl.layout.summary import Summary
from dxbc2wgsl.lift.lifter import lift, target_stage
from dxbc2wgsl.options import Options
from dxbc2wgsl.passes.coalesce import coalesce
from dxbc2wgsl.passes.infer import infer_types
from dxbc2wgsl.passes.prune import prune
from dxbc2wgsl.passes.ranges import remove_idle_guards
from dxbc2wgsl.passes.schedule import schedule
from dxbc2wgsl.passes.speculation import narrow_speculative_loads
from dxbc2wgsl.passes.uniformity import make_barriers_uniform
from dxbc2wgsl.passes.unsupported import refuse_unsupported
from dxbc2wgsl.rewrite import rewrite
from dxbc2wgsl.shader import Shader
from dxbc2wgsl.wgsl.module import emit

Blob = bytes | bytearray | memoryview

PASSES: Final[dict[str, Callable[[Function], None]]] = {
    "unsupported": refuse_unsupported,
    "prune": prune,
    "ranges": remove_idle_guards,
    "speculation": narrow_speculative_loads,
    "infer": infer_types,
    "uniformity": make_barriers_uniform,
    "schedule": schedule,
    "coalesce": coalesce,
}
_DEFAULTS: Final = Options()


def translate(blob: Blob, options: Options | None = None) -> Shader:
    """Translates one DXBC container. Raises a subclass of `Error` if it cannot."""
    with CollectorPause():
        return _translate(as_bytes(blob), options)


def _translate(blob: bytes, options: Options | None) -> Shader:
    layout = lay_out_resources(analyze(read_program(blob), options))
    number_bindings([layout])
    return finish(layout, blob)


def as_bytes(blob: Blob) -> bytes:
    return blob if isinstance(blob, bytes) else memoryview(blob).tobytes()


def analyze(
    program: Program, options: Options | None, varyings: list[Varying] | None = None
) -> Function:
    options, stage = options or _DEFAULTS, target_stage(program)
    diagnostics = diagnostics_for(program)
    function = lift(rewrite(program, options, diagnostics), stage, options, diagnostics, varyings)
    for run_pass in PASSES.values():
        run_pass(function)
    return function


def finish(layout: Layout, blob: bytes) -> Shader:
    interface = lay_out_interface(layout)
    module = emit(layout, interface)
    summary = Summary(layout, interface, check_requirements(layout, interface))
    warnings = tuple(layout.function.diagnostics.warnings)
    stage, entry_point = summary.stage, summary.entry_point
    return Shader(
        module.text, stage, entry_point, warnings, summary, blob, module.first_line, module.origins
    )
