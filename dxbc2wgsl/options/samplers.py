"""The value of the option `samplers`, which few runs have and so is loaded late."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from dxbc2wgsl.options import checks as check
from dxbc2wgsl.options.checks import Comparison


@dataclass(frozen=True, kw_only=True)
class SamplerState:
    """Direct3D sampler state that WebGPU lacks, to be emulated in the shader."""

    # For u, v and w. "native" leaves the axis to the host's sampler; the others need clamp-to-edge.
    address: Sequence[Literal["native", "border", "mirror-once"]] = ("native", "native", "native")
    border_color: Sequence[float] = (0.0, 0.0, 0.0, 0.0)
    lod_bias: float = 0.0
    filter: Literal["linear", "nearest"] = "linear"  # that of the Direct3D sampler
    compare: Comparison | None = None  # applied to the border

    def __post_init__(self) -> None:
        for mode in check.row("address", self.address, 3, "modes, for u, v and w"):
            check.one_of("address", mode, ("native", "border", "mirror-once"))
        for channel in check.row("border_color", self.border_color, 4, "numbers"):
            check.number("border_color", channel)
        check.number("lod_bias", self.lod_bias)
        check.one_of("filter", self.filter, ("linear", "nearest"))
        if self.compare is not None:
            check.one_of("compare", self.compare, get_args(Comparison))
        check.own_contents(self)
