"""The steps from a blob to WGSL, in order."""

from collections.abc import Callable
from typing import Final

from dxbc2wgsl.dxbc.reader import read_program
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.layout.bindings import number_bindings
from dxbc2wgsl.layout.interface import lay_out_interface
from dxbc2wgsl.layout.resources import lay_out_resources
from dxbc2wgsl.lift.lifter import lift
from dxbc2wgsl.options import Options
from dxbc2wgsl.passes.infer import infer_types
from dxbc2wgsl.passes.prune import prune
from dxbc2wgsl.passes.ranges import remove_idle_guards
from dxbc2wgsl.passes.schedule import schedule
from dxbc2wgsl.passes.uniformity import make_barriers_uniform
from dxbc2wgsl.shader import Shader
from dxbc2wgsl.wgsl.module import emit

PASSES: Final[dict[str, Callable[[Function], None]]] = {
    "prune": prune,
    "ranges": remove_idle_guards,
    "infer": infer_types,
    "uniformity": make_barriers_uniform,
    "schedule": schedule,
}
_DEFAULTS: Final = Options()


def translate(blob: bytes, options: Options | None = None) -> Shader:
    """Translates one DXBC container. Raises a subclass of `Error` if it cannot."""
    function = lift(read_program(blob), options or _DEFAULTS)
    for run_pass in PASSES.values():
        run_pass(function)
    layout = lay_out_resources(function)
    interface = lay_out_interface(layout)
    number_bindings([layout])
    return Shader(layout, interface, emit(layout, interface))
