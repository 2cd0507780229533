"""Render and sampler state in WebGPU's words, which every engine's own numbers are turned into.

bundle.schema.json describes both. What the engine did not store is left out.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Final

from dxbc2wgsl.diagnostics import ShaderWarning

State = dict[str, Any]

ALL_CHANNELS: Final = 15
TARGETS: Final = 8
_NO_BLENDING: Final = {"srcFactor": "one", "dstFactor": "zero", "operation": "add"}


def nested(values: Mapping[str, Any]) -> State:
    """Turns `{"primitive.cullMode": "back"}` into tables within tables, without the Nones."""
    state: State = {}
    for path, value in values.items():
        if value is not None:
            *parents, key = path.split(".")
            table = state
            for parent in parents:
                table = table.setdefault(parent, {})
            table[key] = value
    return state


def blend_component(
    source: str | None, destination: str | None, operation: str | None
) -> Mapping[str, Any]:
    if operation in ("min", "max"):  # Direct3D ignores the factors, and WebGPU requires "one"
        source = destination = "one"
    return nested({"srcFactor": source, "dstFactor": destination, "operation": operation})


def target(color: Mapping[str, Any], alpha: Mapping[str, Any], write_mask: int | None) -> State:
    """A GPUColorTargetState without its format.

    A `blend` that does nothing is left out, because some formats allow none at all.
    """
    blend = None if color == alpha == _NO_BLENDING else {"color": color, "alpha": alpha}
    return nested({"blend": blend, "writeMask": write_mask})


def targets(each: Sequence[State]) -> list[State]:
    """Drops repeated targets from the end, since the last one stands for all those after it."""
    kept = list(each)
    while len(kept) > 1 and kept[-1] == kept[-2]:
        kept.pop()
    return kept


def stencil_face(
    compare: str | None, fail: str | None, depth_fail: str | None, passed: str | None
) -> State:
    return nested({"compare": compare, "failOp": fail, "depthFailOp": depth_fail, "passOp": passed})


def depth(compare: str, is_tested: bool, is_written: bool) -> State:
    """Direct3D writes no depth while the test is off."""
    return {
        "depthStencil.depthCompare": compare if is_tested else "always",
        "depthStencil.depthWriteEnabled": is_tested and is_written,
    }


def stencil(front: State, back: State, read_mask: int, write_mask: int, reference: int) -> State:
    return {
        "depthStencil.stencilFront": front,
        "depthStencil.stencilBack": back,
        "depthStencil.stencilReadMask": read_mask & 255,
        "depthStencil.stencilWriteMask": write_mask & 255,
        "stencilReference": reference & 0xFFFFFFFF,
    }


def sampler(
    address: Sequence[str], linear: Sequence[bool], anisotropy: int = 1, **others: Any
) -> State:
    """Describes a sampler. `linear` says whether the min, mag and mip filters are linear.

    `address` may hold `border` and `mirror-once`, which WebGPU lacks and a shader can emulate.
    """
    filters = ["linear" if each else "nearest" for each in linear]
    state: State = dict(zip(("minFilter", "magFilter", "mipmapFilter"), filters, strict=True))
    state |= zip(("addressModeU", "addressModeV", "addressModeW"), address, strict=True)
    if anisotropy > 1:
        state["maxAnisotropy"] = min(anisotropy, 16)
    if "border" not in address:
        others.pop("borderColor", None)
    return state | {key: value for key, value in others.items() if value is not None}


def left_out(cause: str) -> ShaderWarning:
    return ShaderWarning(
        "state-left-out", f"{cause}, so it is not in the bundle: choose that state in the host"
    )
