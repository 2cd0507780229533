"""The system values that decide where a primitive is drawn, or whether it is.

WebGPU cannot send a primitive to a layer or a viewport. The host draws once for each and says
which is bound, and the shaders drop the primitives that belong to another.
"""

from typing import Final

from dxbc2wgsl.datatypes import U32, SignatureElement
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.function import Function, Output
from dxbc2wgsl.ir.ports import Port, slots_of
from dxbc2wgsl.options import Options

INDICES: Final = [system_values.TARGET_INDEX, system_values.VIEWPORT_INDEX]
NOWHERE: Final = "vec4f(2.0, 2.0, 2.0, 1.0)"  # outside the clip volume
_VIEWPORTS: Final = 16  # in range even if it was never set, and then it is empty


def has_clip_feature(options: Options) -> bool:
    return options.features is None or "clip-distances" in options.features


def slots_with(signature: list[SignatureElement], system_value: int) -> list[int]:
    slots: list[int] = []
    for element in signature:
        if element.system_value == system_value:
            slots += slots_of(element.register, element.mask)
    return slots


def ask_for_index(function: Function, system_value: int) -> list[str]:
    """The text before and after an index, which makes it a test for "not the bound one"."""
    if system_value == system_values.VIEWPORT_INDEX:
        function.host_value("viewport-index", ["viewport_index"])
        message = "draw once for each viewport, with its index in the host values"
        bound = f"host.viewport_index, {_VIEWPORTS}u"
    else:
        function.host_value("render-target-index", ["target_index", "target_count"])
        message = "draw once for each layer, with its index and their count in the host values"
        bound = "host.target_index, host.target_count"
    function.diagnostics.note("draw-for-each-index", message)
    return ["d3d_is_elsewhere(", f", {bound})"]


def drop_misrouted(function: Function, position: Port) -> None:
    """With no pixel shader to discard for it, a vertex shader moves vertices out of view."""
    pieces = ["select(", f", {NOWHERE}, "]
    for system_value in INDICES:
        slots = slots_with(function.program.outputs, system_value)
        if slots:
            before, after = ask_for_index(function, system_value)
            pieces[-1] += before if len(pieces) == 2 else " || " + before
            pieces.append(after)
            function.outputs.append(Output(slots[:1], U32))
    if len(pieces) > 2:
        pieces[-1] += ")"
        position.pieces = pieces
        function.ports.is_routed = True
        function.diagnostics.warn(
            "needs-link",
            "until this shader is linked with its pixel shader, all vertices of a primitive must "
            "have the same SV_RenderTargetArrayIndex and SV_ViewportArrayIndex",
        )
