"""What the caller tells us because DXBC leaves it out.

Options that concern one resource are keyed by register (`t0`, `t0.space1`) or by HLSL name. A
prefix of `vs:`, `ps:` or `cs:` limits a key to one stage.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class SamplerState:
    """Direct3D sampler state that WebGPU lacks, to be emulated in the shader."""

    # For u, v and w. "native" leaves the axis to the host's sampler; the others need clamp-to-edge.
    address: Sequence[Literal["native", "border", "mirror-once"]] = ("native", "native", "native")
    border_color: Sequence[float] = (0.0, 0.0, 0.0, 0.0)
    lod_bias: float = 0.0
    filter: Literal["linear", "nearest"] = "linear"  # how the border blends in


@dataclass(frozen=True, kw_only=True)
class Options:
    """See docs/options.md."""

    exact: bool = False  # add the NaN and denormal guards
    guards: bool = True  # bounds-check memory accesses
    annotate: bool = False  # put the disassembly in comments
    entry_point: str = "main"

    binding_scheme: Literal["slots", "dense"] = "slots"
    shifts: Mapping[str, int] = field(default_factory=dict)  # "b", "t", "s", "u" -> first binding
    bindings: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # key -> group, binding

    formats: Mapping[str, str] = field(default_factory=dict)  # key -> WebGPU or DXGI format name
    depth_textures: Collection[str] = ()
    unfilterable_textures: Collection[str] = ()
    constant_buffer_sizes: Mapping[str, int] = field(default_factory=dict)  # key -> bytes
    array_sizes: Mapping[str, int] = field(default_factory=dict)  # unbounded ranges, MS layers
    samplers: Mapping[str, SamplerState] = field(default_factory=dict)
    # "fp0" or the interface variable's name -> class name or function table ("ft2").
    class_instances: Mapping[str, str] = field(default_factory=dict)

    dual_source_blending: bool = False
    # None guesses that the draw's base is 0, False promises it, True reads it from the host.
    base_vertex: bool | None = None
    base_instance: bool | None = None
    sample_count: int | None = None  # of the render target

    features: Collection[str] | None = None  # optional features on the target; None allows any
    limits: Mapping[str, int] = field(default_factory=dict)  # WebGPU limit name -> the target's
